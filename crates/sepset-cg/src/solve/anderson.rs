//! Anderson acceleration: the combination of the last few sweeps whose steps cancel best.

use std::collections::VecDeque;

use sepset_linalg::{Cholesky, axpy, dot};

use super::Problem;

/// How many differences between sweeps are combined.
const MEMORY: usize = 8;

pub(super) struct Anderson {
    /// A step in a rare cell matters little, so steps are weighted by the root of its share.
    weights: Vec<f64>,
    /// The weighted step and the result of the last sweep.
    last: Option<[Vec<f64>; 2]>,
    /// The differences of those between successive sweeps, the newest first.
    differences: VecDeque<[Vec<f64>; 2]>,
    factor: Cholesky,
}

impl Anderson {
    pub fn new(shares: &[f64]) -> Self {
        let weights = shares.iter().map(|share| share.sqrt()).collect();
        Self {
            weights,
            last: None,
            differences: VecDeque::new(),
            factor: Cholesky::with_tolerance(1e-10),
        }
    }

    /// Extrapolates after a sweep from `start` that reached `objective`, unless that does worse.
    /// Returns the objective where it ends.
    pub fn accelerate(&mut self, problem: &mut Problem, start: &[f64], objective: f64) -> f64 {
        let result = problem.potential.values.clone();
        let step = result
            .iter()
            .zip(start)
            .zip(&self.weights)
            .map(|((to, from), weight)| weight * (to - from));
        let step: Vec<f64> = step.collect();
        if let Some(mut difference) = self.last.take() {
            axpy(-1.0, &step, &mut difference[0]);
            axpy(-1.0, &result, &mut difference[1]);
            self.differences.push_front(difference);
            self.differences.truncate(MEMORY);
        }
        let steps = |index: usize| &self.differences[index][0];
        // If the differences are collinear, the factor stops short and only the newest are used.
        _ = self.factor.factor_fn(self.differences.len(), |i, j| dot(steps(i), steps(j)));
        let mut mixture: Vec<f64> =
            (0..self.factor.size()).map(|index| dot(steps(index), &step)).collect();
        self.factor.solve(&mut mixture);
        for (weight, [_, results]) in mixture.iter().zip(&self.differences) {
            axpy(-weight, results, &mut problem.potential.values);
        }
        let mut reached = problem.refresh();
        if !(reached.is_finite() && reached >= objective - problem.noise()) {
            self.differences.clear();
            reached = problem.evaluate(&result);
        }
        self.last = Some([step, result]);
        reached
    }
}
