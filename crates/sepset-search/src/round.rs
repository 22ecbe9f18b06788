//! Finding the best of many moves while refitting as few as possible.
//!
//! A scorer's bounds on the likelihood after a move bound its verdict. A move is refitted only if it
//! could still be the best, so the answer is the one that refitting everything would give.

use rayon::iter::Either;
use rayon::prelude::*;
use sepset_core::{Change, Decision, Move, Screen, Status, Verdict};

use crate::walk::Walk;

/// Ranks this close are a tie, which the earlier move wins.
const TIE: f64 = 1e-8;

/// The most refits between two prunings. It does not depend on the threads, so no result does.
const LARGEST_BATCH: usize = 16;

/// Closer bounds are sought if the first refit leaves this many moves in doubt.
const MANY: usize = 3;

pub(crate) struct Round {
    /// The index of the best accepted move, and its effect.
    pub best: Option<(usize, Change)>,
    /// The indices of the rejected moves; all of them only if that was asked for.
    pub rejected: Vec<usize>,
}

enum Knowledge {
    Exact(Result<Change, Status>),
    Bounded { at_best: Verdict, guess: f64, may_be_rejected: bool },
}

pub(crate) fn judge_all(walk: &mut Walk<'_>, moves: &[Move], find_rejected: bool) -> Round {
    let (criterion, control) = (walk.search.criterion, walk.search.control);
    let (scorer, needs) = (&*walk.scorer, criterion.needs());
    let evaluate = |index: usize| {
        let change = (!control.is_cancelled()).then(|| scorer.evaluate(&moves[index], needs));
        change.map(|change| (index, Knowledge::Exact(change)))
    };
    let bounded = |index: usize, screen: Screen| {
        let verdict = |log_likelihood| criterion.judge(&screen.assuming(log_likelihood));
        let may_be_rejected = find_rejected && !verdict(screen.at_least).accepted();
        let guess = criterion.judge(&screen.guess).rank;
        (index, Knowledge::Bounded { at_best: verdict(screen.at_most), guess, may_be_rejected })
    };
    let look = |index: usize| {
        // Bounds on a likelihood say nothing about a simulated p-value.
        match needs.exact.is_none().then(|| scorer.screen(&moves[index], needs)).flatten() {
            Some(screen) => Some(bounded(index, screen)),
            None => evaluate(index),
        }
    };

    let (mut accepted, mut rejected, mut failed, mut open) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut lowest = f64::INFINITY;
    let mut learnt: Vec<_> = (0..moves.len()).into_par_iter().filter_map(look).collect();
    let (mut batch_size, mut has_looked_closely) = (1, false);
    while !learnt.is_empty() {
        for (index, knowledge) in learnt {
            match knowledge {
                Knowledge::Exact(Err(status)) => failed.push((index, status)),
                Knowledge::Exact(Ok(change)) => match criterion.judge(&change) {
                    Verdict { decision: Decision::Accept, rank } => {
                        lowest = lowest.min(rank);
                        accepted.push((index, rank, change));
                    }
                    Verdict { decision: Decision::Reject, .. } => rejected.push(index),
                    Verdict { decision: Decision::NotTestable, .. } => {}
                },
                Knowledge::Bounded { at_best, guess, may_be_rejected } => match at_best.decision {
                    Decision::Accept => open.push((index, at_best.rank, guess, may_be_rejected)),
                    Decision::Reject => rejected.push(index),
                    Decision::NotTestable => {}
                },
            }
        }
        open.retain(|&(_, at_best, _, may_be_rejected)| may_be_rejected || at_best <= lowest + TIE);
        if batch_size > 1 && open.len() >= MANY && !has_looked_closely {
            has_looked_closely = true;
            let closer = |candidate: (usize, _, _, _)| match scorer
                .screen_closely(&moves[candidate.0], needs)
            {
                Some(screen) => Either::Left(bounded(candidate.0, screen)),
                None => Either::Right(candidate),
            };
            (learnt, open) = open.into_par_iter().partition_map(closer);
            if !learnt.is_empty() {
                continue;
            }
        }
        open.sort_by(|a, b| b.2.total_cmp(&a.2));
        let batch = open.split_off(open.len().saturating_sub(batch_size));
        learnt = batch.into_par_iter().filter_map(|candidate| evaluate(candidate.0)).collect();
        batch_size = LARGEST_BATCH.min(2 * batch_size);
    }

    failed.into_iter().for_each(|(index, status)| walk.skip(&moves[index], status));
    let tied = accepted.into_iter().filter(|&(_, rank, _)| rank <= lowest + TIE);
    let best = tied.min_by_key(|candidate| candidate.0).map(|(index, _, change)| (index, change));
    Round { best: best.filter(|_| !control.is_cancelled()), rejected }
}
