//! Finds which variables depend directly on which, and whether the answer survives bad data.
//!
//! This crate re-exports the parts of sepset and has the [`registry`] that knows them by name.
//!
//! ```
//! use sepset::linalg::Matrix;
//! use sepset::{Moments, Settings};
//!
//! // A chain: `a` and `c` are correlated only through `b`.
//! let covariance = Matrix::from_fn(3, 3, |i, j| 0.5f64.powi(i.abs_diff(j) as i32));
//! let moments = Moments::from_covariance(["a", "b", "c"], covariance, 200.0)?;
//! let selection = sepset::registry().pipeline(&Settings::default())?.select_from(&moments)?;
//! let edges: Vec<String> = selection.fit.graph.named_edges().iter().map(|edge| edge.to_string()).collect();
//! assert_eq!(edges, ["a --- b", "b --- c"]);
//! # Ok::<(), sepset::Error>(())
//! ```

pub mod analyze;
mod registry;

pub use registry::registry;
pub use sepset_cg as cg;
pub use sepset_core::*;
pub use sepset_ggm as ggm;
pub use sepset_graph as graph;
pub use sepset_io as io;
pub use sepset_linalg as linalg;
pub use sepset_mag as mag;
pub use sepset_report as report;
pub use sepset_robust as robust;
pub use sepset_search as search;
pub use sepset_study as study;
