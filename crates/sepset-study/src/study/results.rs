//! What a study found.

use std::collections::BTreeMap;

use sepset_graph::NamedEdge;
use serde::Serialize;

use super::Sweep;
use crate::{Frequencies, Share};

/// What a study found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudyResults {
    /// The study's title.
    pub title: String,
    /// The study's notes.
    pub notes: Vec<String>,
    /// Its seed.
    pub seed: u64,
    /// The samples of each size that were asked for.
    pub replicates: usize,
    /// False if it was cancelled, and has fewer.
    pub finished: bool,
    /// The edges of the true graph, if it is known.
    pub true_edges: Option<Vec<NamedEdge>>,
    /// One for each size, search, estimator and situation, nested in that order.
    pub outcomes: Vec<Outcome>,
    /// The contaminations that take several values.
    pub sweeps: Vec<Sweep>,
}

/// What one search selected under one estimator, in one situation, at one sample size.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The rows in a sample.
    pub size: usize,
    /// The name of the search.
    pub search: String,
    /// The name of the estimator.
    pub estimator: String,
    /// The name of the contamination.
    pub contamination: String,
    /// What was done to the sample, in words.
    pub situation: String,
    /// Its numeric settings, such as `rows` and `value`.
    pub settings: BTreeMap<&'static str, f64>,
    /// How often the true graph, or one equivalent to it, was selected.
    pub true_graph: Option<Share>,
    /// How often the graph was the one selected from the same sample before it was spoiled.
    pub unchanged: Share,
    /// How often each of the study's named graphs was selected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub named_graphs: Vec<NamedShare>,
    /// All graphs and edges, beside the true graph.
    #[serde(flatten)]
    pub frequencies: Frequencies,
}

/// How often a named graph was selected.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NamedShare {
    /// Its name.
    pub name: String,
    /// How often.
    #[serde(flatten)]
    pub selected: Share,
    /// The published percentage, if the study gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_percent: Option<f64>,
}

impl Outcome {
    /// The mean numbers of true adjacencies that a selected graph lacks and of false ones that it
    /// has; none if the true graph is unknown or every search failed.
    pub fn missing_and_extra(&self) -> Option<(f64, f64)> {
        let selected = self.frequencies.searches - self.frequencies.failures;
        self.true_graph.filter(|_| selected > 0)?;
        let (mut missing, mut extra) = (0, 0);
        for edge in &self.frequencies.edges {
            match edge.reference {
                Some(_) => missing += selected - edge.joined.count,
                None => extra += edge.joined.count,
            }
        }
        Some((missing as f64 / selected as f64, extra as f64 / selected as f64))
    }
}
