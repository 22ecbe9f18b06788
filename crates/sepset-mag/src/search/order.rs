//! Good DAGs by search over orders (BOSS: Andrews et al. 2023; FLOP: Wienöbst et al. 2025).
//!
//! Given an order, each vertex picks its parents among the earlier ones. A sweep moves each vertex to
//! its best place. Passing a neighbour changes a parent set only if that neighbour was a parent or
//! would be a welcome one, so most of a sweep is look-ups.

use rand::seq::SliceRandom;
use sepset_core::random::ChaCha8Rng;
use sepset_graph::{Edge, Graph};
use sepset_linalg::{Cholesky, Matrix, axpy};

use super::prices::Prices;
use super::{Rules, usual_work};
use crate::fit::{Data, SINGULAR};

const MOST_SWEEPS: usize = 12;
const LEAST_GAIN: f64 = 1e-6;

/// A vertex's parents.
#[derive(Clone, Default)]
struct Choice {
    parents: Vec<usize>,
    /// The later vertices that would improve the score as one more parent.
    welcome: Vec<usize>,
    score: f64,
}

impl Choice {
    fn depends_on(&self, other: usize) -> bool {
        self.parents.contains(&other) || self.welcome.contains(&other)
    }
}

/// Grow-shrink selection of one vertex's parents.
struct Selector<'a> {
    data: &'a Data,
    rules: Rules<'a>,
    prices: Prices,
    /// The covariances of each orthonormalised parent with all variables.
    basis: Matrix,
    /// Given the parents, each variable's variance and its covariance with the child.
    variances: Vec<f64>,
    covariances: Vec<f64>,
    factor: Cholesky,
    inverse: Matrix,
    /// Multiplications so far.
    work: usize,
}

impl Selector<'_> {
    /// Improves on `start` among the vertices that are `earlier`.
    fn choose(&mut self, child: usize, start: &[usize], earlier: impl Fn(usize) -> bool) -> Choice {
        let mut parents: Vec<usize> = start.iter().copied().filter(|&u| earlier(u)).collect();
        let worthwhile = -(-self.prices.directed[0] / self.prices.weight).exp_m1();
        let mut welcome = Vec::new();
        for round in 0.. {
            self.condition_on(child, &mut parents);
            loop {
                let (left, mut best) = (self.variances[child], (0.0, None));
                welcome.clear();
                for (u, (&with, &own)) in self.covariances.iter().zip(&self.variances).enumerate() {
                    if with * with <= worthwhile * left * own || own <= SINGULAR {
                        continue;
                    }
                    let gain = with * with / own;
                    if left - gain <= SINGULAR || !self.rules.allows(Edge::directed(u, child)) {
                        continue;
                    }
                    if !earlier(u) {
                        welcome.push(u);
                    } else if gain > best.0 {
                        best = (gain, Some(u));
                    }
                }
                let room = parents.len() < self.data.most_regressors();
                let Some(parent) = best.1.filter(|_| room) else { break };
                parents.push(parent);
                self.include(child, parent);
            }
            // Rounding could make one parent come and go for ever.
            if round > self.data.size() || !self.shrink(child, &mut parents) {
                break;
            }
        }
        let score = self.prices.weight * self.variances[child].max(SINGULAR).ln()
            + self.prices.directed[0] * parents.len() as f64;
        Choice { parents, welcome, score }
    }

    fn condition_on(&mut self, child: usize, parents: &mut Vec<usize>) {
        self.basis.reset(0, self.data.size());
        self.variances.clear();
        self.variances.resize(self.data.size(), 1.0);
        self.data.correlation.row(child).clone_into(&mut self.covariances);
        parents.retain(|&parent| self.include(child, parent));
    }

    /// One more column of a Cholesky factor; false if the parent adds nothing to the others.
    fn include(&mut self, child: usize, parent: usize) -> bool {
        let (count, size, pivot) = (self.basis.rows(), self.data.size(), self.variances[parent]);
        if pivot <= SINGULAR {
            return false;
        }
        self.work += (count + 12) * size / 4;
        self.basis.resize_rows(count + 1);
        let (before, row) = self.basis.as_mut_slice().split_at_mut(count * size);
        let scale = pivot.sqrt().recip();
        axpy(scale, self.data.correlation.row(parent), row);
        before.chunks_exact(size).for_each(|other| axpy(-scale * other[parent], other, row));
        self.variances.iter_mut().zip(&*row).for_each(|(variance, x)| *variance -= x * x);
        axpy(-row[child], row, &mut self.covariances);
        true
    }

    /// Drops parents while that pays, and says whether it dropped any.
    fn shrink(&mut self, child: usize, parents: &mut Vec<usize>) -> bool {
        let worthwhile = -(-self.prices.directed[0] / self.prices.weight).exp_m1();
        let before = parents.len();
        loop {
            let last = parents.len();
            let variable = |i: usize| parents.get(i).copied().unwrap_or(child);
            let entry = |i, j| self.data.correlation[(variable(i), variable(j))];
            if self.factor.factor_fn(last + 1, entry).is_err() {
                break;
            }
            self.factor.inverse_into(&mut self.inverse);
            self.work += last * last * (last + 24) / 4;
            let k = &self.inverse;
            let optional =
                (0..last).filter(|&i| !self.rules.constraints.requires(parents[i], child));
            let shares =
                optional.map(|i| (k[(i, last)].powi(2) / (k[(i, i)] * k[(last, last)]), i));
            match shares.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((share, at)) if share < worthwhile => parents.swap_remove(at),
                _ => break,
            };
        }
        parents.len() < before
    }
}

/// An order with the parents that it leads to.
struct Ordered<'a> {
    selector: Selector<'a>,
    order: Vec<usize>,
    position: Vec<usize>,
    choices: Vec<Choice>,
}

impl Ordered<'_> {
    /// Moves a vertex to its best place, and returns the gain.
    fn reinsert(&mut self, vertex: usize) -> f64 {
        let home = self.position[vertex];
        let mut best = (0.0, home, Vec::new());
        for forward in [false, true] {
            let (mut own, mut others) = (self.choices[vertex].clone(), 0.0);
            let mut changed: Vec<(usize, Choice)> = Vec::new();
            for distance in 1..=if forward { self.order.len() - 1 - home } else { home } {
                let place = if forward { home + distance } else { home - distance };
                let (other, position) = (self.order[place], &self.position);
                // The direction of a required edge is left to the chain.
                if self.selector.rules.constraints.requires(vertex, other) {
                    break;
                }
                let (mine, theirs) =
                    (own.depends_on(other), self.choices[other].depends_on(vertex));
                if mine {
                    let earlier = |u| u != vertex && position[u] < place + usize::from(forward);
                    own = self.selector.choose(vertex, &own.parents, earlier);
                }
                if theirs {
                    let earlier = |u| if u == vertex { !forward } else { position[u] < place };
                    let choice = self.selector.choose(other, &self.choices[other].parents, earlier);
                    others += choice.score - self.choices[other].score;
                    changed.push((other, choice));
                }
                // Ties go to the new place, which crosses plateaus of equivalent DAGs.
                let change = others + own.score - self.choices[vertex].score;
                if (mine || theirs) && change < best.0 + LEAST_GAIN {
                    best = (change, place, [&changed[..], &[(vertex, own.clone())]].concat());
                }
            }
        }
        let (change, place, choices) = best;
        choices.into_iter().for_each(|(vertex, choice)| self.choices[vertex] = choice);
        self.order.remove(home);
        self.order.insert(place, vertex);
        (home.min(place)..=home.max(place)).for_each(|at| self.position[self.order[at]] = at);
        -change
    }
}

/// A local optimum from a random order. `required` is a DAG of the required edges.
pub(super) fn search(
    data: &Data,
    rules: Rules<'_>,
    prices: Prices,
    required: &Graph,
    random: &mut ChaCha8Rng,
) -> Graph {
    let mut visits: Vec<usize> = (0..data.size()).collect();
    visits.shuffle(random);
    let mut order = visits.clone();
    if !rules.constraints.is_empty() {
        order.sort_by_key(|&vertex| rules.constraints.tier(vertex));
        order = parents_first(&order, required);
    }
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &vertex)| position[vertex] = at);
    let (basis, variances, covariances, factor, inverse) = Default::default();
    let mut selector =
        Selector { data, rules, prices, basis, variances, covariances, factor, inverse, work: 0 };
    let choose = |vertex: usize| {
        let parents: Vec<usize> = required.parents(vertex).collect();
        selector.choose(vertex, &parents, |u| position[u] < position[vertex])
    };
    let choices = (0..order.len()).map(choose).collect();
    let mut ordered = Ordered { selector, order, position, choices };
    // Only dense graphs come near this limit.
    let limit = (usual_work(data.size()) / 8.0).max(2e7) as usize;
    for _ in 0..MOST_SWEEPS {
        visits.shuffle(random);
        let reinsert =
            |&vertex: &usize| (ordered.selector.work < limit).then(|| ordered.reinsert(vertex));
        if visits.iter().map_while(reinsert).sum::<f64>() < prices.directed[0] {
            break;
        }
    }
    let mut graph = required.clone();
    for (child, choice) in ordered.choices.iter().enumerate() {
        choice.parents.iter().for_each(|&parent| graph.set_edge(Edge::directed(parent, child)));
    }
    graph
}

/// The same vertices, with the ancestors of each pulled in front of it.
fn parents_first(order: &[usize], dag: &Graph) -> Vec<usize> {
    let (mut placed, mut sorted) = (vec![false; order.len()], Vec::new());
    let mut pending: Vec<usize> = order.iter().rev().copied().collect();
    while let Some(&vertex) = pending.last() {
        if let Some(parent) = dag.parents(vertex).find(|&parent| !placed[parent]) {
            pending.push(parent);
            continue;
        }
        pending.pop();
        if !std::mem::replace(&mut placed[vertex], true) {
            sorted.push(vertex);
        }
    }
    sorted
}
