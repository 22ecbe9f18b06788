//! Ancestral graphs and maximal ones (Richardson and Spirtes 2002), as types that prove their checks.

mod ancestry;
mod basis;
mod check;
mod marginal;
mod maximal;

use std::ops::Deref;

pub use basis::Independence;
pub use check::NotAncestral;
pub(crate) use check::check_acyclic;

use crate::{Edge, Graph, GraphError, Mark};

/// A graph of `---`, `-->` and `<->` edges in which an arrowhead never points at an anterior vertex.
///
/// ```
/// use sepset_graph::{AncestralGraph, Graph};
///
/// let graph: Graph = "a -> b -> c; a <-> c".parse()?;
/// let error = AncestralGraph::new(graph).unwrap_err();
/// assert_eq!(error.witness().to_string(), "a --> b --> c <-> a");
/// # Ok::<(), sepset_graph::GraphError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AncestralGraph {
    graph: Graph,
    order: Vec<usize>,
}

impl AncestralGraph {
    /// Checks that `graph` is ancestral.
    ///
    /// # Errors
    /// If it is not; the error holds a witness.
    ///
    /// # Complexity
    /// Linear, with one more pass over the graph for each 512 vertices that have a spouse and a child.
    pub fn new(graph: Graph) -> Result<Self, NotAncestral> {
        let mut order = check_acyclic(&graph)?;
        check::check_spouses(&graph, &order)?;
        order.sort_by_cached_key(|&vertex| has_arrowhead(&graph, vertex));
        Ok(Self { graph, order })
    }

    /// `graph` itself, or a [member](Mag::from_pag) of its class if it has circle marks.
    ///
    /// # Errors
    /// If it is neither ancestral nor a PAG.
    pub fn from_graph_or_pag(graph: Graph) -> Result<Self, GraphError> {
        if graph.has_circles() { Ok(Mag::from_pag(&graph)?.0) } else { Ok(Self::new(graph)?) }
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Gives up the proof, so that the graph can be changed.
    pub fn into_graph(self) -> Graph {
        self.graph
    }

    /// The vertices, Ω first and each after its parents.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The sets Ω and Δ: the vertices at which no arrowhead points, and the others.
    ///
    /// Edges within Ω are undirected, none within Δ is, and those between them point into Δ.
    pub fn partition(&self) -> (Vec<usize>, Vec<usize>) {
        (0..self.len()).partition(|&vertex| !has_arrowhead(self, vertex))
    }
}

fn has_arrowhead(graph: &Graph, vertex: usize) -> bool {
    graph.neighbors(vertex).iter().any(|other| other.near == Mark::Arrow)
}

impl Deref for AncestralGraph {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

/// A maximal ancestral graph: some set m-separates every two vertices that are not adjacent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mag(AncestralGraph);

impl Mag {
    /// Checks that `graph` is ancestral and maximal.
    ///
    /// # Errors
    /// If it is not; the error holds a cycle or an inducing path.
    pub fn new(graph: Graph) -> Result<Self, GraphError> {
        let ancestral = AncestralGraph::new(graph)?;
        match ancestral.inducing_path() {
            Some(path) => Err(GraphError::NotMaximal(path)),
            None => Ok(Self(ancestral)),
        }
    }

    /// The MAG with the same m-separations as `graph`, which gains a `<->` for each inducing path.
    pub fn completing(mut graph: AncestralGraph) -> Self {
        let paths = maximal::inducing_paths(&graph);
        let added: Vec<Edge> =
            paths.map(|path| Edge::bidirected(path[0], path[path.len() - 1])).collect();
        if !added.is_empty() {
            graph.graph = graph.with_edges(graph.edges().chain(added));
        }
        Self(graph)
    }

    /// Gives up the proof, so that the graph can be changed.
    pub fn into_graph(self) -> Graph {
        self.0.graph
    }
}

impl Deref for Mag {
    type Target = AncestralGraph;

    fn deref(&self) -> &AncestralGraph {
        &self.0
    }
}

impl From<Mag> for AncestralGraph {
    fn from(mag: Mag) -> Self {
        mag.0
    }
}
