//! Simulated annealing, for classes with plateaus of equivalent graphs on which hill climbing stalls.
//!
//! The family offers the starts and the [`Chain`](sepset_core::Chain). This module heats and cools the
//! chains, keeps the graphs that they visit, and chooses one.

mod consensus;
mod schedule;
mod support;
pub(crate) mod visits;

use std::sync::Arc;

use rayon::prelude::*;
use sepset_core::{Aim, Error, Outcome, Result, Scorer, Search, Settings, Strategy};

use sepset_graph::{Edge, Graph, Mark};

use crate::Restarting;
use crate::climb::{LEAST_GAIN, climb};
use crate::queue::Care;
use crate::walk::{Walk, require_score};
use visits::Visit;

/// Up to this many variables, the best graphs also get a climb on which every move is refitted.
const FEW_VARIABLES: usize = 12;
/// How many of them do.
const POLISHED: usize = 3;

const CONSENSUS: &str = "The graph is the one nearest to all the near-best graphs, under a prior that \
    favours few edges and simple hidden causes. Another graph may have a lower score, and an edge may \
    be there because the others imply it, though its own test is weak. `--strategy best-score` \
    minimises the score alone.";

/// The default search for directed classes.
///
/// # Errors
/// As [`Annealing::new`].
pub fn default_strategy(settings: &Settings) -> Result<Arc<dyn Strategy>> {
    Ok(Arc::new(Annealing::new(Aim::Structure, settings.effort)?))
}

/// The search that only minimises the criterion.
///
/// # Errors
/// As [`Annealing::new`].
pub fn best_score_strategy(settings: &Settings) -> Result<Arc<dyn Strategy>> {
    Ok(Arc::new(Annealing::new(Aim::Score, settings.effort)?))
}

/// Several chains, each cooled from its own start and then sampled.
///
/// With [`Aim::Score`] it returns the best graph that it saw. With [`Aim::Structure`] it returns the
/// graph whose equivalence class differs least, on average, from those that it sampled: many graphs
/// beat the true one's score by chance, but they err in different places. In a family with no chain
/// it is [`Restarting`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Annealing {
    aim: Aim,
    effort: f64,
}

impl Annealing {
    /// A search that does `effort` times the usual work.
    ///
    /// # Errors
    /// If the effort is not a positive number.
    pub fn new(aim: Aim, effort: f64) -> Result<Self> {
        Restarting::new(effort).map(|_| Self { aim, effort })
    }
}

impl Strategy for Annealing {
    fn name(&self) -> &str {
        match self.aim {
            Aim::Score => "best-score",
            Aim::Structure => "consensus",
        }
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let scorer = search.open_low()?;
        require_score(search, &*scorer, self.name())?;
        if scorer.chain(search.criterion, self.aim, search.seed).is_none() {
            return Restarting::new(self.effort)?.search(search);
        }
        let mut starts: Vec<Graph> = search.start.into_iter().cloned().collect();
        starts.extend(scorer.starts(search.criterion, self.effort, search.seed));
        if starts.is_empty() {
            starts.push(scorer.graph().clone());
        }
        // Near ties decide the best score of a small problem, and more work there costs little.
        let size = scorer.graph().len();
        let extra =
            if self.aim == Aim::Score { (24.0 / size.max(5) as f64).powi(2).max(1.0) } else { 1.0 };
        let effort = extra * self.effort;
        let sampled = schedule::run(search, &*scorer, &starts, self.aim, effort);
        let mut visits = visit_all(search, &*scorer, sampled);
        if visits.is_empty() || self.aim == Aim::Score {
            let plain =
                starts.into_iter().chain([scorer.graph().clone()]).map(|graph| (graph, 1.0));
            visits =
                visits::merged([visits, visit_all(search, &*scorer, plain.collect())].concat());
        }
        let mut outcome = match self.aim {
            Aim::Score if size <= FEW_VARIABLES => {
                visits::lowest(polished(search, &*scorer, visits))
            }
            Aim::Score => visits::lowest(visits),
            Aim::Structure => consensus::choose(search, &*scorer, visits),
        }
        .ok_or_else(|| Error::NoMle("no graph that the search reached can be fitted".into()))?;
        outcome.graph = plainest(search, &*scorer, outcome.graph);
        if self.aim == Aim::Structure {
            outcome.notes.push(CONSENSUS.into());
        }
        outcome.finished = !search.control.is_cancelled();
        Ok(outcome)
    }
}

/// Fits one graph of each sampled class, after any moves that chains do not make.
fn visit_all(search: &Search<'_>, scorer: &dyn Scorer, sampled: Vec<(Graph, f64)>) -> Vec<Visit> {
    let unscored =
        sampled.into_par_iter().map(|(graph, weight)| Visit::new(search, graph, f64::NAN, weight));
    let classes = visits::merged(unscored.collect());
    let complete = |visit: Visit| {
        let mut walk = Walk::new(search, scorer.fork());
        walk.scorer.reset(&visit.graph).ok()?;
        let mut moved = false;
        while !walk.cancelled() && step_beyond(&mut walk) {
            moved = true;
        }
        let (graph, score) = (walk.scorer.graph(), walk.score());
        Some(if moved {
            Visit::new(search, graph.clone(), score, visit.weight)
        } else {
            Visit { score, ..visit }
        })
    };
    visits::merged(classes.into_par_iter().filter_map(complete).collect())
}

/// An equivalent legal graph with arrows in place of the bidirected edges that its class leaves open.
fn plainest(search: &Search<'_>, scorer: &dyn Scorer, mut graph: Graph) -> Graph {
    let (Some(class), mut scorer) = (search.family.equivalence_class(&graph), scorer.fork()) else {
        return graph;
    };
    let open =
        |edge: &Edge| class.edge(edge.from, edge.to).is_some_and(|e| e.at_from != Mark::Arrow);
    loop {
        let confounded = graph.edges().filter(|edge| edge.at_from == Mark::Arrow);
        let arrows =
            confounded.flat_map(|e| [Edge::directed(e.from, e.to), Edge::directed(e.to, e.from)]);
        let mut plainer =
            arrows.filter(open).map(|arrow| graph.with_edges(graph.edges().chain([arrow])));
        let same = |other: &Graph| search.family.equivalence_class(other).as_ref() == Some(&class);
        let found = plainer.find(|other| same(other) && scorer.reset(other).is_ok());
        drop(plainer);
        match found {
            Some(other) => graph = other,
            None => return graph,
        }
    }
}

/// Makes the best improving move of the kinds that chains leave out, if there is one.
fn step_beyond(walk: &mut Walk<'_>) -> bool {
    let (criterion, scorer) = (walk.search.criterion, &mut walk.scorer);
    let ranked = scorer.moves_beyond_chain().into_iter().filter_map(|step| {
        Some((criterion.judge(&scorer.evaluate(&step, criterion.needs()).ok()?).rank, step))
    });
    let best = ranked.min_by(|a, b| a.0.total_cmp(&b.0));
    best.is_some_and(|(rank, step)| rank < -LEAST_GAIN && scorer.apply(&step).is_ok())
}

/// Adds the exact local optima near the best visits.
fn polished(search: &Search<'_>, scorer: &dyn Scorer, mut visits: Vec<Visit>) -> Vec<Visit> {
    visits.sort_by(|a, b| a.score.total_cmp(&b.score));
    let (control, mut quiet) = (search.control.quiet(), *search);
    quiet.control = &control;
    let polish = |visit: &Visit| {
        let mut walk = Walk::new(&quiet, scorer.fork());
        walk.scorer.reset(&visit.graph).ok()?;
        climb(&mut walk, Care::Thorough, &[]);
        Some(Visit::new(search, walk.scorer.graph().clone(), walk.score(), 0.0))
    };
    let better: Vec<Visit> = visits.par_iter().take(POLISHED).filter_map(polish).collect();
    visits::merged([visits, better].concat())
}
