//! The minimum covariance determinant of a plain matrix.

use sepset_core::Error;
use sepset_linalg::Matrix;
use serde::Serialize;

use super::{Mcd, McdSubset, Raw};
use crate::RobustError;
use crate::method::Method;
use crate::within::{Fit, Group, Source};

/// A location and a covariance, which is unbiased in size on clean Gaussian data.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The location.
    pub location: Vec<f64>,
    /// The covariance.
    pub covariance: Matrix,
}

/// What [`Mcd::fit`] finds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct McdFit {
    /// The subset with the least determinant.
    pub subset: McdSubset,
    /// The estimate from that subset.
    pub raw: Estimate,
    /// The estimate from all rows but the outliers, which is far more precise.
    pub reweighted: Estimate,
    /// Each row's Mahalanobis distance from the raw estimate; NaN for a row of weight 0.
    pub distances: Vec<f64>,
    /// The distance that 2.5% of clean Gaussian rows exceed at this sample size.
    pub cutoff: f64,
    /// The indices of the rows beyond it, ascending.
    pub outliers: Vec<usize>,
}

impl Mcd {
    /// Fits a matrix with one observation in each row. Errors name its columns `1`, `2` and so on.
    ///
    /// ```
    /// use sepset_robust::{Matrix, Mcd};
    ///
    /// let data = Matrix::from_vec(7, 1, vec![2.0, 90.0, 3.0, 1.0, 7.0, 2.5, -40.0])?;
    /// let fit = Mcd::default().fit(&data)?;
    /// assert_eq!(fit.subset.rows, [0, 2, 3, 5]);
    /// assert_eq!(fit.outliers, [1, 6]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a value is not finite, there are fewer than p + 2 rows, or h of them share a value or lie
    /// on a hyperplane.
    pub fn fit(&self, data: &Matrix) -> Result<McdFit, RobustError> {
        self.fit_rows(data, None)
    }

    /// Fits a matrix whose rows stand for `counts` observations each.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), and unless each row has a finite count of at least 0.
    pub fn fit_counted(&self, data: &Matrix, counts: &[f64]) -> Result<McdFit, RobustError> {
        if counts.len() != data.rows() {
            let message = format!("there are {} counts for {} rows", counts.len(), data.rows());
            return Err(Error::Shape(message).into());
        }
        match counts.iter().position(|count| !(0.0..1e300).contains(count)) {
            Some(row) => Err(Error::BadWeight { row: row + 1, weight: counts[row] }.into()),
            None => self.fit_rows(data, Some(counts)),
        }
    }

    fn fit_rows(&self, data: &Matrix, weights: Option<&[f64]>) -> Result<McdFit, RobustError> {
        self.check()?;
        let size = data.columns();
        if let Some(at) = data.as_slice().iter().position(|value| !value.is_finite()) {
            let column = (at % size + 1).to_string();
            return Err(Error::NotFinite { row: at / size + 1, column }.into());
        }
        let rows: Vec<usize> =
            (0..data.rows()).filter(|&row| weights.is_none_or(|all| all[row] > 0.0)).collect();
        if rows.len() < 2 || size == 0 {
            return Err(Error::TooLittleData { rows: rows.len() as f64, variables: size }.into());
        }
        let names = (1..=size).map(|column| column.to_string()).collect();
        let columns: Vec<usize> = (0..size).collect();
        let group =
            Group::new(&Source { values: data, weights, names }, rows, &columns, Vec::new());
        self.check_ties(&group)?;
        let Raw { subset, covariance: raw, judgement } =
            self.judge_residuals(&group, &group.values, None, group.values.total())?;

        let kept = Fit::of(&group, |row| f64::from(!judgement.flagged[row]))?;
        let mut reweighted = kept.sums.scatter();
        reweighted.scale(judgement.consistency / kept.df());
        let estimate = |center: &Matrix, covariance: &Matrix| Estimate {
            location: (0..size).map(|j| group.restore(j, center[(0, j)])).collect(),
            covariance: Matrix::from_fn(size, size, |i, j| {
                covariance[(i, j)] * (group.spread[i] * group.spread[j])
            }),
        };
        let mut distances = vec![f64::NAN; data.rows()];
        let rows = group.rows.iter().copied();
        rows.clone()
            .zip(&judgement.squared)
            .for_each(|(row, squared)| distances[row] = squared.sqrt());
        Ok(McdFit {
            subset,
            raw: estimate(&judgement.centers, &raw),
            reweighted: estimate(&kept.centers, &reweighted),
            distances,
            cutoff: judgement.cutoff.sqrt(),
            outliers: rows
                .zip(&judgement.flagged)
                .filter(|pair| *pair.1)
                .map(|pair| pair.0)
                .collect(),
        })
    }
}
