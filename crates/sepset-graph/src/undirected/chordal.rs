//! Maximum cardinality search (Tarjan and Yannakakis 1984), and the cliques that it finds.
//!
//! The search visits next a vertex with the most visited neighbours. The graph is chordal exactly
//! when the earlier neighbours of each vertex are then complete.

use crate::Graph;
use crate::relations::ranks;

/// One set of a perfect sequence: it meets the earlier sets in a complete part of one of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// Its vertices, in increasing order.
    pub vertices: Vec<usize>,
    /// Those that earlier pieces also hold, in increasing order.
    pub separator: Vec<usize>,
    /// An earlier piece that holds the separator, unless that is empty.
    pub parent: Option<usize>,
}

/// The vertices in the order of a maximum cardinality search, from `root` if one is given.
///
/// Linear in the graph.
pub fn maximum_cardinality_order(graph: &Graph, root: Option<usize>) -> Vec<usize> {
    let mut visited = vec![false; graph.len()];
    let mut weight = vec![0; graph.len()];
    // A vertex is filed again each time its weight rises; its old entries surface after its visit.
    let mut by_weight = vec![(0..graph.len()).rev().chain(root).collect::<Vec<_>>()];
    let mut order = Vec::with_capacity(graph.len());
    while let Some(heaviest) = by_weight.last_mut() {
        let Some(vertex) = heaviest.pop() else {
            by_weight.pop();
            continue;
        };
        if std::mem::replace(&mut visited[vertex], true) {
            continue;
        }
        order.push(vertex);
        for other in graph.neighbors(vertex).iter().rev().map(|other| other.vertex) {
            if !visited[other] {
                weight[other] += 1;
                if weight[other] == by_weight.len() {
                    by_weight.push(Vec::new());
                }
                by_weight[weight[other]].push(other);
            }
        }
    }
    order
}

/// An order in which each vertex's earlier neighbours are complete, if the graph is chordal.
///
/// It starts at `root` if one is given. Reversed, it eliminates the vertices with no fill.
pub fn perfect_order(graph: &Graph, root: Option<usize>) -> Option<Vec<usize>> {
    let order = maximum_cardinality_order(graph, root);
    let rank = ranks(&order);
    // By induction it is enough that the latest of the earlier neighbours is joined to the others.
    let is_perfect_at = |vertex: usize| {
        let earlier = || graph.adjacents(vertex).filter(|&other| rank[other] < rank[vertex]);
        earlier().max_by_key(|&other| rank[other]).is_none_or(|latest| {
            earlier().all(|other| other == latest || graph.adjacent(latest, other))
        })
    };
    (0..graph.len()).all(is_perfect_at).then_some(order)
}

/// Whether every cycle of four or more vertices has a chord.
pub fn is_chordal(graph: &Graph) -> bool {
    perfect_order(graph, None).is_some()
}

/// The maximal cliques in a perfect sequence, if the graph is chordal. The first holds `root`.
pub fn clique_sequence(graph: &Graph, root: Option<usize>) -> Option<Vec<Piece>> {
    let order = perfect_order(graph, root)?;
    let rank = ranks(&order);
    let earlier = |v: usize| graph.adjacents(v).filter(|&other| rank[other] < rank[v]).collect();
    Some(pieces(&order, earlier, |_| true))
}

/// Cuts a chordal graph, given by a maximum cardinality `order` and each vertex's `earlier`
/// neighbours, at those of its minimal separators that `cuts` accepts.
pub(super) fn pieces(
    order: &[usize],
    mut earlier: impl FnMut(usize) -> Vec<usize>,
    cuts: impl Fn(&[usize]) -> bool,
) -> Vec<Piece> {
    let rank = ranks(order);
    let mut pieces: Vec<Piece> = Vec::new();
    let mut piece_of = vec![0; order.len()];
    let mut last_weight = 0;
    for &vertex in order {
        let mut separator = earlier(vertex);
        // A new clique starts wherever the weight fails to rise (Blair and Peyton 1993).
        let starts_clique = separator.len() <= last_weight;
        last_weight = separator.len();
        let parent = separator.iter().max_by_key(|&&other| rank[other]).map(|&v| piece_of[v]);
        piece_of[vertex] = match parent {
            Some(parent) if !(starts_clique && cuts(&separator)) => parent,
            _ => {
                separator.sort_unstable();
                pieces.push(Piece { vertices: separator.clone(), separator, parent });
                pieces.len() - 1
            }
        };
        pieces[piece_of[vertex]].vertices.push(vertex);
    }
    pieces.iter_mut().for_each(|piece| piece.vertices.sort_unstable());
    pieces
}
