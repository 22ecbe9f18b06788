//! The family's side of a search.

mod moves;
mod rules;
mod scorer;

pub(crate) use rules::{Class, Rules};
pub(crate) use scorer::MagScorer;
