//! The concentration step of Rousseeuw and Van Driessen (1999): the h observations nearest to a
//! subset's mean, in the metric of its covariance, have a determinant that is no larger.

use std::ops::Range;

use super::Ellipsoid;
use crate::numeric::order::weighted_quantile;
use crate::numeric::{CHUNK, Panels, Sums, for_chunks, map_chunks};

/// A fall in the log determinant below this is rounding.
pub(super) const PROGRESS: f64 = 1e-11;

/// A subset of observations, with its sums kept up to date by the rows that enter and leave.
pub(crate) struct Subset<'a> {
    pub rows: &'a Panels,
    /// How much of each row's weight is in the subset. Only a row on the boundary is split.
    pub held: Vec<f64>,
    pub sums: Sums,
    pub shape: Ellipsoid,
    /// The weight to hold among `rows`.
    pub(super) quota: f64,
    /// The weight that is held among them.
    pub(super) inside: f64,
    pub(super) ridge: f64,
    /// The squared distances that the last step went by.
    pub distances: Vec<f64>,
    /// The largest sum of squares of each column since the sums were last computed afresh. A band
    /// has none, as its sums include rows that it does not know.
    pub(super) peaks: Vec<f64>,
    keys: Vec<u64>,
    plan: Plan,
}

/// The changes that a step makes for sure, and the rows on which it has yet to decide.
#[derive(Default)]
pub(super) struct Plan {
    pub changes: Vec<(usize, f64)>,
    pub undecided: Vec<usize>,
    /// The weight gained if the changes are made and all undecided rows are left out.
    pub gain: f64,
}

impl<'a> Subset<'a> {
    /// An empty subset, whose covariance will have `ridge` added to its diagonal.
    pub fn new(rows: &'a Panels, quota: f64, ridge: f64) -> Self {
        Self {
            rows,
            held: vec![0.0; rows.len()],
            sums: Sums::new(rows.columns()),
            shape: Ellipsoid::blank(),
            quota,
            ridge,
            distances: Vec::new(),
            peaks: vec![0.0; rows.columns()],
            keys: Vec::new(),
            inside: 0.0,
            plan: Plan::default(),
        }
    }

    pub fn holding(rows: &'a Panels, held: Vec<f64>) -> Self {
        let mut subset = Self::new(rows, held.iter().sum(), 0.0);
        (subset.held, subset.inside) = (held, subset.quota);
        subset.recompute();
        subset
    }

    /// Makes the next step measure from `start`.
    pub fn start_from(&mut self, start: &Ellipsoid) {
        self.shape.clone_from(start);
        self.shape.log_det = f64::INFINITY;
    }

    /// Takes at most this many steps, and fewer if the determinant stops falling.
    pub fn concentrate(&mut self, steps: usize) {
        self.descend(steps, false);
    }

    /// Goes on until neither a step nor an exchange lowers the determinant.
    pub fn polish(&mut self) {
        self.descend(1000, true);
    }

    pub(super) fn descend(&mut self, steps: usize, exchanges: bool) {
        for _ in 0..steps {
            let before = self.shape.log_det;
            self.shape.distances(self.rows, &mut self.distances);
            let banded = self.step_in_band(exchanges);
            if !banded {
                self.take_nearest();
            }
            let fell = self.shape.log_det < before - PROGRESS;
            if !fell && (banded || !exchanges || !self.exchange()) {
                return;
            }
        }
    }

    /// One plain step.
    pub fn step(&mut self) {
        self.shape.distances(self.rows, &mut self.distances);
        self.take_nearest();
    }

    fn take_nearest(&mut self) {
        let radius = self.radius();
        let mut plan = std::mem::take(&mut self.plan);
        self.plan_for(0..self.rows.len(), [radius; 2], &mut plan);
        let mut left = self.quota - self.inside - plan.gain;
        for &row in &plan.undecided {
            let wanted = self.rows.weight(row).min(left.max(0.0));
            left -= wanted;
            if wanted != self.held[row] {
                plan.changes.push((row, wanted - self.held[row]));
            }
        }
        self.shift(&plan.changes);
        self.refit();
        self.plan = plan;
    }

    /// Plans to hold those of these rows that are nearer than `low`, and none farther than `high`.
    pub(super) fn plan_for(&self, rows: Range<usize>, [low, high]: [f64; 2], plan: &mut Plan) {
        plan.changes.clear();
        plan.undecided.clear();
        plan.gain = 0.0;
        for first in rows.clone().step_by(64) {
            let block = first..rows.end.min(first + 64);
            let weights = self.rows.weights().map_or(&[1.0; 64][..], |all| &all[block.clone()]);
            // Which rows need a look is as good as random, so they are listed without a branch.
            let (mut listed, mut count) = ([0u8; 64], 0);
            let states = self.distances[block.clone()].iter().zip(&self.held[block]).zip(weights);
            for (offset, ((&distance, &held), &weight)) in states.enumerate() {
                let settled =
                    ((distance < low) & (held == weight)) | ((distance > high) & (held == 0.0));
                listed[count % 64] = offset as u8;
                count += usize::from(!settled);
            }
            for offset in listed[..count].iter().map(|&offset| usize::from(offset)) {
                let (row, distance) = (first + offset, self.distances[first + offset]);
                if (distance >= low) & (distance <= high) {
                    plan.undecided.push(row);
                    plan.gain -= self.held[row];
                } else {
                    let change = f64::from(distance < low) * weights[offset] - self.held[row];
                    plan.changes.push((row, change));
                    plan.gain += change;
                }
            }
        }
    }

    /// The squared distance of the last observation that is taken.
    fn radius(&mut self) -> f64 {
        if let Some(weights) = self.rows.weights() {
            let mut pairs: Vec<_> = self.distances.iter().copied().zip(weights.to_vec()).collect();
            return weighted_quantile(&mut pairs, self.quota);
        }
        // Floats that are not negative are ordered as their bits are, and integers compare faster.
        self.keys.clear();
        self.keys.extend(self.distances.iter().map(|distance| distance.to_bits()));
        let last = (self.quota.ceil() as usize).clamp(1, self.keys.len()) - 1;
        f64::from_bits(*self.keys.select_nth_unstable(last).1)
    }

    /// Moves weight into the subset, or out of it.
    pub(super) fn shift(&mut self, changes: &[(usize, f64)]) {
        for &(row, change) in changes {
            self.held[row] += change;
            self.inside += change;
        }
        self.sums.add(changes, |row| self.rows.row(row));
    }

    /// The same with a list for each chunk of rows.
    pub(super) fn shift_chunks(&mut self, lists: &[&[(usize, f64)]]) {
        for_chunks(&mut self.held, &|chunk, held| {
            lists[chunk].iter().for_each(|&(row, change)| held[row % CHUNK] += change);
        });
        let before = self.sums.weight();
        self.sums.add_lists(lists, self.rows);
        self.inside += self.sums.weight() - before;
    }

    /// Brings the shape up to date with the sums.
    pub(super) fn refit(&mut self) {
        // A gross outlier that came and went has taken the other rows' digits with it.
        let mut cancelled = false;
        for (column, peak) in self.peaks.iter_mut().enumerate() {
            cancelled |= self.sums.square(column) < 1e-3 * *peak;
            *peak = peak.max(self.sums.square(column));
        }
        if cancelled { self.recompute() } else { self.shape.fit(&self.sums, self.ridge) }
    }

    /// Computes the sums and the shape afresh.
    fn recompute(&mut self) {
        self.sums = Sums::of(self.rows, |row| self.held[row], |row| self.rows.row(row));
        self.peaks.fill(0.0);
        self.refit();
    }

    /// The rows that are held, in whole or in part.
    pub fn members(&self) -> Vec<usize> {
        let of_chunk = |first: usize| {
            let rows = first..self.held.len().min(first + CHUNK);
            rows.filter(|&row| self.held[row] > 0.0).collect::<Vec<_>>()
        };
        map_chunks(self.held.len(), of_chunk).concat()
    }
}
