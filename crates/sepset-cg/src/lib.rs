//! Conditional Gaussian (CG) interaction models for discrete and continuous variables.
//!
//! [`Interaction`] is the family of graphical models, homogeneous or heterogeneous, which fits
//! graphs and scores searches. [`fit_formula`] fits any hierarchical model, given as a [`Formula`].
//! Either gives a [`CgModel`], which samples, predicts and is saved as JSON.
//!
//! Nothing lists the full contingency table: graphs are split at their strong separators, complete
//! pieces have closed forms, and the others are fitted on junction trees of their possible cells.

mod data;
mod dimension;
mod engine;
mod error;
mod failure;
mod family;
mod fit;
mod formula;
mod grid;
mod memo;
mod model;
mod potential;
mod scorer;
mod sets;
mod solve;
mod structure;

use std::sync::Arc;

use sepset_core::Registry;

pub use error::CgError;
pub use failure::CELL_LIMIT;
pub use family::{Interaction, test_homogeneity};
pub use fit::fit_formula;
pub use formula::{Formula, FormulaError};
pub use model::{CanonicalParameters, CellParameters, CgModel, MomentParameters, Predictions};

/// Adds the classes `undirected` and `decomposable`, and the model format `cg`.
pub fn register(registry: &mut Registry) {
    for (name, decomposable) in [("undirected", false), ("decomposable", true)] {
        registry.families.add(name, move |settings| {
            Ok(Arc::new(Interaction { decomposable, heterogeneous: settings.heterogeneous }))
        });
    }
    registry.models.add(CgModel::FORMAT, |saved| Ok(Arc::new(CgModel::load(saved)?)));
}
