//! Stepwise selection: make the best accepted move until there is none.

use rustc_hash::FxHashSet;
use sepset_core::{Move, MoveKind, Outcome, Result, Search, Strategy};

use crate::round::judge_all;
use crate::walk::{Walk, require_score};

/// From the largest graph, or the start, takes the best deletion at each step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backward {
    /// Never offer an edge again once its deletion was rejected. Default: off.
    pub coherent: bool,
}

/// From the smallest graph, or the start, takes the best addition at each step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forward {
    /// Never offer an edge again once its addition was rejected. Default: off.
    pub coherent: bool,
}

/// From the smallest graph, or the start, takes the best addition or deletion at each step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Both;

impl Strategy for Backward {
    fn name(&self) -> &str {
        "backward"
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let mut walk = Walk::new(search, search.open_high()?);
        step_while_accepted(&mut walk, &[MoveKind::Delete], self.coherent);
        Ok(walk.finish())
    }
}

impl Strategy for Forward {
    fn name(&self) -> &str {
        "forward"
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let mut walk = Walk::new(search, search.open_low()?);
        step_while_accepted(&mut walk, &[MoveKind::Add], self.coherent);
        Ok(walk.finish())
    }
}

impl Strategy for Both {
    fn name(&self) -> &str {
        "both"
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let mut walk = Walk::new(search, search.open_low()?);
        require_score(search, &*walk.scorer, self.name())?;
        step_while_accepted(&mut walk, &[MoveKind::Delete, MoveKind::Add], false);
        Ok(walk.finish())
    }
}

pub(crate) fn step_while_accepted(walk: &mut Walk<'_>, kinds: &[MoveKind], coherent: bool) {
    let mut barred = FxHashSet::<Move>::default();
    // Rounding could make both a move and its reverse look like gains, so none is made too often.
    let mut steps_left = 4 * walk.scorer.graph().len().pow(2);
    while steps_left > 0 {
        let mut moves: Vec<Move> = kinds.iter().flat_map(|&kind| walk.scorer.moves(kind)).collect();
        moves.retain(|step| !barred.contains(step));
        let round = judge_all(walk, &moves, coherent);
        if coherent {
            barred.extend(round.rejected.iter().map(|&index| moves[index].clone()));
        }
        let Some((index, change)) = round.best else { return };
        if !walk.take(&moves[index], &change) {
            barred.insert(moves[index].clone());
        }
        steps_left -= 1;
    }
}
