//! The minimum covariance determinant (Rousseeuw 1985): the mean and covariance of the h
//! observations whose covariance has the least determinant, then of all that lie near those.

mod factors;
mod matrix;
mod simulated;

use sepset_core::{Blocks, Calibration, Error, Settings};
use sepset_linalg::Matrix;
use serde::Serialize;

pub use factors::McdFactors;
pub use matrix::{Estimate, McdFit};

use crate::RobustError;
use crate::error::check_coverage;
use crate::method::{Judgement, Method, estimator};
use crate::numeric::{Hotelling, Panels, scale_all};
use crate::search::{Search, Subset};
use crate::within::{FALSE_DISCOVERY_RATE, Group, Reweighted};

/// The reweighted minimum covariance determinant.
///
/// [`fit`](Self::fit) takes a matrix. As an [`Estimator`](crate::Estimator) or
/// [`Detector`](crate::Detector) it takes a table, and on mixed data it works on the residuals from
/// robust cell means. It sets aside 2.5% of clean rows at any sample size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mcd {
    /// The share of the rows in the subset, from 0.5 to 1. The estimate withstands outliers in the
    /// rest. Default: 0.5.
    pub coverage: f64,
    /// The number of random starts, beside the six deterministic ones; it falls as 1/p beyond 20
    /// variables. Default: 500.
    pub starts: usize,
    /// Exclude suspect cells. Default: off.
    pub trim_cells: bool,
    /// The seed of the random starts and subsamples. Default: 1.
    pub seed: u64,
}

impl Default for Mcd {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}

impl From<&Settings> for Mcd {
    fn from(&Settings { coverage, trim_cells, seed, .. }: &Settings) -> Self {
        Self { coverage: coverage.unwrap_or(0.5), starts: 500, trim_cells, seed }
    }
}

/// The subset with the least determinant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct McdSubset {
    /// The number of observations in it.
    pub h: f64,
    /// The indices of its rows, ascending. A counted row on its boundary may be in it only in part.
    pub rows: Vec<usize>,
    /// The log determinant of their covariance with divisor h − 1, within cells on mixed data.
    pub log_det: f64,
}

/// h = ⌊2m − n + 2(n − m)·coverage⌋, where m = ⌊(n + p + 1)/2⌋.
pub(crate) fn subset_size(n: f64, dimension: usize, coverage: f64) -> f64 {
    let half = ((n + dimension as f64 + 1.0) / 2.0).floor();
    (2.0 * half - n + 2.0 * (n - half) * coverage + 1e-9).floor().min(n)
}

/// The raw estimate, and the verdicts that follow from it.
struct Raw {
    subset: McdSubset,
    covariance: Matrix,
    judgement: Judgement,
}

impl Raw {
    fn into_judgement(self) -> Judgement {
        Judgement { subset: Some(self.subset), ..self.judgement }
    }
}

impl Mcd {
    /// The best subset of the residuals, which are worth `n` independent observations.
    fn best_subset<'a>(
        &self,
        group: &Group,
        residuals: &'a Panels,
        n: f64,
    ) -> Result<(Subset<'a>, McdFactors), RobustError> {
        let dimension = group.dimension();
        if n < dimension as f64 + 2.0 {
            return Err(RobustError::TooFewRows { rows: n, variables: dimension });
        }
        let h = subset_size(residuals.total(), dimension, self.coverage);
        let search = Search { random_starts: self.starts, thorough: true, seed: self.seed };
        let subset = search.run(residuals, h);
        match subset.shape.singular {
            Some(column) => Err(group.degeneracy(residuals, &subset.sums, column)),
            None => Ok((subset, McdFactors::new(n, dimension, self.coverage))),
        }
    }

    /// Refuses ties that fill a subset, and notes those that weigh on it.
    fn check_ties(&self, group: &Group) -> Result<Vec<String>, RobustError> {
        let n = group.values.total();
        let fills = subset_size(n, group.dimension(), self.coverage) / n;
        let mut notes = Vec::new();
        for (column, name) in group.names.iter().enumerate() {
            match group.ties(column, fills / 2.0, |_| true) {
                Some(share) if share >= fills => return Err(group.heavy_ties(column)),
                Some(share) if share * n >= 10.0 => notes.push(format!(
                    "Column `{name}` has heavy ties ({:.0}% of the rows), which draw the subset \
                     towards them; the estimator `robust` allows for that.",
                    100.0 * share
                )),
                _ => {}
            }
        }
        Ok(notes)
    }

    /// Judges the residuals of the group's `rows`, or of all.
    fn judge_residuals(
        &self,
        group: &Group,
        residuals: &Panels,
        rows: Option<&[usize]>,
        n: f64,
    ) -> Result<Raw, RobustError> {
        let (mut subset, factors) = self.best_subset(group, residuals, n)?;
        let (h, dimension) = (subset.sums.weight(), group.dimension());
        let mut squared = std::mem::take(&mut subset.distances);
        subset.shape.distances(residuals, &mut squared);
        scale_all(&mut squared, (h - 1.0) / (h * factors.raw));
        let log_units: f64 = group.spread.iter().map(|spread| 2.0 * spread.ln()).sum();
        let in_source = |row: usize| group.rows[rows.map_or(row, |rows| rows[row])];
        let best = McdSubset {
            h: (h * 1e6).round() / 1e6,
            rows: subset.members().into_iter().map(in_source).collect(),
            log_det: subset.shape.log_det + dimension as f64 * (h / (h - 1.0)).ln() + log_units,
        };
        let center = Matrix::from_fn(1, dimension, |_, j| subset.shape.center[j]);
        let mut covariance = subset.sums.scatter();
        covariance.scale(factors.raw / (h - 1.0));
        let judgement = Judgement {
            law: Some(Hotelling::through(dimension, factors.cutoff, 1.0 - factors::KEPT)),
            shape: Some(subset.shape.factor),
            consistency: factors.reweighted,
            calibration: Calibration::scaled(Blocks::new(1.0, factors.means, factors.scatter)),
            ..Judgement::new(squared, factors.cutoff, center)
        };
        Ok(Raw { subset: best, covariance, judgement })
    }

    /// Cell means that were fitted together with the subset would let it shrink onto small cells.
    /// So they are fixed first, and the residuals scaled to have the covariance of the rows.
    fn judge_within_cells(&self, group: &Group, share: f64) -> Result<Judgement, RobustError> {
        let Reweighted { kept, fit, mut squared, .. } =
            Reweighted::of(group, self.coverage, FALSE_DISCOVERY_RATE * share, self.seed)?;
        let count = |row| fit.counts[group.cell(row)];
        let rows: Vec<usize> =
            (0..group.len()).filter(|&row| count(row) > f64::from(kept[row])).collect();
        let scale =
            |row: usize| (count(row) / (count(row) + if kept[row] { -1.0 } else { 1.0 })).sqrt();
        let residuals = group.residuals(&rows, &fit.centers, scale);
        let n = residuals.total() + 1.0
            - fit.counts.iter().filter(|&&count| count > 1.0).count() as f64;
        let judgement = self.judge_residuals(group, &residuals, Some(&rows), n)?.into_judgement();
        let mut flagged: Vec<bool> = kept.iter().map(|kept| !kept).collect();
        for (position, &row) in rows.iter().enumerate() {
            (squared[row], flagged[row]) =
                (judgement.squared[position], judgement.flagged[position]);
        }
        // The cell means start from nearly all rows, and not from the subset.
        let mut calibration = judgement.calibration;
        let means = McdFactors::limit(group.dimension(), 1.0).means;
        calibration.factors.means = means * group.bartlett(group.dimension() as f64);
        calibration.factors.scatter *= group.bartlett(0.0);
        Ok(Judgement { squared, flagged, centers: fit.centers, calibration, ..judgement })
    }
}

impl Method for Mcd {
    fn check(&self) -> Result<(), Error> {
        check_coverage(self.coverage)
    }

    fn trims_cells(&self) -> bool {
        self.trim_cells
    }

    fn judge(&self, group: &mut Group, share: f64) -> Result<Judgement, RobustError> {
        let notes = self.check_ties(group)?;
        let judgement = if group.has_cells() {
            self.judge_within_cells(group, share)?
        } else {
            self.judge_residuals(group, &group.values, None, group.values.total())?.into_judgement()
        };
        Ok(Judgement { notes, ..judgement })
    }
}

estimator!(Mcd, "mcd");
