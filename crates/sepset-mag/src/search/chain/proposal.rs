//! What a step of the chain tries: a pair, the edges within it, and the offers to each of the two.

use rand::RngExt;
use rand::seq::IteratorRandom;
use sepset_graph::Edge;

use super::{DiagramChain, Link};
use crate::search::block::{Offer, PARTNER, Term};

/// The share of steps in which each of the pair starts with the other's edges too, and shrinks.
const INHERIT: f64 = 0.2;
/// How many parents a step offers as spouses, or spouses as parents.
const RECAST: usize = 4;

/// The bits that mark the descendants of the first and of the second of the pair.
const DESCENDS: [u8; 2] = [1, 2];

/// An edge that a vertex might have.
struct Standing {
    /// Whether it has it now.
    held: bool,
    /// Whether another kind of edge joins the same two.
    rival: bool,
    /// Whether it may have it after the step.
    possible: bool,
}

impl DiagramChain<'_> {
    /// A pair and its new link, with their descendants marked.
    pub(super) fn propose(&mut self) -> Option<([usize; 2], Link)> {
        let a = self.random.random_range(0..self.data.size());
        let b = self.partner(a).filter(|&b| b != a)?;
        let mut pair = if self.random.random() { [a, b] } else { [b, a] };
        // In percent: an arrow, a confounder, no edge, and both an arrow and a confounder.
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
        let reversed =
            self.diagram.parents(pair[0]).any(|parent| self.descent[parent] & DESCENDS[1] != 0);
        // With no arrow to impose an order, mostly keep the one that the two have.
        if reversed && !directed && self.random.random_bool(0.8) {
            pair.swap(0, 1);
            self.mark_descendants(pair);
        }
        Some((pair, Link { directed, bidirected }))
    }

    /// A neighbour, a neighbour's neighbour, a vertex with a correlated error, or any vertex.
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
        for (root, bit) in pair.into_iter().zip(DESCENDS) {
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

    /// Lists what each of the pair may use. Returns the change in price from the edges that they may
    /// not keep; none if one of those is required.
    pub(super) fn offer(&mut self, pair: [usize; 2], link: Link) -> Option<f64> {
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
                let term = self.pool[at];
                let Standing { held, rival, possible } = self.standing(own, vertex, term);
                let price = self.price(vertex, term);
                let forced = held && self.rules.constraints.requires(vertex, term.vertex);
                if possible {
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

    /// How a term stands with the first or second of the pair.
    fn standing(
        &self,
        own: usize,
        vertex: usize,
        Term { vertex: other, spouse }: Term,
    ) -> Standing {
        let is_parent = self.diagram.has_arrow(other, vertex);
        let is_spouse = self.diagram.are_spouses(vertex, other);
        if spouse {
            let rival = is_parent || self.diagram.has_arrow(vertex, other);
            let related = rival || self.descent[other] & DESCENDS[own] != 0;
            let allowed = self.rules.allows(Edge::bidirected(other, vertex));
            return Standing {
                held: is_spouse,
                rival,
                possible: allowed && !(self.ancestral && related),
            };
        }
        // The first may not descend from the second either, or the two could close a cycle together.
        let cyclic = self.descent[other] & (DESCENDS[own] | DESCENDS[1]) != 0;
        let allowed = !cyclic && self.rules.allows(Edge::directed(other, vertex));
        Standing {
            held: is_parent,
            rival: is_spouse,
            possible: allowed && !(self.ancestral && is_spouse),
        }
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
}

fn strongest(vertices: impl Iterator<Item = usize>, pull: impl Fn(usize) -> f64) -> Option<usize> {
    vertices.map(|u| (pull(u), u)).reduce(|a, b| if b.0 > a.0 { b } else { a }).map(|best| best.1)
}
