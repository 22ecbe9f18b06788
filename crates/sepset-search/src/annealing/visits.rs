//! The equivalence classes that a search has seen, and how they become its outcome.

use rustc_hash::FxHashMap;
use sepset_core::{Alternative, Outcome, Search};
use sepset_graph::{Edge, Graph};

/// Classes whose score is further than this from the best have a weight below e⁻¹⁰.
pub(crate) const NEAR: f64 = 20.0;

/// One graph of a class.
#[derive(Clone)]
pub(crate) struct Visit {
    pub graph: Graph,
    pub class: Graph,
    pub score: f64,
    pub weight: f64,
}

impl Visit {
    pub fn new(search: &Search<'_>, graph: Graph, score: f64, weight: f64) -> Self {
        let class = search.family.equivalence_class(&graph).unwrap_or_else(|| graph.clone());
        Self { graph, class, score, weight }
    }
}

/// One visit for each class, in the order of their first visits, with the sum of their weights. Its
/// graph is the first with the most directed edges, which posits the fewest hidden variables.
pub(crate) fn merged(visits: Vec<Visit>) -> Vec<Visit> {
    let unusual = |graph: &Graph| graph.edges().filter(|edge| edge.at_from == edge.at_to).count();
    let (mut index, mut classes) = (FxHashMap::<Vec<Edge>, usize>::default(), Vec::<Visit>::new());
    for visit in visits {
        let at = *index.entry(visit.class.edges().collect()).or_insert(classes.len());
        let Some(known) = classes.get_mut(at) else {
            classes.push(visit);
            continue;
        };
        known.weight += visit.weight;
        if unusual(&visit.graph) < unusual(&known.graph) {
            (known.graph, known.score) = (visit.graph, visit.score);
        }
    }
    classes
}

/// Chooses the lowest score, and weights the classes near it by exp(−score / 2).
pub(crate) fn lowest(mut visits: Vec<Visit>) -> Option<Outcome> {
    visits.sort_by(|a, b| a.score.total_cmp(&b.score));
    let (graph, best) = visits.first().map(|best| (best.graph.clone(), best.score))?;
    visits.retain(|visit| visit.score <= best + NEAR);
    visits.iter_mut().for_each(|visit| visit.weight = ((best - visit.score) / 2.0).exp());
    Some(outcome(graph, visits))
}

/// The outcome with these alternatives, the best supported first.
pub(crate) fn outcome(graph: Graph, mut visits: Vec<Visit>) -> Outcome {
    visits.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.score.total_cmp(&b.score)));
    let total: f64 = visits.iter().map(|visit| visit.weight).sum();
    let alternative = |Visit { class, score, weight, .. }| Alternative {
        graph: class,
        score,
        weight: weight / total,
    };
    let mut outcome = Outcome::new(graph);
    outcome.alternatives = visits.into_iter().map(alternative).collect();
    outcome
}
