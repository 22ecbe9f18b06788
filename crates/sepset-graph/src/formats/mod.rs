//! Graph files.

mod builder;
mod lines;
mod tetrad;
mod words;

pub use builder::ParseError;

use crate::{Graph, GraphError};

/// The most vertices that a file may give.
pub const MAX_VERTICES: usize = 1_000_000;
/// The most edges that a file may give.
pub const MAX_EDGES: usize = 5_000_000;

/// A graph, with the roles that a file can give to its vertices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// The graph over all vertices.
    pub graph: Graph,
    /// The vertices that are not observed, in increasing order.
    pub latent: Vec<usize>,
    /// The vertices on which the sample is selected, in increasing order.
    pub selection: Vec<usize>,
}

impl Document {
    fn is_latent(&self, vertex: usize) -> bool {
        self.latent.contains(&vertex)
    }
}

impl From<Graph> for Document {
    fn from(graph: Graph) -> Self {
        Self { graph, latent: Vec::new(), selection: Vec::new() }
    }
}

/// A way to write a graph as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Tetrad's text.
    Tetrad,
    /// Lines such as `a -> b`.
    Edges,
}

/// Reads a graph in any format that can be told from the text.
///
/// # Errors
/// If the text is no graph; the error gives the line and column.
pub fn parse(text: &str) -> Result<Document, ParseError> {
    if text.contains(tetrad::NODES) { tetrad::read(text) } else { lines::read(text) }
}

/// Writes a graph.
///
/// # Errors
/// If the format cannot express it.
pub fn write(document: &Document, format: Format) -> Result<String, GraphError> {
    Ok(match format {
        Format::Tetrad => tetrad::write(document),
        Format::Edges => lines::write(&document.graph),
    })
}

impl std::str::FromStr for Graph {
    type Err = GraphError;

    /// [Parses](parse) a graph, and drops the roles of its vertices.
    fn from_str(text: &str) -> Result<Self, GraphError> {
        Ok(parse(text)?.graph)
    }
}
