//! Canonical parameters, as sums of tables.
//!
//! A CG density is f(i, y) = exp{g(i) + h(i)ᵀy − ½ yᵀK(i)y} (Lauritzen and Wermuth 1989). In a
//! hierarchical model g, each entry of h and each entry of K is a sum of terms, and a term depends
//! on the cell i through a few variables only.

use std::f64::consts::TAU;
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sepset_linalg::{Cholesky, Matrix, axpy, dot};

use crate::grid::Grid;

/// Which canonical parameter a term adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// g.
    Discrete,
    /// The entry of h for a continuous variable.
    Linear(usize),
    /// The entry of K for two continuous variables, the lower first.
    Quadratic(usize, usize),
}

impl Kind {
    /// The statistic that multiplies the parameter in the exponent.
    #[inline]
    pub fn statistic(self, value: impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Discrete => 1.0,
            Self::Linear(y) => value(y),
            Self::Quadratic(y, z) => -multiplicity(y, z) * value(y) * value(z),
        }
    }

    pub fn continuous(self) -> impl Iterator<Item = usize> + Clone {
        let (variables, count) = match self {
            Self::Discrete => ([0, 0], 0),
            Self::Linear(y) => ([y, y], 1),
            Self::Quadratic(y, z) => ([y, z], 2),
        };
        variables.into_iter().take(count)
    }
}

/// The weight of an entry of the upper triangle in ½ yᵀKy.
#[inline]
pub(crate) fn multiplicity(y: usize, z: usize) -> f64 {
    if y == z { 0.5 } else { 1.0 }
}

/// One table of parameters. A cell that its grid lacks has probability 0.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub kind: Kind,
    pub grid: Arc<Grid>,
    /// Where its values start among those of the potential.
    pub offset: usize,
}

impl Term {
    pub fn range(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.grid.len()
    }
}

type TermsOnGrid = (Arc<Grid>, FxHashMap<Kind, usize>);

/// A sum of terms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Potential {
    pub terms: Vec<Term>,
    pub values: Vec<f64>,
    /// For each set of discrete variables, its grid and its term of each kind.
    index: HashTable<TermsOnGrid>,
}

impl Potential {
    /// The number of the term of this kind on a margin of the data. It starts at 0 if it is new.
    pub fn term(&mut self, kind: Kind, margin: &Arc<Grid>) -> usize {
        let hash = |grid: &Grid| FxBuildHasher.hash_one(&grid.variables);
        // Most lists here are empty, and on those `==` calls memcmp at its slowest.
        let same = |(grid, _): &TermsOnGrid| grid.variables.iter().eq(&margin.variables);
        let entry = self.index.entry(hash(margin), same, |(grid, _)| hash(grid));
        let (grid, kinds) =
            entry.or_insert_with(|| (margin.clone(), FxHashMap::default())).into_mut();
        let next = self.terms.len();
        let (term, grid) = (*kinds.entry(kind).or_insert(next), grid.clone());
        if term == next {
            self.push(kind, grid);
        }
        term
    }

    /// Appends a term of zeros on any grid.
    pub fn push(&mut self, kind: Kind, grid: Arc<Grid>) -> &mut [f64] {
        let offset = self.values.len();
        self.values.resize(offset + grid.len(), 0.0);
        self.terms.push(Term { kind, grid, offset });
        &mut self.values[offset..]
    }

    /// Whether a term holds parameters, and is not only a list of the possible cells.
    pub fn acts(&self, term: &Term) -> bool {
        term.kind != Kind::Discrete
            || term.grid.is_full()
            || self.values[term.range()].iter().any(|&value| value != 0.0)
    }

    pub fn table(&mut self, kind: Kind, grid: &Arc<Grid>) -> &mut [f64] {
        let term = self.term(kind, grid);
        &mut self.values[self.terms[term].range()]
    }

    pub fn add(&mut self, factor: f64, other: &Self) {
        for term in &other.terms {
            axpy(factor, &other.values[term.range()], self.table(term.kind, &term.grid));
        }
    }

    /// Adds `factor` times the canonical form of a saturated distribution. With one covariance
    /// for all cells, K goes on the grid `unit`.
    pub fn add_saturated(
        &mut self,
        factor: f64,
        (grid, unit): (&Arc<Grid>, &Arc<Grid>),
        continuous: &[usize],
        canonical: &Canonical,
    ) {
        axpy(factor, &canonical.discrete, self.table(Kind::Discrete, grid));
        let quadratic_grid = if canonical.precisions.len() == grid.len() { grid } else { unit };
        for (j, &y) in continuous.iter().enumerate() {
            for (cell, value) in self.table(Kind::Linear(y), grid).iter_mut().enumerate() {
                *value += factor * canonical.linear[(cell, j)];
            }
            for (k, &z) in continuous.iter().enumerate().skip(j) {
                let table = self.table(Kind::Quadratic(y, z), quadratic_grid);
                for (value, precision) in table.iter_mut().zip(&canonical.precisions) {
                    *value += factor * precision[(j, k)];
                }
            }
        }
    }
}

/// (g, h, K) for each cell of a table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Canonical {
    pub discrete: Vec<f64>,
    pub linear: Matrix,
    /// One for all cells, or one for each.
    pub precisions: Vec<Matrix>,
    factor: Cholesky,
}

/// (p, μ, Σ) for each cell of a table.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellMoments {
    pub probabilities: Vec<f64>,
    pub means: Matrix,
    /// One for all cells, or one for each.
    pub covariances: Vec<Matrix>,
}

impl Canonical {
    /// Becomes K = Σ⁻¹, h = Kμ, g = log p − ½(log det 2πΣ + μᵀKμ).
    ///
    /// # Errors
    /// The number of a covariance that is not positive definite.
    pub fn assign(&mut self, moments: &CellMoments) -> Result<(), usize> {
        let (cells, size) = (moments.probabilities.len(), moments.means.columns());
        let pooled = moments.covariances.len() == 1;
        self.discrete.clear();
        self.linear.reset(cells, size);
        self.precisions.resize_with(moments.covariances.len(), Matrix::default);
        let mut log_det = 0.0;
        for cell in 0..cells {
            let group = if pooled { 0 } else { cell };
            if group == cell {
                self.factor.factor(&moments.covariances[group]).map_err(|_| group)?;
                self.factor.inverse_into(&mut self.precisions[group]);
                log_det = self.factor.log_det() + size as f64 * TAU.ln();
            }
            let (mean, linear) = (moments.means.row(cell), self.linear.row_mut(cell));
            (0..size).for_each(|j| linear[j] = dot(self.precisions[group].row(j), mean));
            self.discrete
                .push(moments.probabilities[cell].ln() - 0.5 * (log_det + dot(linear, mean)));
        }
        Ok(())
    }
}

/// The variables of an interaction that a model holds in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Generator {
    pub discrete: Vec<usize>,
    pub continuous: Vec<usize>,
    /// Whether the covariance depends on the cell, as the means do.
    pub per_cell: bool,
}
