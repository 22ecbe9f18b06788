//! Finding the columns that no model could be fitted to.

use sepset_linalg::{Cholesky, LinalgError, Matrix};

use crate::{Error, Moments, Result};

/// A column is collinear when 1 − R² on the others is below this.
const COLLINEAR: f64 = 1e-10;

impl Moments {
    /// Checks that the parts agree in size and that no column is constant or a function of others.
    ///
    /// With no more rows than columns every column is a function of the others, so only pairs are
    /// checked, and the family decides which graphs can be fitted.
    ///
    /// # Errors
    /// Names the first such column.
    pub fn check(&self) -> Result<()> {
        self.check_sizes()?;
        let (schema, n) = (&self.schema, self.n());
        if !(n >= 2.0 && n.is_finite()) || schema.is_empty() {
            return Err(Error::TooLittleData { rows: n, variables: schema.len() });
        }
        if let Some(&constant) =
            schema.discrete().iter().find(|&&variable| schema.levels(variable).len() < 2)
        {
            return Err(Error::Constant(schema.name(constant).to_owned()));
        }
        let (mean, covariance) = (self.mean(), self.covariance());
        for (j, mean) in mean.iter().enumerate() {
            if !covariance[(j, j)].is_finite() {
                return Err(Error::Overflow(self.column_name(j)));
            }
            if covariance[(j, j)].max(0.0).sqrt() <= 4.0 * f64::EPSILON * mean.abs() {
                return Err(Error::Constant(self.column_name(j)));
            }
        }
        self.check_linear_relations(&covariance)?;
        self.check_recoded_factors(&covariance)
    }

    fn check_sizes(&self) -> Result<()> {
        let (cells, size) = (self.cells.len(), self.schema.continuous().len());
        let square = |matrix: &Matrix| (matrix.rows(), matrix.columns()) == (size, size);
        let agree = self.counts.len() == cells
            && self.counts.iter().all(|&count| count > 0.0)
            && self.cells.width() == self.schema.discrete().len()
            && (self.means.rows(), self.means.columns()) == (cells, size)
            && square(&self.scatter)
            && self
                .cell_scatters
                .as_ref()
                .is_none_or(|each| each.len() == cells && each.iter().all(square));
        if agree {
            return Ok(());
        }
        Err(Error::Shape(
            "moments need a positive count, a mean and a scatter for each cell".into(),
        ))
    }

    fn column_name(&self, column: usize) -> String {
        self.schema.name(self.schema.continuous()[column]).to_owned()
    }

    fn check_linear_relations(&self, covariance: &Matrix) -> Result<()> {
        let (size, n) = (covariance.rows(), self.n());
        let deviation: Vec<f64> = (0..size).map(|j| covariance[(j, j)].sqrt()).collect();
        let correlation = |i: usize, j: usize| covariance[(i, j)] / deviation[i] / deviation[j];
        let collinear = |column, others: Vec<usize>| Error::Collinear {
            column: self.column_name(column),
            others: others.into_iter().map(|other| self.column_name(other)).collect(),
        };
        if n <= size as f64 {
            let mut pairs = (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
            let twins =
                pairs.find(|&(i, j)| n > 2.0 && 1.0 - correlation(i, j).powi(2) < COLLINEAR);
            return twins.map_or(Ok(()), |(i, j)| Err(collinear(i, vec![j])));
        }
        let mut factor = Cholesky::with_tolerance(COLLINEAR);
        let mut first_bad = size;
        while let Err(LinalgError::NotPositiveDefinite(column)) =
            factor.factor_fn(first_bad, correlation)
        {
            first_bad = column;
        }
        if first_bad == size {
            return Ok(());
        }
        let mut slopes: Vec<f64> = (0..first_bad).map(|j| correlation(first_bad, j)).collect();
        factor.solve(&mut slopes);
        Err(collinear(first_bad, (0..first_bad).filter(|&j| slopes[j].abs() > 1e-4).collect()))
    }

    /// A numeric code for a factor's levels has no variance left within them.
    fn check_recoded_factors(&self, covariance: &Matrix) -> Result<()> {
        let n = self.n();
        for column in (0..covariance.rows())
            .filter(|&j| self.scatter[(j, j)] < COLLINEAR * n * covariance[(j, j)])
        {
            for &factor in self.schema.discrete() {
                let pair = self.margin(&[factor, self.schema.continuous()[column]])?;
                if n > pair.cells.len() as f64
                    && pair.scatter[(0, 0)] < COLLINEAR * n * covariance[(column, column)]
                {
                    let others = vec![self.schema.name(factor).to_owned()];
                    return Err(Error::Collinear { column: self.column_name(column), others });
                }
            }
        }
        Ok(())
    }
}
