//! The likelihood ratio test of one edge.

use sepset_core::{Change, Criterion, Error, Needs, Result, Sample, Summary, Verdict};

/// Deletes the least significant edge, or adds the most significant one, at a fixed level.
///
/// An edge with no estimable degrees of freedom is not testable, and is left as it is.
#[derive(Clone, Copy, Debug)]
pub struct DevianceTest {
    log_alpha: f64,
    needs: Needs,
}

impl DevianceTest {
    /// Refers the calibrated deviance to χ².
    ///
    /// # Errors
    /// If the level is not between 0 and 1.
    pub fn chi_squared(alpha: f64) -> Result<Self> {
        if alpha > 0.0 && alpha < 1.0 {
            return Ok(Self { log_alpha: alpha.ln(), needs: Needs::TEST });
        }
        Err(Error::BadSetting { name: "alpha", value: alpha, range: "between 0 and 1" })
    }

    /// Uses the family's small-sample test: F where that is exact, else a parametric bootstrap.
    ///
    /// # Errors
    /// If the level is not between 0 and 1.
    pub fn exact(alpha: f64, seed: u64) -> Result<Self> {
        Ok(Self { needs: Needs::exact(seed), ..Self::chi_squared(alpha)? })
    }
}

impl Criterion for DevianceTest {
    fn name(&self) -> &str {
        if self.needs.exact.is_some() { "exact" } else { "test" }
    }

    fn score(&self, _model: &Summary, _sample: &Sample) -> Option<f64> {
        None
    }

    fn judge(&self, change: &Change) -> Verdict {
        let log_p =
            if self.needs.exact.is_some() { change.exact_log_p } else { change.test().log_p };
        match log_p {
            Some(log_p) if change.simplifies() => Verdict::new(log_p > self.log_alpha, -log_p),
            Some(log_p) => Verdict::new(log_p <= self.log_alpha, log_p),
            None => Verdict::NOT_TESTABLE,
        }
    }

    fn needs(&self) -> Needs {
        self.needs
    }
}
