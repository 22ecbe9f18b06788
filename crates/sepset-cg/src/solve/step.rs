//! One step of modified IPS.
//!
//! A step changes only the distribution of the generator's own variables. So it is judged on those,
//! and then carried to the rest of their block by regression, with no large inverse.

use sepset_linalg::{Cholesky, Matrix, axpy, dot};

use super::mips::{Progress, Target, statistics};
use crate::engine::{Block, Gaussians, scale_by};
use crate::grid::sum_by;
use crate::potential::{Canonical, CellMoments, Kind};

/// A step that has been halved this often is left out.
const HALVINGS: i32 = 12;

/// The generator's variables under one covariance of the block, before and after a step.
#[derive(Clone, Default)]
struct Tilt {
    precision: Matrix,
    log_det: f64,
    new_covariance: Matrix,
    new_log_det: f64,
    /// The generator's covariance that applies here.
    target: usize,
}

/// Scratch space.
#[derive(Default)]
pub(super) struct Work {
    fitted: CellMoments,
    /// The canonical parameters of the fitted marginal, and then the step.
    step: Canonical,
    tilts: Vec<Tilt>,
    /// For each state, the new mean less the old one, and the factor on its probability.
    shifts: Matrix,
    ratios: Vec<f64>,
    vector: Vec<f64>,
    regressions: [Matrix; 2],
    factor: Cholesky,
}

#[inline]
fn entry(canonical: &Canonical, kind: Kind, cell: usize) -> f64 {
    match kind {
        Kind::Discrete => canonical.discrete[cell],
        Kind::Linear(j) => canonical.linear[(cell, j)],
        Kind::Quadratic(j, k) => canonical.precisions[cell][(j, k)],
    }
}

impl Work {
    /// The step of a discrete generator, which is that of ordinary IPS.
    pub fn scale(&mut self, target: &Target, table: &mut [f64], values: &mut [f64]) -> Progress {
        let (observed, mut progress) = (&target.observed.probabilities, Progress::default());
        sum_by(&target.cells, table, observed.len(), &mut self.ratios);
        for ((ratio, share), value) in
            self.ratios.iter_mut().zip(observed).zip(&mut values[target.terms[0].1..])
        {
            let fitted = ratio.max(f64::MIN_POSITIVE);
            *ratio = share / fitted;
            let step = ratio.ln();
            *value += step;
            progress.gain += share * step;
            progress.misfit += (share - fitted) * step;
        }
        scale_by(table, &target.cells, &self.ratios);
        progress
    }

    /// The step of a generator with continuous variables; none if the fitted moments have broken down.
    pub fn tilt(
        &mut self,
        target: &Target,
        (block, gaussians): (&Block, &mut Gaussians),
        table: &mut [f64],
        values: &mut [f64],
        observed: &[f64],
    ) -> Option<Progress> {
        sum_by(&block.state_of, table, block.states.len(), &mut gaussians.probabilities);
        self.weak_marginal(target, block, gaussians)?;
        self.step.assign(&self.fitted).ok()?;
        let (step, goal) = (&mut self.step, &target.canonical);
        let towards = |from: &mut [f64], to: &[f64]| {
            from.iter_mut().zip(to).for_each(|(from, to)| *from = to - *from)
        };
        towards(&mut step.discrete, &goal.discrete);
        towards(step.linear.as_mut_slice(), goal.linear.as_slice());
        step.precisions
            .iter_mut()
            .zip(&goal.precisions)
            .for_each(|(from, to)| towards(from.as_mut_slice(), to.as_slice()));
        let (mut misfit, mut slope) = (0.0, 0.0);
        statistics(&self.fitted, &target.terms, |term, cell, _, fitted| {
            let (kind, offset) = target.terms[term];
            misfit += entry(step, kind, cell) * (observed[offset + cell] - fitted);
            slope += entry(step, kind, cell) * observed[offset + cell];
        });
        for length in (0..HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
            let Some(mass) = self.try_step(target, block, gaussians, length) else { continue };
            let gain = length * slope - mass.ln();
            // A tiny step's gain drowns in rounding, and it cannot overshoot by much.
            if gain.is_finite() && (gain >= 0.1 * length * misfit || misfit < 1e-11) {
                for &(kind, offset) in &target.terms {
                    let cells = if matches!(kind, Kind::Quadratic(..)) {
                        self.step.precisions.len()
                    } else {
                        self.step.discrete.len()
                    };
                    (0..cells).for_each(|cell| {
                        values[offset + cell] += length * entry(&self.step, kind, cell)
                    });
                }
                self.ratios.iter_mut().for_each(|ratio| *ratio /= mass);
                scale_by(table, &block.state_of, &self.ratios);
                self.carry_to_block(target, block, gaussians);
                return Some(Progress { gain, misfit });
            }
        }
        Some(Progress { gain: 0.0, misfit })
    }

    /// The fitted probability, mean and covariance of the generator in each of its cells.
    fn weak_marginal(
        &mut self,
        target: &Target,
        block: &Block,
        gaussians: &Gaussians,
    ) -> Option<()> {
        let (seats, fitted) = (&target.seats, &mut self.fitted);
        let (cells, size) = (target.observed.probabilities.len(), seats.len());
        let pooled = target.observed.covariances.len() == 1;
        sum_by(&target.cells, &gaussians.probabilities, cells, &mut fitted.probabilities);
        fitted.means.reset(cells, size);
        for (state, &cell) in target.cells.iter().enumerate() {
            let (share, mean) = (
                gaussians.probabilities[state] / fitted.probabilities[cell as usize],
                gaussians.means.row(state),
            );
            fitted
                .means
                .row_mut(cell as usize)
                .iter_mut()
                .zip(seats)
                .for_each(|(sum, &seat)| *sum += share * mean[seat]);
        }
        fitted.covariances.resize_with(target.observed.covariances.len(), Matrix::default);
        fitted.covariances.iter_mut().for_each(|covariance| covariance.reset(size, size));
        self.tilts.resize_with(self.tilts.len().max(block.groups.len()), Tilt::default);
        self.ratios.clear();
        self.ratios.resize(block.groups.len(), 0.0);
        for (state, (&cell, &group)) in target.cells.iter().zip(&block.group_of).enumerate() {
            let (cell, mean) = (cell as usize, gaussians.means.row(state));
            let (into, total) = if pooled { (0, 1.0) } else { (cell, fitted.probabilities[cell]) };
            let share = gaussians.probabilities[state] / total;
            self.vector.clear();
            self.vector.extend(
                seats.iter().zip(fitted.means.row(cell)).map(|(&seat, center)| mean[seat] - center),
            );
            fitted.covariances[into].add_outer(share, &self.vector, &self.vector);
            self.ratios[group as usize] += share;
            self.tilts[group as usize].target = into;
        }
        for ((tilt, covariance), share) in
            self.tilts.iter_mut().zip(&gaussians.covariances).zip(&self.ratios)
        {
            for (j, &seat) in seats.iter().enumerate() {
                let row = fitted.covariances[tilt.target].row_mut(j);
                row.iter_mut()
                    .zip(seats)
                    .for_each(|(sum, &other)| *sum += share * covariance[(seat, other)]);
            }
            self.factor.factor_selection(covariance, seats).ok()?;
            self.factor.inverse_into(&mut tilt.precision);
            tilt.log_det = self.factor.log_det();
        }
        Some(())
    }

    /// The total probability after a step of this length, before normalising.
    fn try_step(
        &mut self,
        target: &Target,
        block: &Block,
        gaussians: &Gaussians,
        length: f64,
    ) -> Option<f64> {
        let (seats, size) = (&target.seats, target.seats.len());
        for tilt in &mut self.tilts[..block.groups.len()] {
            let change = &self.step.precisions[tilt.target];
            self.factor
                .factor_fn(size, |j, k| tilt.precision[(j, k)] + length * change[(j, k)])
                .ok()?;
            self.factor.inverse_into(&mut tilt.new_covariance);
            tilt.new_log_det = -self.factor.log_det();
        }
        self.shifts.reset(block.states.len(), size);
        self.ratios.clear();
        for (state, (&cell, &group)) in target.cells.iter().zip(&block.group_of).enumerate() {
            let (tilt, mean) = (&self.tilts[group as usize], gaussians.means.row(state));
            let (linear, change) =
                (self.step.linear.row(cell as usize), &self.step.precisions[tilt.target]);
            // The step's value and slope at the old mean.
            let mut value = self.step.discrete[cell as usize];
            for j in 0..size {
                let pull: f64 =
                    change.row(j).iter().zip(seats).map(|(entry, &seat)| entry * mean[seat]).sum();
                value += mean[seats[j]] * (linear[j] - 0.5 * pull);
                self.vector[j] = length * (linear[j] - pull);
            }
            let shift = self.shifts.row_mut(state);
            (0..size).for_each(|j| shift[j] = dot(tilt.new_covariance.row(j), &self.vector));
            self.ratios.push(
                (length * value
                    + 0.5 * (dot(shift, &self.vector) + tilt.new_log_det - tilt.log_det))
                    .exp(),
            );
        }
        Some(dot(&self.ratios, &gaussians.probabilities))
    }

    /// With R = Σ_YY⁻¹ Σ_Y·, adds Rᵀ(μ′ − μ) to the means and Rᵀ(Σ′ − Σ)R to the covariance.
    fn carry_to_block(&mut self, target: &Target, block: &Block, gaussians: &mut Gaussians) {
        let (seats, width) = (&target.seats, block.variables.len());
        let [slopes, image] = &mut self.regressions;
        for (tilt, covariance) in self.tilts.iter_mut().zip(&mut gaussians.covariances) {
            slopes.reset(seats.len(), width);
            image.reset(seats.len(), width);
            for j in 0..seats.len() {
                for (k, &seat) in seats.iter().enumerate() {
                    axpy(tilt.precision[(j, k)], covariance.row(seat), slopes.row_mut(j));
                }
            }
            for j in 0..seats.len() {
                for k in 0..seats.len() {
                    let change = tilt.new_covariance[(j, k)] - covariance[(seats[j], seats[k])];
                    axpy(change, slopes.row(k), image.row_mut(j));
                }
            }
            (0..seats.len()).for_each(|j| covariance.add_outer(1.0, slopes.row(j), image.row(j)));
            // The precision has served, and its storage keeps the slopes for the means.
            std::mem::swap(&mut tilt.precision, slopes);
        }
        for (state, &group) in block.group_of.iter().enumerate() {
            for (j, &shift) in self.shifts.row(state).iter().enumerate() {
                axpy(
                    shift,
                    self.tilts[group as usize].precision.row(j),
                    gaussians.means.row_mut(state),
                );
            }
        }
    }
}
