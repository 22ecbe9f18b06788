//! Residual iterative conditional fitting (Drton and Richardson 2004; Drton, Eichler and Richardson
//! 2009): with all other equations held fixed, the best equation of a vertex is its regression on its
//! parents and on its spouses' pseudo-variables.

use sepset_core::Status;
use sepset_linalg::{Cholesky, dot};

use super::tableau::Tableau;

/// A variable with less than this share of its variance left is a function of its regressors.
pub(crate) const SINGULAR: f64 = 1e-11;

/// Sweeps between rebuilds of the tableau.
const REBUILD: usize = 32;

/// Scratch space for the regressions.
#[derive(Default)]
pub(crate) struct Icf {
    factor: Cholesky,
    slopes: Vec<f64>,
}

impl Icf {
    /// Sweeps until the likelihood equations hold to `tolerance`, at most `sweeps` times.
    pub fn run(&mut self, tableau: &mut Tableau<'_>, tolerance: f64, sweeps: usize) -> Status {
        let size = tableau.equations.len();
        for sweep in 1..=sweeps {
            let swept = (0..size).all(|vertex| self.update(tableau, vertex));
            if !swept || sweep % REBUILD == 0 && !tableau.rebuild() {
                return Status::NoMle;
            }
            if is_stationary(tableau, tolerance) {
                return Status::Converged;
            }
        }
        Status::OutOfIterations
    }

    /// Refits one equation. False, with the tableau spoiled, if its regression is singular.
    fn update(&mut self, tableau: &mut Tableau<'_>, vertex: usize) -> bool {
        tableau.withdraw(vertex);
        let equation = &tableau.equations[vertex];
        let (parents, spouses) = (&equation.parents, &equation.spouses);
        let with_variable = |i: usize, variable: usize| match i.checked_sub(parents.len()) {
            None => tableau.covariance[(parents[i].0, variable)],
            Some(i) => tableau.with_variables(spouses[i].0)[variable],
        };
        let entry = |i: usize, j: usize| match j.checked_sub(parents.len()) {
            None => with_variable(i, parents[j].0),
            Some(j) => tableau.with_pseudo(spouses[i - parents.len()].0, spouses[j].0),
        };
        let count = parents.len() + spouses.len();
        if self.factor.factor_fn(count, entry).is_err() {
            return false;
        }
        self.slopes.clear();
        self.slopes.extend((0..count).map(|i| with_variable(i, vertex)));
        self.factor.whiten(&mut self.slopes);
        let innovation = tableau.covariance[(vertex, vertex)] - dot(&self.slopes, &self.slopes);
        if innovation.is_nan() || innovation <= SINGULAR {
            return false;
        }
        self.factor.back_substitute(&mut self.slopes);
        let equation = &mut tableau.equations[vertex];
        let terms = equation.parents.iter_mut().chain(&mut equation.spouses);
        terms.zip(&self.slopes).for_each(|(term, &slope)| term.1 = slope);
        tableau.link(vertex);
        tableau.enter(vertex, innovation);
        true
    }
}

/// Whether the likelihood equations hold, on the scale of correlations: Cov(Z_v, X_u) = 0 for each
/// parent u of v, and Cov(Z_v, Z_u) = K_vu for each spouse and for v itself.
pub(crate) fn is_stationary(tableau: &Tableau<'_>, tolerance: f64) -> bool {
    let precisions = (0..tableau.equations.len()).map(|v| tableau.precision(v, v));
    // Nearly collinear errors leave no more digits than this.
    let tolerance = tolerance + 64.0 * f64::EPSILON * precisions.fold(0.0, f64::max);
    tableau.equations.iter().enumerate().all(|(vertex, equation)| {
        let bound = tolerance * tableau.precision(vertex, vertex).sqrt();
        let slope_holds = |parent: usize| tableau.with_variables(vertex)[parent].abs() <= bound;
        let covariance_holds = |other: usize| {
            let gap = tableau.with_pseudo(vertex, other) - tableau.precision(vertex, other);
            gap.abs() <= bound * tableau.precision(other, other).sqrt()
        };
        equation.parents.iter().all(|term| slope_holds(term.0))
            && covariance_holds(vertex)
            && equation.spouses.iter().all(|term| term.0 > vertex || covariance_holds(term.0))
    })
}
