//! Why a robust estimate does not exist.

use std::fmt;

use sepset_core::Error;

/// Why a robust estimate does not exist.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RobustError {
    /// So many rows share one value that the estimated variance is 0.
    #[error(
        "column `{column}` has heavy ties: {:.0}% of the rows have {}, so its robust variance is 0; {REMEDY}",
        100.0 * .share,
        .value.map_or("their cell's commonest value".into(), |value| format!("the value {}", Short(value)))
    )]
    HeavyTies {
        /// The column.
        column: String,
        /// The value, unless it differs between cells.
        value: Option<f64>,
        /// The share of the rows that have it.
        share: f64,
    },
    /// So many rows lie on one hyperplane that the estimated covariance is singular.
    #[error(
        "exact fit: {:.0}% of the rows lie on the hyperplane {hyperplane}, so the robust covariance is singular; {REMEDY}",
        100.0 * .share
    )]
    ExactFit {
        /// The hyperplane.
        hyperplane: Hyperplane,
        /// The share of the rows on it.
        share: f64,
    },
    /// There are too few rows for the number of variables.
    #[error(
        "{rows} rows (less one for each further cell) are too few for a covariance of {variables} continuous variables; use the estimator `mrcd`, or fewer columns"
    )]
    TooFewRows {
        /// The number of observations, less one for each cell after the first.
        rows: f64,
        /// The number of continuous variables.
        variables: usize,
    },
    /// The data or a setting cannot be used by any estimator.
    #[error(transparent)]
    Input(#[from] Error),
}

const REMEDY: &str = "use the estimator `robust`, raise the coverage, or leave the column out";

impl RobustError {
    /// What is wrong, without the remedy.
    pub(crate) fn cause(&self) -> String {
        match self {
            Self::HeavyTies { column, share, .. } => {
                format!("{:.0}% of the rows are tied in `{column}`", 100.0 * share)
            }
            Self::ExactFit { hyperplane, share } => {
                format!("{:.0}% of the rows have {hyperplane}", 100.0 * share)
            }
            error => error.to_string(),
        }
    }

    /// The column that has no variance left, given the others.
    pub(crate) fn column(&self) -> Option<&str> {
        match self {
            Self::HeavyTies { column, .. } => Some(column),
            Self::ExactFit { hyperplane, .. } => Some(&hyperplane.column),
            _ => None,
        }
    }
}

impl From<RobustError> for Error {
    fn from(error: RobustError) -> Self {
        match error {
            RobustError::Input(error) => error,
            error => Self::plugin(error),
        }
    }
}

/// The rows in which `column = intercept + Σ slope · other`.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperplane {
    /// The column that the others determine.
    pub column: String,
    /// The intercept, unless each cell has its own.
    pub intercept: Option<f64>,
    /// The other columns and their slopes.
    pub slopes: Vec<(String, f64)>,
}

impl fmt::Display for Hyperplane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.intercept {
            Some(intercept) => write!(f, "`{}` = {}", self.column, Short(intercept))?,
            None => write!(f, "`{}` = a constant of the cell", self.column)?,
        }
        self.slopes.iter().try_for_each(|(name, slope)| {
            write!(f, " {} {}·`{name}`", if *slope < 0.0 { '−' } else { '+' }, Short(slope.abs()))
        })
    }
}

/// A number to seven significant digits.
pub(crate) struct Short(pub f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded = format!("{:.6e}", self.0).parse().unwrap_or(self.0) + 0.0;
        if rounded == 0.0 || (1e-5..1e12).contains(&rounded.abs()) {
            write!(f, "{rounded}")
        } else {
            write!(f, "{rounded:e}")
        }
    }
}

/// Checks that a coverage is in its range.
pub(crate) fn check_coverage(coverage: f64) -> Result<(), Error> {
    if (0.5..=1.0).contains(&coverage) {
        return Ok(());
    }
    Err(Error::BadSetting { name: "the coverage", value: coverage, range: "from 0.5 to 1" })
}
