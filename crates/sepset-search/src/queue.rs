//! The promising moves of one sweep, best first (lazy greedy search).
//!
//! All moves are screened once. After the graph has changed, the move at the head is screened again,
//! and goes back if it is no longer the best.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use sepset_core::{Criterion, Move, Scorer};

use crate::walk::Walk;

/// Which moves a climb refits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Care {
    /// Those that are not far from looking like a gain.
    Promising,
    /// All that the bounds cannot rule out.
    Thorough,
}

#[derive(Clone, Copy)]
pub(crate) struct Queued<'m> {
    pub step: &'m Move,
    pub rank: f64,
    /// Whether the rank is a guess, because the move needs a refit.
    pub is_guess: bool,
    index: usize,
    /// The queue's age when the rank was computed.
    age: usize,
}

impl Ord for Queued<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.total_cmp(&self.rank).then(other.index.cmp(&self.index))
    }
}

impl PartialOrd for Queued<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Queued<'_> {}

pub(crate) struct Queue<'m> {
    heap: BinaryHeap<Queued<'m>>,
    care: Care,
    /// How often the graph has changed since the queue was made.
    pub age: usize,
}

impl<'m> Queue<'m> {
    pub fn new(walk: &Walk<'_>, moves: &'m [Move], care: Care) -> Self {
        let (scorer, search) = (&*walk.scorer, &walk.search);
        let queued = |(index, step)| {
            let (rank, is_guess) = promise(scorer, search.criterion, step, care)?;
            Some(Queued { step, rank, is_guess, index, age: 0 })
        };
        let moves = moves.par_iter().enumerate().filter(|_| !search.control.is_cancelled());
        Self { heap: moves.filter_map(queued).collect::<Vec<_>>().into(), care, age: 0 }
    }

    /// The best legal move, with its rank in the current graph, unless that is above `worst`.
    pub fn pop(&mut self, walk: &Walk<'_>, worst: f64) -> Option<Queued<'m>> {
        while self.heap.peek()?.rank <= worst && !walk.cancelled() {
            let head = self.heap.pop()?;
            if head.age == self.age {
                return Some(head);
            }
            if walk.scorer.allows(head.step)
                && let Some((rank, is_guess)) =
                    promise(&*walk.scorer, walk.search.criterion, head.step, self.care)
            {
                self.heap.push(Queued { rank, is_guess, age: self.age, ..head });
            }
        }
        None
    }

    pub fn put_back(&mut self, moves: impl IntoIterator<Item = Queued<'m>>) {
        self.heap.extend(moves);
    }
}

/// The likely rank of a move that is worth refitting, and whether that is a guess.
fn promise(
    scorer: &dyn Scorer,
    criterion: &dyn Criterion,
    step: &Move,
    care: Care,
) -> Option<(f64, bool)> {
    let Some(screen) = scorer.screen(step, criterion.needs()) else {
        return match scorer.evaluate(step, criterion.needs()) {
            Ok(change) => Some(criterion.judge(&change))
                .filter(|verdict| verdict.accepted())
                .map(|verdict| (verdict.rank, false)),
            // It is tried last, so that the walk lists it as skipped.
            Err(_) => Some((f64::INFINITY, false)),
        };
    };
    let (before, guess) = (screen.guess.before.log_likelihood, screen.guess.after.log_likelihood);
    let hope = match care {
        Care::Promising => screen.at_most.min(guess + 0.5 * (guess - before).abs() + 0.5),
        Care::Thorough => screen.at_most,
    };
    let is_worth_it = criterion.judge(&screen.assuming(hope)).accepted();
    is_worth_it.then(|| (criterion.judge(&screen.guess).rank, true))
}
