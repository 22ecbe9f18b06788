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

#[cfg(feature = "report")]
pub mod analyze;
#[cfg(feature = "report")]
pub mod predict;
mod registry;

pub use registry::registry;
#[cfg(feature = "cg")]
pub use sepset_cg as cg;
pub use sepset_core::*;
#[cfg(feature = "cg")]
pub use sepset_ggm as ggm;
pub use sepset_graph as graph;
#[cfg(feature = "io")]
pub use sepset_io as io;
pub use sepset_linalg as linalg;
#[cfg(feature = "mag")]
pub use sepset_mag as mag;
#[cfg(feature = "report")]
pub use sepset_report as report;
#[cfg(feature = "robust")]
pub use sepset_robust as robust;
pub use sepset_search as search;
#[cfg(feature = "study")]
pub use sepset_study as study;
