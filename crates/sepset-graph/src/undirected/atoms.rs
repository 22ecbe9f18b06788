//! Decomposition at clique minimal separators (Tarjan 1985; Leimer 1993).
//!
//! These are the minimal separators of a minimal triangulation that are complete in the graph
//! itself. The triangulation is MCS-M's (Berry, Blair, Heggernes and Peyton 2004).

use std::cmp::Reverse;

use super::chordal::pieces;
use super::{Piece, clique_sequence, is_complete};
use crate::Graph;

/// The maximal connected subgraphs that no complete set splits, in a perfect sequence.
///
/// The first holds `root`. The atoms of a chordal graph are its cliques.
///
/// # Complexity
/// Linear for a chordal graph, and otherwise at most vertices × edges.
pub fn atoms(graph: &Graph, root: Option<usize>) -> Vec<Piece> {
    clique_sequence(graph, root).unwrap_or_else(|| {
        let (order, mut earlier) = minimal_triangulation(graph, root);
        pieces(&order, |v| std::mem::take(&mut earlier[v]), |set| is_complete(graph, set))
    })
}

/// The order of visits, and each vertex's earlier neighbours in the triangulation.
fn minimal_triangulation(graph: &Graph, mut root: Option<usize>) -> (Vec<usize>, Vec<Vec<usize>>) {
    let size = graph.len();
    let mut open: Vec<Vec<usize>> = (0..size).map(|v| graph.adjacents(v).collect()).collect();
    let mut unvisited: Vec<usize> = (0..size).collect();
    let mut earlier: Vec<Vec<usize>> = vec![Vec::new(); size];
    let mut weight = vec![0; size];
    let mut reached_from = vec![usize::MAX; size];
    let mut by_level: Vec<Vec<usize>> = vec![Vec::new(); size];
    let mut order = Vec::with_capacity(size);
    while let Some(&heaviest) = unvisited.iter().max_by_key(|&&v| (weight[v], Reverse(v))) {
        let vertex = root.take().unwrap_or(heaviest);
        unvisited.retain(|&other| other != vertex);
        order.push(vertex);

        // `vertex` is joined to each vertex that it reaches through lighter ones only.
        let mut joined = std::mem::take(&mut open[vertex]);
        for &other in &joined {
            open[other].retain(|&next| next != vertex);
            reached_from[other] = vertex;
            by_level[weight[other]].push(other);
        }
        let mut unreached = unvisited.len() - joined.len();
        for level in 0..=weight[vertex] {
            while let Some(inner) = by_level[level].pop() {
                if unreached == 0 || level == weight[vertex] {
                    continue;
                }
                for &other in &open[inner] {
                    if std::mem::replace(&mut reached_from[other], vertex) != vertex {
                        unreached -= 1;
                        by_level[weight[other].max(level)].push(other);
                        if weight[other] > level {
                            joined.push(other);
                        }
                    }
                }
            }
        }
        for other in joined {
            weight[other] += 1;
            earlier[other].push(vertex);
        }
    }
    (order, earlier)
}
