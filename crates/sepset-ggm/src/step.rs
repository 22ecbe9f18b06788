//! The Newton step: the D on the pattern with Σ D Σ = R there, where R = Σ − S.
//!
//! Conjugate gradients solve it, preconditioned by R ↦ K R K, which would be the exact inverse if the
//! graph were complete. Where they are slow, as on nearly collinear data, the system is factorised.

use sepset_linalg::{Cholesky, Matrix, axpy, dot};

use crate::curvature::hessian;
use crate::pattern::{Panel, Pattern};

/// The most unknowns for which the system is ever formed.
const LARGEST_SYSTEM: usize = 4000;

const MOST_ITERATIONS: usize = 2000;

pub(crate) struct StepSolver<'a> {
    pattern: &'a Pattern,
    pub step: Vec<f64>,
    pub residual: Vec<f64>,
    direction: Vec<f64>,
    image: Vec<f64>,
    panels: Vec<Panel>,
    /// The factor of the system, once conjugate gradients have proved slow.
    system: Option<Cholesky>,
}

impl<'a> StepSolver<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        let blank = || vec![0.0; pattern.entry_count()];
        Self {
            pattern,
            step: blank(),
            residual: blank(),
            direction: blank(),
            image: blank(),
            panels: pattern.panels(),
            system: None,
        }
    }

    /// Finds the step for the current residual. Returns the slope of the objective along it, and the
    /// squared error of the likelihood equations: tr(R D), or tr(R K R K), which is no smaller.
    /// If that error is below `tolerance` there is no step.
    pub fn solve(&mut self, precision: &[f64], covariance: &Matrix, tolerance: f64) -> (f64, f64) {
        if let Some(slope) = self.solve_directly(covariance) {
            return (slope, slope);
        }
        let first_error = self.precondition(precision);
        if first_error < tolerance {
            return (0.0, first_error);
        }
        // Solving more closely as the error falls keeps the convergence quadratic.
        let goal = (first_error * first_error.min(0.03)).max(0.1 * tolerance);
        let unknowns = (self.step.len() + self.pattern.size()) / 2;
        let price_of_factorising = 4 + unknowns * unknowns / (80 * self.pattern.size());
        self.step.fill(0.0);
        self.direction.copy_from_slice(&self.image);
        let (mut slope, mut error) = (0.0, first_error);
        for iteration in 0..MOST_ITERATIONS.min(self.step.len()) {
            if iteration == price_of_factorising && unknowns <= LARGEST_SYSTEM {
                self.system = Some(Cholesky::with_tolerance(0.0));
                break;
            }
            self.pattern.dense_sandwich(
                covariance,
                &self.direction,
                &mut self.image,
                &mut self.panels,
            );
            let length = error / dot(&self.direction, &self.image);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            slope += length * error;
            axpy(length, &self.direction, &mut self.step);
            axpy(-length, &self.image, &mut self.residual);
            let next_error = self.precondition(precision);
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
        (slope, first_error)
    }

    /// Puts K R K into `image`, and returns tr(R K R K).
    fn precondition(&mut self, precision: &[f64]) -> f64 {
        self.pattern.sparse_sandwich(precision, &self.residual, &mut self.image, &mut self.panels);
        dot(&self.residual, &self.image)
    }

    fn solve_directly(&mut self, covariance: &Matrix) -> Option<f64> {
        let system = self.system.as_mut()?;
        let unknowns: Vec<_> =
            self.pattern.entries().enumerate().filter(|(_, (i, j))| j <= i).collect();
        // Where rounding makes the system singular, a slightly larger diagonal still gives an ascent.
        [0.0, 1e-13, 1e-10].into_iter().find(|ridge| {
            let entry = |row: usize, column: usize| {
                let entry = hessian(covariance, unknowns[row].1, unknowns[column].1);
                if row == column { entry * (1.0 + ridge) } else { entry }
            };
            system.factor_fn(unknowns.len(), entry).is_ok()
        })?;
        let solution = &mut self.image[..unknowns.len()];
        solution
            .iter_mut()
            .zip(&unknowns)
            .for_each(|(slot, &(at, _))| *slot = 2.0 * self.residual[at]);
        system.solve(solution);
        self.step.fill(0.0);
        solution.iter().zip(&unknowns).for_each(|(&value, &(at, _))| self.step[at] = value);
        self.pattern.symmetrize(&mut self.step);
        Some(dot(&self.step, &self.residual))
    }
}
