//! Direct maximisation of a district's likelihood, by L-BFGS over all its parameters at once.
//!
//! ICF converges linearly, and slowly when parameters of different vertices are strongly dependent.
//! Each round here works in coordinates in which the information within B and within Ω is the
//! identity, and leaves the quasi-Newton updates to learn the rest.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::BacktrackingLineSearch;
use argmin::solver::linesearch::condition::ArmijoCondition;
use argmin::solver::quasinewton::LBFGS;
use sepset_core::Status;
use sepset_linalg::{Cholesky, Matrix};

use super::icf::{SINGULAR, is_stationary};
use super::information::{MOST_PARAMETERS, Parameter, information, parameters};
use super::tableau::{Equation, Tableau};

const ROUNDS: usize = 40;
const ITERATIONS: u64 = 60;
const MEMORY: usize = 20;
/// The most costs in a round, which ends a line search that rounding has stalled.
const EVALUATIONS: usize = 400;

/// Climbs from the tableau's equations until the likelihood equations hold to `tolerance`.
pub(crate) fn maximize(tableau: &mut Tableau<'_>, tolerance: f64) -> Status {
    for _ in 0..ROUNDS {
        if (0..tableau.equations.len()).any(|v| tableau.precision(v, v) * SINGULAR > 1.0) {
            return Status::NoMle;
        }
        if is_stationary(tableau, tolerance) {
            return Status::Converged;
        }
        let Some(round) = Round::at(tableau) else { break };
        // A failed line search still leaves the best point that it saw.
        round.descend(tolerance).ok();
        match round.best.into_inner() {
            Some(better) => *tableau = better,
            None => break,
        }
    }
    if is_stationary(tableau, tolerance) { Status::Converged } else { Status::OutOfIterations }
}

/// Half the cost as a function of u, where the parameters are `origin + L⁻ᵀ u`.
struct Round<'a> {
    covariance: &'a Matrix,
    size: usize,
    parameters: Vec<Parameter>,
    origin: Vec<f64>,
    factor: Cholesky,
    lowest: RefCell<f64>,
    best: RefCell<Option<Tableau<'a>>>,
    evaluations: RefCell<usize>,
}

impl<'a> Round<'a> {
    fn at(tableau: &Tableau<'a>) -> Option<Self> {
        let (parameters, origin): (Vec<_>, _) = parameters(&tableau.equations).into_iter().unzip();
        if parameters.len() > MOST_PARAMETERS {
            return None;
        }
        let covariance = tableau.covariance;
        let precision = |a, b| tableau.precision(a, b);
        let factor = information(&parameters, precision, |a, b| covariance[(a, b)], |_, _| 0.0);
        Some(Self {
            covariance,
            size: tableau.equations.len(),
            parameters,
            origin,
            factor: factor.ok()?,
            lowest: RefCell::new(tableau.cost()),
            best: RefCell::default(),
            evaluations: RefCell::default(),
        })
    }

    fn descend(&self, tolerance: f64) -> Result<(), Error> {
        let line_search = BacktrackingLineSearch::new(ArmijoCondition::new(1e-4)?).rho(0.5)?;
        let solver = LBFGS::new(line_search, MEMORY)
            .with_tolerance_grad(0.1 * tolerance)?
            .with_tolerance_cost(0.0)?;
        let start = vec![0.0; self.origin.len()];
        let run = Executor::new(self, solver);
        run.configure(|state| state.param(start).max_iters(ITERATIONS)).run().map(drop)
    }

    fn tableau(&self, point: &[f64]) -> Option<Tableau<'a>> {
        let mut step = point.to_vec();
        self.factor.back_substitute(&mut step);
        let mut equations = vec![Equation::default(); self.size];
        for (at, parameter) in self.parameters.iter().enumerate() {
            let value = self.origin[at] + step[at];
            match *parameter {
                Parameter::Slope(v, u) => equations[v].parents.push((u, value)),
                Parameter::Symmetric(v, u) if v == u => equations[v].variance = value,
                Parameter::Symmetric(v, u) => {
                    equations[v].spouses.push((u, value));
                    equations[u].spouses.push((v, value));
                }
            }
        }
        Tableau::new(self.covariance, equations)
    }
}

impl CostFunction for &Round<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        if self.evaluations.replace_with(|count| *count + 1) > EVALUATIONS {
            return Err(Error::msg("the line search has stalled"));
        }
        let Some(tableau) = self.tableau(point) else { return Ok(f64::INFINITY) };
        let cost = tableau.cost();
        if cost < *self.lowest.borrow() {
            self.lowest.replace(cost);
            self.best.replace(Some(tableau));
        }
        Ok(cost / 2.0)
    }
}

impl Gradient for &Round<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let tableau =
            self.tableau(point).ok_or_else(|| Error::msg("Ω is not positive definite"))?;
        let derivative = |parameter: &Parameter| match *parameter {
            Parameter::Slope(v, u) => -tableau.with_variables(v)[u],
            Parameter::Symmetric(v, u) => {
                let gap = tableau.precision(v, u) - tableau.with_pseudo(v, u);
                if v == u { gap / 2.0 } else { gap }
            }
        };
        let mut gradient: Vec<f64> = self.parameters.iter().map(derivative).collect();
        self.factor.whiten(&mut gradient);
        Ok(gradient)
    }
}
