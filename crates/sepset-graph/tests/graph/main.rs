//! The graph crate against its definitions, by brute force, and against other tools' files.

mod ancestral;
mod definitions;
mod equivalence;
mod formats;
mod fuzz;
mod generate;
mod undirected;

use sepset_graph::Graph;

fn graph(text: &str) -> Graph {
    text.parse().unwrap()
}

fn edges(graph: &Graph) -> Vec<String> {
    graph.named_edges().iter().map(ToString::to_string).collect()
}
