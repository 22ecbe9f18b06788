//! Mixed graphs: separation, ancestral graphs, equivalence classes, decomposition and file formats.
//!
//! A [`Graph`] is any set of marked edges. [`AncestralGraph`] and [`Mag`] are graphs that have
//! passed their checks; a failed check gives a witness.
//!
//! ```
//! use sepset_graph::{AncestralGraph, Graph};
//!
//! let dag: Graph = "a -> b; hidden -> b; hidden -> c; d -> c".parse()?;
//! let hidden = dag.vertex("hidden")?;
//! let mag = AncestralGraph::new(dag)?.to_mag(&[hidden], &[])?;
//! let edges: Vec<String> = mag.to_pag().named_edges().iter().map(ToString::to_string).collect();
//! assert_eq!(edges, ["a o-> b", "b <-> c", "d o-> c"]);
//! # Ok::<(), sepset_graph::GraphError>(())
//! ```

mod ancestral;
mod cpdag;
mod document;
mod edge;
mod error;
pub mod formats;
mod graph;
mod pag;
mod path;
mod relations;
mod separation;
pub mod undirected;

pub use ancestral::{AncestralGraph, Independence, Mag, NotAncestral};
pub use document::{Document, Role};
pub use edge::{Edge, Mark, NamedEdge};
pub use error::{GraphError, UnknownName};
pub use graph::{Graph, Neighbor};
pub use pag::Difference;
pub use path::Path;
pub use separation::Separation;
