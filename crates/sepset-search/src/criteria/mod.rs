//! The criteria: three scores and a test.

mod scores;
mod test;

pub use scores::{Aic, Bic, ExtendedBic};
pub use test::DevianceTest;
