//! Hill climbing in sweeps, for problems with too many moves to rescore them all at each step.
//!
//! A sweep screens every move once, then works down the queue of promising ones. The move at the
//! head is screened again, and goes back if it is no longer the best (lazy greedy search).

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sepset_core::{Criterion, Move, MoveKind, Scorer};

use crate::walk::Walk;

/// A move must lower the score by this much, so that rounding cannot make a cycle.
pub(crate) const LEAST_GAIN: f64 = 1e-6;

/// Which moves a climb refits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Care {
    /// Those that are not far from looking like a gain.
    Promising,
    /// All that the bounds cannot rule out.
    Thorough,
}

struct Queued {
    rank: f64,
    index: usize,
    /// How many moves the sweep had made when the rank was computed.
    age: usize,
}

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.total_cmp(&self.rank).then(other.index.cmp(&self.index))
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Queued {}

/// Climbs to a local optimum, leaving the frozen pairs of vertices as they are.
pub(crate) fn climb(walk: &mut Walk<'_>, care: Care, frozen: &[(usize, usize)]) {
    const NEIGHBORHOODS: [&[MoveKind]; 2] =
        [&[MoveKind::Delete, MoveKind::Add], &[MoveKind::Rearrange]];
    let mut setbacks = Setbacks::default();
    while !walk.cancelled()
        && NEIGHBORHOODS.iter().any(|kinds| sweep(walk, kinds, care, frozen, &mut setbacks))
    {}
}

/// For each move that a refit showed to be a loss, the guessed rank below which it is tried again.
type Setbacks = FxHashMap<Move, f64>;

/// Says whether it made a move.
fn sweep(
    walk: &mut Walk<'_>,
    kinds: &[MoveKind],
    care: Care,
    frozen: &[(usize, usize)],
    setbacks: &mut Setbacks,
) -> bool {
    let (criterion, control) = (walk.search.criterion, walk.search.control);
    let mut moves: Vec<Move> = kinds.iter().flat_map(|&kind| walk.scorer.moves(kind)).collect();
    moves.retain(|step| step.edits().all(|edit| !frozen.contains(&edit.pair())));
    let scorer = &*walk.scorer;
    let queued = moves.par_iter().enumerate().filter(|_| !control.is_cancelled()).filter_map(
        |(index, step)| {
            Some(Queued { rank: promise(scorer, criterion, step, care)?, index, age: 0 })
        },
    );
    let mut queue = BinaryHeap::from(queued.collect::<Vec<_>>());
    let mut made = 0;
    while let Some(head) = queue.pop().filter(|_| !walk.cancelled()) {
        let step = &moves[head.index];
        if head.age < made {
            let rank =
                walk.scorer.allows(step).then(|| promise(&*walk.scorer, criterion, step, care));
            queue.extend(rank.flatten().map(|rank| Queued { rank, index: head.index, age: made }));
        } else if setbacks.get(step).is_none_or(|&retry_below| head.rank < retry_below)
            && let Some(change) = walk.evaluate(step)
        {
            let verdict = criterion.judge(&change);
            if care == Care::Promising && !verdict.accepted() {
                setbacks.insert(step.clone(), head.rank - 0.5 * verdict.rank);
            }
            made += usize::from(
                verdict.accepted() && verdict.rank < -LEAST_GAIN && walk.take(step, &change),
            );
        }
    }
    made > 0
}

/// The likely rank of a move that is worth refitting.
fn promise(scorer: &dyn Scorer, criterion: &dyn Criterion, step: &Move, care: Care) -> Option<f64> {
    let Some(screen) = scorer.screen(step, criterion.needs()) else {
        return match scorer.evaluate(step, criterion.needs()) {
            Ok(change) => Some(criterion.judge(&change))
                .filter(|verdict| verdict.accepted())
                .map(|verdict| verdict.rank),
            // It is tried last, so that the walk lists it as skipped.
            Err(_) => Some(f64::INFINITY),
        };
    };
    let (before, guess) = (screen.guess.before.log_likelihood, screen.guess.after.log_likelihood);
    let hope = match care {
        Care::Promising => screen.at_most.min(guess + 0.5 * (guess - before).abs() + 0.5),
        Care::Thorough => screen.at_most,
    };
    criterion.judge(&screen.assuming(hope)).accepted().then(|| criterion.judge(&screen.guess).rank)
}
