//! The first seam: from rows to moments.

use crate::{Moments, Result, Table};

/// Which second moments a family needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scatter {
    /// One scatter for all cells, for homogeneous models.
    #[default]
    Pooled,
    /// One for each cell as well, for heterogeneous models.
    PerCell,
}

/// Turns rows into [`Moments`]. This is the only part of a search that sees rows.
pub trait Estimator: Send + Sync {
    /// The name shown in reports.
    fn name(&self) -> &str;

    /// Estimates the moments.
    ///
    /// # Errors
    /// If this estimator cannot be computed from these rows.
    fn estimate(&self, table: &Table, scatter: Scatter) -> Result<Moments>;

    /// A way to take the rows a batch at a time, if the estimator does not need them all at once.
    fn accumulator(&self, _scatter: Scatter) -> Option<Box<dyn Accumulator>> {
        None
    }
}

/// Estimates moments from batches of rows, none of which it keeps.
pub trait Accumulator: Send {
    /// Takes more rows. A batch may have levels that earlier ones lacked.
    ///
    /// # Errors
    /// If its variables are not those of the earlier batches.
    fn add(&mut self, batch: &Table) -> Result<()>;

    /// The moments of all the rows.
    ///
    /// # Errors
    /// If there was no batch.
    fn finish(self: Box<Self>) -> Result<Moments>;
}
