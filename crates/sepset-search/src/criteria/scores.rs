//! Penalised likelihoods. Each parameter counts with its estimator's calibration factor.

use sepset_core::{Criterion, Error, Result, Sample, Summary};

/// Schwarz's criterion, −2ℓ + k log n.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bic;

impl Criterion for Bic {
    fn name(&self) -> &str {
        "bic"
    }

    fn score(&self, model: &Summary, sample: &Sample) -> Option<f64> {
        Some(sample.penalized(model, sample.n.ln()))
    }
}

/// Akaike's criterion, −2ℓ + 2k.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aic;

impl Criterion for Aic {
    fn name(&self) -> &str {
        "aic"
    }

    fn score(&self, model: &Summary, sample: &Sample) -> Option<f64> {
        Some(sample.penalized(model, 2.0))
    }
}

/// The extended BIC for many variables, −2ℓ + k log n + 4γ · edges · log p.
#[derive(Clone, Copy, Debug)]
pub struct ExtendedBic {
    gamma: f64,
}

impl ExtendedBic {
    /// With γ = 0 this is BIC; 0.5 is the usual choice.
    ///
    /// # Errors
    /// If γ is negative or not finite.
    pub fn new(gamma: f64) -> Result<Self> {
        if gamma >= 0.0 && gamma.is_finite() {
            return Ok(Self { gamma });
        }
        Err(Error::BadSetting { name: "gamma", value: gamma, range: "at least 0" })
    }
}

impl Criterion for ExtendedBic {
    fn name(&self) -> &str {
        "ebic"
    }

    fn score(&self, model: &Summary, sample: &Sample) -> Option<f64> {
        // The term bounds the largest of many null deviances, so it scales as they do.
        let factors = sample.calibration.factors;
        let inflation =
            if model.parameters.scatter > 0.0 { factors.scatter } else { factors.counts };
        let prior = 4.0 * self.gamma * model.edges as f64 * (sample.variables as f64).ln();
        Some(Bic.score(model, sample)? + inflation * prior)
    }
}
