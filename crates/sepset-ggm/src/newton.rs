//! Newton's method for the maximum of f(K) = log det K − tr(S K) over the matrices on a pattern.
//!
//! The step D solves Σ D Σ = Σ − S on the pattern, by conjugate gradients. The preconditioner is
//! R ↦ K R K, which would be the exact inverse if the graph were complete. It also measures the
//! likelihood equations: tr(R K R K), for R = Σ − S on the pattern, is free of units, and bounds from
//! above what a step can still gain.

use sepset_core::Status;
use sepset_linalg::{Cholesky, Matrix, axpy, dot};

use crate::factor::SparseFactor;
use crate::pattern::Pattern;

/// The likelihood equations hold when their squared error is below this.
const TOLERANCE: f64 = 1e-14;

/// On nearly collinear data, rounding can keep the error from falling further than to this.
const ROUNDING_FLOOR: f64 = 1e-9;

/// A precision this large, on the scale of correlations, means that the likelihood is unbounded.
const DIVERGED: f64 = 1e11;

const MOST_STEPS: usize = 200;

pub(crate) struct Solution {
    /// K, on the pattern.
    pub precision: Vec<f64>,
    /// f(K).
    pub objective: f64,
    pub status: Status,
}

/// Maximises from `start`, or from each variable's regression on its neighbours.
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
    let mut newton = Newton::new(pattern, observed);
    newton.begin(start.unwrap_or_else(|| neighborhood_regressions(pattern, correlation)));
    newton.run()
}

/// Consistent for K if the model holds, and so usually a few steps from the maximum.
fn neighborhood_regressions(pattern: &Pattern, correlation: &Matrix) -> Vec<f64> {
    let (mut precision, mut factor, mut family) = (Vec::new(), Cholesky::default(), Vec::new());
    for row in 0..pattern.size() {
        let first = precision.len();
        precision.extend(pattern.columns(row).iter().map(|&column| f64::from(column == row)));
        family.clear();
        family.extend(pattern.columns(row).iter().map(|&column| pattern.vertices[column]));
        if factor.factor_selection(correlation, &family).is_ok() {
            factor.solve(&mut precision[first..]);
        }
    }
    pattern.symmetrize(&mut precision);
    precision
}

struct Newton<'a> {
    pattern: &'a Pattern,
    observed: Vec<f64>,
    factor: SparseFactor,
    precision: Vec<f64>,
    objective: f64,
    covariance: Matrix,
    step: Vec<f64>,
    residual: Vec<f64>,
    direction: Vec<f64>,
    image: Vec<f64>,
    line: Vec<f64>,
    scratch: [Matrix; 2],
}

impl<'a> Newton<'a> {
    fn new(pattern: &'a Pattern, observed: Vec<f64>) -> Self {
        let blank = || vec![0.0; observed.len()];
        Self {
            pattern,
            factor: SparseFactor::new(pattern),
            precision: blank(),
            objective: f64::NEG_INFINITY,
            covariance: Matrix::default(),
            step: blank(),
            residual: blank(),
            direction: blank(),
            image: blank(),
            line: vec![0.0; pattern.size()],
            scratch: Default::default(),
            observed,
        }
    }

    /// Starts at a matrix, with its edges shrunk as far as positive definiteness needs.
    fn begin(&mut self, start: Vec<f64>) {
        self.precision = start;
        for shrinkage in [1.0, 0.97, 0.9, 0.7, 0.5, 0.0] {
            for ((trial, (row, column)), &entry) in
                self.image.iter_mut().zip(self.pattern.entries()).zip(&self.precision)
            {
                *trial = if row == column { entry.max(1.0) } else { shrinkage * entry };
            }
            if self.try_image(f64::NEG_INFINITY) {
                return;
            }
        }
    }

    /// Moves to the matrix in `image` if it is positive definite and reaches this objective.
    fn try_image(&mut self, at_least: f64) -> bool {
        let log_det = self.factor.factor(self.pattern, &self.image);
        let objective = log_det.map(|log_det| log_det - dot(&self.observed, &self.image));
        let Some(objective) = objective.filter(|&objective| objective >= at_least) else {
            return false;
        };
        self.objective = objective;
        std::mem::swap(&mut self.precision, &mut self.image);
        true
    }

    fn run(mut self) -> Option<Solution> {
        let (mut status, mut previous_error) = (Status::OutOfIterations, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            if !self.objective.is_finite() || self.precision.iter().any(|&entry| entry > DIVERGED) {
                return None;
            }
            self.factor.invert(&mut self.covariance);
            for ((residual, at), observed) in
                self.residual.iter_mut().zip(self.pattern.entries()).zip(&self.observed)
            {
                *residual = self.covariance[at] - observed;
            }
            let error = self.precondition();
            if error < TOLERANCE || (error < ROUNDING_FLOOR && error > 0.5 * previous_error) {
                status = Status::Converged;
                break;
            }
            previous_error = error;
            let promised = self.solve_for_step(error);
            if !self.search_line(promised) {
                break;
            }
        }
        Some(Solution { precision: self.precision, objective: self.objective, status })
    }

    /// Puts K R K into `image`, and returns tr(R K R K).
    fn precondition(&mut self) -> f64 {
        self.pattern.sparse_sandwich(
            &self.precision,
            &self.residual,
            &mut self.image,
            &mut self.line,
        );
        dot(&self.residual, &self.image)
    }

    /// Returns the slope of f along the step.
    fn solve_for_step(&mut self, mut error: f64) -> f64 {
        // Solving more closely as the error falls keeps the convergence quadratic.
        let goal = (error * error.min(0.03)).max(0.1 * TOLERANCE);
        self.step.fill(0.0);
        self.direction.copy_from_slice(&self.image);
        let mut slope = 0.0;
        for _ in 0..self.step.len().min(1000) {
            self.pattern.dense_sandwich(
                &self.covariance,
                &self.direction,
                &mut self.image,
                &mut self.scratch,
            );
            let length = error / dot(&self.direction, &self.image);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            slope += length * error;
            axpy(length, &self.direction, &mut self.step);
            axpy(-length, &self.image, &mut self.residual);
            let next_error = self.precondition();
            if next_error <= goal {
                break;
            }
            let memory = next_error / error;
            self.direction
                .iter_mut()
                .zip(&self.image)
                .for_each(|(direction, fresh)| *direction = fresh + memory * *direction);
            error = next_error;
        }
        slope
    }

    fn search_line(&mut self, slope: f64) -> bool {
        (0..40).map(|halvings| 0.5f64.powi(halvings)).any(|length| {
            self.image.copy_from_slice(&self.precision);
            axpy(length, &self.step, &mut self.image);
            // −f is self-concordant, so a step this short is a gain, even if rounding hides it.
            let at_least =
                if slope < 0.1 { f64::NEG_INFINITY } else { self.objective + 0.1 * length * slope };
            self.try_image(at_least)
        })
    }
}
