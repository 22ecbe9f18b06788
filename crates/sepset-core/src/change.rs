//! What a criterion is told about a model and about a move.

use serde::Serialize;

use crate::distribution::chi_squared_log_sf;
use crate::{Blocks, Calibration};

/// What a criterion knows about the data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The number of observations.
    pub n: f64,
    /// The number of variables.
    pub variables: usize,
    /// How deviances compare with χ².
    pub calibration: Calibration,
}

impl Sample {
    /// A model's number of parameters, each counted with its calibration factor. A penalty on this
    /// number means under any estimator what it means under maximum likelihood.
    #[inline]
    pub fn effective_parameters(&self, model: &Summary) -> f64 {
        model.parameters.times(self.calibration.factors).total()
    }

    /// −2ℓ + `penalty` for each effective parameter.
    #[inline]
    pub fn penalized(&self, model: &Summary, penalty: f64) -> f64 {
        -2.0 * model.log_likelihood + penalty * self.effective_parameters(model)
    }

    /// The χ² test of a deviance. A sum of differently scaled blocks is matched in mean and variance
    /// (Satterthwaite).
    pub fn test(&self, deviance: f64, df: Blocks) -> Test {
        let scaled = df.times(self.calibration.factors);
        let scale = scaled.times(self.calibration.factors).total() / scaled.total();
        let testable =
            self.calibration.has_limit && df.total() > 0.0 && scaled.total() > 0.0 && scale > 0.0;
        let log_p = testable.then(|| chi_squared_log_sf(deviance / scale, scaled.total() / scale));
        Test { deviance: deviance.max(0.0), df: df.total(), log_p }
    }
}

/// What a criterion knows about a fitted model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The maximised log-likelihood, with every constant.
    pub log_likelihood: f64,
    /// The nominal numbers of parameters, whether or not the data can estimate them.
    pub parameters: Blocks,
    /// The number of edges.
    pub edges: usize,
    /// How many of the edges are bidirected.
    pub bidirected_edges: usize,
}

impl Summary {
    /// The summary of a model with no bidirected edges.
    #[inline]
    pub const fn new(log_likelihood: f64, parameters: Blocks, edges: usize) -> Self {
        Self { log_likelihood, parameters, edges, bidirected_edges: 0 }
    }
}

/// What a move would do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The data.
    pub sample: Sample,
    /// The current model.
    pub before: Summary,
    /// The model after the move.
    pub after: Summary,
    /// The degrees of freedom between the two. They count only estimable parameters if
    /// [`Needs::estimable_df`](crate::Needs) was set, and may be nominal otherwise.
    pub df: Blocks,
    /// The log of the small-sample p-value, if [`Needs::exact`](crate::Needs) was set.
    pub exact_log_p: Option<f64>,
}

impl Change {
    /// The change between two models, with nominal degrees of freedom.
    #[inline]
    pub fn new(sample: Sample, before: Summary, after: Summary) -> Self {
        Self {
            sample,
            before,
            after,
            df: (before.parameters - after.parameters).abs(),
            exact_log_p: None,
        }
    }

    /// Whether the move leads to the smaller model.
    #[inline]
    pub fn simplifies(&self) -> bool {
        self.after.edges < self.before.edges
    }

    /// Twice the log-likelihood of the larger model less that of the smaller.
    #[inline]
    pub fn deviance(&self) -> f64 {
        let loss = 2.0 * (self.before.log_likelihood - self.after.log_likelihood);
        if self.simplifies() { loss } else { -loss }
    }

    /// The calibrated χ² test of the smaller model within the larger.
    pub fn test(&self) -> Test {
        self.sample.test(self.deviance(), self.df)
    }
}

/// A likelihood ratio test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Test {
    /// The deviance, before calibration.
    pub deviance: f64,
    /// The degrees of freedom.
    pub df: f64,
    /// The log of the p-value; none with 0 df ("not testable") or an estimator that has no limit.
    #[serde(rename = "log_p_value")]
    pub log_p: Option<f64>,
}

impl Test {
    /// The p-value.
    pub fn p_value(&self) -> Option<f64> {
        self.log_p.map(f64::exp)
    }
}
