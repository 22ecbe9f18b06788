//! Models given cell by cell, and the two ways to write the parameters of one cell.

use std::sync::Arc;

use sepset_core::{Cells, Error, Result, Scaling, Schema};
use sepset_linalg::{Cholesky, Matrix, dot};
use serde::Deserialize;
use serde_json::Value;

use super::CgModel;
use super::saved::bad;
use crate::grid::{ABSENT, Grid};
use crate::potential::{Canonical, CellMoments, Potential};

/// Probabilities copied from print sum to 1 only within rounding.
const ROUNDING: f64 = 0.02;

/// The moment parameters of one cell.
#[derive(Clone, Debug, PartialEq)]
pub struct MomentParameters {
    /// The cell's probability p.
    pub probability: f64,
    /// The mean μ of the continuous variables in it.
    pub mean: Vec<f64>,
    /// Their covariance Σ.
    pub covariance: Matrix,
}

/// The canonical parameters of one cell, in which the density is exp(g + hᵀy − ½ yᵀKy).
#[derive(Clone, Debug, PartialEq)]
pub struct CanonicalParameters {
    /// g = log p − ½(log det 2πΣ + μᵀKμ).
    pub discrete: f64,
    /// h = Kμ.
    pub linear: Vec<f64>,
    /// K = Σ⁻¹.
    pub precision: Matrix,
}

/// A cell's levels, by number, with its parameters.
pub type CellParameters = (Vec<u32>, MomentParameters);

/// The factor of a matrix that should be symmetric, positive definite and of this size.
fn factorize(matrix: &Matrix, size: usize) -> Option<Cholesky> {
    let close = |i: usize, j: usize| {
        (matrix[(i, j)] - matrix[(j, i)]).powi(2) <= 1e-12 * matrix[(i, i)] * matrix[(j, j)]
    };
    let symmetric = (matrix.rows(), matrix.columns()) == (size, size)
        && (0..size).all(|i| (0..i).all(|j| close(i, j)));
    symmetric.then(|| Cholesky::of(matrix).ok()).flatten()
}

/// The inverse of a matrix, its product with a vector, and ½(vᵀA⁻¹v + log det A).
fn invert(matrix: &Matrix, vector: &[f64]) -> Result<(Matrix, Vec<f64>, f64)> {
    let size = vector.len();
    let factor = factorize(matrix, size).ok_or_else(|| {
        Error::Shape(format!("a symmetric, positive definite {size} × {size} matrix is needed"))
    })?;
    let inverse = factor.inverse();
    let product = inverse.times_vector(vector);
    let half = 0.5 * (dot(&product, vector) + factor.log_det());
    Ok((inverse, product, half))
}

fn half_log_tau(size: usize) -> f64 {
    0.5 * size as f64 * std::f64::consts::TAU.ln()
}

impl MomentParameters {
    /// The same distribution in canonical parameters.
    ///
    /// # Errors
    /// If the covariance is not a positive definite matrix of the mean's size.
    pub fn to_canonical(&self) -> Result<CanonicalParameters> {
        let (precision, linear, half) = invert(&self.covariance, &self.mean)?;
        Ok(CanonicalParameters {
            discrete: self.probability.ln() - half - half_log_tau(linear.len()),
            linear,
            precision,
        })
    }
}

impl CanonicalParameters {
    /// The same distribution in moment parameters.
    ///
    /// # Errors
    /// If the precision is not a positive definite matrix of the linear part's size.
    pub fn to_moments(&self) -> Result<MomentParameters> {
        let (covariance, mean, half) = invert(&self.precision, &self.linear)?;
        let log_probability =
            self.discrete + dot(&mean, &self.linear) - half + half_log_tau(mean.len());
        Ok(MomentParameters { probability: log_probability.exp(), mean, covariance })
    }
}

impl CgModel {
    /// The distribution with these cells. Any other cell has probability 0.
    ///
    /// # Errors
    /// If a cell is unknown or repeated, the probabilities do not sum to 1, or a mean or covariance
    /// is not one of the continuous variables.
    pub fn from_cells(schema: impl Into<Arc<Schema>>, cells: &[CellParameters]) -> Result<Self> {
        let schema: Arc<Schema> = schema.into();
        let (size, mut seen) = (schema.continuous().len(), Cells::new(schema.discrete().len()));
        for (index, (levels, cell)) in cells.iter().enumerate() {
            let fault = if !is_cell(&schema, levels) {
                "needs one known level for each discrete variable".into()
            } else if seen.intern(levels) != index {
                "repeats an earlier cell".into()
            } else if !(0.0..=1.0).contains(&cell.probability) {
                "needs a probability between 0 and 1".into()
            } else if cell.mean.len() != size || !cell.mean.iter().all(|mean| mean.is_finite()) {
                format!("needs a `mean` with {size} numbers, one for each continuous variable")
            } else if factorize(&cell.covariance, size).is_none() {
                format!("needs a symmetric, positive definite {size} × {size} `covariance`")
            } else {
                continue;
            };
            return Err(bad(format!("cell {} {fault}", index + 1)));
        }
        let total: f64 = cells.iter().map(|cell| cell.1.probability).sum();
        if (total - 1.0).abs() > ROUNDING {
            return Err(bad(format!("the probabilities of the cells sum to {total}, not to 1")));
        }
        let (levels, cells): (Vec<_>, Vec<_>) =
            cells.iter().filter(|cell| cell.1.probability > 0.0).map(|(a, b)| (a, b)).unzip();
        let (center, first) = (cells[0].mean.clone(), &cells[0].covariance);
        let scale: Vec<f64> = (0..size).map(|j| first[(j, j)].sqrt()).collect();
        let distinct =
            if cells.iter().all(|cell| cell.covariance == *first) { 1 } else { cells.len() };
        let standard = |cell: &&MomentParameters| {
            Matrix::from_fn(size, size, |j, k| cell.covariance[(j, k)] / scale[j] / scale[k])
        };
        let moments = CellMoments {
            probabilities: cells.iter().map(|cell| cell.probability / total).collect(),
            means: Matrix::from_fn(cells.len(), size, |cell, j| {
                (cells[cell].mean[j] - center[j]) / scale[j]
            }),
            covariances: cells[..distinct].iter().map(standard).collect(),
        };
        let (mut canonical, mut potential) = (Canonical::default(), Potential::default());
        canonical.assign(&moments).map_err(|_| bad("a covariance is singular"))?;
        let grid = Arc::new(Grid::from_fn(&schema, schema.discrete(), cells.len(), |cell, at| {
            levels[cell][at]
        }));
        potential.add_saturated(
            1.0,
            (&grid, &Arc::new(Grid::unit())),
            schema.continuous(),
            &canonical,
        );
        Self {
            by_cell: true,
            ..Self::new(schema, Vec::new(), Scaling { center, scale }, potential)
        }
        .validated()
    }

    /// The parameters of the cell with these levels, by number; none if its probability is 0.
    ///
    /// # Errors
    /// If there is no such cell, or the model is too large.
    pub fn cell(&self, levels: &[u32]) -> Result<Option<MomentParameters>> {
        let (schema, super::Compiled { layout, state }) = (&self.schema, self.compiled()?);
        if !is_cell(schema, levels) {
            return Err(Error::Shape(
                "a cell needs one known level for each discrete variable".into(),
            ));
        }
        let (cell, size) = (
            Grid::from_fn(schema, schema.discrete(), 1, |_, at| levels[at]),
            schema.continuous().len(),
        );
        let mut found = MomentParameters {
            probability: 1.0,
            mean: vec![0.0; size],
            covariance: Matrix::zeros(size, size),
        };
        for (node, table) in layout.tree.nodes.iter().zip(&state.tables) {
            let Some(own) = Some(node.states.locate(&cell)[0]).filter(|&own| own != ABSENT) else {
                return Ok(None);
            };
            let separator = crate::grid::sums(&node.own, table, node.separator_cells)
                [node.own[own as usize] as usize];
            found.probability *= table[own as usize] / separator.max(f64::MIN_POSITIVE);
        }
        for (block, gaussians) in layout.blocks.iter().zip(&state.blocks) {
            let own = block.states.locate(&cell)[0] as usize;
            let (covariance, column) =
                (&gaussians.covariances[block.group_of[own] as usize], |y| {
                    crate::data::slot(schema, y)
                });
            for (j, &y) in block.variables.iter().enumerate() {
                let (center, scale) = self.units(y);
                found.mean[column(y)] = center + scale * gaussians.means[(own, j)];
                for (k, &z) in block.variables.iter().enumerate() {
                    found.covariance[(column(y), column(z))] =
                        covariance[(j, k)] * scale * self.units(z).1;
                }
            }
        }
        Ok(Some(found))
    }
}

fn is_cell(schema: &Schema, levels: &[u32]) -> bool {
    let known =
        |(&variable, &level): (&usize, &u32)| (level as usize) < schema.levels(variable).len();
    levels.len() == schema.discrete().len() && schema.discrete().iter().zip(levels).all(known)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Typed {
    #[serde(rename = "format")]
    _format: Option<String>,
    #[serde(rename = "version")]
    _version: Option<u64>,
    variables: Schema,
    #[serde(default)]
    covariance: Matrix,
    cells: Vec<TypedCell>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedCell {
    #[serde(default)]
    levels: Vec<String>,
    probability: f64,
    #[serde(default)]
    mean: Vec<f64>,
    covariance: Option<Matrix>,
}

pub(super) fn load(saved: &Value) -> Result<CgModel> {
    let Typed { variables: schema, covariance, cells, .. } =
        Typed::deserialize(saved).map_err(bad)?;
    let mut numbered = Vec::new();
    for (index, cell) in cells.into_iter().enumerate() {
        let mut levels = vec![u32::MAX; cell.levels.len()];
        for ((number, name), &variable) in
            levels.iter_mut().zip(&cell.levels).zip(schema.discrete())
        {
            let known = schema.levels(variable).iter().position(|level| level == name);
            *number = known.ok_or_else(|| {
                bad(format!(
                    "in cell {}, `{name}` is no level of `{}`",
                    index + 1,
                    schema.name(variable)
                ))
            })? as u32;
        }
        let covariance = cell.covariance.unwrap_or_else(|| covariance.clone());
        numbered.push((
            levels,
            MomentParameters { probability: cell.probability, mean: cell.mean, covariance },
        ));
    }
    CgModel::from_cells(schema, &numbered)
}
