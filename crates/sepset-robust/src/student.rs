//! The M-estimator of the multivariate t distribution, which gives a row at squared distance s the
//! weight u(s) = (ν + p)/(ν + s).
//!
//! With ψ(s) = s·u(s), deviances about covariances tend to σχ², where
//! σ = p(p + 2) E(ψ²) / (2E(sψ′) + p²)² (Tyler 1983). The means have the variance
//! E(su²)/p / E(u + 2su′/p)² times the scatter. The expectations are taken over the rows, so both
//! hold for any elliptical distribution.

use sepset_core::distribution::chi_squared_quantile;
use sepset_core::{Blocks, Calibration, Error, Settings};
use sepset_linalg::{Cholesky, Matrix};

use crate::RobustError;
use crate::method::{Judgement, Method, estimator};
use crate::numeric::bisect;
use crate::within::{Discoveries, FALSE_DISCOVERY_RATE, Fit, Group};

/// The iteration ends when no weight changes by more than this.
const TOLERANCE: f64 = 1e-7;

const MAX_ITERATIONS: usize = 1000;

/// The M-estimator for heavy tails. It sets no row aside, and withstands gross errors in up to
/// 1/(ν + p) of the rows. Its covariance is scaled to be consistent on Gaussian data.
///
/// ```
/// use sepset_robust::{Column, Estimator, Scatter, Student, Table};
///
/// let values = (0..50).map(|row| if row == 0 { 1e6 } else { (row % 7) as f64 });
/// let table = Table::from_columns([("x", Column::Continuous(values.collect()))])?;
/// let moments = Student::default().estimate(&table, Scatter::Pooled)?;
/// assert!((moments.mean()[0] - 3.0).abs() < 0.1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Student {
    /// The degrees of freedom ν, from 1 to 1,000. Fewer give distant rows less weight. Default: 4.
    pub df: f64,
    /// Exclude suspect cells. Default: off.
    pub trim_cells: bool,
}

impl Default for Student {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}

impl From<&Settings> for Student {
    fn from(settings: &Settings) -> Self {
        Self { df: 4.0, trim_cells: settings.trim_cells }
    }
}

impl Student {
    fn weight(&self, dimension: usize, squared: f64) -> f64 {
        if squared.is_nan() { 1.0 } else { (self.df + dimension as f64) / (self.df + squared) }
    }

    /// Reweights until nothing changes. Returns the fit and the squared distances.
    fn iterate(&self, group: &Group) -> Result<(Fit, Vec<f64>), RobustError> {
        // A residual's variance is this share of a row's. A row alone in its cell has none.
        let share = |row| 1.0 - group.counts[group.cell(row)].recip().min(1.0);
        let standardize = |squared: &mut [f64]| {
            for (row, squared) in squared.iter_mut().enumerate() {
                *squared =
                    if share(row) > 0.0 { (*squared / share(row)).min(1e250) } else { f64::NAN };
            }
        };
        let identity = Cholesky::of(&Matrix::identity(group.dimension())).unwrap_or_default();
        let mut squared = group.distances(&group.medians(), &identity);
        standardize(&mut squared);
        let mut weights = vec![0.0; group.len()];
        let mut iterations = 0;
        loop {
            let mut change: f64 = 0.0;
            for (weight, &squared) in weights.iter_mut().zip(&squared) {
                let next = self.weight(group.dimension(), squared);
                (change, *weight) = (change.max((next - *weight).abs()), next);
            }
            let fit = Fit::of(group, |row| weights[row])?;
            // Dividing by the weights and not by n has the same fixed point, and reaches it sooner.
            let divisor =
                (0..group.len()).map(|row| weights[row] * share(row) * group.values.weight(row));
            squared = fit.distances(group, divisor.sum());
            standardize(&mut squared);
            if change < TOLERANCE {
                return Ok((fit, squared));
            }
            iterations += 1;
            if iterations == MAX_ITERATIONS {
                // Only a covariance that is creeping towards singularity takes this long.
                let pivot = |&column: &usize| fit.shape.factor.row(column)[column];
                let thinnest = (0..group.dimension()).min_by(|a, b| pivot(a).total_cmp(&pivot(b)));
                return Err(group.heavy_ties(thinnest.unwrap_or_default()));
            }
        }
    }

    /// The c at which E ψ(cχ²) = p, so that c times the t scatter is the covariance of normal data.
    fn consistency(&self, dimension: usize) -> f64 {
        const NODES: usize = 200;
        let quantile = |k| chi_squared_quantile((k as f64 + 0.5) / NODES as f64, dimension as f64);
        let nodes: Vec<f64> = (0..NODES).map(quantile).collect();
        bisect(0.5, 100.0, |c| {
            let total: f64 = nodes.iter().map(|s| c * s * self.weight(dimension, c * s)).sum();
            total < (NODES * dimension) as f64
        })
    }

    fn calibration(&self, group: &Group, squared: &[f64], consistency: f64) -> Calibration {
        let p = group.dimension() as f64;
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            let judged = squared.iter().enumerate().filter(|(_, squared)| !squared.is_nan());
            let (sum, n) = judged.fold((0.0, 0.0), |(sum, n), (row, &s)| {
                let weight = group.values.weight(row);
                (sum + weight * term(s, self.weight(group.dimension(), s)), n + weight)
            });
            sum / n
        };
        let slope = mean(&|s, u| s * u * self.df / (self.df + s)) / p;
        let scatter = (p + 2.0) / p * mean(&|s, u| (s * u).powi(2)) / (2.0 * slope + p).powi(2);
        let location_slope = mean(&|s, u| u * (1.0 - 2.0 * s / (p * (self.df + s))));
        let means = mean(&|s, u| s * u * u) / p / location_slope.powi(2) / consistency;
        // A test in a search holds about half of the variables fixed.
        let bartlett = group.bartlett(p / 2.0 + 1.0);
        Calibration::scaled(Blocks::new(1.0, means * bartlett, scatter * bartlett))
    }
}

impl Method for Student {
    fn check(&self) -> Result<(), Error> {
        if (1.0..=1000.0).contains(&self.df) {
            return Ok(());
        }
        Err(Error::BadSetting {
            name: "the degrees of freedom",
            value: self.df,
            range: "from 1 to 1000",
        })
    }

    fn trims_cells(&self) -> bool {
        self.trim_cells
    }

    fn judge(&self, group: &mut Group, share: f64) -> Result<Judgement, RobustError> {
        let dimension = group.dimension();
        if group.df() < dimension as f64 + 1.0 {
            return Err(RobustError::TooFewRows { rows: group.df() + 1.0, variables: dimension });
        }
        let (fit, mut squared) = self.iterate(group)?;
        let consistency = self.consistency(dimension);
        let weights = squared.iter().map(|&squared| self.weight(dimension, squared)).collect();
        let calibration = self.calibration(group, &squared, consistency);
        squared.iter_mut().for_each(|squared| *squared /= consistency);
        let (law, rate) = (fit.law(), FALSE_DISCOVERY_RATE * share);
        let cutoff =
            Discoveries::among(&group.values, &squared, law, rate).cutoff(&group.values, law, rate);
        Ok(Judgement {
            soft_weights: Some(weights),
            law: Some(law),
            shape: Some(fit.shape.factor),
            consistency,
            calibration,
            ..Judgement::new(squared, cutoff, fit.centers)
        })
    }
}

estimator!(Student, "student");
