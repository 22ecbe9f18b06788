//! Exact scores: a move refits only the components that it changes, and each is fitted once.

use std::sync::{Arc, PoisonError, RwLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sepset_core::distribution::f_log_sf;
use sepset_core::random::stream;
use sepset_core::{
    Aim, Chain, Change, Criterion, Edit, Error, Move, MoveKind, Needs, Result, Sample, Scorer,
    Status, Summary,
};
use sepset_graph::{Graph, Neighbor};

use super::chain::DiagramChain;
use super::prices::Prices;
use super::{Rules, moves, order};
use crate::fit::{Component, Data, Maximizer, bidirected_edges, no_mle};

/// The cache is emptied when its keys hold this many edges, which is about 100 MB.
const CACHED_EDGES: usize = 4 << 20;

/// What all forks of a scorer share.
struct Shared {
    data: Data,
    maximizer: Maximizer,
    cache: RwLock<Cache>,
}

/// Each fit starts cold, so its cost depends on the component alone and not on the path of a search.
#[derive(Default)]
struct Cache {
    costs: FxHashMap<Component, Result<f64, Status>>,
    edges: usize,
}

/// A legal graph with the costs of its components.
#[derive(Clone)]
pub(crate) struct MagScorer<'a> {
    shared: Arc<Shared>,
    rules: Rules<'a>,
    graph: Graph,
    /// For each vertex, the first member of its component.
    leaders: Vec<usize>,
    /// The cost of each component, at its first member.
    costs: Vec<f64>,
    summary: Summary,
}

impl Shared {
    fn cost(&self, component: &Component) -> Result<f64, Status> {
        let cached =
            self.cache.read().unwrap_or_else(PoisonError::into_inner).costs.get(component).copied();
        cached.unwrap_or_else(|| {
            let cost = match component.fit(&self.data.correlation, self.maximizer, 0) {
                Some(mode) if mode.status.is_maximum() => Ok(mode.cost),
                unfinished => Err(unfinished.map_or(Status::NoMle, |mode| mode.status)),
            };
            let mut cache = self.cache.write().unwrap_or_else(PoisonError::into_inner);
            if cache.edges > CACHED_EDGES {
                *cache = Cache::default();
            }
            cache.edges += component.edges.len() + 4;
            cache.costs.insert(component.clone(), cost);
            cost
        })
    }
}

impl<'a> MagScorer<'a> {
    /// Opens at any ancestral graph.
    pub fn open(data: Data, rules: Rules<'a>, maximizer: Maximizer, graph: &Graph) -> Result<Self> {
        let mut scorer = Self {
            shared: Arc::new(Shared { data, maximizer, cache: RwLock::default() }),
            rules,
            graph: graph.emptied(),
            leaders: Vec::new(),
            costs: Vec::new(),
            summary: Summary::default(),
        };
        scorer.settle(graph.clone()).map_err(|failure| scorer.explain(failure))?;
        Ok(scorer)
    }

    fn settle(&mut self, graph: Graph) -> Result<(), (Status, Component)> {
        let (mut leaders, mut costs) = (vec![0; graph.len()], vec![0.0; graph.len()]);
        for component in Component::all(&graph) {
            let leader = component.members[0];
            component.members.iter().for_each(|&member| leaders[member] = leader);
            costs[leader] = self.shared.cost(&component).map_err(|status| (status, component))?;
        }
        let (edges, bidirected) = (graph.edge_count(), bidirected_edges(&graph));
        self.summary = self.shared.data.summary(costs.iter().sum(), edges, bidirected);
        (self.graph, self.leaders, self.costs) = (graph, leaders, costs);
        Ok(())
    }

    fn explain(&self, (status, component): (Status, Component)) -> Error {
        if status == Status::NoMle {
            return no_mle(&self.shared.data, &component);
        }
        let name = self.graph.name(component.members[0]);
        Error::NoMle(format!("the fit around `{name}` is {status}; remove some edges there"))
    }

    fn after(&self, step: &Move) -> Graph {
        let mut graph = self.graph.clone();
        step.apply_to(&mut graph);
        graph
    }

    /// A deletion can open an inducing path only between its own ends, and such a path is bidirected
    /// throughout, with inner vertices that have children .
    fn plainly_deletable(&self, a: usize, b: usize) -> bool {
        let may_start = |end: usize, other: usize| {
            self.graph.spouses(end).any(|s| s != other && self.graph.children(s).next().is_some())
        };
        let may_open = self.leaders[a] == self.leaders[b] && may_start(a, b) && may_start(b, a);
        !may_open && !self.rules.constraints.requires(a, b)
    }

    fn legal(&self, candidates: Vec<Move>) -> Vec<Move> {
        candidates.into_par_iter().filter(|step| self.allows(step)).collect()
    }

    /// The adjacency lists that a move changes, as they are after it.
    fn edited(&self, step: &Move) -> FxHashMap<usize, Vec<Neighbor>> {
        let mut lists = FxHashMap::default();
        for edit in step.edits() {
            let (a, b) = edit.pair();
            for (own, vertex) in [(a, b), (b, a)] {
                let list = lists.entry(own).or_insert_with(|| self.graph.neighbors(own).to_vec());
                list.retain(|other| other.vertex != vertex);
                if let Edit::Set(edge) = edit {
                    let edge = if edge.from == own { edge } else { edge.reversed() };
                    let at = list.partition_point(|other| other.vertex < vertex);
                    list.insert(at, Neighbor { vertex, near: edge.at_from, far: edge.at_to });
                }
            }
        }
        lists
    }

    /// The F test of one parent, which is exact when the child has no spouse. Elsewhere the same
    /// form corrects the deviance for the number of regressors at the edge's ends.
    fn exact_log_p(&self, step: &Move, change: &Change) -> Option<f64> {
        let (a, b) = step.single()?.pair();
        let larger = if change.simplifies() { self.graph.clone() } else { self.after(step) };
        let edge = larger.edge(a, b).filter(|_| change.df.total() == 1.0)?.canonical();
        let regressors = |v: usize| larger.neighbors(v).iter().filter(|n| !n.is_child()).count();
        let tail = if edge.at_from == edge.at_to { regressors(edge.from) } else { 0 };
        let Sample { n, calibration, .. } = change.sample;
        let residual_df = n - 1.0 - regressors(edge.to).max(tail) as f64;
        let ratio = (change.deviance() / calibration.factors.scatter / n).exp_m1();
        (residual_df > 0.0).then(|| f_log_sf(residual_df * ratio, 1.0, residual_df))
    }
}

impl Scorer for MagScorer<'_> {
    fn sample(&self) -> Sample {
        self.shared.data.sample
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn summary(&self) -> Summary {
        self.summary
    }

    fn reset(&mut self, graph: &Graph) -> Result<()> {
        self.settle(self.rules.admit(graph.clone())?).map_err(|failure| self.explain(failure))
    }

    fn moves(&self, kind: MoveKind) -> Vec<Move> {
        self.legal(moves::candidates(&self.graph, self.rules, kind))
    }

    fn allows(&self, step: &Move) -> bool {
        let applies = |edit| match edit {
            Edit::Delete(a, b) => self.graph.adjacent(a, b),
            Edit::Set(edge) => self.graph.edge(edge.from, edge.to) != Some(edge),
        };
        let plain =
            matches!(step.single(), Some(Edit::Delete(a, b)) if self.plainly_deletable(a, b));
        step.edits().all(applies) && (plain || self.rules.admit(self.after(step)).is_ok())
    }

    fn evaluate(&self, step: &Move, needs: Needs) -> Result<Change, Status> {
        let lists = self.edited(step);
        let neighbors = |v| lists.get(&v).map_or(self.graph.neighbors(v), Vec::as_slice);
        let mut touched: Vec<usize> = lists.keys().copied().collect();
        touched.sort_unstable();
        let (mut cost, mut left, mut entered) =
            (self.costs.iter().sum::<f64>(), Vec::new(), Vec::new());
        let (mut ends, mut spouses) = (2 * self.summary.edges, 2 * self.summary.bidirected_edges);
        for vertex in touched {
            let (before, after) = (self.graph.neighbors(vertex), neighbors(vertex));
            let count = |list: &[Neighbor]| list.iter().filter(|other| other.is_spouse()).count();
            (ends, spouses) =
                (ends + after.len() - before.len(), spouses + count(after) - count(before));
            if !left.contains(&self.leaders[vertex]) {
                left.push(self.leaders[vertex]);
                cost -= self.costs[self.leaders[vertex]];
            }
            if !entered.contains(&vertex) {
                let component = Component::of(vertex, neighbors);
                cost += self.shared.cost(&component)?;
                entered.extend(component.members);
            }
        }
        let after = self.shared.data.summary(cost, ends / 2, spouses / 2);
        let mut change = Change::new(self.sample(), self.summary, after);
        change.exact_log_p = needs.exact.and_then(|_| self.exact_log_p(step, &change));
        Ok(change)
    }

    fn apply(&mut self, step: &Move) -> Result<(), Status> {
        self.settle(self.after(step)).map_err(|failure| failure.0)
    }

    fn starts(&self, criterion: &dyn Criterion, effort: f64, seed: u64) -> Vec<Graph> {
        let (data, rules) = (&self.shared.data, self.rules);
        let prices = Prices::of(criterion, Aim::Structure, data, &self.summary);
        let (Some(prices), Ok(required)) = (prices, rules.smallest(&self.graph.emptied())) else {
            return Vec::new();
        };
        let search = |task| order::search(data, rules, prices, &required, &mut stream(seed, task));
        // A small graph gains most from many short chains, and a large one from a few long ones.
        let count = (400.0 / data.size() as f64).clamp(4.0, 16.0) * effort.sqrt();
        let starts = (0..count.ceil() as u64).into_par_iter().map(search);
        starts.filter_map(|graph| rules.admit(graph).ok()).collect()
    }

    fn chain(&self, criterion: &dyn Criterion, aim: Aim, seed: u64) -> Option<Box<dyn Chain + '_>> {
        let (data, rules) = (&self.shared.data, self.rules);
        let prices = Prices::of(criterion, aim, data, &self.summary)?;

        Some(Box::new(DiagramChain::new(data, rules, prices, aim, &self.graph, seed)?))
    }

    fn moves_beyond_chain(&self) -> Vec<Move> {
        self.legal(moves::selections(&self.graph, self.rules))
    }

    fn fork(&self) -> Box<dyn Scorer + '_> {
        Box::new(self.clone())
    }
}
