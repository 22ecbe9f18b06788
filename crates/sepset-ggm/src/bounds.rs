//! Bounds on what a move does to f(K) = log det K − tr(S K), from a few entries of the current fit.
//!
//! Any K on the new graph bounds the new maximum from below. Any positive definite Σ that equals S on
//! the new graph bounds it from above, by −log det Σ − p. Here S is a correlation matrix.

use sepset_linalg::{Cholesky, Matrix};

/// A fitted model, beside the correlations that it was fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Current<'a> {
    pub observed: &'a Matrix,
    pub precision: &'a Matrix,
    pub covariance: &'a Matrix,
}

/// The best K that differs from the current one only in the entries of two vertices.
#[derive(Clone, Copy)]
pub(crate) struct PairUpdate {
    /// What is added to both diagonal entries.
    pub diagonal: f64,
    /// What is added to the entry between them.
    pub off_diagonal: f64,
    /// What that does to f.
    pub gain: f64,
}

impl Current<'_> {
    /// The update that adds the edge, or deletes it.
    ///
    /// Changing these entries of K changes the pair's marginal precision by the same amounts, and
    /// changes f as it changes the pair's own objective.
    pub fn pair_update(&self, a: usize, b: usize, adding: bool) -> PairUpdate {
        let (observed, fitted) = (self.observed[(a, b)], self.covariance[(a, b)]);
        let inverse = |correlation: f64| {
            (
                1.0 / (1.0 - correlation * correlation),
                -correlation / (1.0 - correlation * correlation),
            )
        };
        let objective = |(diagonal, off): (f64, f64)| {
            ((diagonal - off) * (diagonal + off)).ln() - 2.0 * (diagonal + observed * off)
        };
        let before = inverse(fitted);
        let after = if adding {
            inverse(observed)
        } else {
            let off = before.1 - self.precision[(a, b)];
            (0.5 + (0.25 + off * off).sqrt(), off)
        };
        PairUpdate {
            diagonal: after.0 - before.0,
            off_diagonal: after.1 - before.1,
            gain: objective(after) - objective(before),
        }
    }

    /// From the Σ whose entry for the pair is set to the observed one.
    pub fn most_from_adding(&self, a: usize, b: usize) -> f64 {
        let shift = self.observed[(a, b)] - self.covariance[(a, b)];
        let share = shift * shift * self.precision[(a, a)] * self.precision[(b, b)];
        if share < 1.0 { -(-share).ln_1p() } else { f64::INFINITY }
    }

    /// From the Σ whose entry for the pair is chosen to maximise its determinant.
    pub fn most_from_deleting(&self, a: usize, b: usize) -> f64 {
        let precision = self.precision;
        (-precision[(a, b)].powi(2) / (precision[(a, a)] * precision[(b, b)])).ln_1p()
    }

    /// The two in turn, for replacing `pivot — old` by `pivot — new`.
    pub fn most_from_swapping(&self, pivot: usize, old: usize, new: usize) -> f64 {
        let mut factor = Cholesky::default();
        if factor.factor_selection(self.precision, &[pivot, old, new]).is_err() {
            return f64::INFINITY;
        }
        // Given all other variables, the three have this covariance, which moves as Σ does.
        let (mut conditional, log_det_before) = (factor.inverse(), -factor.log_det());
        conditional[(2, 0)] += self.observed[(pivot, new)] - self.covariance[(pivot, new)];
        // With its entry for `pivot` and `old` free, the largest determinant is that of a chain.
        let variance = |i: usize| conditional[(i, i)];
        let unexplained = |i: usize| variance(i) - conditional[(2, i)].powi(2) / variance(2);
        if unexplained(0) <= 0.0 {
            return f64::INFINITY;
        }
        log_det_before - (variance(2) * unexplained(0) * unexplained(1)).ln()
    }
}
