//! Spoiling one sample in one way.

use rand::RngExt;
use rand_distr::{ChiSquared, Distribution, StandardNormal};
use sepset_core::random::ChaCha8Rng;
use sepset_core::{Error, Moments, Result, Schema, Table};

use super::Scheme;
use crate::rows::Rows;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    Rows(usize),
    Share(f64),
    All,
}

/// A contamination with its names resolved and one value for each setting.
#[derive(Clone, Debug)]
pub(super) struct Situation {
    pub name: String,
    pub scheme: Scheme,
    pub magnitude: f64,
    pub amount: Amount,
    /// Pairs of a position in a cell and a level.
    pub cell: Vec<(usize, u32)>,
    pub to: Vec<(usize, u32)>,
    pub columns: Vec<usize>,
    pub spread: f64,
}

impl Amount {
    /// Its setting and value.
    pub fn setting(self) -> Option<(&'static str, f64)> {
        match self {
            Self::Rows(rows) => Some(("rows", rows as f64)),
            Self::Share(share) => Some(("share", share)),
            Self::All => None,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Rows(1) => "1 row".into(),
            Self::Rows(rows) => format!("{rows} rows"),
            Self::Share(share) => format!("{}% of rows", (1e8 * share).round() / 1e6),
            Self::All => "all rows".into(),
        }
    }
}

impl Situation {
    pub fn clean() -> Self {
        Self {
            name: Scheme::Clean.name().into(),
            scheme: Scheme::Clean,
            magnitude: 0.0,
            amount: Amount::All,
            cell: Vec::new(),
            to: Vec::new(),
            columns: Vec::new(),
            spread: 0.0,
        }
    }

    pub fn describe(&self, schema: &Schema) -> String {
        let levels = |pairs: &[(usize, u32)]| {
            schema.describe_levels(pairs.iter().map(|&(at, level)| (schema.discrete()[at], level)))
        };
        let mut rows = self.amount.describe();
        if !self.cell.is_empty() {
            rows = format!("{rows} with {}", levels(&self.cell));
        }
        let names = self.columns.iter().map(|&at| schema.name(schema.continuous()[at]));
        let (names, size) = (names.collect::<Vec<_>>().join(", "), self.magnitude);
        let some = self.columns.len() < schema.continuous().len();
        let of = if some { format!(" in {names}") } else { String::new() };
        match self.scheme {
            Scheme::Clean => "clean".into(),
            Scheme::Replace => format!("{names} = {size} in {rows}"),
            Scheme::Move => format!("{rows} moved to {}", levels(&self.to)),
            Scheme::Shift => format!("{rows} shifted by {size} sd{of}"),
            Scheme::Cluster => format!("{rows} clustered at {size} sd{of}"),
            Scheme::Noise => format!("{rows} with noise of {size} sd{of}"),
            Scheme::HeavyTails => format!("{rows} t on {size} df{of}"),
        }
    }

    /// Spoils a sample, whose moments are given. Under one generator, the rows of a smaller amount
    /// are among those of a larger, so a sweep changes only what it sweeps over.
    pub fn apply(
        &self,
        clean: &Table,
        moments: &Moments,
        random: &mut ChaCha8Rng,
    ) -> Result<Table> {
        let all: Vec<usize> = (0..clean.rows()).collect();
        let mut rows = Rows::of(clean, &all);
        let in_cell =
            |&row: &usize| self.cell.iter().all(|&(at, level)| clean.levels(row)[at] == level);
        let mut eligible: Vec<usize> = all.into_iter().filter(in_cell).collect();
        let count = match self.amount {
            Amount::Rows(count) => count.min(eligible.len()),
            Amount::Share(share) => (share * eligible.len() as f64).round() as usize,
            Amount::All => eligible.len(),
        };
        let mean = moments.mean();
        let deviation: Vec<f64> =
            (0..mean.len()).map(|j| (moments.scatter[(j, j)] / moments.n()).sqrt()).collect();
        for drawn in 0..count {
            let pick = random.random_range(drawn..eligible.len());
            eligible.swap(drawn, pick);
            let row = eligible[drawn];
            self.to.iter().for_each(|&(at, level)| rows.levels_mut(row)[at] = level);
            let (size, cell) = (self.magnitude, moments.cells.find(clean.levels(row)).unwrap_or(0));
            let stretch = match self.scheme {
                Scheme::HeavyTails => {
                    (size / ChiSquared::new(size).map_err(Error::plugin)?.sample(random)).sqrt()
                }
                _ => 1.0,
            };
            for &j in &self.columns {
                let (value, center) = (&mut rows.values[(row, j)], moments.means[(cell, j)]);
                let mut normal = || -> f64 { StandardNormal.sample(random) };
                *value = match self.scheme {
                    Scheme::Clean | Scheme::Move => *value,
                    Scheme::Replace => size,
                    Scheme::Shift => *value + size * deviation[j],
                    Scheme::Cluster => mean[j] + (size + self.spread * normal()) * deviation[j],
                    Scheme::Noise => *value + size * normal() * deviation[j],
                    Scheme::HeavyTails => center + stretch * (*value - center),
                };
            }
        }
        rows.into_table()
    }
}
