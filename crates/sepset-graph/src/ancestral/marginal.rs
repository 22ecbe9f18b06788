//! Marginalising and conditioning, and the way back (Richardson and Spirtes 2002, sections 4 and 6).
//!
//! Observed `x` and `y` are adjacent when an inducing path joins them: one on which every
//! non-collider is latent, and every collider is an ancestor of `x`, `y` or a selection variable.
//! The mark at `x` is a tail when `x` is anterior to `y` or a selection variable.

use fixedbitset::FixedBitSet;

use super::ancestry::Ancestry;
use super::{AncestralGraph, Mag, has_arrowhead};
use crate::document::{LATENT, SELECTION};
use crate::relations::ranks;
use crate::{Document, Edge, Graph, GraphError, Mark, Neighbor};

impl AncestralGraph {
    /// The MAG over the other vertices, with `latent` marginalised and `selection` conditioned on.
    ///
    /// ```
    /// use sepset_graph::AncestralGraph;
    ///
    /// let dag = AncestralGraph::new("talent -> admitted <- effort".parse()?)?;
    /// let mag = dag.to_mag(&[], &[dag.vertex("admitted")?])?;
    /// assert_eq!(mag.named_edges()[0].to_string(), "talent --- effort");
    /// # Ok::<(), sepset_graph::GraphError>(())
    /// ```
    ///
    /// # Errors
    /// If an index is no vertex, or is in both sets.
    ///
    /// # Complexity
    /// At most p² bits, and one search for each pair, which is seldom more than a few steps.
    pub fn to_mag(&self, latent: &[usize], selection: &[usize]) -> Result<Mag, GraphError> {
        let [is_latent, is_selected] =
            self.disjoint_sets([(LATENT, latent), (SELECTION, selection)])?;
        let observed: Vec<usize> = (&is_latent | &is_selected).zeroes().collect();
        let mut index = vec![None; self.len()];
        observed.iter().enumerate().for_each(|(new, &old)| index[old] = Some(new));

        let mut search = Search::new(self, is_latent, selection);
        // From the later of two vertices, most colliders are ancestors and need no second search.
        let rank = ranks(self.order());
        let mut edges = Vec::new();
        for (from, &x) in observed.iter().enumerate() {
            for y in search.joined_to(x, |y| rank[y] < rank[x] && index[y].is_some()) {
                let (at_x, at_y) = (search.mark(x, y), search.mark(y, x));
                edges.extend(index[y].map(|to| Edge::new(from, to, at_x, at_y)));
            }
        }
        let graph = Graph::new(observed.iter().map(|&vertex| self.name(vertex)))?;
        Ok(Mag(Self::new(graph.with_edges(edges))?))
    }

    /// The canonical DAG: a latent parent for each `<->`, and a selected child for each `---`.
    ///
    /// The new vertices come last, and are named `L1`, `L2`, … and `S1`, `S2`, ….
    pub fn canonical_dag(&self) -> Document {
        let mut names = self.names().to_vec();
        let (mut edges, mut latent, mut selection) = (Vec::new(), Vec::new(), Vec::new());
        for edge in self.edges() {
            let new = names.len();
            let (role, prefix) = match (edge.at_from, edge.at_to) {
                (Mark::Arrow, Mark::Arrow) => (&mut latent, 'L'),
                (Mark::Tail, Mark::Tail) => (&mut selection, 'S'),
                _ => {
                    edges.push(edge);
                    continue;
                }
            };
            role.push(new);
            names.push(self.unused_name(format!("{prefix}{}", role.len())));
            let at_new = if edge.at_to == Mark::Arrow { Mark::Tail } else { Mark::Arrow };
            edges.extend([edge.from, edge.to].map(|end| Edge::new(new, end, at_new, edge.at_to)));
        }
        let graph = Graph::new(names).expect("the added names are unused").with_edges(edges);
        Document { graph, latent, selection }
    }
}

/// Arriving at a vertex, and whether by an arrowhead.
type State = (usize, bool);

struct Search<'a> {
    graph: &'a AncestralGraph,
    ancestry: Ancestry,
    is_latent: FixedBitSet,
    before_selection: FixedBitSet,
    /// The undirected component of each vertex, if it has an undirected edge.
    component: Vec<Option<usize>>,
    /// The states reached, in order, so that a search can be undone.
    trail: Vec<State>,
    reached: Vec<[bool; 2]>,
}

impl<'a> Search<'a> {
    fn new(graph: &'a AncestralGraph, is_latent: FixedBitSet, selection: &[usize]) -> Self {
        let mut component = vec![None; graph.len()];
        let components = graph.components_by(Neighbor::is_undirected);
        for (label, members) in components.iter().enumerate().filter(|(_, m)| m.len() > 1) {
            members.iter().for_each(|&vertex| component[vertex] = Some(label));
        }
        let with_child = (0..graph.len()).filter(|&v| graph.children(v).next().is_some());
        Self {
            graph,
            ancestry: Ancestry::new(graph, graph.order(), with_child.collect()),
            is_latent,
            before_selection: graph.anterior_set(selection),
            component,
            trail: Vec::new(),
            reached: vec![[false; 2]; graph.len()],
        }
    }

    /// The mark at `x` on a new edge to `y`.
    fn mark(&self, x: usize, y: usize) -> Mark {
        let shares_component = |v: usize| self.component[v] == self.component[x];
        let is_anterior = self.before_selection[x]
            || self.ancestry.holds(x, y)
            || self.component[x].is_some()
                && (shares_component(y) || self.ancestry.of(y).any(shares_component));
        if is_anterior { Mark::Tail } else { Mark::Arrow }
    }

    /// The `wanted` vertices that an inducing path joins to `x`.
    fn joined_to(&mut self, x: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        // Paths whose colliders need nothing of `y` are shared by every `y`.
        self.leave(x, |_| true);
        self.explore(0, x, Some(x));
        let shared = self.trail.len();
        let mut joined = self.vertices_since(0, &wanted);
        let is_blocked = |&&(v, arrow): &&State| arrow && !self.opens(v, x, Some(x));
        let blocked: Vec<usize> = self.trail.iter().filter(is_blocked).map(|s| s.0).collect();

        // Any other path passes a blocked collider, which must then be an ancestor of `y`.
        blocked.iter().for_each(|&collider| self.pass(collider));
        self.explore(shared, x, None);
        let mut candidates = self.vertices_since(shared, &wanted);
        self.undo(shared);
        candidates.retain(|&y| self.reached[y] == [false; 2] && has_arrowhead(self.graph, y));
        candidates.retain(|&y| !self.ancestry.holds(y, x));
        for y in candidates {
            for &collider in &blocked {
                if self.ancestry.holds(collider, y) {
                    self.pass(collider);
                }
            }
            self.explore(shared, x, Some(y));
            if self.reached[y] != [false; 2] {
                joined.push(y);
            }
            self.undo(shared);
        }
        self.undo(0);
        joined
    }

    /// Whether a path from `x` to `y` may have this collider. With no `y`, whether some path may.
    fn opens(&self, collider: usize, x: usize, y: Option<usize>) -> bool {
        self.before_selection[collider]
            || self.ancestry.holds(collider, x)
            || self.ancestry.holds(collider, y.unwrap_or(collider))
    }

    /// Continues from the states on the trail after `done`, until `y` is reached or nothing is left.
    fn explore(&mut self, mut done: usize, x: usize, y: Option<usize>) {
        while let Some(&(vertex, by_arrowhead)) = self.trail.get(done) {
            done += 1;
            if y.is_some_and(|y| y != x && self.reached[y] != [false; 2]) {
                return;
            }
            if self.is_latent[vertex] {
                self.leave(vertex, |step| !by_arrowhead || step.near != Mark::Arrow);
            }
            if by_arrowhead && self.opens(vertex, x, y) {
                self.pass(vertex);
            }
        }
    }

    fn pass(&mut self, collider: usize) {
        self.leave(collider, |step| step.near == Mark::Arrow);
    }

    fn leave(&mut self, vertex: usize, allowed: impl Fn(&Neighbor) -> bool) {
        for step in self.graph.neighbors(vertex).iter().filter(|step| allowed(step)) {
            let by_arrowhead = step.far == Mark::Arrow;
            if !std::mem::replace(&mut self.reached[step.vertex][usize::from(by_arrowhead)], true) {
                self.trail.push((step.vertex, by_arrowhead));
            }
        }
    }

    fn vertices_since(&self, start: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let once = |&&(v, by_arrowhead): &&State| by_arrowhead || !self.reached[v][1];
        self.trail[start..].iter().filter(once).map(|s| s.0).filter(|&v| wanted(v)).collect()
    }

    fn undo(&mut self, keep: usize) {
        for (vertex, by_arrowhead) in self.trail.drain(keep..) {
            self.reached[vertex][usize::from(by_arrowhead)] = false;
        }
    }
}
