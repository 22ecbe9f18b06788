//! All that `fit`, `select` and `compare` found, ready to be shown.

use std::collections::BTreeSet;

use sepset_core::{Fit, Moments, Outcome, Test};
use sepset_graph::{Edge, Graph};
use sepset_io::DataSummary;
use sepset_study::Bootstrap;
use serde::Serialize;

use crate::charts::Distances;

/// One data set, analysed under one or more estimators.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// How the file was understood.
    pub data: DataSummary,
    /// One run for each estimator, all on the same variables.
    pub runs: Vec<Run>,
}

/// A model under one estimator.
#[derive(Clone, Debug)]
pub struct Run {
    /// The estimator's name.
    pub estimator: String,
    /// What it estimated.
    pub moments: Moments,
    /// The rows that it set aside.
    pub set_aside: Vec<RowName>,
    /// The fitted model.
    pub fit: Fit,
    /// The test of deleting each of the graph's edges; empty if they were not tested.
    pub edge_tests: Vec<Option<Test>>,
    /// For a heterogeneous model, the test of the homogeneous one with the same graph.
    pub homogeneity: Option<Test>,
    /// The search, if the graph was not given.
    pub search: Option<SearchRecord>,
    /// How often each edge returned on resamples, if that was asked for.
    pub bootstrap: Option<Bootstrap>,
    /// Each row's robust and classical distance, if they are to be plotted.
    pub distances: Vec<(RowName, Distances)>,
}

/// How a graph was selected.
#[derive(Clone, Debug)]
pub struct SearchRecord {
    /// The name of the class of models.
    pub class: String,
    /// The name of the criterion.
    pub criterion: String,
    /// The name of the strategy.
    pub strategy: String,
    /// What the strategy did.
    pub outcome: Outcome,
    /// The PAG of the selected graph, in a directed class.
    pub equivalence_class: Option<Graph>,
}

/// A row, as its file knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RowName {
    /// Its number among the data rows, counted from 1.
    pub row: usize,
    /// Its label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

/// What each run has between two variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The two variables.
    pub pair: (usize, usize),
    /// Each run's edge, written from the first of the pair.
    pub edges: Vec<Option<Edge>>,
}

impl Difference {
    /// Whether the runs disagree.
    pub fn is_disputed(&self) -> bool {
        self.edges.windows(2).any(|two| two[0] != two[1])
    }
}

impl Run {
    /// The graph to compare with others: the equivalence class if there is one, since its members
    /// differ only in what the data cannot tell.
    pub fn comparable_graph(&self) -> &Graph {
        self.search
            .as_ref()
            .and_then(|search| search.equivalence_class.as_ref())
            .unwrap_or(&self.fit.graph)
    }
}

impl Analysis {
    /// Every pair of variables that some run joins.
    pub fn differences(&self) -> Vec<Difference> {
        let graphs = || self.runs.iter().map(Run::comparable_graph);
        let pairs: BTreeSet<_> = graphs().flat_map(Graph::edges).map(Edge::pair).collect();
        let difference = |pair: (usize, usize)| Difference {
            pair,
            edges: graphs().map(|graph| graph.edge(pair.0, pair.1)).collect(),
        };
        pairs.into_iter().map(difference).collect()
    }
}
