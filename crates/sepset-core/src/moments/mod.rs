//! The sufficient statistics of a conditional Gaussian distribution: all that a search sees.

mod check;
mod collect;
mod combine;

use std::sync::Arc;

use sepset_linalg::Matrix;
use serde::{Deserialize, Serialize};

use crate::{Calibration, Cells, Error, Result, Sample, Schema, Variable};

/// For each occupied cell a count and a mean, and the scatter about those means.
///
/// An estimator starts from [`of`](Self::of) or [`weighted`](Self::weighted) and adjusts the fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moments {
    /// The variables.
    pub schema: Arc<Schema>,
    /// The occupied cells.
    pub cells: Cells,
    /// The positive number of observations in each cell.
    pub counts: Vec<f64>,
    /// The means of the continuous variables, with a row for each cell.
    pub means: Matrix,
    /// The sums of squares and products about the cell means, summed over the cells.
    pub scatter: Matrix,
    /// The same for each cell, if [`Scatter::PerCell`](crate::Scatter::PerCell) was asked for.
    pub cell_scatters: Option<Vec<Matrix>>,
    /// The indices of the table's rows that were given no weight as outliers, ascending.
    pub set_aside: Vec<usize>,
    /// Cells that were taken out of the sample space, which is not the same as being empty.
    pub excluded: Vec<CellPattern>,
    /// Cells that the estimator doubts, whether or not it excluded them.
    pub suspect_cells: Vec<SuspectCell>,
    /// How deviances from these moments compare with χ².
    pub calibration: Calibration,
    /// What the estimator has to tell the user.
    pub notes: Vec<String>,
}

/// The cells in which each of some discrete variables has a given level, as sorted pairs of a
/// variable and a level.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CellPattern(pub Vec<(usize, u32)>);

impl CellPattern {
    /// The pattern that matches one cell of the full table.
    pub fn of_cell(schema: &Schema, cell: &[u32]) -> Self {
        Self(schema.discrete().iter().copied().zip(cell.iter().copied()).collect())
    }

    /// Whether a cell of the full table is among these.
    pub fn matches(&self, schema: &Schema, cell: &[u32]) -> bool {
        self.0.iter().all(|&(variable, level)| {
            matches!(schema.slot(variable), crate::Slot::Discrete(position) if cell[position] == level)
        })
    }
}

/// A cell that an estimator doubts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SuspectCell {
    /// The cell.
    #[serde(skip)]
    pub pattern: CellPattern,
    /// The cell, in words.
    pub cell: String,
    /// The number of observations in it.
    pub count: f64,
    /// Why it is doubted.
    pub reason: String,
    /// Whether it was excluded.
    pub excluded: bool,
}

/// The change of units that [`Moments::standardized`] made: `standard = (raw − center) / scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    /// The overall mean of each continuous variable.
    pub center: Vec<f64>,
    /// Its overall standard deviation, with divisor n.
    pub scale: Vec<f64>,
}

impl Scaling {
    /// Add this for each observation to a log-likelihood in standard units to get the raw one.
    pub fn log_jacobian(&self) -> f64 {
        -self.scale.iter().map(|scale| scale.ln()).sum::<f64>()
    }
}

impl Moments {
    fn new(
        schema: Arc<Schema>,
        cells: Cells,
        counts: Vec<f64>,
        means: Matrix,
        scatter: Matrix,
    ) -> Self {
        Self {
            schema,
            cells,
            counts,
            means,
            scatter,
            cell_scatters: None,
            set_aside: Vec::new(),
            excluded: Vec::new(),
            suspect_cells: Vec::new(),
            calibration: Calibration::EXACT,
            notes: Vec::new(),
        }
    }

    /// The moments of `n` rows with means of zero and this covariance, which has divisor n − 1.
    ///
    /// # Errors
    /// If a name occurs twice, or the matrix does not have a row and a column for each name.
    pub fn from_covariance<S: Into<String>>(
        names: impl IntoIterator<Item = S>,
        mut covariance: Matrix,
        n: f64,
    ) -> Result<Self> {
        let schema = Schema::new(names.into_iter().map(Variable::continuous).collect())?;
        let size = schema.len();
        if (covariance.rows(), covariance.columns()) != (size, size) {
            return Err(Error::Shape(format!(
                "{size} names need a {size} × {size} covariance matrix"
            )));
        }
        covariance.scale(n - 1.0);
        let mut cells = Cells::new(0);
        cells.intern(&[]);
        Ok(Self::new(Arc::new(schema), cells, vec![n], Matrix::zeros(1, size), covariance))
    }

    /// The number of observations.
    pub fn n(&self) -> f64 {
        self.counts.iter().sum()
    }

    /// What a criterion needs to know about the data.
    pub fn sample(&self) -> Sample {
        Sample { n: self.n(), variables: self.schema.len(), calibration: self.calibration }
    }

    /// The overall mean of the continuous variables.
    pub fn mean(&self) -> Vec<f64> {
        let (n, mut mean) = (self.n(), vec![0.0; self.means.columns()]);
        for (cell, count) in self.counts.iter().enumerate() {
            sepset_linalg::axpy(count / n, self.means.row(cell), &mut mean);
        }
        mean
    }

    /// The overall covariance of the continuous variables, within and between cells, with divisor n.
    pub fn covariance(&self) -> Matrix {
        let mut total = self.scatter.clone();
        if self.counts.len() > 1 {
            let mean = self.mean();
            let between = Matrix::from_fn(self.counts.len(), mean.len(), |cell, j| {
                self.counts[cell].sqrt() * (self.means[(cell, j)] - mean[j])
            });
            sepset_linalg::add_gram(1.0, between.view(), &mut total);
        }
        total.scale(self.n().recip());
        total
    }

    /// The same moments with overall means of 0 and variances of 1, and the way back.
    pub fn standardized(&self) -> (Self, Scaling) {
        let (center, total) = (self.mean(), self.covariance());
        let scale: Vec<f64> = (0..center.len()).map(|j| total[(j, j)].sqrt()).collect();
        let mut standard = self.clone();
        for cell in 0..self.counts.len() {
            for (j, mean) in standard.means.row_mut(cell).iter_mut().enumerate() {
                *mean = (*mean - center[j]) / scale[j];
            }
        }
        for scatter in standard.cell_scatters.iter_mut().flatten().chain([&mut standard.scatter]) {
            for i in 0..scale.len() {
                scatter
                    .row_mut(i)
                    .iter_mut()
                    .zip(&scale)
                    .for_each(|(entry, s)| *entry /= scale[i] * s);
            }
        }
        (standard, Scaling { center, scale })
    }
}
