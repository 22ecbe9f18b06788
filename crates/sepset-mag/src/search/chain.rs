//! The random walk over path diagrams.
//!
//! A step picks two vertices and a new edge between them, or none. Both then choose their other
//! parents and spouses afresh from those that either has, so one step can reverse an edge that is not
//! covered, or turn a DAG's triangles back into the confounder that they stand for. Each price gets
//! logistic noise, and the step is taken if it wins at those prices; for edges that do not interact,
//! that is Gibbs sampling.

use rand::RngExt;
use rand::seq::IteratorRandom;
use sepset_core::Chain;
use sepset_core::random::ChaCha8Rng;
use sepset_graph::{Edge, Graph, Mag, Mark};

use super::block::{Block, Offer, PARTNER, Term};
use super::diagram::Diagram;
use super::prices::Prices;
use super::{Class, Rules};
use crate::fit::Data;

/// A refit of the same edges is kept if it gains this much deviance.
const WORTH_KEEPING: f64 = 0.1;
/// Commits for each vertex between two rebuilds of the tableau.
const REFRESH: usize = 20;

/// The share of steps in which each of the pair starts with the other's edges too, and shrinks.
const INHERIT: f64 = 0.2;
/// How many parents a step offers as spouses, or spouses as parents.
const RECAST: usize = 4;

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
    diagram: Diagram<'a>,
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
    pub fn new(
        data: &'a Data,
        rules: Rules<'a>,
        prices: Prices,
        ancestral: bool,
        start: &Graph,
        random: ChaCha8Rng,
    ) -> Option<Self> {
        Some(Self {
            data,
            rules,
            prices,
            ancestral: ancestral && rules.class != Class::Directed,
            diagram: Diagram::of(data, start)?,
            block: Block::default(),
            random,
            descent: vec![0; data.size()],
            marked: Vec::new(),
            pool: Vec::new(),
            weight: prices.weight,
            noise: 0.0,
            commits: 0,
            credit: 0.0,
        })
    }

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
        if change < threshold && (same || !self.ancestral || self.is_mag(pair)) {
            let coupled =
                |&v: &usize| pair.iter().any(|&a| self.diagram.tableau.precision(a, v) != 0.0);
            let rows = (0..self.data.size()).filter(coupled).count();
            self.block.work += (rows + 8) * (2 * self.data.size() + 30);
            self.diagram.commit(&self.block);
            self.commits += 1;
            if self.commits.is_multiple_of(REFRESH * self.data.size()) {
                self.diagram.refresh();
            }
        }
        Some(())
    }

    /// A pair and its new link, with their descendants marked.
    fn propose(&mut self) -> Option<([usize; 2], Link)> {
        let a = self.random.random_range(0..self.data.size());
        let b = self.partner(a).filter(|&b| b != a)?;
        let mut pair = if self.random.random() { [a, b] } else { [b, a] };
        let (directed, bidirected) = match self.random.random_range(0..100) {
            0..40 => (true, false),
            40..70 => (false, true),
            70..92 => (false, false),
            _ => (true, !self.ancestral),
        };
        let bidirected = bidirected && self.rules.allows(Edge::bidirected(a, b));
        if directed && !self.rules.allows(Edge::directed(pair[0], pair[1]))
            || !directed && !bidirected && self.rules.constraints.requires(a, b)
        {
            return None;
        }
        self.mark_descendants(pair);
        let reversed = self.diagram.parents(pair[0]).any(|parent| self.descent[parent] & 2 != 0);
        if reversed && !directed && self.random.random_bool(0.8) {
            pair.swap(0, 1);
            self.mark_descendants(pair);
        }
        Some((pair, Link { directed, bidirected }))
    }

    /// A neighbour, a neighbour's neighbour, a vertex whose error is correlated with this one's, or any.
    fn partner(&mut self, vertex: usize) -> Option<usize> {
        let (diagram, random) = (&self.diagram, &mut self.random);
        let mut near = |vertex| {
            let count = diagram.adjacents(vertex).count();
            diagram.adjacents(vertex).nth(random.random_range(0..count.max(1)))
        };
        let first = near(vertex);
        let second = first.and_then(near);
        match (self.random.random_range(0..100), first, second) {
            (0..60, Some(first), _) => Some(first),
            (60..80, _, Some(second)) if second != vertex => Some(second),
            (0..95, ..) => {
                let subset = self.subset();
                let tableau = &self.diagram.tableau;
                let pull =
                    |u| tableau.with_error(vertex, u).powi(2) / tableau.equations[u].variance;
                self.block.work += 6 * subset.len();
                strongest(subset.filter(|&u| u != vertex), pull)
            }
            _ => (0..self.data.size()).choose(&mut self.random),
        }
    }

    /// Every k-th vertex for a small random k, so that runners-up get their turn.
    fn subset(&mut self) -> std::iter::StepBy<std::ops::Range<usize>> {
        let stride = self.random.random_range(1..=6);
        (self.random.random_range(0..stride)..self.data.size()).step_by(stride)
    }

    /// Marks what descends from each of the pair once the edges into both are gone.
    fn mark_descendants(&mut self, pair: [usize; 2]) {
        self.marked.drain(..).for_each(|vertex| self.descent[vertex] = 0);
        for (root, bit) in pair.into_iter().zip([1, 2]) {
            let mut next = self.marked.len();
            self.marked.push(root);
            while let Some(&vertex) = self.marked.get(next) {
                for &child in &self.diagram.children[vertex] {
                    if self.descent[child] & bit == 0 && !pair.contains(&child) {
                        self.descent[child] |= bit;
                        self.marked.push(child);
                    }
                }
                next += 1;
            }
        }
        self.block.work += 8 * self.marked.len();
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
        if term.spouse {
            self.prices.bidirected
                [usize::from(spouses.any(|s| self.diagram.are_spouses(s, term.vertex)))]
        } else {
            self.prices.directed
                [usize::from(spouses.any(|s| self.diagram.has_arrow(term.vertex, s)))]
        }
    }

    /// Lists what each of the pair may use. Returns the change in price from the edges that they may
    /// not keep; none if one of those is required.
    fn offer(&mut self, pair: [usize; 2], link: Link) -> Option<f64> {
        self.fill_pool(pair);
        self.block.clear(pair);
        let within =
            [(1, 0, link.directed), (0, PARTNER, link.bidirected), (1, PARTNER, link.bidirected)];
        for (own, term, _) in within.into_iter().filter(|entry| entry.2) {
            let offer = Offer { term, price: 0.0, forced: true, held: false, chosen: true };
            self.block.sides[own].offers.push(offer);
        }
        let (mut lost, inherit) = (0.0, self.random.random_bool(INHERIT));
        for (own, vertex) in pair.into_iter().enumerate() {
            for at in 0..self.pool.len() {
                let (term, diagram) = (self.pool[at], &self.diagram);
                let (parent, spouse) = (
                    diagram.has_arrow(term.vertex, vertex),
                    diagram.are_spouses(vertex, term.vertex),
                );
                let held = if term.spouse { spouse } else { parent };
                let rival = if term.spouse {
                    parent || diagram.has_arrow(vertex, term.vertex)
                } else {
                    spouse
                };
                let price = self.price(vertex, term);
                let below = self.descent[term.vertex] & [3, 2][own] != 0;
                let (edge, possible) = if term.spouse {
                    let related = rival || self.descent[term.vertex] & [1, 2][own] != 0;
                    (Edge::bidirected(term.vertex, vertex), !(self.ancestral && related))
                } else {
                    (Edge::directed(term.vertex, vertex), !(below || self.ancestral && rival))
                };
                let forced = held && self.rules.constraints.requires(vertex, term.vertex);
                if possible && self.rules.allows(edge) {
                    let (term, price) =
                        (self.block.index(term), (price + self.jitter()) / self.weight);
                    let chosen = held || inherit && !rival;
                    self.block.sides[own].offers.push(Offer { term, price, forced, held, chosen });
                } else if forced {
                    return None;
                } else if held {
                    lost -= price;
                }
            }
        }
        self.block.work += 150 * self.pool.len();
        Some(lost)
    }

    /// The pair's parents and spouses, a few of them in the other role, and a promising stranger.
    fn fill_pool(&mut self, pair: [usize; 2]) {
        let mut pool = std::mem::take(&mut self.pool);
        pool.clear();
        let add = |pool: &mut Vec<Term>, vertex, spouse| {
            if !pair.contains(&vertex) && !pool.contains(&Term { vertex, spouse }) {
                pool.push(Term { vertex, spouse });
            }
        };
        for vertex in pair {
            self.diagram.parents(vertex).for_each(|parent| add(&mut pool, parent, false));
            self.diagram.spouses(vertex).for_each(|spouse| add(&mut pool, spouse, true));
        }
        let held = pool.len();
        for _ in 0..held.min(RECAST) {
            let Term { vertex, spouse } = pool[self.random.random_range(0..held)];
            add(&mut pool, vertex, !spouse);
        }
        let (own, subset) = (self.random.random_range(0..2), self.subset());
        self.block.work += 2 * subset.len();
        let row = self.diagram.tableau.with_variables(pair[own]);
        let strangers = subset.filter(|&u| self.descent[u] == 0 && !pair.contains(&u));
        if let Some(stranger) = strongest(strangers, |u| row[u].abs()) {
            [false, true].into_iter().for_each(|spouse| add(&mut pool, stranger, spouse));
        }
        self.pool = pool;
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
        let mut graph = self
            .data
            .schema
            .empty_graph()
            .with_edges(self.diagram.edges().filter(|e| !into_pair(e)));
        self.block.work += 2000 + 100 * (graph.len() + graph.edge_count());
        let edge = |own: usize, offer: &Offer| match self.block.terms[offer.term] {
            _ if offer.term == PARTNER => Edge::bidirected(pair[0], pair[1]),
            Term { vertex, spouse: true } => Edge::bidirected(vertex, pair[own]),
            Term { vertex, .. } => Edge::directed(vertex, pair[own]),
        };
        let mut chosen = (0..2).flat_map(|own| {
            self.block.sides[own]
                .offers
                .iter()
                .filter(|offer| offer.chosen)
                .map(move |offer| edge(own, offer))
        });
        chosen.all(|edge| graph.add_edge(edge).is_ok()) && Mag::new(graph).is_ok()
    }
}

fn strongest(vertices: impl Iterator<Item = usize>, pull: impl Fn(usize) -> f64) -> Option<usize> {
    vertices.map(|u| (pull(u), u)).reduce(|a, b| if b.0 > a.0 { b } else { a }).map(|best| best.1)
}

impl Chain for DiagramChain<'_> {
    fn advance(&mut self, work: f64, temperature: f64) {
        // Heat weakens the data but not the prices, or it would flood the graph with edges.
        (self.weight, self.noise) =
            (self.prices.weight / temperature.max(1.0), 2.0 * temperature.min(1.0));
        let size = self.data.size() as f64;
        self.credit += work * (15.0 * size.powi(3)).min(4e4 * size).max(1e3 * size);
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

    fn graph(&self) -> Option<Graph> {
        self.diagram.to_mag(self.data.schema.empty_graph())
    }
}
