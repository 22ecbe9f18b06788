//! What the examples share: the penguins, and a way to print a graph.

use std::path::Path;

use sepset::Table;
use sepset::graph::Graph;
use sepset::io::{Content, ReadOptions};

/// Any error, since an example only shows it.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The complete rows of `data/penguins.csv`.
///
/// # Errors
/// If the file cannot be read as rows.
pub fn penguins() -> Result<Table> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/penguins.csv");
    match sepset::io::read(&path, &ReadOptions::default())?.content {
        Content::Rows(table) => Ok(table),
        Content::Moments(_) => Err("the file holds a covariance matrix".into()),
    }
}

/// Prints a heading, and then each edge.
pub fn show(heading: &str, graph: &Graph) {
    println!("{heading}: {} edges", graph.edge_count());
    graph.named_edges().iter().for_each(|edge| println!("  {edge}"));
}
