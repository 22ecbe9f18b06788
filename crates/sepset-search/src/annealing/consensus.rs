//! The legal graph whose class is expected to have the fewest wrong marks.
//!
//! The best supported marks seldom form a class, and in a large graph every sample is wrong
//! somewhere. So this starts from the most central sample and grafts on, one region at a time, the
//! parts of other samples that bring its class nearer to all of them.

use rustc_hash::FxHashSet;
use sepset_core::{Move, Outcome, Scorer, Search};
use sepset_graph::{Edge, Graph};

use super::support::Support;
use super::visits::{self, Visit};

/// The most grafts that are tried, for each variable.
const TRIALS: usize = 20;
/// How far the chosen graph's score may lie above the mean of the samples'.
const ROOM: f64 = 2.0;
const LEAST_GAIN: f64 = 1e-9;

/// None if there are no visits.
pub(super) fn choose(
    search: &Search<'_>,
    scorer: &dyn Scorer,
    mut visits: Vec<Visit>,
) -> Option<Outcome> {
    let support = Support::of(&visits);
    let mut donors: Vec<(f64, &Visit)> =
        visits.iter().map(|v| (support.of_class(&v.class), v)).collect();
    donors.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f64 = visits.iter().map(|visit| visit.weight).sum();
    let ceiling = visits.iter().map(|visit| visit.score * visit.weight / total).sum::<f64>() + ROOM;
    let &(value, central) = donors.iter().find(|donor| donor.1.score <= ceiling)?;
    let mut stock = Stock {
        search,
        support,
        scorer: scorer.fork(),
        class: central.class.clone(),
        value,
        ceiling,
        tried: FxHashSet::default(),
    };
    stock.scorer.reset(&central.graph).ok()?;
    loop {
        let before = stock.value;
        donors.iter().for_each(|donor| stock.graft_from(donor.1));
        if stock.value == before {
            break;
        }
    }
    let graph = stock.scorer.graph().clone();
    let score = search.criterion.score(&stock.scorer.summary(), &stock.scorer.sample())?;
    visits.insert(0, Visit { graph, class: stock.class, score, weight: 0.0 });
    let visits = visits::merged(visits);
    Some(visits::outcome(visits[0].graph.clone(), visits))
}

/// The graph that takes the grafts.
struct Stock<'a> {
    search: &'a Search<'a>,
    support: Support,
    scorer: Box<dyn Scorer + 'a>,
    class: Graph,
    value: f64,
    /// The mean score of the samples, with some room.
    ceiling: f64,
    tried: FxHashSet<Move>,
}

impl Stock<'_> {
    fn graft_from(&mut self, donor: &Visit) {
        if self.tried.len() >= TRIALS * self.class.len() || self.search.control.is_cancelled() {
            return;
        }
        let (in_class, in_graph) = (
            differences(&self.class, &donor.class),
            differences(self.scorer.graph(), &donor.graph),
        );
        let (regions, patches) = (in_class.components(), in_graph.components());
        for region in regions.iter().filter(|region| region.len() > 1) {
            let pairs = pairs_at(&in_class, region);
            if self.promise(donor, &pairs) > LEAST_GAIN {
                // Equivalent graphs differ in other marks too, which the graft may need to fit.
                let touches = |patch: &&Vec<usize>| patch.iter().any(|v| region.contains(v));
                let wide: Vec<usize> = patches.iter().filter(touches).flatten().copied().collect();
                if self.graft(donor, &pairs) || self.graft(donor, &pairs_at(&in_graph, &wide)) {
                    continue;
                }
            }
            // A region can mix a good change with a bad one, so try its patches alone too.
            for patch in
                patches.iter().filter(|patch| patch.len() > 1 && region.contains(&patch[0]))
            {
                if self.promise(donor, &pairs_at(&in_class, patch)) > LEAST_GAIN {
                    self.graft(donor, &pairs_at(&in_graph, patch));
                }
            }
            for pair in pairs {
                if self.promise(donor, &[pair]) > LEAST_GAIN {
                    self.graft(donor, &[pair]);
                }
            }
        }
    }

    /// The gain if the class took the donor's marks at these pairs and changed nowhere else.
    fn promise(&self, donor: &Visit, pairs: &[(usize, usize)]) -> f64 {
        let value =
            |class: &Graph, (a, b)| class.edge(a, b).map_or(0.0, |edge| self.support.of_edge(edge));
        pairs.iter().map(|&pair| value(&donor.class, pair) - value(&self.class, pair)).sum()
    }

    /// Copies the donor's edges at these pairs, if that is legal and a gain.
    fn graft(&mut self, donor: &Visit, pairs: &[(usize, usize)]) -> bool {
        let mut graph = self.scorer.graph().clone();
        let edits = pairs.iter().filter(|&&(a, b)| graph.edge(a, b) != donor.graph.edge(a, b));
        let edits =
            edits.map(|&(a, b)| donor.graph.edge(a, b).map_or(Move::delete(a, b), Move::set));
        let Some(step) = edits.reduce(Move::and) else { return false };
        if !self.tried.insert(step.clone()) || !self.scorer.allows(&step) {
            return false;
        }
        step.apply_to(&mut graph);
        let class = self.search.family.equivalence_class(&graph).unwrap_or(graph);
        let value = self.support.of_class(&class);
        let gains = value > self.value + LEAST_GAIN
            && self.still_fits(&step)
            && self.scorer.apply(&step).is_ok();
        if gains {
            (self.class, self.value) = (class, value);
        }
        gains
    }

    /// Whether the score after a move is no worse than now, or than that of a typical sample. Marks
    /// that are each well supported can together make a graph that the data reject.
    fn still_fits(&self, step: &Move) -> bool {
        let criterion = self.search.criterion;
        self.scorer.evaluate(step, criterion.needs()).is_ok_and(|change| {
            let score = |model| criterion.score(model, &change.sample).unwrap_or(f64::INFINITY);
            score(&change.after) <= score(&change.before).max(self.ceiling)
        })
    }
}

/// The undirected graph of the pairs at which two graphs differ.
fn differences(first: &Graph, second: &Graph) -> Graph {
    let pairs = first.edges().chain(second.edges()).map(Edge::pair);
    let differing = pairs.filter(|&(a, b)| first.edge(a, b) != second.edge(a, b));
    first.with_edges(differing.map(|(a, b)| Edge::undirected(a, b)))
}

/// The adjacent pairs with an end among these vertices.
fn pairs_at(graph: &Graph, vertices: &[usize]) -> Vec<(usize, usize)> {
    let pairs =
        vertices.iter().flat_map(|&a| graph.adjacents(a).map(move |b| (a.min(b), a.max(b))));
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
