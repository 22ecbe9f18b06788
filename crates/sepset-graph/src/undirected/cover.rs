//! A chordal cover by greedy elimination: least degree first, and among equals least fill.

use fixedbitset::FixedBitSet;

use super::perfect_order;
use crate::relations::ranks;
use crate::{Edge, Graph};

/// A chordal graph that contains a given one, as the pattern of a sparse Cholesky factor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChordalCover {
    /// The vertices in the order of elimination.
    pub order: Vec<usize>,
    /// For each vertex, its neighbours in the cover that are eliminated later, in that order.
    /// They are complete in the cover.
    pub later: Vec<Vec<usize>>,
}

impl ChordalCover {
    /// The edges of the cover, each from the end that is eliminated first.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        let lists = self.later.iter().enumerate();
        lists.flat_map(|(a, later)| later.iter().map(move |&b| Edge::undirected(a, b)))
    }
}

/// A chordal cover with few added edges, and none if the graph is chordal.
///
/// # Complexity
/// Linear for a chordal graph. Otherwise p² bits, and about p² + p · (edges of the cover) / 64 steps.
pub fn chordal_cover(graph: &Graph) -> ChordalCover {
    let (order, mut later) = match perfect_order(graph, None) {
        Some(order) => {
            let neighbors = (0..graph.len()).map(|v| graph.adjacents(v).collect()).collect();
            (order.into_iter().rev().collect(), neighbors)
        }
        None => eliminate(graph),
    };
    let rank = ranks(&order);
    for (vertex, list) in later.iter_mut().enumerate() {
        list.retain(|&other| rank[other] > rank[vertex]);
        list.sort_unstable_by_key(|&other| rank[other]);
    }
    ChordalCover { order, later }
}

fn eliminate(graph: &Graph) -> (Vec<usize>, Vec<Vec<usize>>) {
    let size = graph.len();
    let mut rows = vec![FixedBitSet::with_capacity(size); size];
    for (vertex, row) in rows.iter_mut().enumerate() {
        row.extend(graph.adjacents(vertex).chain([vertex]));
    }
    let mut degree: Vec<usize> = rows.iter().map(|row| row.count_ones(..)).collect();
    // Only a tie-break, so it is computed on demand and kept until the vertex's own row changes.
    let mut fill: Vec<Option<usize>> = vec![None; size];
    let mut left: Vec<usize> = (0..size).collect();
    let (mut order, mut later) = (Vec::with_capacity(size), vec![Vec::new(); size]);
    while let Some(least) = left.iter().map(|&vertex| degree[vertex]).min() {
        let mut best = (usize::MAX, 0);
        for (place, &vertex) in left.iter().enumerate().filter(|&(_, &v)| degree[v] == least) {
            let row = &rows[vertex];
            let count = || row.ones().map(|other| row.difference_count(&rows[other])).sum();
            best = best.min((*fill[vertex].get_or_insert_with(count), place));
            if best.0 == 0 {
                break;
            }
        }
        let vertex = left.remove(best.1);
        let mut row = std::mem::take(&mut rows[vertex]);
        row.remove(vertex);
        for other in row.ones() {
            rows[other].union_with(&row);
            rows[other].remove(vertex);
            (degree[other], fill[other]) = (rows[other].count_ones(..), None);
        }
        later[vertex] = row.ones().collect();
        order.push(vertex);
    }
    (order, later)
}
