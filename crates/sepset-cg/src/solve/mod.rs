//! Maximum likelihood for a model with no closed form.
//!
//! Modified IPS starts every fit, and finishes most. Where its rate of convergence shows that it
//! would cost more than a direct maximiser, as on collinear data or near the boundary, Newton's
//! method takes over, or L-BFGS if the information matrix would be too large.

mod anderson;
mod mips;
mod newton;
mod quasi_newton;
mod step;

use sepset_core::Status;
use sepset_linalg::dot;

use self::anderson::Anderson;
use self::mips::Mips;
use crate::data::{Data, Piece};
use crate::engine::{Basis, Block, Layout, State};
use crate::failure::{Failure, Fallible};
use crate::potential::{Generator, Kind, Potential};

/// A fit has converged when the log-likelihood is within about this of its maximum.
const TOLERANCE: f64 = 1e-9;

/// The least tolerance for one observation that rounding lets an iteration meet.
const ROUNDING: f64 = 1e-13;

/// Sweeps that cut the misfit by less than this are worth accelerating.
const SLOW_RATE: f64 = 0.1;

/// At a rate above this, as on the boundary, the distance from the maximum can be the root of the
/// misfit, so the misfit must be smaller.
const CRAWLING_RATE: f64 = 0.4;
const STRICTER: f64 = 1e-5;

/// The most sweeps between two calls of a direct maximiser.
const SWEEPS: usize = 150;

/// A precision this large, in standard units, shows that the likelihood is unbounded.
const DIVERGED: f64 = 1e13;

/// So does one this large in a fit that has stalled.
const STALLED: f64 = 1e7;

/// A mixed model with more parameters than this and than observations gets only a trial in a search.
const SATURATING: f64 = 500.0;

/// So does one with fewer observations than this for each covariance matrix.
const ROWS_PER_COVARIANCE: f64 = 8.0;

/// The trial is a few sweeps, if one costs at most this many nanoseconds.
const TRIAL_SWEEPS: f64 = 6.0;
const CHEAP_SWEEP: f64 = 3e5;

/// The most that a sweep may cost at an effort of 1. The cost doubles with each binary variable next
/// to one block, so without a limit a search could run for days.
const COSTLY_SWEEP: f64 = 5e7;

/// The log-likelihood of one observation, θᵀt − log ∫ exp θᵀt, at a current θ.
pub(crate) struct Problem {
    pub layout: Layout,
    pub potential: Potential,
    pub state: State,
    /// The observed mean of each statistic.
    observed: Vec<f64>,
    /// The observed proportion of each parameter's cell.
    shares: Vec<f64>,
}

impl Problem {
    /// Moves to other parameters; the result is −∞ if they give no distribution.
    fn evaluate(&mut self, values: &[f64]) -> f64 {
        self.potential.values.copy_from_slice(values);
        self.refresh()
    }

    fn refresh(&mut self) -> f64 {
        if self.state.update(&self.layout, &self.potential.values) {
            self.objective()
        } else {
            f64::NEG_INFINITY
        }
    }

    fn objective(&self) -> f64 {
        dot(&self.potential.values, &self.observed) - self.state.log_mass
    }

    /// How far rounding can move the objective.
    fn noise(&self) -> f64 {
        let products = self
            .potential
            .values
            .iter()
            .zip(&self.observed)
            .map(|(value, mean)| (value * mean).abs());
        16.0 * f64::EPSILON * (1.0 + products.sum::<f64>())
    }

    fn score(&self, score: &mut Vec<f64>) {
        score.clone_from(&self.observed);
        self.state.subtract_expected(&self.layout, score);
    }

    /// The variables whose precision, in some cell, exceeds a limit.
    fn collapsed(&self, limit: f64) -> Vec<usize> {
        let mut variables = Vec::new();
        for (block, gaussians) in self.layout.blocks.iter().zip(&self.state.blocks) {
            let exceeds = |&at: &usize| {
                gaussians.precisions.iter().any(|precision| precision[(at, at)] > limit)
            };
            variables
                .extend((0..block.variables.len()).filter(exceeds).map(|at| block.variables[at]));
        }
        variables
    }
}

pub(crate) struct Solver<'a> {
    data: &'a Data,
    pub problem: Problem,
    mips: Mips,
    /// What an iteration of Newton's method costs, in sweeps; infinite if it cannot be run.
    newton_cost: f64,
    /// The most parameters that can be free.
    size: usize,
    /// Whether sweeps alone cannot be relied on to converge.
    pub slow: bool,
}

impl<'a> Solver<'a> {
    /// Starts at independence.
    ///
    /// Never at another model's fit: the result is then the same whichever search, or thread,
    /// asks for it, so all can share one cache.
    pub fn new(data: &'a Data, generators: &[Generator]) -> Fallible<Self> {
        generators.iter().try_for_each(|generator| data.closed_form(generator).map(drop))?;
        let (mips, mut problem) = Mips::new(data, generators)?;
        let mut started = Vec::new();
        for term in &problem.potential.terms {
            if let Kind::Quadratic(y, z) = term.kind
                && y == z
                && !started.contains(&y)
            {
                started.push(y);
                problem.potential.values[term.range()].fill(1.0);
            }
        }
        let terms = &problem.potential.terms;
        let size: usize = Basis::leading_terms(terms)
            .iter()
            .flatten()
            .map(|&index| terms[index].grid.len())
            .sum();
        let newton_cost = if problem.layout.tree.can_hold(size) {
            newton::cost(&problem.layout, size) / mips.cost(&problem.layout)
        } else {
            f64::INFINITY
        };
        Ok(Self { data, problem, mips, newton_cost, size, slow: false })
    }

    /// Iterates until the usual tolerance times `slack` is met, and says whether it was.
    pub fn run(&mut self, slack: f64) -> Fallible<bool> {
        let tolerance = slack * (TOLERANCE / self.data.n).max(ROUNDING);
        let cost = self.mips.cost(&self.problem.layout);
        if cost > self.data.effort * COSTLY_SWEEP {
            let reason = "the model is too large for a search; raise the effort";
            return Err(Failure::new(Status::TooLarge, reason.into()));
        }
        self.problem.refresh();
        if self.data.searching && self.is_saturating() {
            let cheap = cost <= CHEAP_SWEEP;
            return (cheap && self.sweep(tolerance, TRIAL_SWEEPS)).then_some(true).ok_or_else(|| {
                let reason = format!(
                    "a search does not iterate at length on a model with more parameters than both \
                     the observations and {SATURATING}, or too many covariance matrices; start from a graph with fewer edges"
                );
                Failure::new(Status::TooLarge, reason)
            });
        }
        // Once sweeps have proved slow, a small misfit no longer shows that the maximum is near.
        self.slow = self.slow || !self.sweep(tolerance, self.newton_cost);
        let converged = !self.slow
            || if self.newton_cost.is_finite() {
                newton::maximize(&mut self.problem, tolerance) || self.retry(tolerance)
            } else {
                (0..3).any(|_| {
                    quasi_newton::maximize(&mut self.problem, tolerance);
                    self.retry(tolerance)
                })
            };
        if !self.problem.collapsed(if converged { DIVERGED } else { STALLED }).is_empty() {
            return Err(self.data.unbounded(&self.problem.collapsed(STALLED / 100.0)));
        }
        Ok(converged)
    }

    /// Whether a mixed model has far more parameters or covariances than the data can fix. Such fits
    /// crawl along the boundary for seconds each, and no criterion ends at one.
    fn is_saturating(&self) -> bool {
        let most = self.data.n.max(SATURATING);
        let overfits = |block: &Block| {
            self.size as f64 > most || ROWS_PER_COVARIANCE * block.groups.len() as f64 > most
        };
        self.problem.layout.blocks.iter().any(overfits)
    }

    /// Sweeps again after a direct maximiser, which also checks the likelihood equations.
    fn retry(&mut self, tolerance: f64) -> bool {
        self.problem.collapsed(STALLED).is_empty() && self.sweep(tolerance, f64::INFINITY)
    }

    /// Sweeps until the likelihood equations hold, or a maximiser whose iterations cost
    /// `rival` sweeps would be faster.
    fn sweep(&mut self, usual: f64, rival: f64) -> bool {
        let mut tolerance = if self.slow { STRICTER * usual } else { usual };
        let problem = &mut self.problem;
        let (mut objective, mut misfit) = (problem.objective(), f64::INFINITY);
        let (mut anderson, mut start) = (None, Vec::new());
        for sweeps in 1..=SWEEPS {
            start.clone_from(&problem.potential.values);
            let progress = self.mips.sweep(problem);
            let rate = progress.misfit / std::mem::replace(&mut misfit, progress.misfit);
            objective += progress.gain;
            if sweeps >= 3 && rate > CRAWLING_RATE {
                tolerance = STRICTER * usual;
            }
            let remaining =
                if rate < 1.0 { (tolerance / misfit).ln() / rate.ln() } else { f64::INFINITY };
            let hand_over = sweeps >= 2 && sweeps as f64 >= rival && remaining > 3.0 * rival;
            if misfit <= tolerance || hand_over || !misfit.is_finite() {
                break;
            }
            if anderson.is_none() && sweeps >= 3 && rate > SLOW_RATE {
                anderson = Some(Anderson::new(&problem.shares));
            }
            if let Some(anderson) = &mut anderson {
                objective = anderson.accelerate(problem, &start, objective);
            }
        }
        if !problem.refresh().is_finite() {
            problem.evaluate(&start);
            return false;
        }
        misfit <= tolerance
    }
}

/// The maximum likelihood fit of the model with these generators.
pub(crate) fn fit(data: &Data, generators: &[Generator]) -> Fallible<Piece> {
    let mut solver = Solver::new(data, generators)?;
    let status = if solver.run(1.0)? { Status::Converged } else { Status::OutOfIterations };
    let log_likelihood = data.n * solver.problem.objective();
    let Problem { mut potential, state, .. } = solver.problem;
    potential.table(Kind::Discrete, &data.overall.grid)[0] -= state.log_mass;
    Ok(Piece { log_likelihood, status, potential })
}
