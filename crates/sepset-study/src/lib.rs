//! How much a selected graph depends on the data: contamination studies, influence and the bootstrap.
//!
//! Everything here works through a [`Pipeline`](sepset_core::Pipeline), so it applies to any
//! estimator, family, criterion and strategy. Results do not depend on the number of threads.

mod bootstrap;
mod error;
pub mod influence;
mod rows;
pub mod study;
mod tally;

pub use bootstrap::{Bootstrap, bootstrap, bootstrap_covariance};
pub use error::StudyError;
pub use influence::{Influence, InfluenceOptions, influence};
pub use study::{Study, StudyResults};
pub use tally::{EdgeShare, Frequencies, GraphShare, MAX_REPLICATES, Share};
