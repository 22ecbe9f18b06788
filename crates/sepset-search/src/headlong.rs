//! Headlong selection: make the first accepted deletion, not the best.

use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use sepset_core::{Decision, Move, MoveKind, Outcome, Result, Search, Strategy, random};

use crate::walk::Walk;

/// From the largest graph, or the start, tries the edges in a random order and deletes each one
/// whose deletion is accepted. Other seeds show other models that the data do not reject.
#[derive(Clone, Copy, Debug, Default)]
pub struct Headlong {
    /// Never offer an edge again once its deletion was rejected. Default: off.
    pub coherent: bool,
}

impl Strategy for Headlong {
    fn name(&self) -> &str {
        "headlong"
    }

    fn search(&self, search: &Search<'_>) -> Result<Outcome> {
        let mut walk = Walk::new(search, search.open_high()?);
        let mut generator = random::stream(search.seed, 0);
        let mut barred = FxHashSet::<Move>::default();
        let mut deleted_any = true;
        while std::mem::take(&mut deleted_any) {
            let mut moves = walk.scorer.moves(MoveKind::Delete);
            moves.shuffle(&mut generator);
            for step in moves {
                if walk.cancelled() || barred.contains(&step) || !walk.scorer.allows(&step) {
                    continue;
                }
                let Some(change) = walk.evaluate(&step) else { continue };
                match search.criterion.judge(&change).decision {
                    Decision::Accept => deleted_any |= walk.take(&step, &change),
                    Decision::Reject if self.coherent => _ = barred.insert(step),
                    _ => {}
                }
            }
        }
        Ok(walk.finish())
    }
}
