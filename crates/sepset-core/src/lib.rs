//! Tables, moments, fits and the four traits that the parts of sepset plug into.
//!
//! ```text
//! Table ──Estimator──▶ Moments ──Family──▶ Fit ──Criterion──▶ Verdict ──Strategy──▶ Selection
//! ```
//!
//! A [`Pipeline`] holds one of each and runs them. All four traits are dyn-compatible and can be
//! implemented in any crate; a [`Registry`] finds them by name.

mod blocks;
mod cells;
mod change;
mod control;
mod criterion;
pub mod distribution;
mod error;
mod estimator;
mod family;
mod fit;
mod knowledge;
mod ml;
mod model;
mod moments;
mod moves;
mod pipeline;
pub mod random;
mod registry;
mod schema;
mod scorer;
mod strategy;
mod table;

pub use blocks::{Blocks, Calibration};
pub use cells::Cells;
pub use change::{Change, Sample, Summary, Test};
pub use control::{Control, Progress};
pub use criterion::{Criterion, Decision, Needs, Verdict};
pub use error::{Error, Result};
pub use estimator::{Accumulator, Estimator, Scatter};
pub use family::{Family, FitOptions};
pub use fit::{Coefficient, CoefficientTable, Fit, IndependenceTest, Residual, Status};
pub use knowledge::{Constraints, Knowledge, Statement};
pub use ml::Ml;
pub use model::Model;
pub use moments::{CellPattern, Moments, Scaling, SuspectCell};
pub use moves::{Edit, Move, MoveKind};
pub use pipeline::{Pipeline, Selection};
pub use registry::{Catalog, Registry, Settings};
pub use schema::{Schema, Slot, Variable};
pub use scorer::{Aim, Chain, Scorer, Screen};
pub use strategy::{Alternative, Outcome, Search, Skipped, Step, Strategy};
pub use table::{Column, Table};
