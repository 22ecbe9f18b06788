//! What the estimators share: a table is split into groups of rows, an estimator judges each
//! group, and the judgements become moments or a report.

mod assessment;
mod fence;
mod moments;

use sepset_core::{Calibration, Error};
use sepset_linalg::{Cholesky, Matrix};

pub(crate) use assessment::{Assessment, Part};
pub(crate) use moments::very_many_note;

use crate::numeric::Hotelling;
use crate::within::Group;
use crate::{McdSubset, RobustError};

/// The part of an estimator that is its own.
pub(crate) trait Method: Sync {
    /// Checks the settings.
    fn check(&self) -> Result<(), Error>;

    /// Whether suspect cells are excluded.
    fn trims_cells(&self) -> bool;

    /// The calibration where no row can be judged.
    fn plain_calibration(&self) -> Calibration {
        Calibration::EXACT
    }

    /// Judges rows that share a covariance and are `share` of all. It may leave columns out.
    fn judge(&self, group: &mut Group, share: f64) -> Result<Judgement, RobustError>;
}

/// What an estimator makes of one group.
#[derive(Clone, Debug)]
pub(crate) struct Judgement {
    /// Each row's squared distance, or NaN if it was not judged.
    pub squared: Vec<f64>,
    pub flagged: Vec<bool>,
    /// The rows' weights, if they are not simply 0 for those flagged and 1 for the others.
    pub soft_weights: Option<Vec<f64>>,
    /// The squared distance beyond which rows are flagged.
    pub cutoff: f64,
    /// The law of a good row's squared distance, if one is known.
    pub law: Option<Hotelling>,
    pub centers: Matrix,
    /// The covariance, up to a factor; none stands for the identity.
    pub shape: Option<Cholesky>,
    /// The factor for the scatter of the weighted rows.
    pub consistency: f64,
    /// The share of that scatter to be replaced by its diagonal.
    pub shrinkage: f64,
    pub calibration: Calibration,
    pub subset: Option<McdSubset>,
    pub notes: Vec<String>,
}

impl Judgement {
    /// Flags the rows from `cutoff` on, and changes nothing else.
    pub fn new(squared: Vec<f64>, cutoff: f64, centers: Matrix) -> Self {
        Self {
            flagged: squared.iter().map(|&squared| squared >= cutoff).collect(),
            squared,
            soft_weights: None,
            cutoff,
            law: None,
            centers,
            shape: None,
            consistency: 1.0,
            shrinkage: 0.0,
            calibration: Calibration::EXACT,
            subset: None,
            notes: Vec::new(),
        }
    }

    /// Keeps every row.
    pub fn none(group: &Group) -> Self {
        Self::new(vec![f64::NAN; group.len()], f64::INFINITY, group.medians())
    }
}

/// Makes a [`Method`] an estimator and a detector.
macro_rules! estimator {
    ($method:ty, $name:literal) => {
        impl sepset_core::Estimator for $method {
            fn name(&self) -> &str {
                $name
            }

            fn estimate(
                &self,
                table: &sepset_core::Table,
                scatter: sepset_core::Scatter,
            ) -> sepset_core::Result<sepset_core::Moments> {
                $crate::method::Assessment::of(self, table, scatter)?.moments(table, scatter)
            }
        }

        impl $crate::Detector for $method {
            fn outliers(
                &self,
                table: &sepset_core::Table,
                scatter: sepset_core::Scatter,
            ) -> sepset_core::Result<$crate::Outliers> {
                $crate::Outliers::of($name, self, table, scatter)
            }
        }
    };
}
pub(crate) use estimator;
