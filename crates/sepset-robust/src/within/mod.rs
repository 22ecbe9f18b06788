//! Distances within cells: each cell has its own centre, and all share one covariance.

mod coarsen;
mod degenerate;
mod discoveries;
mod fit;
mod group;
mod reweight;
mod start;

pub(crate) use coarsen::working_cells;
pub(crate) use discoveries::{Discoveries, FALSE_DISCOVERY_RATE};
pub(crate) use fit::Fit;
pub(crate) use group::{Group, Source};
pub(crate) use reweight::Reweighted;

/// The least count at which a cell's median says more about the cell than about one of its rows.
const USABLE_CELL: f64 = 4.0;

/// The least count at which a minority of outliers is unlikely to be a majority in the cell.
const LARGE_CELL: f64 = 30.0;

/// The share of the observations that the cells from which a covariance is estimated must hold.
const CORE_SHARE: f64 = 0.6;
