//! Newton's method for the maximum of f(K) = log det K − tr(S K) over the matrices on a pattern.

use sepset_core::Status;
use sepset_linalg::{Cholesky, Matrix, axpy, dot};

use crate::factor::SparseFactor;
use crate::pattern::Pattern;
use crate::start::coordinate_descent;
use crate::step::StepSolver;

/// The likelihood equations hold when their squared error is below this.
const TOLERANCE: f64 = 1e-14;

/// On nearly collinear data, rounding can keep the error from falling further than to this.
const ROUNDING_FLOOR: f64 = 1e-9;

/// A precision this large, on the scale of correlations, means that the likelihood is unbounded.
const DIVERGED: f64 = 1e11;

/// Past this precision rounding spoils the steps, so an ascent that has not ended is diverging.
const STALLED: f64 = 1e7;

const MOST_STEPS: usize = 200;

pub(crate) struct Solution {
    /// K, on the pattern.
    pub precision: Vec<f64>,
    /// f(K).
    pub objective: f64,
    pub status: Status,
}

/// Maximises from `start`, or from where coordinate descent slows down.
/// `correlation` is indexed by the graph's vertices. Gives none if the likelihood is unbounded.
pub(crate) fn maximize(
    pattern: &Pattern,
    correlation: &Matrix,
    start: Option<Vec<f64>>,
) -> Option<Solution> {
    if pattern.is_complete() {
        let mut factor = Cholesky::default();
        factor.factor_selection(correlation, &pattern.vertices).ok()?;
        let objective = -factor.log_det() - pattern.size() as f64;
        return Some(Solution {
            precision: factor.inverse().as_slice().to_vec(),
            objective,
            status: Status::Converged,
        });
    }
    let observed: Vec<f64> = pattern.vertex_pairs().map(|pair| correlation[pair]).collect();
    let start = start.unwrap_or_else(|| coordinate_descent(pattern, correlation, TOLERANCE));
    Newton::new(pattern, observed, start)?.run()
}

struct Newton<'a> {
    pattern: &'a Pattern,
    observed: Vec<f64>,
    factor: SparseFactor,
    precision: Vec<f64>,
    trial: Vec<f64>,
    objective: f64,
}

impl<'a> Newton<'a> {
    /// Starts at a matrix, shrunk towards the identity as far as positive definiteness needs.
    fn new(pattern: &'a Pattern, observed: Vec<f64>, start: Vec<f64>) -> Option<Self> {
        let (factor, trial) = (SparseFactor::new(pattern), start.clone());
        let mut newton = Self {
            pattern,
            observed,
            factor,
            precision: start,
            trial,
            objective: f64::NEG_INFINITY,
        };
        // The identity has the objective −p, so a start below that is worse than none.
        let floor = -(pattern.size() as f64) - 1e-6;
        [1.0, 0.97, 0.9, 0.7, 0.4, 0.0].into_iter().find(|share| {
            for ((trial, (row, column)), &entry) in
                newton.trial.iter_mut().zip(pattern.entries()).zip(&newton.precision)
            {
                *trial = share * entry + (1.0 - share) * f64::from(row == column);
            }
            newton.accept_trial(floor)
        })?;
        Some(newton)
    }

    /// Moves to the trial matrix if it is positive definite and reaches this objective.
    fn accept_trial(&mut self, at_least: f64) -> bool {
        let log_det = self.factor.factor(self.pattern, &self.trial);
        let objective = log_det.map(|log_det| log_det - dot(&self.observed, &self.trial));
        let Some(objective) = objective.filter(|&objective| objective >= at_least) else {
            return false;
        };
        self.objective = objective;
        std::mem::swap(&mut self.precision, &mut self.trial);
        true
    }

    fn run(mut self) -> Option<Solution> {
        let (mut solver, mut covariance) = (StepSolver::new(self.pattern), Matrix::default());
        let (mut status, mut previous_error) = (Status::OutOfIterations, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            if self.precision.iter().any(|&entry| entry > DIVERGED) {
                return None;
            }
            self.factor.invert(&mut covariance);
            for ((residual, at), observed) in
                solver.residual.iter_mut().zip(self.pattern.entries()).zip(&self.observed)
            {
                *residual = covariance[at] - observed;
            }
            let (slope, error) = solver.solve(&self.precision, &covariance, TOLERANCE);
            if error < TOLERANCE || (error < ROUNDING_FLOOR && error > 0.5 * previous_error) {
                status = Status::Converged;
                break;
            }
            previous_error = error;
            if !self.search_line(&solver.step, slope) {
                break;
            }
        }
        let stalled_far_out =
            status != Status::Converged && self.precision.iter().any(|&entry| entry > STALLED);
        (!stalled_far_out).then_some(Solution {
            precision: self.precision,
            objective: self.objective,
            status,
        })
    }

    fn search_line(&mut self, step: &[f64], slope: f64) -> bool {
        (0..40).map(|halvings| 0.5f64.powi(halvings)).any(|length| {
            self.trial.copy_from_slice(&self.precision);
            axpy(length, step, &mut self.trial);
            // −f is self-concordant, so a step this short is a gain, even if rounding hides it.
            let at_least =
                if slope < 0.1 { f64::NEG_INFINITY } else { self.objective + 0.1 * length * slope };
            self.accept_trial(at_least)
        })
    }
}
