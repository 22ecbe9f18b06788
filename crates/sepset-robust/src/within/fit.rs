//! Cell means and a pooled covariance from weighted rows, and each row's distance from the others.
//!
//! Let S be the pooled sums of squares on ν degrees of freedom, r a row's residual, m its cell's
//! count and D = rᵀS⁻¹r · m/(m − 1). Then (ν − 1)D/(1 − D) is the row's squared distance from the
//! fit without it, which under a conditional Gaussian law is exactly Hotelling's T²(p, ν − 1).

use sepset_linalg::Matrix;

use super::Group;
use crate::RobustError;
use crate::numeric::{Hotelling, Sums, scale_all};
use crate::search::Ellipsoid;

pub(crate) struct Fit {
    /// The weight in each cell.
    pub counts: Vec<f64>,
    /// The means. Those of a cell with no weight are 0, the overall median.
    pub centers: Matrix,
    pub sums: Sums,
    /// The pooled covariance, whose divisor is the total weight.
    pub shape: Ellipsoid,
}

impl Fit {
    /// The fit with each row's weight multiplied by its factor.
    pub fn of(group: &Group, factor: impl Fn(usize) -> f64 + Sync) -> Result<Self, RobustError> {
        let weight = |row| factor(row) * group.values.weight(row);
        let mut counts = vec![0.0; group.counts.len()];
        let mut centers = Matrix::zeros(counts.len(), group.dimension());
        if group.has_cells() {
            for (row, weight) in (0..group.len()).map(|row| (row, weight(row))) {
                counts[group.cell(row)] += weight;
                let center = centers.row_mut(group.cell(row)).iter_mut();
                center.zip(group.values.row(row)).for_each(|(sum, value)| *sum += weight * value);
            }
            for (cell, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
                centers.row_mut(cell).iter_mut().for_each(|sum| *sum /= count);
            }
        }
        let sums = Sums::of(&group.values, weight, |row| group.residual(row, &centers));
        let mut shape = Ellipsoid::blank();
        shape.fit(&sums, 0.0);
        // Rounding in the cell means leaves a constant column a trace of variance.
        let flat = (0..shape.factor.size()).find(|&j| shape.factor.row(j)[j] < 1e-12);
        if let Some(column) = flat.into_iter().chain(shape.singular).min() {
            let residuals =
                group.residuals(&(0..group.len()).collect::<Vec<_>>(), &centers, |_| 1.0);
            return Err(group.degeneracy(&residuals, &sums, column));
        }
        if !group.has_cells() {
            counts[0] = sums.weight();
            centers.row_mut(0).copy_from_slice(&shape.center);
        }
        Ok(Self { counts, centers, sums, shape })
    }

    pub fn df(&self) -> f64 {
        self.counts.iter().map(|count| (count - 1.0).max(0.0)).sum()
    }

    /// Squared distances under the covariance whose divisor is `divisor`.
    pub fn distances(&self, group: &Group, divisor: f64) -> Vec<f64> {
        let mut distances = group.distances(&self.centers, &self.shape.factor);
        scale_all(&mut distances, divisor / self.sums.weight());
        distances
    }

    /// Each row's squared distance from the other kept rows, under `consistency` times their
    /// covariance. It is NaN if there is no other in its cell.
    pub fn deleted_distances(&self, group: &Group, kept: &[bool], consistency: f64) -> Vec<f64> {
        let (df, mut distances) = (self.df(), self.distances(group, 1.0));
        for (row, distance) in distances.iter_mut().enumerate() {
            let count = self.counts[group.cell(row)];
            let deleted = if kept[row] && count > 1.0 {
                let share = *distance * count / (count - 1.0);
                (df - 1.0) * share / (1.0 - share).max(1e-14)
            } else if !kept[row] && count > 0.0 {
                df * *distance * count / (count + 1.0)
            } else {
                f64::NAN
            };
            *distance = deleted / consistency;
        }
        distances
    }

    /// The law of [`deleted_distances`](Self::deleted_distances).
    pub fn law(&self) -> Hotelling {
        Hotelling::new(self.centers.columns(), self.df() - 1.0)
    }
}
