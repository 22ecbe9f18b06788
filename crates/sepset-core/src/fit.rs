//! A fitted model, in the vocabulary that every family shares.

use std::sync::Arc;

use sepset_graph::Graph;
use serde::Serialize;

use crate::{Blocks, Model, Sample, Summary, Test};

/// How a fit ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The likelihood equations hold.
    Converged,
    /// They hold in the closure of the model: some cells have probability 0.
    Boundary,
    /// The iteration limit came first.
    OutOfIterations,
    /// The likelihood is unbounded.
    NoMle,
    /// The model is past the family's limit on size.
    TooLarge,
}

impl Status {
    /// Whether the likelihood is a maximum, and so can be compared with others.
    pub fn is_maximum(self) -> bool {
        matches!(self, Self::Converged | Self::Boundary)
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::Boundary => "converged, with probability 0 in some empty cells",
            Self::OutOfIterations => "not converged",
            Self::NoMle => "no maximum likelihood estimate",
            Self::TooLarge => "too large to fit",
        })
    }
}

/// One estimated parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coefficient {
    /// What it is, such as `rain --> mud`.
    pub label: String,
    /// Its estimate, in the units of the data.
    pub estimate: f64,
    /// Its calibrated standard error, if one was asked for and exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard_error: Option<f64>,
}

impl Coefficient {
    /// The 95% Wald interval.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let margin = 1.959_963_984_540_054 * self.standard_error?;
        Some((self.estimate - margin, self.estimate + margin))
    }
}

/// The parameters of one kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CoefficientTable {
    /// The kind, such as "Regression coefficients (B)".
    pub title: String,
    /// The parameters.
    pub coefficients: Vec<Coefficient>,
}

/// The observed correlation of two variables less the fitted one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Residual {
    /// One variable.
    pub from: String,
    /// The other.
    pub to: String,
    /// The difference.
    pub residual: f64,
}

/// The test of one independence that the graph implies.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct IndependenceTest {
    /// One variable.
    pub x: String,
    /// The other.
    pub y: String,
    /// The variables held fixed.
    pub given: Vec<String>,
    /// Their partial correlation, if both are continuous.
    pub partial_correlation: Option<f64>,
    /// The test.
    #[serde(flatten)]
    pub test: Test,
}

/// A fitted model and how well it fits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// What kind of model this is, in words.
    pub description: String,
    /// Its graph, on the variables of the moments.
    pub graph: Graph,
    /// How the fit ended.
    pub status: Status,
    /// The data.
    pub sample: Sample,
    /// The log-likelihood and the nominal numbers of parameters.
    pub summary: Summary,
    /// 2(ℓ_saturated − ℓ); none if the saturated model has no MLE, in which case a note says why.
    pub deviance: Option<f64>,
    /// The estimable parameters that the saturated model has and this one lacks.
    pub df: Blocks,
    /// The strength of each of [`Graph::edges`], between −1 and 1. Empty if the family has none.
    pub strengths: Vec<f64>,
    /// What the strengths measure, in words.
    pub strength_meaning: String,
    /// The parameters, if [`FitOptions`](crate::FitOptions) asked for them.
    pub coefficients: Vec<CoefficientTable>,
    /// The residual correlations, if diagnostics were asked for.
    pub residuals: Vec<Residual>,
    /// Tests of the implied independences, if diagnostics were asked for.
    pub independences: Vec<IndependenceTest>,
    /// What the family has to tell the user.
    pub notes: Vec<String>,
    /// The fitted distribution.
    pub model: Arc<dyn Model>,
}

impl Fit {
    /// A fit with no deviance, strengths or tables, which the family then fills in.
    pub fn new(
        description: impl Into<String>,
        graph: Graph,
        status: Status,
        sample: Sample,
        summary: Summary,
        model: Arc<dyn Model>,
    ) -> Self {
        Self {
            description: description.into(),
            graph,
            status,
            sample,
            summary,
            deviance: None,
            df: Blocks::default(),
            strengths: Vec::new(),
            strength_meaning: String::new(),
            coefficients: Vec::new(),
            residuals: Vec::new(),
            independences: Vec::new(),
            notes: Vec::new(),
            model,
        }
    }

    /// The maximised log-likelihood, with every constant.
    pub fn log_likelihood(&self) -> f64 {
        self.summary.log_likelihood
    }

    /// The nominal number of parameters, means included.
    pub fn parameters(&self) -> f64 {
        self.summary.parameters.total()
    }

    /// −2ℓ + 2k, where k is the [effective](Sample::effective_parameters) number of parameters.
    pub fn aic(&self) -> f64 {
        self.sample.penalized(&self.summary, 2.0)
    }

    /// −2ℓ + k log n.
    pub fn bic(&self) -> f64 {
        self.sample.penalized(&self.summary, self.sample.n.ln())
    }

    /// The calibrated test against the saturated model.
    pub fn test(&self) -> Option<Test> {
        Some(self.sample.test(self.deviance?, self.df))
    }

    /// The model as its family's own type.
    pub fn model_as<M: Model>(&self) -> Option<&M> {
        (&*self.model as &dyn std::any::Any).downcast_ref()
    }
}
