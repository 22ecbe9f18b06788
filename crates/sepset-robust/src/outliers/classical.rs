//! Outliers under maximum likelihood, for comparison.

use sepset_core::{Error, Result, Scatter, Table};

use crate::method::{Judgement, Method};
use crate::within::{Discoveries, FALSE_DISCOVERY_RATE, Fit, Group};
use crate::{Detector, Outliers, RobustError};

/// Judges each row by its distance from all the others, at a false discovery rate of 5%. That is
/// exact for one outlier, but several can hide each other.
#[derive(Clone, Copy, Debug, Default)]
pub struct Classical;

impl Detector for Classical {
    fn outliers(&self, table: &Table, scatter: Scatter) -> Result<Outliers> {
        Outliers::of("ml", self, table, scatter)
    }
}

impl Method for Classical {
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    fn trims_cells(&self) -> bool {
        false
    }

    fn judge(&self, group: &mut Group, share: f64) -> Result<Judgement, RobustError> {
        if group.df() < group.dimension() as f64 + 1.0 {
            return Err(RobustError::TooFewRows {
                rows: group.df() + 1.0,
                variables: group.dimension(),
            });
        }
        let fit = Fit::of(group, |_| 1.0)?;
        let squared = fit.deleted_distances(group, &vec![true; group.len()], 1.0);
        let (law, rate) = (fit.law(), FALSE_DISCOVERY_RATE * share);
        let cutoff =
            Discoveries::among(&group.values, &squared, law, rate).cutoff(&group.values, law, rate);
        let shape = Some(fit.shape.factor);
        Ok(Judgement { law: Some(law), shape, ..Judgement::new(squared, cutoff, fit.centers) })
    }
}
