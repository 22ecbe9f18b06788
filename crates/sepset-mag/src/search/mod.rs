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
