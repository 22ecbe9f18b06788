//! The moments of one marginal table.

use std::sync::{Arc, OnceLock};

use sepset_core::Moments;
use sepset_linalg::{Matrix, add_gram, axpy};

use crate::grid::{Grid, sums};

/// Below this share of variance within cells, subtracting the rest would cost too many digits.
const SMALL_SHARE: f64 = 1e-3;

pub(crate) struct Margin {
    /// The occupied cells.
    pub grid: Arc<Grid>,
    pub counts: Vec<f64>,
    /// Σ n(i) log(n(i)/n).
    pub log_likelihood: f64,
    /// Computed on first use, since many margins are needed only for their counts.
    pub(super) spread: OnceLock<Spread>,
    pub(super) cell_scatters: OnceLock<Vec<Matrix>>,
}

/// The cell means of all continuous variables, and the pooled scatter about them.
pub(crate) struct Spread {
    pub means: Matrix,
    pub scatter: Matrix,
}

/// The greatest log-likelihood of some counts.
pub(super) fn multinomial(counts: &[f64], n: f64) -> f64 {
    counts.iter().filter(|&&count| count > 0.0).map(|count| count * (count / n).ln()).sum()
}

impl Margin {
    pub(super) fn new(moments: &Moments, cells: &Grid, variables: &[usize], n: f64) -> Self {
        let (grid, falls_in) = cells.margin(variables);
        let counts = sums(&falls_in, &moments.counts, grid.len());
        let log_likelihood = multinomial(&counts, n);
        let (spread, cell_scatters) = Default::default();
        Self { grid: Arc::new(grid), counts, log_likelihood, spread, cell_scatters }
    }

    /// `total` is the scatter about the overall mean, which is 0.
    pub(super) fn pool(&self, moments: &Moments, falls_in: &[u32], total: &Matrix) -> Spread {
        let size = total.rows();
        let mut means = Matrix::zeros(self.counts.len(), size);
        for (source, &cell) in falls_in.iter().enumerate() {
            let share = moments.counts[source] / self.counts[cell as usize];
            axpy(share, moments.means.row(source), means.row_mut(cell as usize));
        }
        let mut scatter = total.clone();
        let between = Matrix::from_fn(means.rows(), size, |cell, j| {
            self.counts[cell].sqrt() * means[(cell, j)]
        });
        add_gram(-1.0, between.view(), &mut scatter);
        if (0..size).any(|j| scatter[(j, j)] < SMALL_SHARE * total[(j, j)]) {
            let within = Matrix::from_fn(falls_in.len(), size, |source, j| {
                let deviation = moments.means[(source, j)] - means[(falls_in[source] as usize, j)];
                moments.counts[source].sqrt() * deviation
            });
            scatter.assign(&moments.scatter);
            add_gram(1.0, within.view(), &mut scatter);
        }
        Spread { means, scatter }
    }

    pub(super) fn scatter_by_cell(
        &self,
        moments: &Moments,
        falls_in: &[u32],
        means: &Matrix,
    ) -> Vec<Matrix> {
        let size = means.columns();
        let mut scatters = vec![Matrix::zeros(size, size); means.rows()];
        let mut deviation = vec![0.0; size];
        for (source, own) in moments.cell_scatters.iter().flatten().enumerate() {
            let cell = falls_in[source] as usize;
            deviation.copy_from_slice(moments.means.row(source));
            axpy(-1.0, means.row(cell), &mut deviation);
            scatters[cell].add_scaled(1.0, own);
            scatters[cell].add_outer(moments.counts[source], &deviation, &deviation);
        }
        scatters
    }
}
