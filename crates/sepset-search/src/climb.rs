//! Hill climbing in sweeps, for problems with too many moves to rescore them all at each step.
//!
//! A sweep works down a [`Queue`] of promising moves. In a large graph, where each refit is costly,
//! it makes likely gains in bundles with one refit, and checks likely losses in parallel.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sepset_core::{Change, Move, MoveKind};

use crate::queue::{Care, Queue, Queued};
use crate::walk::Walk;

/// A move must lower the score by this much, so that rounding cannot make a cycle.
pub(crate) const LEAST_GAIN: f64 = 1e-6;

/// Up to this many variables, moves are taken one at a time.
const SMALL: usize = 16;

/// A bundle's moves promise at least this share of what its best does. Weaker ones are often only
/// echoes of an edge that is still missing.
const BUNDLED_SHARE: f64 = 0.5;

/// A sweep ends when its moves promise less than this share of what its best did, since a new one
/// may then find better moves that were no gain before.
const SWEPT_SHARE: f64 = 0.25;

/// Guesses at a rank that differ by less than this are as good as each other.
const NEAR: f64 = 4.0;

/// The most moves that are checked at once. It does not depend on the threads, so no result does.
const MOST_AT_ONCE: usize = 8;

/// Climbs to a local optimum, leaving the frozen pairs of vertices as they are.
pub(crate) fn climb(walk: &mut Walk<'_>, care: Care, frozen: &[(usize, usize)]) {
    const NEIGHBORHOODS: [&[MoveKind]; 2] =
        [&[MoveKind::Delete, MoveKind::Add], &[MoveKind::Rearrange]];
    let is_large = care == Care::Promising && walk.scorer.graph().len() > SMALL;
    let mut climb = Climb { walk, care, frozen, is_large, setbacks: FxHashMap::default() };
    while !climb.walk.cancelled() && NEIGHBORHOODS.iter().any(|kinds| climb.sweep(kinds)) {}
}

struct Climb<'c, 'a> {
    walk: &'c mut Walk<'a>,
    care: Care,
    frozen: &'c [(usize, usize)],
    is_large: bool,
    /// For each move that proved a loss, the guessed rank below which it is tried again.
    setbacks: FxHashMap<Move, f64>,
}

impl Climb<'_, '_> {
    /// Says whether it made a move.
    fn sweep(&mut self, kinds: &[MoveKind]) -> bool {
        let mut moves: Vec<Move> =
            kinds.iter().flat_map(|&kind| self.walk.scorer.moves(kind)).collect();
        moves.retain(|step| step.edits().all(|edit| !self.frozen.contains(&edit.pair())));
        let mut queue = Queue::new(self.walk, &moves, self.care);
        let size = self.walk.scorer.graph().len();
        let (mut most_bundled, mut at_once) = (size, 1);
        let mut best = 0.0f64;
        while let Some(head) = self.next(&mut queue, f64::INFINITY) {
            best = best.min(head.rank);
            let is_costly = self.is_large && head.is_guess;
            if is_costly && queue.age > 0 && head.rank > SWEPT_SHARE * best + NEAR {
                break;
            }
            let is_likely = is_costly && head.rank < 0.0 && head.step.single().is_some();
            let worst = (BUNDLED_SHARE * head.rank + NEAR).min(0.0);
            let mut group =
                self.group(&mut queue, head, worst, if is_likely { most_bundled } else { 1 });
            let is_bundle = group.len() > 1;
            if !is_bundle {
                group = self.group(&mut queue, head, f64::INFINITY, at_once);
            }
            let mut gains = self.gains(&mut queue, &group, is_bundle);
            if gains.is_empty() {
                at_once = if self.is_large { MOST_AT_ONCE.min(2 * at_once) } else { 1 };
                continue;
            }
            if !self.take_together(&gains) {
                if is_bundle {
                    most_bundled = gains.len().div_ceil(2);
                    queue.put_back(gains);
                    continue;
                }
                queue.put_back(gains.drain(1..));
                if !self.take_together(&gains) {
                    continue;
                }
            }
            queue.age += 1;
            (most_bundled, at_once) = (size.min(2 * most_bundled), at_once.div_ceil(2));
        }
        queue.age > 0
    }

    fn next<'m>(&self, queue: &mut Queue<'m>, worst: f64) -> Option<Queued<'m>> {
        std::iter::from_fn(|| queue.pop(self.walk, worst))
            .find(|head| self.setbacks.get(head.step).is_none_or(|&retry| head.rank < retry))
    }

    /// The head and the moves after it, down to a rank and up to a number.
    fn group<'m>(
        &self,
        queue: &mut Queue<'m>,
        head: Queued<'m>,
        worst: f64,
        most: usize,
    ) -> Vec<Queued<'m>> {
        let rest = std::iter::from_fn(|| self.next(queue, worst));
        std::iter::once(head).chain(rest).take(most).collect()
    }

    /// Makes several moves as one, if together they are a gain.
    fn take_together(&mut self, bundle: &[Queued<'_>]) -> bool {
        let (scorer, needs) = (&self.walk.scorer, self.walk.search.criterion.needs());
        let joint = bundle.iter().map(|queued| queued.step.clone()).reduce(Move::and);
        joint.filter(|step| scorer.allows(step)).is_some_and(|step| {
            let change = self.walk.scorer.evaluate(&step, needs);
            change.is_ok_and(|change| self.is_gain(&change) && self.walk.take(&step, &change))
        })
    }

    /// Checks some moves side by side, and gives the gains that share no vertex. Those of a bundle
    /// are not refitted, and count as gains unless a bound says otherwise.
    fn gains<'m>(
        &mut self,
        queue: &mut Queue<'m>,
        group: &[Queued<'m>],
        is_bundle: bool,
    ) -> Vec<Queued<'m>> {
        let (scorer, needs) = (&self.walk.scorer, self.walk.search.criterion.needs());
        let check = |queued: &Queued<'_>| {
            let settled = (group.len() > 1).then(|| self.settling_bound(queued.step)).flatten();
            settled.map(Ok).or_else(|| (!is_bundle).then(|| scorer.evaluate(queued.step, needs)))
        };
        let changes: Vec<_> = group.par_iter().with_max_len(1).map(check).collect();
        let (mut gains, mut used) = (Vec::new(), FxHashSet::default());
        for (&queued, change) in group.iter().zip(changes) {
            match change {
                Some(Err(status)) => self.walk.skip(queued.step, status),
                Some(Ok(change)) if !self.is_gain(&change) => {
                    let verdict = self.walk.search.criterion.judge(&change);
                    if self.care == Care::Promising && !verdict.accepted() {
                        self.setbacks.insert(queued.step.clone(), queued.rank - 0.5 * verdict.rank);
                    }
                }
                _ if claim(&mut used, queued.step) => gains.push(queued),
                _ => queue.put_back([queued]),
            }
        }
        gains
    }

    /// A move's effect at best, if its bounds agree on whether it is a gain.
    fn settling_bound(&self, step: &Move) -> Option<Change> {
        let screen = self.walk.scorer.screen_closely(step, self.walk.search.criterion.needs())?;
        let [at_worst, at_best] = [screen.at_least, screen.at_most].map(|end| screen.assuming(end));
        (self.is_gain(&at_worst) == self.is_gain(&at_best)).then_some(at_best)
    }

    fn is_gain(&self, change: &Change) -> bool {
        let verdict = self.walk.search.criterion.judge(change);
        verdict.accepted() && verdict.rank < -LEAST_GAIN
    }
}

/// Marks a move's vertices as used, and says whether none was before. A move that has to wait thus
/// still bars weaker ones at its vertices, which may be its echoes.
fn claim(used: &mut FxHashSet<usize>, step: &Move) -> bool {
    let ends = || step.edits().flat_map(|edit| <[usize; 2]>::from(edit.pair()));
    let is_apart = ends().all(|end| !used.contains(&end));
    used.extend(ends());
    is_apart
}
