//! m-separation as reachability, and minimal separators (van der Zander, Liśkiewicz and Textor 2019).
//!
//! A path m-connects given Z when no non-collider is in Z and every collider is an ancestor of Z.
//! The search is over pairs of a vertex and whether an arrowhead led to it. A shortest such walk
//! repeats no vertex, so it is a path.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use crate::ancestral::check_acyclic;
use crate::document::{LATENT, SELECTION};
use crate::{AncestralGraph, Graph, GraphError, Mark, Neighbor, NotAncestral, Path};

/// A graph in which m-separation is defined: an ancestral one, or one that would be but for
/// bidirected edges to ancestors. Each question takes time and memory linear in the graph.
///
/// ```
/// use sepset_graph::{Graph, Separation};
///
/// let graph: Graph = "a -> b <- c".parse()?;
/// let separation = Separation::new(&graph)?;
/// assert!(separation.separated(&[0], &[2], &[])?);
/// let path = separation.connecting_path(&[0], &[2], &[1])?;
/// assert_eq!(path.unwrap().to_string(), "a --> b <-- c");
/// # Ok::<(), sepset_graph::GraphError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Separation<'a>(&'a Graph);

impl AncestralGraph {
    /// Answers questions of m-separation.
    pub fn separation(&self) -> Separation<'_> {
        Separation(self)
    }
}

const FIRST: &str = "in the first set";
const SECOND: &str = "in the second set";
const UNREACHED: usize = usize::MAX;

impl<'a> Separation<'a> {
    /// Checks the graph, in linear time.
    ///
    /// # Errors
    /// If it has a directed cycle, a circle mark, or an arrowhead at an undirected edge.
    pub fn new(graph: &'a Graph) -> Result<Self, NotAncestral> {
        check_acyclic(graph).map(|_| Self(graph))
    }

    /// Whether `x` and `y` are m-separated by `given`.
    ///
    /// # Errors
    /// If an index is no vertex, or the sets overlap.
    pub fn separated(self, x: &[usize], y: &[usize], given: &[usize]) -> Result<bool, GraphError> {
        Ok(self.connecting_path(x, y, given)?.is_none())
    }

    /// A shortest m-connecting path from `x` to `y`, unless `given` separates them.
    ///
    /// # Errors
    /// If an index is no vertex, or the sets overlap.
    pub fn connecting_path(
        self,
        x: &[usize],
        y: &[usize],
        given: &[usize],
    ) -> Result<Option<Path>, GraphError> {
        let [_, targets, is_given] =
            self.0.disjoint_sets([(FIRST, x), (SECOND, y), ("given", given)])?;
        let open_colliders = self.0.closure(given, Neighbor::is_parent);
        let (previous, end) = self.walk(x, &targets, &is_given, &open_colliders);
        Ok(end.map(|end| {
            let back = |&state: &usize| Some(previous[state]).filter(|&before| before != state);
            let mut vertices: Vec<_> = std::iter::successors(Some(end), back).collect();
            vertices.iter_mut().for_each(|state| *state /= 2);
            vertices.reverse();
            Path::through(self.0, vertices)
        }))
    }

    /// A set of observed vertices that separates `x` from `y`, and has no proper subset that does.
    /// `None` if there is none. `selection` is always conditioned on too.
    ///
    /// # Errors
    /// If an index is no vertex, or the sets overlap.
    pub fn minimal_separator(
        self,
        x: &[usize],
        y: &[usize],
        latent: &[usize],
        selection: &[usize],
    ) -> Result<Option<Vec<usize>>, GraphError> {
        let [in_x, in_y, is_latent, is_selected] = self.0.disjoint_sets([
            (FIRST, x),
            (SECOND, y),
            (LATENT, latent),
            (SELECTION, selection),
        ])?;
        // If any set separates, the anterior vertices do. Only those that both sides touch are needed.
        let anterior = self.0.anterior_set(&[x, y, selection].concat());
        let mut separator = anterior.clone();
        for excluded in [&in_x, &in_y, &is_latent, &is_selected] {
            separator.difference_with(excluded);
        }
        for (start, targets) in [(x, &in_y), (y, &in_x)] {
            let (previous, end) =
                self.walk(start, targets, &(&separator | &is_selected), &anterior);
            if end.is_some() {
                return Ok(None);
            }
            let untouched = |&v: &usize| previous[2 * v..][..2] == [UNREACHED; 2];
            (0..self.0.len()).filter(untouched).for_each(|vertex| separator.remove(vertex));
        }
        Ok(Some(separator.ones().collect()))
    }

    /// The state before each state `2 · vertex + (arrived by an arrowhead)`, and the first at a target.
    fn walk(
        self,
        starts: &[usize],
        targets: &FixedBitSet,
        is_given: &FixedBitSet,
        open_colliders: &FixedBitSet,
    ) -> (Vec<usize>, Option<usize>) {
        let mut previous = vec![UNREACHED; 2 * self.0.len()];
        let mut queue: VecDeque<_> = starts.iter().map(|v| 2 * v).collect();
        queue.iter().for_each(|&state| previous[state] = state);
        while let Some(state) = queue.pop_front() {
            let (vertex, by_arrowhead) = (state / 2, state % 2 == 1);
            if targets[vertex] {
                return (previous, Some(state));
            }
            for step in self.0.neighbors(vertex) {
                let is_collider = by_arrowhead && step.near == Mark::Arrow;
                let is_open = if is_collider { open_colliders[vertex] } else { !is_given[vertex] };
                let next = 2 * step.vertex + usize::from(step.far == Mark::Arrow);
                if is_open && previous[next] == UNREACHED {
                    previous[next] = state;
                    queue.push_back(next);
                }
            }
        }
        (previous, None)
    }
}
