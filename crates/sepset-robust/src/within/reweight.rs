//! Reweighting to a fixed point: the rows set aside are the discoveries among the distances from
//! the rows kept.

use super::start::{Start, keep_one_in_each_cell};
use super::{Discoveries, Fit, Group};
use crate::RobustError;
use crate::numeric::Truncation;

/// After this many rounds rows may only come back, so that two sets cannot take turns for ever.
const FREE_ROUNDS: usize = 30;

pub(crate) struct Reweighted {
    pub kept: Vec<bool>,
    pub fit: Fit,
    pub squared: Vec<f64>,
    pub discoveries: Discoveries,
    /// What the cut does to the good rows.
    pub truncation: Truncation,
}

impl Reweighted {
    pub fn of(group: &Group, coverage: f64, rate: f64, seed: u64) -> Result<Self, RobustError> {
        let Start { mut kept, overall } = Start::of(group, coverage, seed)?;
        let mut truncation = Truncation::new(group.dimension(), 0.975);
        let mut round = 0;
        loop {
            let fit = Fit::of(group, |row| f64::from(kept[row]))?;
            let mut squared = fit.deleted_distances(group, &kept, truncation.consistency());
            let discoveries = Discoveries::among(&group.values, &squared, fit.law(), rate);
            let stays = |row: usize| {
                let fixed = squared[row].is_nan() || (round > FREE_ROUNDS && kept[row]);
                if fixed { kept[row] } else { squared[row] < discoveries.least }
            };
            let mut next: Vec<bool> = (0..group.len()).map(stays).collect();
            keep_one_in_each_cell(group, &kept, &mut next, |row| squared[row] + overall[row]);
            truncation = Truncation::new(group.dimension(), 1.0 - discoveries.tail);
            // The first round's consistency factor was that of the start.
            if next == kept && round > 0 {
                for (row, &overall) in overall.iter().enumerate() {
                    if !kept[row] && squared[row].is_nan() {
                        squared[row] = overall;
                    }
                }
                return Ok(Self { kept, fit, squared, discoveries, truncation });
            }
            (kept, round) = (next, round + 1);
        }
    }
}
