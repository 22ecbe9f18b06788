//! The pictures of an analysis.

use sepset_graph::Edge;

use super::{Picture, Shape, Weights};
use crate::{Analysis, Run};

impl Picture {
    /// The graph of a run, or its equivalence class. Widths show the bootstrap frequency if there
    /// is one, and otherwise the strength.
    pub fn of_run(run: &Run) -> Self {
        let schema = &run.moments.schema;
        let shape = |v| if schema.is_discrete(v) { Shape::Discrete } else { Shape::Continuous };
        Self {
            title: run.estimator.clone(),
            graph: run.comparable_graph().clone(),
            shapes: (0..schema.len()).map(shape).collect(),
            weights: weights(run),
        }
    }

    /// One picture for each run.
    pub fn of_analysis(analysis: &Analysis) -> Vec<Self> {
        analysis.runs.iter().map(Self::of_run).collect()
    }
}

fn weights(run: &Run) -> Weights {
    let graph = &run.fit.graph;
    let Some(bootstrap) = &run.bootstrap else {
        let values = graph.edges().map(Edge::pair).zip(run.fit.strengths.iter().copied());
        return Weights { meaning: "strength".into(), values: values.collect() };
    };
    let shares = bootstrap.frequencies.edges.iter().filter_map(|edge| {
        let pair = Edge::undirected(graph.find(&edge.from)?, graph.find(&edge.to)?).pair();
        Some((pair, edge.joined.share))
    });
    Weights { meaning: "frequency".into(), values: shares.collect() }
}
