//! Scoring every graph of the class.
//!
//! Graphs are built one vertex at a time. An induced subgraph of a legal graph is legal in every
//! class here, so a partial graph that is not legal has no completion and is dropped.

use std::sync::Arc;

use rayon::prelude::*;
use sepset_core::{
    Constraints, Edit, Error, MoveKind, Outcome, Registry, Result, Scorer, Search, Strategy,
};
use sepset_graph::{Edge, Graph};

use crate::annealing::visits::{self, NEAR, Visit};
use crate::walk::require_score;

/// The limit where a pair can have one kind of edge: 32,768 graphs.
const MOST_VARIABLES: usize = 6;
/// The limit where it can have several: 328,924 maximal ancestral graphs.
const MOST_WITH_ARROWS: usize = 5;

pub(crate) fn register(registry: &mut Registry) {
    registry.strategies.add("exhaustive", |_| Ok(Arc::new(Exhaustive)));
}

/// Fits every graph of the class that obeys the background knowledge, and returns the best.
///
/// It takes up to 6 variables, or 5 in a class with arrows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exhaustive;

impl Strategy for Exhaustive {
    fn name(&self) -> &str {
        "exhaustive"
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let empty = search.moments.schema.empty_graph();
        check_size(empty.len(), MOST_VARIABLES)?;
        // A partial graph lacks required edges, so the knowledge is applied to whole graphs only.
        let unconstrained = Constraints::default();
        let scorer = search.family.scorer(search.moments, &unconstrained, empty)?;
        require_score(search, &*scorer, self.name())?;
        let additions =
            scorer.moves(MoveKind::Add).into_iter().filter_map(|step| match step.single() {
                Some(Edit::Set(edge)) => Some(edge),
                _ => None,
            });
        let edges: Vec<Edge> = additions.collect();
        if edges.len() > empty.completed().edge_count() {
            check_size(empty.len(), MOST_WITH_ARROWS)?;
        }

        let mut partial = vec![empty.clone()];
        for vertex in 1..empty.len().saturating_sub(1) {
            let grow = |graph| extensions(search, &*scorer, graph, vertex, &edges);
            partial = partial.par_iter().flat_map_iter(grow).map(|(graph, _)| graph).collect();
        }
        let start = search.open_low()?;
        let mut best = vec![(start.graph().clone(), score(search, &*start))];
        for (done, batch) in partial.chunks(64).enumerate() {
            search.control.report("batches of graphs", done, Some(partial.len().div_ceil(64)));
            let complete = |graph| extensions(search, &*scorer, graph, empty.len() - 1, &edges);
            let obeys = |found: &(Graph, f64)| search.constraints.check_graph(&found.0).is_ok();
            best.par_extend(batch.par_iter().flat_map_iter(complete).filter(obeys));
            let lowest = best.iter().map(|found| found.1).fold(f64::INFINITY, f64::min);
            best.retain(|found| found.1 <= lowest + NEAR);
        }
        let near = best.into_par_iter().map(|(graph, score)| Visit::new(search, graph, score, 0.0));
        let mut outcome = visits::lowest(visits::merged(near.collect()))
            .ok_or_else(|| Error::NoMle("no graph of the class has a finite score".into()))?;
        outcome.finished = !search.control.is_cancelled();
        Ok(outcome)
    }
}

fn check_size(variables: usize, limit: usize) -> Result<()> {
    if variables <= limit {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "an exhaustive search takes up to {MOST_VARIABLES} variables, or {MOST_WITH_ARROWS} in a class \
         with arrows, and the data have {variables}; choose some with `--columns`, or use \
         `--strategy best-score`"
    )))
}

fn score(search: &Search<'_>, scorer: &dyn Scorer) -> f64 {
    search.criterion.score(&scorer.summary(), &scorer.sample()).unwrap_or(f64::INFINITY)
}

/// The legal ways to join a vertex to the earlier ones, with their scores.
fn extensions(
    search: &Search<'_>,
    scorer: &dyn Scorer,
    graph: &Graph,
    vertex: usize,
    edges: &[Edge],
) -> Vec<(Graph, f64)> {
    if search.control.is_cancelled() {
        return Vec::new();
    }
    let mut graphs = vec![graph.clone()];
    for earlier in 0..vertex {
        let without = graphs.len();
        for &edge in edges.iter().filter(|edge| edge.pair() == (earlier, vertex)) {
            graphs.extend_from_within(..without);
            graphs.iter_mut().rev().take(without).for_each(|graph| graph.set_edge(edge));
        }
    }
    let mut scorer = scorer.fork();
    let fit = |graph: Graph| scorer.reset(&graph).ok().map(|()| (graph, score(search, &*scorer)));
    graphs.into_iter().filter_map(fit).collect()
}
