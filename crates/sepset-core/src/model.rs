//! A fitted or specified distribution.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use sepset_graph::Graph;

use crate::{Result, Schema, Table};

/// A distribution that can be sampled, evaluated and saved.
///
/// Upcast to `&dyn Any` to reach the parameters of a known family.
pub trait Model: Any + Debug + Send + Sync {
    /// Its variables.
    fn schema(&self) -> &Arc<Schema>;

    /// The graph of its independences, if it was made from one.
    fn graph(&self) -> Option<Graph> {
        None
    }

    /// Draws rows. The same seed gives the same rows.
    ///
    /// # Errors
    /// If the parameters are not those of a distribution.
    fn sample(&self, rows: usize, seed: u64) -> Result<Table>;

    /// The log-density of each row. Variables and levels are matched by name.
    ///
    /// # Errors
    /// If the table lacks a variable or has an unknown level.
    fn log_densities(&self, table: &Table) -> Result<Vec<f64>>;

    /// The model as a JSON object. Its `format` names the loader in a
    /// [`Registry`](crate::Registry), and its `version` lets that loader read older files.
    ///
    /// # Errors
    /// If the model cannot be written as JSON.
    fn save(&self) -> Result<serde_json::Value>;
}
