//! Maximum likelihood: every row counts in full.

use crate::{Accumulator, Error, Estimator, Moments, Result, Scatter, Table};

/// The maximum likelihood estimator: the observed counts, means and scatter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ml;

impl Estimator for Ml {
    fn name(&self) -> &str {
        "ml"
    }

    fn estimate(&self, table: &Table, scatter: Scatter) -> Result<Moments> {
        Ok(Moments::of(table, scatter))
    }

    fn accumulator(&self, scatter: Scatter) -> Option<Box<dyn Accumulator>> {
        Some(Box::new(RunningMoments { scatter, total: None }))
    }
}

struct RunningMoments {
    scatter: Scatter,
    total: Option<Moments>,
}

impl Accumulator for RunningMoments {
    fn add(&mut self, batch: &Table) -> Result<()> {
        let moments = Moments::of(batch, self.scatter);
        match &mut self.total {
            Some(total) => total.merge(&moments)?,
            None => self.total = Some(moments),
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Moments> {
        self.total.ok_or(Error::TooLittleData { rows: 0.0, variables: 0 })
    }
}
