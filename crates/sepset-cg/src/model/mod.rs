//! A CG distribution: fitted, loaded or typed in.

mod losses;
mod rows;
mod sample;
mod saved;
mod typed;

use std::sync::{Arc, OnceLock};

use sepset_core::{CellPattern, Model, Result, Scaling, Schema, Status, Table};
use sepset_graph::Graph;

pub(crate) use losses::Losses;
pub use rows::Predictions;
pub use typed::{CanonicalParameters, CellParameters, MomentParameters};

use crate::data::Data;
use crate::engine::{Layout, Space, State};
use crate::failure::{Failure, Fallible};
use crate::potential::Potential;
use crate::sets;
use crate::structure::Structure;

/// A conditional Gaussian distribution: given the cell of its discrete variables, the continuous
/// ones are normal.
///
/// It is held as a sum of small tables of canonical parameters, so its size is that of the model
/// and not that of the full table.
///
/// ```
/// use sepset_cg::CgModel;
/// use sepset_core::Model;
///
/// let model = CgModel::load(&serde_json::json!({
///     "format": "cg",
///     "variables": [{"name": "dose", "levels": ["low", "high"]}, {"name": "gain"}],
///     "covariance": [[4.0]],
///     "cells": [
///         {"levels": ["low"], "probability": 0.5, "mean": [10.0]},
///         {"levels": ["high"], "probability": 0.5, "mean": [14.0]},
///     ],
/// }))?;
/// let rows = model.sample(100, 1)?;
/// assert!(model.log_densities(&rows)?.iter().all(|density| *density < 0.0));
/// # Ok::<(), sepset_core::Error>(())
/// ```
#[derive(Debug)]
pub struct CgModel {
    schema: Arc<Schema>,
    excluded: Vec<CellPattern>,
    /// The potential is in standard units, so that a large offset costs no digits.
    pub(crate) scaling: Scaling,
    pub(crate) potential: Potential,
    /// Whether it was given cell by cell, so that its terms say nothing about its graph.
    by_cell: bool,
    /// Computed on first use, since many fits are never sampled or evaluated.
    compiled: OnceLock<Fallible<Compiled>>,
}

/// The moments of a model.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub layout: Layout,
    pub state: State,
}

impl CgModel {
    fn new(
        schema: Arc<Schema>,
        excluded: Vec<CellPattern>,
        scaling: Scaling,
        potential: Potential,
    ) -> Self {
        Self { schema, excluded, scaling, potential, by_cell: false, compiled: OnceLock::new() }
    }

    pub(crate) fn fitted(data: &Data, potential: Potential) -> Self {
        Self::new(
            data.moments.schema.clone(),
            data.moments.excluded.clone(),
            data.scaling.clone(),
            potential,
        )
    }

    fn space(&self) -> Space<'_> {
        Space { schema: &self.schema, excluded: &self.excluded }
    }

    pub(crate) fn compiled(&self) -> Fallible<&Compiled> {
        let compile = || {
            let layout = Layout::new(self.space(), &self.potential.terms)?;
            let mut state = State::new(&layout);
            if !state.update(&layout, &self.potential.values) {
                return Err(Failure::new(
                    Status::NoMle,
                    "a precision matrix is not positive definite".into(),
                ));
            }
            Ok(Compiled { layout, state })
        };
        self.compiled.get_or_init(compile).as_ref().map_err(Failure::clone)
    }

    /// The mean and standard deviation by which a continuous variable was standardised.
    pub(crate) fn units(&self, variable: usize) -> (f64, f64) {
        let column = crate::data::slot(&self.schema, variable);
        (self.scaling.center[column], self.scaling.scale[column])
    }
}

impl Model for CgModel {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn graph(&self) -> Option<Graph> {
        let (mut structure, potential) = (Structure::empty(&self.schema), &self.potential);
        for term in potential.terms.iter().filter(|term| potential.acts(term)) {
            structure.complete(&sets::collect(
                term.kind.continuous().chain(term.grid.variables.clone()),
            ));
        }
        (!self.by_cell).then(|| structure.to_graph(&self.schema))
    }

    fn sample(&self, rows: usize, seed: u64) -> Result<Table> {
        self.sampler()?.rows(rows, seed)
    }

    fn log_densities(&self, table: &Table) -> Result<Vec<f64>> {
        self.row_log_densities(table)
    }

    fn save(&self) -> Result<serde_json::Value> {
        self.to_json()
    }
}
