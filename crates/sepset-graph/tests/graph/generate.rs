//! All small graphs, and random larger ones.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sepset_graph::Mark::{self, Arrow, Tail};
use sepset_graph::{AncestralGraph, Edge, Graph};

pub const MIXED: [(Mark, Mark); 4] = [(Tail, Arrow), (Arrow, Tail), (Arrow, Arrow), (Tail, Tail)];

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn empty(size: usize) -> Graph {
    Graph::new((0..size).map(|vertex| format!("v{vertex}"))).unwrap()
}

pub fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |a| (a + 1..size).map(move |b| (a, b)))
}

/// Every graph whose edges are of these kinds.
pub fn all_graphs(size: usize, kinds: &[(Mark, Mark)]) -> impl Iterator<Item = Graph> {
    let (base, empty) = (kinds.len() + 1, empty(size));
    (0..base.pow(pairs(size).count() as u32)).map(move |mut code| {
        empty.with_edges(pairs(size).filter_map(|(a, b)| {
            let kind = kinds.get(code % base);
            code /= base;
            kind.map(|&(at_a, at_b)| Edge::new(a, b, at_a, at_b))
        }))
    })
}

/// Edges that follow a random order, each present with the chance `density`.
pub fn random_dag(rng: &mut ChaCha8Rng, size: usize, density: f64) -> Graph {
    let mut order: Vec<usize> = (0..size).collect();
    order.shuffle(rng);
    let kept = pairs(size).filter(|_| rng.random_bool(density));
    empty(size).with_edges(kept.map(|(a, b)| Edge::directed(order[a], order[b])))
}

/// Random edges of every kind, each kept if the graph stays ancestral.
pub fn random_ancestral(rng: &mut ChaCha8Rng, size: usize) -> AncestralGraph {
    let mut graph = empty(size);
    let (density, bidirected) = (rng.random_range(0.2..0.9), rng.random_range(0.0..0.8));
    let undirected = if rng.random_bool(0.4) { rng.random_range(0..=size) } else { 0 };
    let mut order: Vec<usize> = (0..size).collect();
    order.shuffle(rng);
    let mut candidates: Vec<_> = pairs(size).filter(|_| rng.random_bool(density)).collect();
    candidates.shuffle(rng);
    for (a, b) in candidates {
        let kind = match b < undirected {
            true => Edge::undirected,
            false if rng.random_bool(bidirected) => Edge::bidirected,
            false => Edge::directed,
        };
        graph.set_edge(kind(order[a], order[b]));
        if AncestralGraph::new(graph.clone()).is_err() {
            graph.remove_edge(order[a], order[b]);
        }
    }
    AncestralGraph::new(graph).unwrap()
}
