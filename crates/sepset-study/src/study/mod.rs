//! Contamination studies: draw from a true model, spoil the rows, and count what is selected.
//!
//! This follows Section 4 of Kuhnt and Becker, "Sensitivity of graphical modeling against
//! contamination". As there, every situation spoils the same clean samples.

mod contamination;
mod file;
mod resolve;
mod results;
mod run;
mod scheme;
mod sweep;

pub use contamination::{Contamination, Grid, Level, Scheme};
pub use file::{Method, NamedGraph, Study, VERSION};
pub use results::{NamedShare, Outcome, StudyResults};
pub use sweep::{ChangePoint, Curve, Sweep};
