//! Ties and exact fits, which take a robust covariance to 0 in some direction.

use sepset_linalg::{Cholesky, dot};

use super::Group;
use crate::numeric::order::{mode, spread_out};
use crate::numeric::{Panels, Sums};
use crate::{Hyperplane, RobustError};

/// A sample of this many rows tells whether ties are worth counting in full.
const GLANCE: usize = 200;

/// A column with this share of ties has no robust spread.
const HEAVY_TIES: f64 = 0.5;

impl Group {
    /// Takes the columns with heavy ties out of the distance, and returns a note on each.
    pub fn leave_out_tied_columns(&mut self) -> Vec<String> {
        let tied = (0..self.dimension())
            .filter(|&column| self.ties(column, HEAVY_TIES, |_| true).is_some());
        let errors: Vec<RobustError> = tied.map(|column| self.heavy_ties(column)).collect();
        self.leave_out(&errors)
    }

    /// Takes the columns that these errors name out of the distance, and says why.
    pub fn leave_out(&mut self, errors: &[RobustError]) -> Vec<String> {
        if !errors.is_empty() {
            let is_sound = |name: &String| errors.iter().all(|error| error.column() != Some(name));
            self.retain_columns(&self.names.iter().map(is_sound).collect::<Vec<_>>());
        }
        let note = |error: &RobustError| {
            let (name, cause) = (error.column()?, error.cause());
            Some(format!(
                "Column `{name}` was left out of the distance and checked only for gross errors, because {cause}."
            ))
        };
        errors.iter().filter_map(note).collect()
    }

    /// The share of the included observations that have their cell's commonest value, if it is at
    /// least `least`, which is a fifth or more.
    pub fn ties(&self, column: usize, least: f64, include: impl Fn(usize) -> bool) -> Option<f64> {
        let share = |limit| self.commonest(column, limit, &include).1;
        let likely = self.len() <= GLANCE || self.values.weights().is_some();
        (likely || share(GLANCE) > least / 2.0)
            .then(|| share(usize::MAX))
            .filter(|&all| all >= least)
    }

    /// The first cell's commonest value, and the share of rows that have their cell's.
    fn commonest(
        &self,
        column: usize,
        limit: usize,
        include: impl Fn(usize) -> bool,
    ) -> (f64, f64) {
        let mut rows: Vec<usize> =
            spread_out(self.len(), limit).filter(|&row| include(row)).collect();
        rows.sort_by_key(|&row| self.cell(row));
        let (mut first, mut tied, mut total, mut pairs) = (None, 0.0, 0.0, Vec::new());
        for rows in rows.chunk_by(|&a, &b| self.cell(a) == self.cell(b)) {
            pairs.clear();
            pairs.extend(
                rows.iter().map(|&row| (self.values.get(row, column), self.values.weight(row))),
            );
            let (value, count) = mode(&mut pairs);
            // One row in each cell has the commonest value whatever the data.
            let free = if self.has_cells() || count <= 1.0 { count.min(1.0) } else { 0.0 };
            first.get_or_insert(value);
            tied += count - free;
            total += pairs.iter().map(|pair| pair.1).sum::<f64>() - free;
        }
        (first.unwrap_or_default(), if total > 0.0 { tied / total } else { 0.0 })
    }

    pub fn heavy_ties(&self, column: usize) -> RobustError {
        let (value, share) = self.commonest(column, usize::MAX, |_| true);
        let value = (!self.has_cells()).then(|| self.restore(column, value));
        RobustError::HeavyTies { column: self.names[column].clone(), value, share }
    }

    /// Describes the hyperplane of the summed `residuals`, among which `column` is the first that
    /// is a function of those before it.
    pub fn degeneracy(&self, residuals: &Panels, sums: &Sums, column: usize) -> RobustError {
        let deviation = |j: usize| (sums.centered(j, j).max(0.0) / sums.weight()).sqrt();
        let mut factor = Cholesky::default();
        let varies = deviation(column) > 1e-12 + 1e-6 * sums.mean(column).abs();
        if !varies || factor.factor_fn(column, |i, j| sums.centered(i, j)).is_err() {
            return self.heavy_ties(column);
        }
        let mut slopes: Vec<f64> = (0..column).map(|j| sums.centered(column, j)).collect();
        factor.solve(&mut slopes);
        let means: Vec<f64> = (0..column).map(|j| sums.mean(j)).collect();
        let (offset, tolerance) =
            (sums.mean(column) - dot(&slopes, &means), 1e-5 * deviation(column));
        let on_plane = |&row: &usize| {
            let fitted: f64 = residuals.row(row).zip(&slopes).map(|(x, slope)| x * slope).sum();
            (residuals.get(row, column) - offset - fitted).abs() <= tolerance
        };
        let count: f64 =
            (0..residuals.len()).filter(on_plane).map(|row| residuals.weight(row)).sum();

        let mut intercept = self.restore(column, offset);
        let mut terms = Vec::new();
        for j in (0..column).filter(|&j| slopes[j].abs() * deviation(j) > tolerance) {
            let slope = slopes[j] * self.spread[column] / self.spread[j];
            intercept -= slope * self.origin[j];
            terms.push((self.names[j].clone(), slope));
        }
        let intercept = if intercept.abs() < 1e-9 * self.spread[column] { 0.0 } else { intercept };
        let hyperplane = Hyperplane {
            column: self.names[column].clone(),
            intercept: (!self.has_cells()).then_some(intercept),
            slopes: terms,
        };
        RobustError::ExactFit { hyperplane, share: count / residuals.total() }
    }
}
