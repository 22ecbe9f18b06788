//! Rows that are judged together, in standard units.

use sepset_linalg::{Cholesky, Matrix};

use super::{CORE_SHARE, LARGE_CELL, USABLE_CELL};
use crate::numeric::Panels;
use crate::numeric::order::{center_and_spread, spread_out, weighted_median, weighted_quantile};

/// Medians are taken over at most this many rows. They are only starts.
const MEDIAN_ROWS: usize = 1000;

/// The values that groups are drawn from.
pub(crate) struct Source<'a> {
    pub values: &'a Matrix,
    pub weights: Option<&'a [f64]>,
    pub names: Vec<String>,
}

/// Rows that share a covariance, as `(value − origin) / spread`.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The source's rows, ascending.
    pub rows: Vec<usize>,
    /// The source's columns.
    pub columns: Vec<usize>,
    pub names: Vec<String>,
    pub origin: Vec<f64>,
    pub spread: Vec<f64>,
    pub values: Panels,
    /// The cell of each row, or nothing if there is one cell.
    pub cells: Vec<u32>,
    /// The rows of each cell, or nothing if there is one cell.
    pub members: Vec<Vec<usize>>,
    pub counts: Vec<f64>,
}

impl Group {
    /// `cells` numbers the cells of `rows` from 0 without gaps, or is empty.
    pub fn new(source: &Source<'_>, rows: Vec<usize>, columns: &[usize], cells: Vec<u32>) -> Self {
        let units = |&column: &usize| {
            let sample = spread_out(rows.len(), MEDIAN_ROWS / 2);
            center_and_spread(sample.map(|k| source.values[(rows[k], column)]).collect())
        };
        let (origin, spread): (Vec<f64>, Vec<f64>) = columns.iter().map(units).unzip();
        let weights = source.weights.map(|all| rows.iter().map(|&row| all[row]).collect());
        let units: Vec<(usize, f64, f64)> = (0..columns.len())
            .map(|j| (columns[j], origin[j], spread[j].recip().min(f64::MAX)))
            .collect();
        // The clamp keeps squares finite. Anything so far out is an outlier either way.
        let values = Panels::new(rows.len(), columns.len(), weights, |k| {
            let row = source.values.row(rows[k]);
            units.iter().map(move |&(column, origin, scale)| {
                ((row[column] - origin) * scale).clamp(-1e100, 1e100)
            })
        });
        let (cells, members, counts) = match cells.iter().max() {
            Some(&last) if last > 0 => {
                let mut members = vec![Vec::new(); last as usize + 1];
                cells.iter().enumerate().for_each(|(row, &cell)| members[cell as usize].push(row));
                let count = |rows: &Vec<usize>| rows.iter().map(|&row| values.weight(row)).sum();
                let counts = members.iter().map(count).collect();
                (cells, members, counts)
            }
            _ => (Vec::new(), Vec::new(), vec![values.total()]),
        };
        let names = columns.iter().map(|&column| source.names[column].clone()).collect();
        let columns = columns.to_vec();
        Self { rows, columns, names, origin, spread, values, cells, members, counts }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn dimension(&self) -> usize {
        self.columns.len()
    }

    pub fn has_cells(&self) -> bool {
        !self.cells.is_empty()
    }

    #[inline]
    pub fn cell(&self, row: usize) -> usize {
        self.cells.get(row).map_or(0, |&cell| cell as usize)
    }

    /// The degrees of freedom within cells.
    pub fn df(&self) -> f64 {
        self.counts.iter().map(|count| (count - 1.0).max(0.0)).sum()
    }

    /// Bartlett's factor for a test that holds the cells and `fixed` continuous variables fixed: in
    /// small samples its deviance is about this many times too large.
    pub fn bartlett(&self, fixed: f64) -> f64 {
        (self.values.total() / (self.df() + 1.0 - fixed).max(1.0)).clamp(1.0, 2.0)
    }

    /// A value in the units of the data.
    pub fn restore(&self, column: usize, value: f64) -> f64 {
        self.origin[column] + self.spread[column] * value
    }

    /// Keeps the columns that are marked.
    pub fn retain_columns(&mut self, kept: &[bool]) {
        fn marked<T>(items: impl IntoIterator<Item = T>, kept: &[bool]) -> impl Iterator<Item = T> {
            items.into_iter().zip(kept).filter(|(_, kept)| **kept).map(|(item, _)| item)
        }
        self.columns = marked(self.columns.drain(..), kept).collect();
        self.names = marked(self.names.drain(..), kept).collect();
        self.origin = marked(self.origin.drain(..), kept).collect();
        self.spread = marked(self.spread.drain(..), kept).collect();
        let weights = self.values.weights().map(<[f64]>::to_vec);
        self.values = Panels::new(self.len(), self.dimension(), weights, |row| {
            marked(self.values.row(row), kept)
        });
    }

    /// The median of each column over these rows.
    pub fn median_of(&self, rows: &[usize], median: &mut [f64]) {
        let mut pairs = Vec::new();
        for (column, median) in median.iter_mut().enumerate() {
            let pair = |k| (self.values.get(rows[k], column), self.values.weight(rows[k]));
            pairs.clear();
            pairs.extend(spread_out(rows.len(), MEDIAN_ROWS).map(pair));
            *median = weighted_median(&mut pairs);
        }
    }

    /// The medians of each cell. With one cell that is the origin.
    pub fn medians(&self) -> Matrix {
        let mut medians = Matrix::zeros(self.counts.len(), self.dimension());
        for (cell, rows) in self.members.iter().enumerate() {
            self.median_of(rows, medians.row_mut(cell));
        }
        medians
    }

    /// A row less its cell's centre.
    #[inline]
    pub fn residual(&self, row: usize, centers: &Matrix) -> impl Iterator<Item = f64> {
        self.values.row(row).zip(centers.row(self.cell(row))).map(|(value, center)| value - center)
    }

    /// The residuals of these rows, each multiplied by its `scale`.
    pub fn residuals(
        &self,
        rows: &[usize],
        centers: &Matrix,
        scale: impl Fn(usize) -> f64 + Sync,
    ) -> Panels {
        Panels::new(rows.len(), self.dimension(), self.values.weights_of(rows), |k| {
            let scale = scale(rows[k]);
            self.residual(rows[k], centers).map(move |residual| scale * residual)
        })
    }

    /// Each row's squared distance from its cell's centre.
    pub fn distances(&self, centers: &Matrix, factor: &Cholesky) -> Vec<f64> {
        let mut distances = Vec::new();
        self.values.distances(centers.as_slice(), &self.cells, factor, &mut distances);
        distances
    }

    /// The rows of the largest cells, from which a start is estimated, and their degrees of freedom.
    pub fn core(&self) -> (Vec<usize>, f64) {
        let mut sizes: Vec<_> = self.counts.iter().map(|&count| (-count, count)).collect();
        let least = -weighted_quantile(&mut sizes, CORE_SHARE * self.values.total());
        let df = |least| {
            self.counts.iter().filter(|&&count| count >= least).map(|count| count - 1.0).sum()
        };
        let plenty = df(least.min(LARGE_CELL)) >= 10.0 * self.dimension() as f64;
        let least = least.min(if plenty { LARGE_CELL } else { USABLE_CELL });
        ((0..self.len()).filter(|&row| self.counts[self.cell(row)] >= least).collect(), df(least))
    }
}
