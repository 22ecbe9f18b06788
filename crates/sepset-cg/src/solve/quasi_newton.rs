//! L-BFGS, for slow models with too many parameters for Newton's method.

use std::cell::RefCell;

use argmin::core::{CostFunction, Error, Executor, Gradient, State};
use argmin::solver::linesearch::BacktrackingLineSearch;
use argmin::solver::linesearch::condition::ArmijoCondition;
use argmin::solver::quasinewton::LBFGS;

use super::Problem;

const MEMORY: usize = 20;
const ITERATIONS: u64 = 400;

/// The negative log-likelihood, in parameters scaled by the root of their cell's share.
struct Scaled<'a> {
    problem: RefCell<&'a mut Problem>,
    roots: Vec<f64>,
    /// argmin's line search has no limit of its own.
    evaluations_left: RefCell<u64>,
}

impl Scaled<'_> {
    fn unscale(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.roots).map(|(value, root)| value / root).collect()
    }
}

impl CostFunction for &Scaled<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, values: &Vec<f64>) -> Result<f64, Error> {
        if self.evaluations_left.replace_with(|left| left.saturating_sub(1)) == 0 {
            return Err(Error::msg("out of evaluations"));
        }
        Ok(-self.problem.borrow_mut().evaluate(&self.unscale(values)))
    }
}

impl Gradient for &Scaled<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, values: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let (mut problem, values) = (self.problem.borrow_mut(), self.unscale(values));
        if problem.potential.values != values {
            problem.evaluate(&values);
        }
        let mut score = Vec::new();
        problem.score(&mut score);
        score.iter_mut().for_each(|entry| *entry = -*entry);
        Ok(self.unscale(&score))
    }
}

/// Moves to the best point found, which is the current one if the optimiser fails.
pub(super) fn maximize(problem: &mut Problem, tolerance: f64) {
    let start = problem.potential.values.clone();
    let roots = problem.shares.iter().map(|share| share.sqrt()).collect();
    let scaled = Scaled {
        problem: RefCell::new(problem),
        roots,
        evaluations_left: RefCell::new(3 * ITERATIONS),
    };
    let search = || -> Result<Option<Vec<f64>>, Error> {
        let line_search = BacktrackingLineSearch::new(ArmijoCondition::new(1e-4)?).rho(0.5)?;
        let solver =
            LBFGS::new(line_search, MEMORY).with_tolerance_grad(1e-2 * tolerance.sqrt())?;
        let first: Vec<f64> =
            start.iter().zip(&scaled.roots).map(|(value, root)| value * root).collect();
        let executor = Executor::new(&scaled, solver)
            .configure(|state| state.param(first).max_iters(ITERATIONS));
        Ok(executor.ctrlc(false).run()?.state().get_best_param().map(|best| scaled.unscale(best)))
    };
    let best = search().ok().flatten();
    scaled.problem.into_inner().evaluate(best.as_ref().unwrap_or(&start));
}
