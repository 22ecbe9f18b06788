//! The mixed graph: named vertices, and at most one marked edge between two of them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Edge, GraphError, Mark, NamedEdge, UnknownName};

/// One edge, as seen from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Neighbor {
    /// The vertex at the other end.
    pub vertex: usize,
    /// The mark at this end.
    pub near: Mark,
    /// The mark at the other end.
    pub far: Mark,
}

impl Neighbor {
    /// Whether the edge is `this <-- vertex`.
    #[inline]
    pub fn is_parent(&self) -> bool {
        (self.near, self.far) == (Mark::Arrow, Mark::Tail)
    }

    /// Whether the edge is `this --> vertex`.
    #[inline]
    pub fn is_child(&self) -> bool {
        (self.near, self.far) == (Mark::Tail, Mark::Arrow)
    }

    /// Whether the edge is `this <-> vertex`.
    #[inline]
    pub fn is_spouse(&self) -> bool {
        (self.near, self.far) == (Mark::Arrow, Mark::Arrow)
    }

    /// Whether the edge is `this --- vertex`.
    #[inline]
    pub fn is_undirected(&self) -> bool {
        (self.near, self.far) == (Mark::Tail, Mark::Tail)
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Names {
    list: Vec<String>,
    index: FxHashMap<String, usize>,
}

/// A mixed graph on sorted adjacency lists. Clones share their names.
///
/// Vertices are indices below [`len`](Self::len). Methods that return no `Result` treat an index as
/// a slice does.
///
/// ```
/// use sepset_graph::{Edge, Graph};
///
/// let mut graph = Graph::new(["rain", "mud"])?;
/// graph.add_edge(Edge::directed(0, 1))?;
/// assert_eq!(graph.named_edges()[0].to_string(), "rain --> mud");
/// # Ok::<(), sepset_graph::GraphError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    names: Arc<Names>,
    neighbors: Vec<Vec<Neighbor>>,
    edge_count: usize,
}

impl Graph {
    /// A graph with these vertices and no edges.
    ///
    /// # Errors
    /// If a name occurs twice.
    pub fn new<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Result<Self, GraphError> {
        let list: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut index = FxHashMap::default();
        for (vertex, name) in list.iter().enumerate() {
            if index.insert(name.clone(), vertex).is_some() {
                return Err(GraphError::DuplicateName(name.clone()));
            }
        }
        let neighbors = vec![Vec::new(); list.len()];
        Ok(Self { names: Arc::new(Names { list, index }), neighbors, edge_count: 0 })
    }

    /// The same vertices with no edges.
    pub fn emptied(&self) -> Self {
        Self { names: self.names.clone(), neighbors: vec![Vec::new(); self.len()], edge_count: 0 }
    }

    /// The same vertices with an undirected edge between every two.
    pub fn completed(&self) -> Self {
        let mut graph = self.emptied();
        for a in 0..self.len() {
            for b in a + 1..self.len() {
                graph.set_edge(Edge::undirected(a, b));
            }
        }
        graph
    }

    /// This graph's edges on the vertices of `other`, matched by name.
    ///
    /// # Errors
    /// If `other` lacks one of this graph's vertices.
    pub fn on_vertices_of(&self, other: &Self) -> Result<Self, GraphError> {
        let index: Vec<usize> =
            self.names().iter().map(|name| other.vertex(name)).collect::<Result<_, _>>()?;
        let moved = |edge: Edge| Edge { from: index[edge.from], to: index[edge.to], ..edge };
        Ok(other.with_edges(self.edges().map(moved)))
    }

    /// Checks that the two graphs have the same names, in any order.
    ///
    /// # Errors
    /// If one of them lacks a name.
    pub fn check_same_vertices(&self, other: &Self) -> Result<(), GraphError> {
        let mut names = self.names().iter().chain(other.names());
        let lone = names.find(|name| self.find(name).and(other.find(name)).is_none());
        lone.map_or(Ok(()), |name| Err(GraphError::DifferentVertices(name.clone())))
    }

    /// The same vertices with these edges. Of two on one pair, the later is kept.
    pub fn with_edges(&self, edges: impl IntoIterator<Item = Edge>) -> Self {
        let mut edges: Vec<Edge> = edges.into_iter().collect();
        // In this order every insertion is at the end of its list.
        edges.sort_by_key(|edge| edge.pair());
        let mut graph = self.emptied();
        edges.into_iter().for_each(|edge| graph.set_edge(edge));
        graph
    }

    /// The subgraph on `vertices`, which are numbered in the order given.
    ///
    /// # Errors
    /// If a vertex occurs twice.
    pub fn induced(&self, vertices: &[usize]) -> Result<Self, GraphError> {
        let subgraph = Self::new(vertices.iter().map(|&vertex| self.name(vertex)))?;
        let index: FxHashMap<usize, usize> = vertices.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for (from, &vertex) in vertices.iter().enumerate() {
            for other in self.neighbors(vertex).iter().filter(|other| other.vertex > vertex) {
                let to = index.get(&other.vertex);
                edges.extend(to.map(|&to| Edge::new(from, to, other.near, other.far)));
            }
        }
        Ok(subgraph.with_edges(edges))
    }

    /// `wanted`, with underscores appended until no vertex has that name.
    pub(crate) fn unused_name(&self, mut wanted: String) -> String {
        while self.find(&wanted).is_some() {
            wanted.push('_');
        }
        wanted
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        self.neighbors.len()
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.neighbors.is_empty()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.edge_count
    }

    /// The names of the vertices, by index.
    pub fn names(&self) -> &[String] {
        &self.names.list
    }

    /// The name of a vertex.
    pub fn name(&self, vertex: usize) -> &str {
        &self.names.list[vertex]
    }

    /// The vertex with this name.
    ///
    /// # Errors
    /// If there is none; the error suggests one.
    pub fn vertex(&self, name: &str) -> Result<usize, UnknownName> {
        let known = self.names().iter().map(String::as_str);
        self.find(name).ok_or_else(|| UnknownName::among(name, known))
    }

    /// The vertex with this name, if any.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.index.get(name).copied()
    }

    /// The edges at a vertex, sorted by their other end.
    #[inline]
    pub fn neighbors(&self, vertex: usize) -> &[Neighbor] {
        &self.neighbors[vertex]
    }

    /// The edge between `a` and `b`, written from `a`.
    #[inline]
    pub fn edge(&self, a: usize, b: usize) -> Option<Edge> {
        let found = self.neighbors[a][self.position(a, b).ok()?];
        Some(Edge::new(a, b, found.near, found.far))
    }

    /// Whether an edge joins `a` and `b`.
    #[inline]
    pub fn adjacent(&self, a: usize, b: usize) -> bool {
        self.position(a, b).is_ok()
    }

    /// Every edge once, in [canonical](Edge::canonical) form, ordered by [pair](Edge::pair).
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.neighbors.iter().enumerate().flat_map(|(a, list)| {
            let later = list.iter().filter(move |other| other.vertex > a);
            later.map(move |other| Edge::new(a, other.vertex, other.near, other.far).canonical())
        })
    }

    /// An edge with the names of its ends.
    pub fn named(&self, edge: Edge) -> NamedEdge {
        NamedEdge {
            from: self.name(edge.from).to_owned(),
            to: self.name(edge.to).to_owned(),
            symbol: edge.symbol().to_owned(),
        }
    }

    /// Every edge with the names of its ends.
    pub fn named_edges(&self) -> Vec<NamedEdge> {
        self.edges().map(|edge| self.named(edge)).collect()
    }

    /// Whether every mark is a tail.
    pub fn is_undirected(&self) -> bool {
        self.neighbors.iter().flatten().all(|other| other.near == Mark::Tail)
    }

    /// Whether some mark is a circle, as in a PAG.
    pub fn has_circles(&self) -> bool {
        self.neighbors.iter().flatten().any(|other| other.near == Mark::Circle)
    }

    /// Adds an edge. Adding the same edge again changes nothing.
    ///
    /// # Errors
    /// If an end is no vertex, the ends are one vertex, or a different edge joins them.
    pub fn add_edge(&mut self, edge: Edge) -> Result<(), GraphError> {
        let (a, b) = edge.pair();
        if b >= self.len() {
            return Err(GraphError::NoSuchVertex { index: b, vertices: self.len() });
        }
        if a == b {
            return Err(GraphError::SelfLoop(self.name(a).to_owned()));
        }
        if self.edge(edge.from, edge.to).is_some_and(|present| present != edge) {
            let (a, b) = (self.name(a).to_owned(), self.name(b).to_owned());
            return Err(GraphError::ConflictingEdges(a, b));
        }
        self.set_edge(edge);
        Ok(())
    }

    /// Adds an edge between two different vertices, or re-marks the one that joins them.
    pub fn set_edge(&mut self, edge: Edge) {
        debug_assert_ne!(edge.from, edge.to);
        self.edge_count += usize::from(!self.adjacent(edge.from, edge.to));
        for side in [edge, edge.reversed()] {
            let entry = Neighbor { vertex: side.to, near: side.at_from, far: side.at_to };
            match self.position(side.from, side.to) {
                Ok(at) => self.neighbors[side.from][at] = entry,
                Err(at) => self.neighbors[side.from].insert(at, entry),
            }
        }
    }

    /// Removes the edge between `a` and `b`, and returns it, written from `a`.
    pub fn remove_edge(&mut self, a: usize, b: usize) -> Option<Edge> {
        let (at_a, at_b) = (self.position(a, b).ok()?, self.position(b, a).ok()?);
        let removed = self.neighbors[a].remove(at_a);
        self.neighbors[b].remove(at_b);
        self.edge_count -= 1;
        Some(Edge::new(a, b, removed.near, removed.far))
    }

    #[inline]
    fn position(&self, a: usize, b: usize) -> Result<usize, usize> {
        self.neighbors[a].binary_search_by_key(&b, |other| other.vertex)
    }
}
