//! Newton's method with step halving. The log-likelihood is concave in the canonical parameters.

use sepset_core::Calibration;
use sepset_linalg::{Cholesky, Matrix, dot};

use super::{DIVERGED, Problem};
use crate::engine::{Basis, Layout};

/// On the boundary an iteration gains only a factor e, and an unbounded precision only doubles.
const ITERATIONS: usize = 80;

/// The information is kept while each step cuts the decrement by this much.
const KEEP_INFORMATION: f64 = 0.02;

/// The rough cost of an iteration with this many parameters, in nanoseconds.
pub(super) fn cost(layout: &Layout, parameters: usize) -> f64 {
    let (size, states) = (parameters as f64, layout.tree.states() as f64);
    let within = layout
        .blocks
        .iter()
        .map(|block| block.states.len() * (block.linear.len() + block.quadratic.len()).pow(2));
    size * size * (0.02 * size + 0.05 * states + 4.0)
        + 3.0 * size * states
        + within.sum::<usize>() as f64
}

/// Says whether the Newton decrement fell below the tolerance.
pub(super) fn maximize(problem: &mut Problem, tolerance: f64) -> bool {
    let Some(basis) = Basis::new(&problem.layout, &problem.potential.terms, &problem.shares) else {
        return false;
    };
    let mut factor = Cholesky::with_tolerance(1e-15);
    let (mut score, mut gradient, mut step, mut start) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut objective, mut last_decrement) = (problem.objective(), None);
    for _ in 0..ITERATIONS {
        problem.score(&mut score);
        gradient.clear();
        gradient.extend(basis.parameters.iter().map(|&at| score[at]));
        let mut solve = |factor: &Cholesky| {
            step.clone_from(&gradient);
            factor.solve(&mut step);
            dot(&step, &gradient)
        };
        let kept = last_decrement
            .and_then(|last| Some(solve(&factor)).filter(|&new| new < KEEP_INFORMATION * last));
        let decrement = match kept {
            Some(decrement) => decrement,
            None => {
                let information =
                    problem.state.information(&problem.layout, &basis, Calibration::EXACT.factors);
                if !factor_with_ridge(&mut factor, &information) {
                    return false;
                }
                solve(&factor)
            }
        };
        last_decrement = Some(decrement);

        start.clone_from(&problem.potential.values);
        let least = objective - problem.noise();
        let improved = (0..40).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            for (&at, change) in basis.parameters.iter().zip(&step) {
                problem.potential.values[at] = start[at] + length * change;
            }
            Some(problem.refresh()).filter(|&reached| reached >= least + 1e-4 * length * decrement)
        });
        objective = improved.unwrap_or_else(|| problem.evaluate(&start));
        if decrement <= tolerance || improved.is_none() || !problem.collapsed(DIVERGED).is_empty() {
            return decrement <= tolerance;
        }
    }
    false
}

/// Near the boundary the information is singular to rounding, and the least ridge that works is added.
fn factor_with_ridge(factor: &mut Cholesky, information: &Matrix) -> bool {
    [0.0, 1e-14, 1e-12, 1e-9, 1e-5].into_iter().any(|ridge| {
        let entry = |i, j| {
            if i == j { information[(i, i)] * (1.0 + ridge) + 1e-30 } else { information[(i, j)] }
        };
        factor.factor_fn(information.rows(), entry).is_ok()
    })
}
