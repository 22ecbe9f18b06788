//! The fewest observations whose removal flips an edge.
//!
//! Observations are removed greedily by their support for the pair, in batches that grow by half,
//! and both models are refitted after each. Once the pair's own test turns, whole searches take
//! over, and bisect for the shortest part of that sequence that flips it. The result is an upper
//! bound on the fewest there are.

use std::collections::BTreeMap;

use sepset_core::Result;
use sepset_graph::Edge;

use super::alter::Alteration;
use super::effects::{Screen, SingleRows};
use super::pairs::Pair;
use super::{Analysis, Flip, largest};

/// The searches that one pair is expected to need.
const SEARCHES_PER_PAIR: usize = 5;

/// The candidates from which this many observations are chosen.
pub(super) fn pool(removed: f64) -> usize {
    (removed as usize).saturating_mul(3).saturating_add(200)
}

pub(super) struct Attempt {
    pub searched: bool,
    pub found: Option<Flip>,
}

/// A removal and the graph that it leads to.
type Found = (Alteration, Vec<Edge>);

/// Observations in the order of their removal.
#[derive(Default)]
struct Sequence {
    steps: Vec<(usize, f64)>,
    taken: BTreeMap<usize, f64>,
    total: f64,
}

impl Sequence {
    /// Takes from a row until it is used up or the sequence has `target` observations.
    fn take(&mut self, row: usize, weight: f64, target: f64) {
        let taken = self.taken.get(&row).copied().unwrap_or(0.0);
        let more = (weight - taken).min(target - self.total);
        if more > 0.0 {
            self.steps.push((row, more));
            self.taken.insert(row, taken + more);
            self.total += more;
        }
    }

    fn first(&self, observations: f64) -> Alteration {
        let mut first = Self::default();
        for &(row, weight) in &self.steps {
            first.take(row, first.taken.get(&row).unwrap_or(&0.0) + weight, observations);
        }
        Alteration { removed: first.taken.into_iter().collect(), replacement: None }
    }
}

fn size(alteration: &Alteration) -> f64 {
    alteration.removed.iter().map(|(_, weight)| weight).sum()
}

fn flips(pair: &Pair, edges: &[Edge]) -> bool {
    edges.binary_search_by_key(&pair.ends, |edge| edge.pair()).is_ok() != pair.present
}

impl Analysis<'_> {
    pub(super) fn flips(
        &self,
        screen: &Screen,
        rows: &SingleRows,
        most: f64,
    ) -> Result<Vec<Attempt>> {
        let known = self.data.pipeline.knowledge.resolve(self.data.table.schema())?;
        let is_open = |&at: &usize| {
            let (pair, (a, b)) = (&self.pairs[at], self.pairs[at].ends);
            pair.tested.is_some()
                && if pair.present { !known.requires(a, b) } else { known.allows_adjacency(a, b) }
                && !rows.flips.iter().any(|(_, edges)| flips(pair, edges))
        };
        let open = (0..self.pairs.len()).filter(is_open);
        let chosen = largest(self.searches.div_ceil(SEARCHES_PER_PAIR), open, |&at| {
            -self.pairs[at].distance()
        });
        let sought = self.each("edges tried", &chosen, |&at| {
            let found = self.seek(
                &self.pairs[at],
                &screen.rankings[at].supporters,
                rows.strongest[at],
                most,
            );
            Some(found.filter(|(removal, edges)| self.confirms(removal, edges)))
        });

        // Rows that were removed to flip one pair may flip another too.
        let mut found: Vec<Found> = rows
            .flips
            .iter()
            .map(|(row, edges)| (self.data.without(*row), edges.clone()))
            .collect();
        let mut searched = vec![false; self.pairs.len()];
        for (at, sought) in chosen.into_iter().zip(sought) {
            searched[at] = sought.is_some();
            found.extend(sought.flatten());
        }
        let attempt = |(pair, searched): (&Pair, bool)| {
            let flipping = found.iter().filter(|(_, edges)| flips(pair, edges));
            let best = largest(1, flipping, |(removal, _)| -size(removal)).pop();
            Attempt {
                searched: searched || best.is_some(),
                found: best.map(|best| self.describe(best)),
            }
        };
        Ok(self.pairs.iter().zip(searched).map(attempt).collect())
    }

    fn describe(&self, (removal, edges): &Found) -> Flip {
        let (table, removed) = (self.data.table, &removal.removed);
        Flip {
            observations: size(removal),
            rows: removed.iter().map(|&(row, _)| table.row_number(row)).collect(),
            counts: table.weights().map(|_| removed.iter().map(|&(_, weight)| weight).collect()),
            change: self.change_to(edges),
        }
    }

    fn seek(
        &self,
        pair: &Pair,
        supporters: &[usize],
        strongest: Option<usize>,
        most: f64,
    ) -> Option<Found> {
        let search = |sequence: &Sequence, observations: f64| {
            let removal = sequence.first(observations);
            self.search(&removal).filter(|edges| flips(pair, edges)).map(|edges| (removal, edges))
        };
        let mut sequence = Sequence::default();
        let first = strongest.or(supporters.first().copied())?;
        sequence.take(first, self.data.table.weight(first), 1.0);
        // The most observations that a search has shown to be too few, and the batch before this one.
        let (mut too_few, mut before) = (0.0, 0.0);
        let mut best = loop {
            let (total, moments) =
                (sequence.total, self.data.quick(&sequence.first(sequence.total)));
            let target = (1.5 * total).ceil().min(most);
            let next =
                moments.as_ref().ok().filter(|_| target > total && !self.control.is_cancelled());
            let next = next.and_then(|moments| self.rerank(pair, moments, supporters, target));
            let change = self.tester.retest(moments, [pair]).pop().flatten();
            let has_turned =
                change.and_then(|change| self.tester.prefers_edge(change)) != Some(pair.present);
            next.into_iter()
                .flatten()
                .for_each(|row| sequence.take(row, self.data.table.weight(row), target));
            let is_last = sequence.total == total;
            if has_turned || is_last {
                match search(&sequence, total) {
                    Some(found) => break found,
                    None if is_last => return None,
                    None => too_few = total,
                }
            }
            before = total;
        };
        let mut probe = before;
        while size(&best.0) - too_few > 1.0 && !self.control.is_cancelled() {
            if probe <= too_few || probe >= size(&best.0) {
                probe = f64::midpoint(too_few, size(&best.0)).round().max(too_few + 1.0);
            }
            match search(&sequence, probe) {
                Some(found) => best = found,
                None => too_few = probe,
            }
        }
        Some(best)
    }

    /// The likeliest candidates, by their support under models fitted to these moments.
    fn rerank(
        &self,
        pair: &Pair,
        moments: &sepset_core::Moments,
        supporters: &[usize],
        target: f64,
    ) -> Option<Vec<usize>> {
        let candidates = &supporters[..supporters.len().min(pool(target))];
        let rows = crate::rows::Rows::of(self.data.table, candidates).into_table().ok()?;
        let selected =
            self.tester.model(moments, None).and_then(|model| model.log_densities(&rows)).ok()?;
        let support = self.tester.support(pair, moments, &rows, &selected)?;
        let order = largest(usize::MAX, 0..candidates.len(), |&at| support[at]);
        Some(order.into_iter().map(|at| candidates[at]).collect())
    }
}
