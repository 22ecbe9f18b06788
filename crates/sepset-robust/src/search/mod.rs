//! The search for the h observations whose covariance has the least determinant.
//!
//! Random starts (FAST-MCD) and deterministic ones (DetMCD) compete on subsamples that grow while
//! the field shrinks. The last few are concentrated on all rows, and then improved by exchanges.

mod band;
mod ellipsoid;
mod exchange;
mod line;
mod starts;
mod subset;

use rand::seq::index;
use rayon::prelude::*;
use sepset_core::random::stream;

pub(crate) use ellipsoid::Ellipsoid;
pub(crate) use starts::deterministic_starts;
pub(crate) use subset::Subset;

use crate::numeric::{Panels, map_tasks};

/// The random starts are split over this many subsamples, in case one has too many outliers.
const SUBSAMPLES: usize = 4;

/// How hard to look.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub random_starts: usize,
    /// Whether the least determinant is wanted, or only a subset free of outliers.
    pub thorough: bool,
    pub seed: u64,
}

impl Search {
    /// The search for a start, which reweighting will improve.
    pub fn quick(seed: u64) -> Self {
        Self { random_starts: 60, thorough: false, seed }
    }

    /// The best subset found, of total weight `h`.
    pub fn run(self, rows: &Panels, h: f64) -> Subset<'_> {
        if h >= rows.total() {
            return Subset::holding(rows, (0..rows.len()).map(|row| rows.weight(row)).collect());
        }
        if rows.columns() == 1 {
            return Subset::holding(rows, line::tightest_window(rows, h));
        }
        let coverage = h / rows.total();
        let mut size = (40 * rows.columns()).max(1500);
        let mut sample = rows.sample(size, &mut stream(self.seed, 0));
        let (mut field, random) =
            rayon::join(|| deterministic_starts(&sample), || self.random_starts(rows, coverage));
        field.extend(random);
        while 2 * size < rows.len() {
            let mut ranked = concentrate(
                &sample,
                quota(&sample, coverage),
                &field,
                if self.thorough { 4 } else { 2 },
            );
            ranked.truncate(self.finalists(rows.len().min(8 * size)));
            field = ranked.into_iter().map(|subset| subset.shape).collect();
            size *= 8;
            if 2 * size < rows.len() {
                sample = rows.sample(size, &mut stream(self.seed, size as u64));
            }
        }
        // A lone candidate for polishing needs no heats.
        let steps = if self.thorough && field.len() == 1 { 0 } else { 2 };
        let mut ranked = concentrate(rows, h, &field, steps);
        if self.thorough {
            ranked.truncate(self.finalists(rows.len()));
            ranked.par_iter_mut().for_each(Subset::polish);
            rank(&mut ranked, |subset| subset.shape.log_det);
            ranked.extend(self.neighbors(&ranked[0].shape, rows, h));
            rank(&mut ranked, |subset| subset.shape.log_det);
        }
        ranked.swap_remove(0)
    }

    /// Local minima near the best so far, reached after a detour through a subsample. In few
    /// dimensions they differ by more than exchanges can mend.
    fn neighbors<'a>(self, best: &Ellipsoid, rows: &'a Panels, h: f64) -> Vec<Subset<'a>> {
        let count = match rows.len() {
            ..=600 => 0,
            601..=3000 => 4,
            length => (200_000 / (length * rows.columns()) * 2).min(12),
        };
        let neighbor = |task: usize| {
            let sample = rows.sample(rows.len() / 8, &mut stream(self.seed, 100 + task as u64));
            let mut detour = Subset::new(&sample, quota(&sample, h / rows.total()), 0.0);
            detour.start_from(best);
            detour.concentrate(1 + task % 2);
            let mut subset = Subset::new(rows, h, 0.0);
            subset.start_from(&detour.shape);
            subset.polish();
            subset
        };
        map_tasks(count, neighbor)
    }

    /// Local minima draw together as the rows grow in number, so fewer candidates are needed.
    fn finalists(self, rows: usize) -> usize {
        match rows {
            _ if !self.thorough => 1,
            ..=600 => 16,
            601..=3000 => 4,
            3001..=30_000 => 4,
            30_001..=60_000 => 2,
            _ => 1,
        }
    }

    /// The best that subsets of p + 1 random rows become in a few steps.
    fn random_starts(self, rows: &Panels, coverage: f64) -> Vec<Ellipsoid> {
        let columns = rows.columns();
        // In many dimensions hardly any such subset is free of outliers, and each costs p³.
        let count = (self.random_starts * 20 / columns.max(20)).div_ceil(SUBSAMPLES);
        let on_subsample = |task: usize| {
            let mut random = stream(self.seed, 1 + task as u64);
            let size = if rows.len() <= 600 { 300 } else { 128 };
            let sample = rows.sample((10 * columns).max(size), &mut random);
            let mut subset = Subset::new(&sample, quota(&sample, coverage), 0.0);
            let mut field = Vec::with_capacity(count);
            for _ in 0..count {
                let chosen = index::sample(&mut random, sample.len(), columns + 1);
                subset.start_from(&Ellipsoid::of_rows(&sample, chosen));
                subset.step();
                field.push(subset.shape.clone());
            }
            let survivors = self.finalists(rows.len()).div_ceil(2);
            for (entrants, steps) in [(count.div_ceil(3), 1), (count.div_ceil(10), 3)] {
                rank(&mut field, |shape| shape.log_det);
                field.truncate(entrants.max(survivors));
                for shape in &mut field {
                    subset.start_from(shape);
                    subset.concentrate(steps);
                    shape.clone_from(&subset.shape);
                }
            }
            rank(&mut field, |shape| shape.log_det);
            field.truncate(survivors);
            field
        };
        map_tasks(SUBSAMPLES, on_subsample).concat()
    }
}

/// The size of a subset of a sample.
fn quota(sample: &Panels, coverage: f64) -> f64 {
    (coverage * sample.total() - 1e-9).ceil()
}

/// What the starts become in some steps, best first.
fn concentrate<'a>(
    rows: &'a Panels,
    h: f64,
    starts: &[Ellipsoid],
    steps: usize,
) -> Vec<Subset<'a>> {
    let from_start = |start| {
        let mut subset = Subset::new(rows, h, 0.0);
        subset.start_from(start);
        subset.concentrate(steps);
        subset
    };
    let mut subsets = map_tasks(starts.len(), |k| from_start(&starts[k]));
    rank(&mut subsets, |subset| subset.shape.log_det);
    subsets
}

/// Sorts candidates and drops repeats.
fn rank<T>(field: &mut Vec<T>, log_det: impl Fn(&T) -> f64) {
    field.sort_by(|a, b| log_det(a).total_cmp(&log_det(b)));
    field.dedup_by(|a, b| (log_det(a) - log_det(b)).abs() < 1e-9);
}
