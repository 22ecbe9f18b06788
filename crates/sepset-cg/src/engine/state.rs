//! The moments that canonical parameters imply.
//!
//! Σ(i) = K(i)⁻¹, μ(i) = Σ(i)h(i), and p(i) ∝ exp{g(i) + ½ h(i)ᵀμ(i) + ½ log det 2πΣ(i)}.

use std::f64::consts::TAU;

use sepset_linalg::{Cholesky, Matrix, dot};

use super::{Block, Layout};
use crate::grid::sum_by;
use crate::potential::{Kind, multiplicity};

/// The distribution of one block in each of its states.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gaussians {
    pub probabilities: Vec<f64>,
    pub means: Matrix,
    /// One for each of the block's groups.
    pub covariances: Vec<Matrix>,
    pub precisions: Vec<Matrix>,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    /// The probabilities of each clique's states.
    pub tables: Vec<Vec<f64>>,
    pub blocks: Vec<Gaussians>,
    /// The log of the integral of the potential.
    pub log_mass: f64,
    pub scratch: [Vec<f64>; 2],
    linear: Matrix,
    factor: Cholesky,
}

impl State {
    pub fn new(layout: &Layout) -> Self {
        let blank = |block: &Block| {
            let squares = vec![Matrix::default(); block.groups.len()];
            Gaussians { covariances: squares.clone(), precisions: squares, ..Gaussians::default() }
        };
        Self {
            tables: layout.tree.tables(),
            blocks: layout.blocks.iter().map(blank).collect(),
            log_mass: 0.0,
            scratch: Default::default(),
            linear: Matrix::default(),
            factor: Cholesky::with_tolerance(1e-15),
        }
    }

    /// Becomes the distribution with these parameters, and says whether there is one.
    #[must_use]
    pub fn update(&mut self, layout: &Layout, values: &[f64]) -> bool {
        self.tables.iter_mut().for_each(|table| table.fill(0.0));
        for term in layout.terms(&layout.discrete) {
            let values = &values[term.offset..];
            let table = self.tables[term.home].iter_mut();
            table.zip(&*term.cells).for_each(|(weight, &cell)| *weight += values[cell as usize]);
        }
        if !(0..layout.blocks.len()).all(|block| self.integrate(layout, block, values)) {
            return false;
        }
        self.log_mass = layout.tree.calibrate(&mut self.tables, &mut self.scratch);
        for (block, gaussians) in layout.blocks.iter().zip(&mut self.blocks) {
            sum_by(
                &block.state_of,
                &self.tables[block.node],
                block.states.len(),
                &mut gaussians.probabilities,
            );
        }
        self.log_mass.is_finite()
    }

    /// Finds the moments of a block, and adds the log of its integral to its clique.
    fn integrate(&mut self, layout: &Layout, index: usize, values: &[f64]) -> bool {
        let (block, gaussians) = (&layout.blocks[index], &mut self.blocks[index]);
        let (size, [log_dets, log_masses]) = (block.variables.len(), &mut self.scratch);
        log_dets.clear();
        for (group, precision) in gaussians.precisions.iter_mut().enumerate() {
            precision.reset(size, size);
            for term in layout.terms(&block.quadratic) {
                if let Kind::Quadratic(y, z) = term.kind {
                    precision[(y, z)] += values[term.parameter(group)];
                    precision[(z, y)] = precision[(y, z)];
                }
            }
            if self.factor.factor(precision).is_err() {
                return false;
            }
            self.factor.inverse_into(&mut gaussians.covariances[group]);
            log_dets.push(size as f64 * TAU.ln() - self.factor.log_det());
        }
        self.linear.reset(block.states.len(), size);
        for term in layout.terms(&block.linear) {
            if let Kind::Linear(y) = term.kind {
                (0..block.states.len())
                    .for_each(|state| self.linear[(state, y)] += values[term.parameter(state)]);
            }
        }
        gaussians.means.reset(block.states.len(), size);
        log_masses.clear();
        for (state, &group) in block.group_of.iter().enumerate() {
            let (linear, mean) = (self.linear.row(state), gaussians.means.row_mut(state));
            let covariance = &gaussians.covariances[group as usize];
            (0..size).for_each(|y| mean[y] = dot(covariance.row(y), linear));
            log_masses.push(0.5 * (log_dets[group as usize] + dot(linear, mean)));
        }
        let table = self.tables[block.node].iter_mut();
        table
            .zip(&block.state_of)
            .for_each(|(weight, &state)| *weight += log_masses[state as usize]);
        true
    }

    /// Passes on each parameter that acts on a state of a block, with the mean of its statistic there.
    #[inline]
    pub fn block_statistics(
        &self,
        layout: &Layout,
        index: usize,
        state: usize,
        mut visit: impl FnMut(usize, f64),
    ) {
        let (block, gaussians) = (&layout.blocks[index], &self.blocks[index]);
        let (mean, group) = (gaussians.means.row(state), block.group_of[state] as usize);
        for term in layout.terms(&block.linear) {
            visit(term.parameter(state), term.kind.statistic(|y| mean[y]));
        }
        for term in layout.terms(&block.quadratic) {
            if let Kind::Quadratic(y, z) = term.kind {
                let product = gaussians.covariances[group][(y, z)] + mean[y] * mean[z];
                visit(term.parameter(group), -multiplicity(y, z) * product);
            }
        }
    }

    /// Subtracts the mean of each statistic, which turns the observed means into the score.
    pub fn subtract_expected(&self, layout: &Layout, statistics: &mut [f64]) {
        for term in layout.terms(&layout.discrete) {
            for (state, probability) in self.tables[term.home].iter().enumerate() {
                statistics[term.parameter(state)] -= probability;
            }
        }
        for (index, gaussians) in self.blocks.iter().enumerate() {
            for (state, probability) in gaussians.probabilities.iter().enumerate() {
                self.block_statistics(layout, index, state, |at, mean| {
                    statistics[at] -= probability * mean
                });
            }
        }
    }
}
