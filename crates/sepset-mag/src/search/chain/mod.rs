//! The random walk over path diagrams.
//!
//! A step picks two vertices and a new edge between them, or none. Both then choose their other
//! parents and spouses afresh from those that either has, so one step can reverse an edge that is not
//! covered, or turn a DAG's triangles back into the confounder that they stand for. Each price gets
//! logistic noise, and the step is taken if it wins at those prices; for edges that do not interact,
//! that is Gibbs sampling.

mod proposal;

use rand::RngExt;
use sepset_core::random::{ChaCha8Rng, stream};
use sepset_core::{Aim, Chain};
use sepset_graph::{Edge, Graph, Mag, Mark};

use super::block::{Block, Offer, PARTNER, Term};
use super::diagram::Diagram;
use super::prices::Prices;
use super::{Class, Rules, usual_work};
use crate::fit::Data;

/// A refit of the same edges is kept if it gains this much deviance.
const WORTH_KEEPING: f64 = 0.1;
/// Commits for each vertex between two rebuilds of the tableau.
const REFRESH: usize = 20;

/// The edges within the pair, whose first vertex is no descendant of the second.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Link {
    directed: bool,
    bidirected: bool,
}

/// A chain over path diagrams, or over the graphs of the class alone.
pub(super) struct DiagramChain<'a> {
    data: &'a Data,
    rules: Rules<'a>,
    prices: Prices,
    /// Whether each diagram must itself be a MAG.
    ancestral: bool,
    aim: Aim,
    diagram: Diagram<'a>,
    /// In a search for the best score, the lowest energy since the last sample, and its edges.
    best: Option<(f64, Vec<Edge>)>,
    block: Block,
    random: ChaCha8Rng,
    /// For each vertex, a bit for each of the pair that it descends from, and the vertices with a bit.
    descent: Vec<u8>,
    marked: Vec<usize>,
    pool: Vec<Term>,
    /// The price of a unit of cost, and the scale of the noise on prices, at this temperature.
    weight: f64,
    noise: f64,
    commits: usize,
    /// The work that may still be done, in multiplications or their like.
    credit: f64,
}

impl<'a> DiagramChain<'a> {
    /// A chain at `start`; none if that cannot be fitted.
    pub fn new(
        data: &'a Data,
        rules: Rules<'a>,
        prices: Prices,
        aim: Aim,
        start: &Graph,
        seed: u64,
    ) -> Option<Self> {
        let ancestral = aim == Aim::Score || !rules.survive_projection(data.size());
        Some(Self {
            data,
            rules,
            prices,
            ancestral: ancestral && rules.class != Class::Directed,
            diagram: Diagram::of(data, start)?,
            block: Block::default(),
            random: stream(seed, 0),
            aim,
            best: None,
            descent: vec![0; data.size()],
            marked: Vec::new(),
            pool: Vec::new(),
            weight: prices.weight,
            noise: 0.0,
            commits: 0,
            credit: 0.0,
        })
    }

    /// Tries one change. None if it proved impossible.
    fn step(&mut self) -> Option<()> {
        let (pair, link) = self.propose()?;
        let (link_change, same_link) = self.link_change(pair, link);
        let mut change = link_change + self.offer(pair, link)?;
        let before = self.block.load(&self.diagram.tableau);
        let after = self.block.optimize(self.data.most_regressors())?;
        let offers = self.block.sides.iter().flat_map(|side| &side.offers);
        let same = same_link
            && change == 0.0
            && offers.clone().all(|o| o.chosen == o.held || o.term <= PARTNER);
        let paid = |offer: &Offer| offer.price * (f64::from(offer.chosen) - f64::from(offer.held));
        change += self.weight * (after - before + offers.map(paid).sum::<f64>());
        let threshold = if same { -WORTH_KEEPING } else { self.jitter() + 1e-9 };
        if change < threshold
            && (same || self.is_bounded() && (!self.ancestral || self.is_mag(pair)))
        {
            let coupled =
                |&v: &usize| pair.iter().any(|&a| self.diagram.tableau.precision(a, v) != 0.0);
            let rows = (0..self.data.size()).filter(coupled).count();
            self.block.work += (rows + 8) * (2 * self.data.size() + 30);
            self.diagram.commit(&self.block);
            self.commits += 1;
            if self.commits.is_multiple_of(REFRESH * self.data.size()) {
                self.diagram.refresh();
            }
            if self.aim == Aim::Score {
                self.remember();
            }
        }
        Some(())
    }

    fn remember(&mut self) {
        let energy = self.energy();
        self.block.work += 30 * self.data.size();
        if self.best.as_ref().is_none_or(|best| energy < best.0) {
            self.best = Some((energy, self.diagram.edges().collect()));
        }
    }

    /// Whether the block's edges surely leave the likelihood bounded. With no more rows than variables,
    /// that needs a district and its parents to be fewer than the rows; half as many keeps it stable.
    fn is_bounded(&self) -> bool {
        if self.data.sample.n > self.data.size() as f64 {
            return true;
        }
        let chosen =
            self.block.sides.iter().flat_map(|side| &side.offers).filter(|offer| offer.chosen);
        let terms = chosen
            .clone()
            .filter(|offer| offer.term > PARTNER)
            .map(|offer| self.block.terms[offer.term]);
        let confounded = terms.clone().any(|term| term.spouse)
            || chosen.clone().any(|offer| offer.term == PARTNER);
        let grows = chosen.clone().any(|offer| !offer.held);
        let pair = self.block.terms[..PARTNER].iter().map(|term| Term { spouse: true, ..*term });
        !(confounded && grows)
            || 2.0 * self.diagram.reach(terms.chain(pair)) as f64 <= self.data.sample.n
    }

    /// The change in the price of the edges within the pair, and whether they are the same.
    fn link_change(&self, [a, b]: [usize; 2], link: Link) -> (f64, bool) {
        let price = |from, to, Link { directed, bidirected }| {
            let term = |spouse| self.price(to, Term { vertex: from, spouse });
            f64::from(directed) * term(false) + f64::from(bidirected) * term(true)
        };
        let (from, to) = if self.diagram.has_arrow(b, a) { (b, a) } else { (a, b) };
        let held = Link {
            directed: self.diagram.has_arrow(from, to),
            bidirected: self.diagram.are_spouses(a, b),
        };
        (price(a, b, link) - price(from, to, held), from == a && held == link)
    }

    /// The price of an edge into a vertex.
    fn price(&self, vertex: usize, term: Term) -> f64 {
        let mut spouses = self.diagram.spouses(vertex);
        let (prices, expected) = if term.spouse {
            (self.prices.bidirected, spouses.any(|s| self.diagram.are_spouses(s, term.vertex)))
        } else {
            (self.prices.directed, spouses.any(|s| self.diagram.has_arrow(term.vertex, s)))
        };
        prices[usize::from(expected)]
    }

    /// Logistic noise on the scale of deviances.
    fn jitter(&mut self) -> f64 {
        let uniform = (f64::from(self.random.random::<u32>()) + 0.5) / 2f64.powi(32);
        self.noise * (uniform / (1.0 - uniform)).ln()
    }

    /// Whether the block's edges would make a MAG.
    fn is_mag(&mut self, pair: [usize; 2]) -> bool {
        let into_pair = |edge: &Edge| {
            pair.contains(&edge.to) || edge.at_from == Mark::Arrow && pair.contains(&edge.from)
        };
        let kept = self.diagram.edges().filter(|edge| !into_pair(edge));
        let mut graph = self.data.schema.empty_graph().with_edges(kept);
        self.block.work += 2000 + 100 * (graph.len() + graph.edge_count());
        let edge = |own: usize, offer: &Offer| match self.block.terms[offer.term] {
            _ if offer.term == PARTNER => Edge::bidirected(pair[0], pair[1]),
            Term { vertex, spouse: true } => Edge::bidirected(vertex, pair[own]),
            Term { vertex, .. } => Edge::directed(vertex, pair[own]),
        };
        let of_side = |own: usize| {
            let offers = self.block.sides[own].offers.iter();
            offers.filter(|offer| offer.chosen).map(move |offer| edge(own, offer))
        };
        let mut chosen = (0..2).flat_map(of_side);
        chosen.all(|edge| graph.add_edge(edge).is_ok()) && Mag::new(graph).is_ok()
    }
}

impl Chain for DiagramChain<'_> {
    fn advance(&mut self, work: f64, temperature: f64) {
        // Heat weakens the data but not the prices, or it would flood the graph with edges.
        (self.weight, self.noise) =
            (self.prices.weight / temperature.max(1.0), 2.0 * temperature.min(1.0));
        self.credit += work * usual_work(self.data.size()) / 1000.0;
        while self.credit > 0.0 {
            self.step();
            self.credit -= (300 + std::mem::take(&mut self.block.work)) as f64;
        }
    }

    fn energy(&self) -> f64 {
        let price = |edge: Edge| {
            self.price(edge.to, Term { vertex: edge.from, spouse: edge.at_from == Mark::Arrow })
        };
        self.prices.weight * self.diagram.tableau.cost()
            + self.diagram.edges().map(price).sum::<f64>()
    }

    fn sample(&mut self) -> Option<Graph> {
        let empty = self.data.schema.empty_graph();
        match self.best.take() {
            Some((_, edges)) => Some(empty.with_edges(edges)),
            None => self.diagram.to_mag(empty),
        }
    }
}
