//! The concentration step of Rousseeuw and Van Driessen (1999): the h observations nearest to a
//! subset's mean, in the metric of its covariance, have a determinant that is no larger.

use super::Ellipsoid;
use crate::numeric::order::weighted_quantile;
use crate::numeric::{Panels, Sums};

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
    pub(super) ridge: f64,
    pub(super) distances: Vec<f64>,
    /// The largest sum of squares of each column since the sums were last computed afresh. A band
    /// has none, as its sums include rows that it does not know.
    pub(super) peaks: Vec<f64>,
    keys: Vec<u64>,
    changes: Vec<(usize, f64)>,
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
            changes: Vec::new(),
        }
    }

    pub fn holding(rows: &'a Panels, held: Vec<f64>) -> Self {
        let mut subset = Self::new(rows, held.iter().sum(), 0.0);
        subset.held = held;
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
        let mut changes = std::mem::take(&mut self.changes);
        changes.resize(self.rows.len() + 1, (0, 0.0));
        let (mut count, mut left) = (0, self.quota);
        // Which rows change is as good as random, so this loop has no branch that depends on it.
        for (row, (&distance, &held)) in self.distances.iter().zip(&self.held).enumerate() {
            let wanted = f64::from(distance < radius) * self.rows.weight(row);
            left -= wanted;
            changes[count] = (row, wanted - held);
            count += usize::from((wanted != held) & (distance != radius));
        }
        changes.truncate(count);
        for (row, _) in self.distances.iter().enumerate().filter(|pair| *pair.1 == radius) {
            let wanted = self.rows.weight(row).min(left.max(0.0));
            left -= wanted;
            if wanted != self.held[row] {
                changes.push((row, wanted - self.held[row]));
            }
        }
        self.shift(&changes);
        self.refit();
        self.changes = changes;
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
        changes.iter().for_each(|&(row, change)| self.held[row] += change);
        self.sums.add(changes, |row| self.rows.row(row));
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
    pub fn recompute(&mut self) {
        let members: Vec<_> = self.members().collect();
        self.sums.clear();
        self.sums.add(&members, |row| self.rows.row(row));
        self.peaks.fill(0.0);
        self.refit();
    }

    /// The rows that are held, and how much of each.
    pub fn members(&self) -> impl Iterator<Item = (usize, f64)> {
        self.held.iter().copied().enumerate().filter(|&(_, held)| held > 0.0)
    }
}
