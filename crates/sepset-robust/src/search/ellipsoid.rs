//! A centre and a covariance, in the form that distances need.

use sepset_linalg::{Cholesky, LinalgError};

use crate::numeric::{Panels, Sums};

#[derive(Clone, Debug)]
pub(crate) struct Ellipsoid {
    pub center: Vec<f64>,
    /// The factor of the covariance, whose divisor is the total weight.
    pub factor: Cholesky,
    pub log_det: f64,
    /// The first column that is a function of those before it. The factor is then that of a very
    /// thin ellipsoid, so that the next step takes the rows on its hyperplane first.
    pub singular: Option<usize>,
}

impl Ellipsoid {
    /// One that is yet to be fitted.
    pub fn blank() -> Self {
        let factor = Cholesky::with_tolerance(1e-11);
        Self { center: Vec::new(), factor, log_det: f64::INFINITY, singular: None }
    }

    /// That of these rows, each counted once.
    pub fn of_rows(rows: &Panels, chosen: impl IntoIterator<Item = usize>) -> Self {
        Self::of_weighted(rows, &chosen.into_iter().map(|row| (row, 1.0)).collect::<Vec<_>>())
    }

    /// That of these rows, each with its weight.
    pub fn of_weighted(rows: &Panels, chosen: &[(usize, f64)]) -> Self {
        let (mut sums, mut shape) = (Sums::new(rows.columns()), Self::blank());
        sums.add(chosen, |row| rows.row(row));
        shape.fit(&sums, 0.0);
        shape
    }

    /// Becomes that of the summed rows, with `ridge` added to each variance.
    pub fn fit(&mut self, sums: &Sums, ridge: f64) {
        let (size, share) = (sums.columns(), sums.weight().recip());
        self.center.clear();
        self.center.extend((0..size).map(|j| sums.mean(j)));
        let entry = |i, j, slack: f64| {
            let product = sums.centered(i, j);
            if i != j {
                return product * share;
            }
            // What rounding leaves of a constant column is no variance.
            let product = if product > 1e-13 * sums.square(i) { product } else { 0.0 };
            (product + slack * sums.square(i)) * share + ridge + slack * 1e-4
        };
        self.singular = None;
        let mut slack = 0.0;
        while let Err(LinalgError::NotPositiveDefinite(column)) =
            self.factor.factor_fn(size, |i, j| entry(i, j, slack))
        {
            self.singular.get_or_insert(column);
            slack = (100.0 * slack).max(1e-10);
            if slack > 1.0 {
                // Only sums that cancellation has ruined get here, and their owner recomputes them.
                let _ = self.factor.factor_fn(size, |i, j| f64::from(i == j));
                self.log_det = f64::INFINITY;
                return;
            }
        }
        self.log_det = self.factor.log_det();
    }

    pub fn distances(&self, rows: &Panels, out: &mut Vec<f64>) {
        rows.distances(&self.center, &[], &self.factor, out);
    }
}
