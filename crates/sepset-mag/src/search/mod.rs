//! The family's side of a search.

mod block;
mod chain;
mod diagram;
mod moves;
mod order;
mod prices;
mod rules;
mod scorer;

pub(crate) use rules::{Class, Rules};
pub(crate) use scorer::MagScorer;

/// The work of all chains together at an effort of 1. Work is counted, not timed, so that a seed
/// gives one result; its unit is a multiplication, and other steps are charged at what they took
/// beside one in a profile.
fn usual_work(variables: usize) -> f64 {
    let size = variables as f64;
    (1.5e4 * size.powi(3)).clamp(1e6 * size, 3e7 * size)
}
