//! Gaussian ancestral graph models (Richardson and Spirtes 2002): fitting, inference, simulation and
//! the moves of their search.
//!
//! The vertices with undirected edges have the precision Λ. Every other vertex is a linear function
//! B of its parents plus an error, and the errors have the covariance Ω, which is zero off the
//! bidirected edges. So Σ = (I − B)⁻¹ diag(Λ⁻¹, Ω) (I − B)⁻ᵀ.
//!
//! ```
//! use sepset_core::{Family, FitOptions, Moments};
//! use sepset_linalg::Matrix;
//! use sepset_mag::Ancestral;
//!
//! let covariance = Matrix::from_fn(3, 3, |i, j| [1.0, 0.5, 0.0][i.abs_diff(j)]);
//! let moments = Moments::from_covariance(["a", "b", "c"], covariance, 100.0)?;
//! let graph = "a <-> b; b <-> c".parse()?;
//! let fit = Ancestral::mag().fit(&moments, &graph, FitOptions::default())?;
//! assert!(fit.deviance.is_some_and(|deviance| deviance < 1e-8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod family;
mod fit;
mod model;
mod search;

use std::sync::Arc;

use sepset_core::Registry;

pub use error::MagError;
pub use family::Ancestral;
pub use fit::Maximizer;
pub use model::AncestralModel;

/// Adds the classes `dag` and `mag`, and the loader of the model format `ancestral`.
pub fn register(registry: &mut Registry) {
    registry.families.add("dag", |settings| Ok(Arc::new(Ancestral::dag().configured(settings)?)));
    registry.families.add("mag", |settings| Ok(Arc::new(Ancestral::mag().configured(settings)?)));
    registry.models.add(model::FORMAT, |saved| Ok(Arc::new(AncestralModel::load(saved)?)));
}
