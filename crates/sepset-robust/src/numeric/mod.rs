//! The kernels that every estimator here is made of.

mod law;
pub(crate) mod order;
mod panels;
mod sums;

pub(crate) use law::{Hotelling, Truncation, binomial_log_tail, bisect};
pub(crate) use panels::Panels;
pub(crate) use sums::Sums;

/// The rows of one parallel task. It is fixed, so that no sum depends on the number of threads.
pub(crate) const CHUNK: usize = 8192;
