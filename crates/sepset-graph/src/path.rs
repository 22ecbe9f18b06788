//! Paths and cycles, as witnesses that a person can read.

use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashMap;

use crate::{Graph, NamedEdge, Neighbor};

/// A path or a cycle. It is displayed as `a --> b <-> c`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// The vertices in order. A cycle ends with its first vertex.
    pub vertices: Vec<usize>,
    /// The edges, each written in the direction of travel.
    pub edges: Vec<NamedEdge>,
}

impl Path {
    pub(crate) fn through(graph: &Graph, vertices: Vec<usize>) -> Self {
        let steps = vertices.windows(2).filter_map(|step| graph.edge(step[0], step[1]));
        Self { edges: steps.map(|edge| graph.named(edge)).collect(), vertices }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(first) = self.edges.first() {
            f.write_str(&first.from)?;
        }
        self.edges.iter().try_for_each(|edge| write!(f, " {} {}", edge.symbol, edge.to))
    }
}

/// The vertices of a shortest path of allowed steps; a shortest cycle if `from` is `to`.
pub(crate) fn shortest(
    graph: &Graph,
    from: usize,
    to: usize,
    allowed: impl Fn(&Neighbor) -> bool,
) -> Option<Vec<usize>> {
    // A map, so that a short search costs little in a large graph.
    let mut previous = FxHashMap::from_iter([(from, from)]);
    let mut queue = VecDeque::from([from]);
    while let Some(mut vertex) = queue.pop_front() {
        for step in graph.neighbors(vertex).iter().filter(|step| allowed(step)) {
            if step.vertex == to {
                let mut vertices = vec![to, vertex];
                while vertex != from {
                    vertex = previous[&vertex];
                    vertices.push(vertex);
                }
                vertices.reverse();
                return Some(vertices);
            }
            previous.entry(step.vertex).or_insert_with(|| {
                queue.push_back(step.vertex);
                vertex
            });
        }
    }
    None
}
