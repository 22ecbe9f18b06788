//! Graphs as SVG and DOT.
//!
//! Discrete variables are dots and continuous ones circles.
//!
//! ```
//! use sepset_report::drawing::{Picture, svg};
//!
//! let graph: sepset_graph::Graph = "a o-> b <-> c".parse()?;
//! assert!(svg(&[Picture::new(graph)])?.starts_with("<svg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod geometry;
mod labels;
mod layout;
mod legend;
mod picture;
mod refine;
#[cfg(feature = "analysis")]
mod runs;
mod shapes;
mod sheet;
mod stress;

pub use picture::{Picture, Shape, Weights};
pub use sheet::svg;

/// The most vertices that are drawn as SVG.
pub const MAX_VERTICES: usize = 2_000;
/// The most edges that are drawn as SVG.
pub const MAX_EDGES: usize = 20_000;

/// Why there is no drawing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DrawingError {
    /// The graph is past [`MAX_VERTICES`] or [`MAX_EDGES`].
    #[error(
        "the graph has {vertices} vertices and {edges} edges, and a drawing holds at most \
         {MAX_VERTICES} and {MAX_EDGES}; save it as DOT instead"
    )]
    TooLarge {
        /// The number of vertices.
        vertices: usize,
        /// The number of edges.
        edges: usize,
    },
    /// Graphs to be drawn side by side have different vertices.
    #[error(transparent)]
    DifferentVertices(#[from] sepset_graph::GraphError),
    /// The chart library failed.
    #[error("the chart cannot be drawn: {0}")]
    Chart(String),
}

/// `text` without the characters that XML forbids even when they are escaped.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// `text` as the content of an SVG or HTML element.
pub(crate) fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}
