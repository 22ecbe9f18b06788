//! The estimator for any table: a high-breakdown start within cells, reweighted to a fixed point
//! at which the false discovery rate among the rows set aside is controlled.
//!
//! At a fixed point with the squared cut-off r, deviances about covariances tend to χ²/F_{p+4}(r)
//! and those about means to χ²/F_{p+2}(r). Both factors are 1 if no good row is cut.

use sepset_core::{Blocks, Calibration, Error, Settings};

use crate::error::check_coverage;
use crate::method::{Judgement, Method, estimator};
use crate::within::{FALSE_DISCOVERY_RATE, Group, Reweighted};
use crate::{Mrcd, RobustError};

/// With this share of ties among the kept rows, the estimate has collapsed onto them.
const COLLAPSED: f64 = 0.6;

/// The coverage that is tried when the estimate collapses.
const RAISED_COVERAGE: f64 = 0.75;

/// The robust estimator for continuous, mixed and discrete data.
///
/// On clean data it usually sets no row aside, and is then exactly maximum likelihood. It answers
/// wherever maximum likelihood does, and its notes say what it did about ties or tiny cells.
///
/// ```
/// use sepset_robust::{Column, Estimator, Robust, Scatter, Table};
///
/// let kinds = (0..60).map(|row| ["small", "large"][row % 2].to_owned());
/// let mut sizes: Vec<f64> = (0..60).map(|row| (100 * (row % 2) + row % 7) as f64).collect();
/// sizes[10] = 103.0; // Usual for a large one, but this one is small.
/// let table = Table::from_columns([
///     ("kind", Column::Discrete(kinds.collect())),
///     ("size", Column::Continuous(sizes)),
/// ])?;
/// assert_eq!(Robust::default().estimate(&table, Scatter::Pooled)?.set_aside, [10]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Robust {
    /// The share of the rows that the start covers, from 0.5 to 1. Default: 0.5.
    pub coverage: f64,
    /// The expected share of good rows among those set aside, above 0 and at most 0.25.
    /// Default: 0.05.
    pub false_discovery_rate: f64,
    /// Exclude suspect cells. Default: off.
    pub trim_cells: bool,
    /// The seed of the random starts and subsamples. Default: 1.
    pub seed: u64,
}

impl Default for Robust {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}

impl From<&Settings> for Robust {
    fn from(&Settings { coverage, trim_cells, seed, .. }: &Settings) -> Self {
        let coverage = coverage.unwrap_or(0.5);
        Self { coverage, false_discovery_rate: FALSE_DISCOVERY_RATE, trim_cells, seed }
    }
}

impl Robust {
    fn reweight(&self, group: &Group, coverage: f64, rate: f64) -> Result<Judgement, RobustError> {
        let Reweighted { kept, fit, squared, discoveries, truncation } =
            Reweighted::of(group, coverage, rate, self.seed)?;
        let collapsed = |&column: &usize| group.ties(column, COLLAPSED, |row| kept[row]).is_some();
        let all_kept = !kept.contains(&false);
        if !all_kept && let Some(column) = (0..group.dimension()).find(collapsed) {
            return Err(group.heavy_ties(column));
        }
        let (law, cut) = (fit.law(), truncation);
        // In small samples a χ² test rejects too often. Where the answer is no longer that of maximum
        // likelihood anyway, Bartlett's correction removes the excess.
        let bartlett = if all_kept { 1.0 } else { group.bartlett(law.dimension + 0.5) };
        let factors =
            Blocks::new(1.0, bartlett * cut.kept / cut.second, bartlett * cut.kept / cut.fourth);
        Ok(Judgement {
            flagged: kept.iter().map(|kept| !kept).collect(),
            law: Some(law),
            shape: Some(fit.shape.factor),
            consistency: cut.consistency(),
            calibration: Calibration::scaled(factors),
            ..Judgement::new(squared, discoveries.cutoff(&group.values, law, rate), fit.centers)
        })
    }

    /// With so few rows a subset says nothing, so only what a regularised one rejects is set aside.
    fn judge_few_rows(&self, group: &mut Group) -> Result<Judgement, RobustError> {
        let mrcd = Mrcd { seed: self.seed, ..Mrcd::default() }.judge(group, 1.0)?;
        let note = "There are fewer than two rows for each continuous variable, so rows were judged \
                    by `mrcd`, which gives no p-values.";
        let notes = if mrcd.cutoff.is_finite() { vec![note.into()] } else { mrcd.notes };
        Ok(Judgement { shrinkage: 0.0, calibration: Calibration::EXACT, notes, ..mrcd })
    }
}

impl Method for Robust {
    fn check(&self) -> Result<(), Error> {
        let value = self.false_discovery_rate;
        if !(value > 0.0 && value <= 0.25) {
            let (name, range) = ("the false discovery rate", "above 0 and at most 0.25");
            return Err(Error::BadSetting { name, value, range });
        }
        check_coverage(self.coverage)
    }

    fn trims_cells(&self) -> bool {
        self.trim_cells
    }

    fn judge(&self, group: &mut Group, share: f64) -> Result<Judgement, RobustError> {
        let mut notes = group.leave_out_tied_columns();
        let (mut coverage, mut raised_for) = (self.coverage, None);
        let judgement = loop {
            if group.dimension() == 0 {
                break Judgement::none(group);
            }
            if group.core().1 < 2.0 * (group.dimension() + 1) as f64 {
                break self.judge_few_rows(group)?;
            }
            let error = match self.reweight(group, coverage, self.false_discovery_rate * share) {
                Ok(judgement) => break judgement,
                Err(error) => error,
            };
            if error.column().is_none() {
                return Err(error);
            }
            if coverage < RAISED_COVERAGE {
                (coverage, raised_for) = (RAISED_COVERAGE, Some(error));
            } else {
                notes.extend(group.leave_out(&[error]));
                (coverage, raised_for) = (self.coverage, None);
            }
        };
        let raised = |error: RobustError| {
            format!("The coverage was raised to {coverage}, because {}.", error.cause())
        };
        notes.extend(raised_for.map(raised));
        notes.extend_from_slice(&judgement.notes);
        Ok(Judgement { notes, ..judgement })
    }
}

estimator!(Robust, "robust");
