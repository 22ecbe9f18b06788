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
#[derive(Clone, Debug)]
pub struct Separation<'a> {
    graph: &'a Graph,
    /// All edges from both ends, packed so that a large graph stays in the cache.
    steps: Vec<Step>,
    /// Where each vertex's steps start.
    starts: Vec<usize>,
}

/// Twice the state to which an edge leads, plus 1 if it has an arrowhead at the vertex that it leaves.
#[derive(Clone, Copy, Debug)]
struct Step(u32);

impl Step {
    fn new(edge: &Neighbor) -> Self {
        let state = 2 * edge.vertex as u32 + u32::from(edge.far == Mark::Arrow);
        Self(2 * state + u32::from(edge.near == Mark::Arrow))
    }

    /// Twice the vertex reached, plus 1 if an arrowhead points at it.
    fn state(self) -> usize {
        (self.0 / 2) as usize
    }

    fn leaves_arrowhead(self) -> bool {
        self.0 % 2 == 1
    }

    fn meets_tail(self) -> bool {
        self.state().is_multiple_of(2)
    }
}

impl AncestralGraph {
    /// Prepares for questions of m-separation, in linear time.
    pub fn separation(&self) -> Separation<'_> {
        Separation::packed(self)
    }
}

const FIRST: &str = "in the first set";
const SECOND: &str = "in the second set";
const UNREACHED: u32 = u32::MAX;

impl<'a> Separation<'a> {
    /// Checks the graph, in linear time.
    ///
    /// # Errors
    /// If it has a directed cycle, a circle mark, or an arrowhead at an undirected edge.
    pub fn new(graph: &'a Graph) -> Result<Self, NotAncestral> {
        check_acyclic(graph).map(|_| Self::packed(graph))
    }

    /// Whether `x` and `y` are m-separated by `given`.
    ///
    /// # Errors
    /// If an index is no vertex, or the sets overlap.
    pub fn separated(&self, x: &[usize], y: &[usize], given: &[usize]) -> Result<bool, GraphError> {
        Ok(self.connecting_path(x, y, given)?.is_none())
    }

    /// A shortest m-connecting path from `x` to `y`, unless `given` separates them.
    ///
    /// # Errors
    /// If an index is no vertex, or the sets overlap.
    pub fn connecting_path(
        &self,
        x: &[usize],
        y: &[usize],
        given: &[usize],
    ) -> Result<Option<Path>, GraphError> {
        let [_, targets, is_given] =
            self.graph.disjoint_sets([(FIRST, x), (SECOND, y), ("given", given)])?;
        let open_colliders = self.above(given, |step| step.leaves_arrowhead() && step.meets_tail());
        let (previous, end) = self.walk(x, &targets, &is_given, &open_colliders);
        Ok(end.map(|end| {
            let back =
                |&state: &usize| Some(previous[state] as usize).filter(|&before| before != state);
            let mut vertices: Vec<_> = std::iter::successors(Some(end), back).collect();
            vertices.iter_mut().for_each(|state| *state /= 2);
            vertices.reverse();
            Path::through(self.graph, vertices)
        }))
    }

    /// A set of observed vertices that separates `x` from `y`, and has no proper subset that does.
    /// `None` if there is none. `selection` is always conditioned on too.
    ///
    /// # Errors
    /// If an index is no vertex, or the sets overlap.
    pub fn minimal_separator(
        &self,
        x: &[usize],
        y: &[usize],
        latent: &[usize],
        selection: &[usize],
    ) -> Result<Option<Vec<usize>>, GraphError> {
        let [in_x, in_y, is_latent, is_selected] = self.graph.disjoint_sets([
            (FIRST, x),
            (SECOND, y),
            (LATENT, latent),
            (SELECTION, selection),
        ])?;
        // If any set separates, the anterior vertices do. Only those that both sides touch are needed.
        let anterior = self.above(&[x, y, selection].concat(), Step::meets_tail);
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
            (0..self.graph.len()).filter(untouched).for_each(|vertex| separator.remove(vertex));
        }
        Ok(Some(separator.ones().collect()))
    }

    /// `vertices` and all that the steps which pass `follows` reach from them.
    fn above(&self, vertices: &[usize], follows: impl Fn(Step) -> bool) -> FixedBitSet {
        let mut seen = FixedBitSet::with_capacity(self.graph.len());
        let mut queue: VecDeque<usize> =
            vertices.iter().copied().filter(|&v| !seen.put(v)).collect();
        while let Some(vertex) = queue.pop_front() {
            let reached =
                self.steps(vertex).filter(|&step| follows(step)).map(|step| step.state() / 2);
            queue.extend(reached.filter(|&other| !seen.put(other)));
        }
        seen
    }

    /// The state before each state that is reached, and the first state at a target.
    fn walk(
        &self,
        starts: &[usize],
        targets: &FixedBitSet,
        is_given: &FixedBitSet,
        open_colliders: &FixedBitSet,
    ) -> (Vec<u32>, Option<usize>) {
        let mut previous = vec![UNREACHED; 2 * self.graph.len()];
        let mut queue: VecDeque<usize> = starts.iter().map(|vertex| 2 * vertex).collect();
        queue.iter().for_each(|&state| previous[state] = state as u32);
        while let Some(state) = queue.pop_front() {
            let (vertex, by_arrowhead) = (state / 2, state % 2 == 1);
            if targets[vertex] {
                return (previous, Some(state));
            }
            let (passes, passes_as_collider) = (!is_given[vertex], open_colliders[vertex]);
            for step in self.steps(vertex) {
                let is_open = if by_arrowhead && step.leaves_arrowhead() {
                    passes_as_collider
                } else {
                    passes
                };
                if is_open && previous[step.state()] == UNREACHED {
                    previous[step.state()] = state as u32;
                    queue.push_back(step.state());
                }
            }
        }
        (previous, None)
    }

    fn packed(graph: &'a Graph) -> Self {
        let (mut steps, mut starts) = (Vec::with_capacity(2 * graph.edge_count()), vec![0]);
        for vertex in 0..graph.len() {
            steps.extend(graph.neighbors(vertex).iter().map(Step::new));
            starts.push(steps.len());
        }
        Self { graph, steps, starts }
    }

    fn steps(&self, vertex: usize) -> impl Iterator<Item = Step> {
        self.steps[self.starts[vertex]..self.starts[vertex + 1]].iter().copied()
    }
}
