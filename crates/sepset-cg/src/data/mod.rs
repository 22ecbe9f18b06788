//! The data as every fit sees them: in standard units, with their margins and fits cached.

mod margin;
mod piece;
mod saturated;

use std::sync::{Arc, OnceLock};

use sepset_core::{Error, Moments, Result, Scaling, Schema, Slot};
use sepset_linalg::Matrix;

pub(crate) use margin::{Margin, Spread};
pub(crate) use piece::Piece;

use crate::engine::Space;
use crate::failure::Fallible;
use crate::grid::{Grid, label};
use crate::memo::Memo;
use crate::potential::{CellMoments, Generator};

pub(crate) struct Data {
    /// The moments in standard units.
    pub moments: Moments,
    pub scaling: Scaling,
    pub n: f64,
    /// Whether graphs stand for heterogeneous models.
    pub heterogeneous: bool,
    /// Whether fits are those of a search, which gives up early on hopeless candidates.
    pub searching: bool,
    /// The effort that a search spends on one fit; infinite if it has no limit.
    pub effort: f64,
    /// The occupied cells.
    pub cells: Grid,
    /// The margin on no variables, whose scatter is the total one.
    pub overall: Arc<Margin>,
    /// Whether the counts are whole numbers, and so say how many rows there were at most.
    whole_counts: bool,
    pattern: OnceLock<Option<Box<Self>>>,
    margins: Memo<Vec<usize>, Arc<Margin>>,
    saturated: Memo<Vec<usize>, Fallible<f64>>,
    precisions: Memo<Vec<usize>, Fallible<Arc<Matrix>>>,
    pieces: Memo<Vec<u64>, Fallible<Arc<Piece>>>,
    regions: Memo<Vec<u64>, Fallible<f64>>,
    pub ranks: Memo<Vec<Vec<usize>>, f64>,
    pub unexcluded_ranks: Memo<Vec<Vec<usize>>, f64>,
    pub count_dfs: Memo<Vec<u64>, Option<f64>>,
    pub simulated_tests: Memo<Vec<u64>, Option<f64>>,
}

impl Data {
    pub fn new(moments: &Moments, heterogeneous: bool) -> Result<Self> {
        let schema = &moments.schema;
        let heterogeneous =
            heterogeneous && !schema.discrete().is_empty() && !schema.continuous().is_empty();
        if heterogeneous && moments.cell_scatters.is_none() {
            return Err(Error::incompatible(
                "a heterogeneous model",
                "moments with only a pooled scatter",
                "estimate them with `Scatter::PerCell`",
            ));
        }
        let (moments, scaling) = moments.standardized();
        let (n, cells) = (moments.n(), Grid::of_cells(schema, &moments.cells));
        let overall = Margin::new(&moments, &cells, &[], n);
        let mut scatter = moments.covariance();
        scatter.scale(n);
        overall.spread.get_or_init(|| Spread { means: Matrix::zeros(1, scatter.rows()), scatter });
        Ok(Self {
            whole_counts: moments.counts.iter().all(|count| count.fract() == 0.0),
            moments,
            scaling,
            n,
            heterogeneous,
            searching: false,
            effort: f64::INFINITY,
            cells,
            overall: Arc::new(overall),
            pattern: OnceLock::new(),
            margins: Memo::default(),
            saturated: Memo::default(),
            precisions: Memo::default(),
            pieces: Memo::default(),
            regions: Memo::default(),
            ranks: Memo::default(),
            unexcluded_ranks: Memo::default(),
            count_dfs: Memo::default(),
            simulated_tests: Memo::default(),
        })
    }

    /// The same cells with one observation in each.
    pub fn pattern(&self) -> &Self {
        let build = || {
            let mut moments = self.moments.clone();
            moments.counts.fill(1.0);
            Self::new(&moments, false).ok().map(Box::new)
        };
        self.pattern.get_or_init(build).as_deref().unwrap_or(self)
    }

    pub fn schema(&self) -> &Schema {
        &self.moments.schema
    }

    pub fn space(&self) -> Space<'_> {
        Space { schema: self.schema(), excluded: &self.moments.excluded }
    }

    pub fn variables(&self) -> Vec<usize> {
        (0..self.schema().len()).collect()
    }

    /// Turns a log-likelihood in standard units into one in the units of the data.
    pub fn raw(&self, log_likelihood: f64) -> f64 {
        log_likelihood + self.n * self.scaling.log_jacobian()
    }

    /// The interaction of all these variables in a graphical model.
    pub fn generator(&self, variables: &[usize]) -> Generator {
        let (discrete, continuous): (Vec<usize>, _) =
            variables.iter().partition(|&&variable| self.schema().is_discrete(variable));
        Generator { per_cell: self.heterogeneous && !discrete.is_empty(), discrete, continuous }
    }

    /// The columns of some continuous variables.
    pub fn columns(&self, continuous: &[usize]) -> Vec<usize> {
        continuous.iter().map(|&variable| slot(self.schema(), variable)).collect()
    }

    pub fn margin(&self, discrete: &[usize]) -> Arc<Margin> {
        if discrete.is_empty() {
            return self.overall.clone();
        }
        self.margins.get(discrete, || {
            let margin = Margin::new(&self.moments, &self.cells, discrete, self.n);
            let (cells, size) = (margin.counts.len(), self.moments.means.columns());
            let scatters = if self.heterogeneous { cells + 1 } else { 1 };
            let words = cells * (1 + discrete.len() + size) + scatters * size * size;
            (Arc::new(margin), words)
        })
    }

    fn falls_in(&self, margin: &Margin) -> Vec<u32> {
        label(&[&self.cells], &margin.grid.variables).0
    }

    pub fn spread<'m>(&self, margin: &'m Margin) -> &'m Spread {
        margin.spread.get_or_init(|| {
            margin.pool(&self.moments, &self.falls_in(margin), &self.spread(&self.overall).scatter)
        })
    }

    fn cell_scatters<'m>(&self, margin: &'m Margin) -> &'m [Matrix] {
        margin.cell_scatters.get_or_init(|| {
            margin.scatter_by_cell(
                &self.moments,
                &self.falls_in(margin),
                &self.spread(margin).means,
            )
        })
    }

    /// The occupied cells of a generator, and their observed moments.
    pub fn observed(&self, generator: &Generator) -> (Arc<Grid>, CellMoments) {
        let (margin, columns) =
            (self.margin(&generator.discrete), self.columns(&generator.continuous));
        let (cells, size) = (margin.counts.len(), columns.len());
        let covariance = |scatter: &Matrix, count: f64| {
            Matrix::from_fn(size, size, |j, k| scatter[(columns[j], columns[k])] / count)
        };
        let (means, covariances) = if size == 0 {
            (Matrix::zeros(cells, 0), vec![Matrix::default()])
        } else {
            let spread = self.spread(&margin);
            let covariances = if generator.per_cell {
                let each = self.cell_scatters(&margin).iter().zip(&margin.counts);
                each.map(|(scatter, &count)| covariance(scatter, count)).collect()
            } else {
                vec![covariance(&spread.scatter, self.n)]
            };
            (Matrix::from_fn(cells, size, |cell, j| spread.means[(cell, columns[j])]), covariances)
        };
        let probabilities = margin.counts.iter().map(|count| count / self.n).collect();
        (margin.grid.clone(), CellMoments { probabilities, means, covariances })
    }
}

/// A variable's position among those of its kind.
#[inline]
pub(crate) fn slot(schema: &Schema, variable: usize) -> usize {
    match schema.slot(variable) {
        Slot::Discrete(position) | Slot::Continuous(position) => position,
    }
}
