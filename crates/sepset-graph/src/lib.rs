//! Mixed graphs: separation, ancestral graphs, equivalence classes, decomposition and file formats.

mod edge;
mod error;
mod graph;

pub use edge::{Edge, Mark, NamedEdge};
pub use error::{GraphError, UnknownName};
pub use graph::{Graph, Neighbor};
