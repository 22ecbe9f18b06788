//! Covariance selection against the equations that define it.

mod fitting;
mod problems;
mod scoring;
