//! The data, standardised, and the way from a cost back to a log-likelihood.

use std::f64::consts::TAU;
use std::sync::Arc;

use sepset_core::{Blocks, Moments, Result, Sample, Schema, Summary};
use sepset_linalg::Matrix;

use crate::MagError;

/// The sufficient statistics of continuous data.
pub(crate) struct Data {
    pub schema: Arc<Schema>,
    pub sample: Sample,
    pub means: Vec<f64>,
    /// The standard deviations, with divisor n.
    pub scales: Vec<f64>,
    pub correlation: Matrix,
    /// What −2ℓ/n has beyond the cost in standard units.
    constant: f64,
}

impl Data {
    /// Refuses discrete columns.
    pub fn check(moments: &Moments) -> Result<()> {
        let name = |&variable: &usize| moments.schema.name(variable).to_owned();
        match moments.schema.discrete() {
            [] => Ok(()),
            discrete => Err(MagError::Discrete(discrete.iter().map(name).collect()).into()),
        }
    }

    pub fn of(moments: &Moments) -> Result<Self> {
        Self::check(moments)?;
        let mut correlation = moments.covariance();
        let scales: Vec<f64> =
            (0..correlation.rows()).map(|j| correlation[(j, j)].sqrt()).collect();
        for (i, own) in scales.iter().enumerate() {
            correlation.row_mut(i).iter_mut().zip(&scales).for_each(|(r, other)| *r /= own * other);
        }
        Ok(Self {
            schema: moments.schema.clone(),
            sample: moments.sample(),
            means: moments.mean(),
            constant: scales.iter().map(|scale| TAU.ln() + 2.0 * scale.ln()).sum(),
            scales,
            correlation,
        })
    }

    /// The number of variables.
    pub fn size(&self) -> usize {
        self.scales.len()
    }

    /// The most parents and spouses that a walk gives one vertex. With no more rows than variables
    /// the likelihood has no bound, and a score is consistent only among sets of up to n / log n.
    pub fn most_regressors(&self) -> usize {
        let n = self.sample.n;
        if n > self.size() as f64 { usize::MAX } else { (n / n.ln()).min(n - 2.0) as usize }
    }

    /// The cost of a model, which is the inverse of [`summary`](Self::summary).
    pub fn cost(&self, model: &Summary) -> f64 {
        -2.0 * model.log_likelihood / self.sample.n - self.constant
    }

    /// The summary of a model whose components' costs sum to `cost`.
    pub fn summary(&self, cost: f64, edges: usize, bidirected_edges: usize) -> Summary {
        let parameters = Blocks::new(0.0, self.size() as f64, (self.size() + edges) as f64);
        let log_likelihood = -0.5 * self.sample.n * (cost + self.constant);
        let mut summary = Summary::new(log_likelihood, parameters, edges);
        summary.bidirected_edges = bidirected_edges;
        summary
    }
}
