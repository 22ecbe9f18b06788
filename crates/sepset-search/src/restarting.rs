//! The default search for undirected graphs: climbs from both ends, then iterated local search.

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use sepset_core::{Error, Move, MoveKind, Outcome, Result, Search, Strategy, random};

use crate::climb::{LEAST_GAIN, climb};
use crate::queue::Care;
use crate::stepwise::step_while_accepted;
use crate::walk::{Walk, require_score};

/// Up to this many variables, forward and backward selection are run in full and then improved, so
/// the result is never worse than theirs.
const STEPWISE_LIMIT: usize = 16;

/// Up to this many variables, a climb from the largest graph is affordable.
const DESCENT_LIMIT: usize = 32;

/// That graph may have this many parameters or, in a small problem, one for each row.
const DESCENT_PARAMETERS: f64 = 600.0;

/// Restarts run this many at a time, whatever the number of threads.
const RESTARTS_AT_ONCE: u64 = 4;

/// Adds, deletes and swaps edges from several starts, then disturbs the best graph and climbs again.
#[derive(Clone, Copy, Debug)]
pub struct Restarting {
    effort: f64,
}

impl Default for Restarting {
    fn default() -> Self {
        Self { effort: 1.0 }
    }
}

impl Restarting {
    /// Scales the number of restarts, and the largest refit, by `effort`, which is 1 by default.
    ///
    /// # Errors
    /// If it is not a positive number.
    pub fn new(effort: f64) -> Result<Self> {
        if effort > 0.0 && effort.is_finite() {
            return Ok(Self { effort });
        }
        Err(Error::BadSetting { name: "effort", value: effort, range: "a positive number" })
    }

    /// How many rounds of restarts may fail in a row. Each costs about p² moves, so large problems
    /// get none unless the effort is raised.
    fn patience(&self, variables: usize) -> u64 {
        (self.effort * (800.0 / (variables * variables) as f64).min(6.0)) as u64
    }

    /// The first walks, each with the direction in which it sets out.
    fn starts<'a>(&self, search: &Search<'a>) -> Result<Vec<(Walk<'a>, Option<MoveKind>)>> {
        let low = search.open_low()?;
        require_score(search, &*low, self.name())?;
        if search.start.is_some() {
            return Ok(vec![(Walk::new(search, low), None)]);
        }
        let mut others: Vec<_> = low
            .starts(search.criterion, self.effort, search.seed)
            .iter()
            .map(|graph| (search.open(graph).ok(), None))
            .collect();
        if low.graph().len() <= DESCENT_LIMIT {
            // With more parameters than rows, a descent is long and ends among memorised cells.
            let rows = if low.graph().len() <= STEPWISE_LIMIT { low.sample().n } else { 0.0 };
            let most_parameters = rows.max(DESCENT_PARAMETERS);
            let high = search
                .open_high()
                .ok()
                .filter(|high| high.summary().parameters.total() <= most_parameters);
            others.push((high, Some(MoveKind::Delete)));
        }
        // A start that cannot be fitted is only a start fewer.
        let opened = others
            .into_iter()
            .filter_map(|(scorer, kind)| Some((Walk::new(search, scorer?), kind)));
        Ok([(Walk::new(search, low), Some(MoveKind::Add))].into_iter().chain(opened).collect())
    }
}

impl Strategy for Restarting {
    fn name(&self) -> &str {
        "default"
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let variables = search.moments.schema.len();
        let small = variables <= STEPWISE_LIMIT;
        let mut walks = self.starts(search)?;
        walks.par_iter_mut().for_each(|(walk, direction)| {
            walk.scorer.limit_refits(self.effort);
            if let Some(kind) = direction.filter(|_| small) {
                step_while_accepted(walk, &[kind], false);
            }
            climb(walk, Care::Promising, &[]);
        });
        let mut best = walks.remove(0).0;
        for (walk, _) in walks {
            if walk.score() < best.score() - LEAST_GAIN {
                best = walk;
            }
        }

        let (mut round, mut failures) = (0, 0);
        while failures < self.patience(variables) && !best.cancelled() {
            let tasks = round * RESTARTS_AT_ONCE..(round + 1) * RESTARTS_AT_ONCE;
            let restarts: Vec<_> = tasks.into_par_iter().map(|task| restart(&best, task)).collect();
            (round, failures) = (round + 1, failures + 1);
            if let Some((score, outcome)) =
                restarts.into_iter().reduce(|a, b| if b.0 < a.0 - LEAST_GAIN { b } else { a })
                && score < best.score() - LEAST_GAIN
            {
                best.follow(outcome)?;
                failures = 0;
            }
        }
        if small {
            climb(&mut best, Care::Thorough, &[]);
        }
        Ok(best.finish())
    }
}

/// Disturbs a local optimum, climbs without undoing the disturbance, and then climbs freely.
fn restart(from: &Walk<'_>, task: u64) -> (f64, Outcome) {
    let mut walk = from.branch();
    let mut generator = random::stream(walk.search.seed, task);
    let mut frozen = Vec::new();
    let restarted = walk
        .scorer
        .perturbed(generator.random())
        .is_some_and(|graph| walk.scorer.reset(&graph).is_ok());
    if !restarted {
        // Rival explanations of a variable differ in several of its edges at once.
        let vertex = generator.random_range(0..walk.scorer.graph().len() as u64) as usize;
        let at_vertex = |step: &Move| {
            step.edits().any(|edit| edit.pair().0 == vertex || edit.pair().1 == vertex)
        };
        let kind = if task % 4 == 3 { MoveKind::Add } else { MoveKind::Delete };
        for _ in 0..generator.random_range(1..=4u32) {
            let mut moves = walk.scorer.moves(kind);
            moves.shuffle(&mut generator);
            let Some(step) = moves.iter().find(|step| at_vertex(step)).or(moves.first()) else {
                break;
            };
            if walk.evaluate(step).is_some_and(|change| walk.take(step, &change)) {
                frozen.extend(step.edits().map(|edit| edit.pair()));
            }
        }
        climb(&mut walk, Care::Promising, &frozen);
    }
    climb(&mut walk, Care::Promising, &[]);
    (walk.score(), walk.finish())
}
