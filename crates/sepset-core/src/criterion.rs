//! The third seam: judging moves and models.

use crate::{Change, Sample, Summary};

/// Ranks and accepts moves.
///
/// A score criterion implements [`score`](Self::score). A test has no score, overrides
/// [`judge`](Self::judge), and runs only in one-way searches. Either way, a higher likelihood after a
/// move must never make its verdict worse: searches rely on that to skip refits.
pub trait Criterion: Send + Sync {
    /// The name shown in reports.
    fn name(&self) -> &str;

    /// A model's score, where lower is better; always none for a test.
    fn score(&self, model: &Summary, sample: &Sample) -> Option<f64>;

    /// Judges a move. By default it is accepted if it lowers the score.
    fn judge(&self, change: &Change) -> Verdict {
        match (
            self.score(&change.before, &change.sample),
            self.score(&change.after, &change.sample),
        ) {
            (Some(before), Some(after)) => Verdict::new(after < before, after - before),
            _ => Verdict::NOT_TESTABLE,
        }
    }

    /// The costly parts of a [`Change`] that this criterion reads.
    fn needs(&self) -> Needs {
        Needs::default()
    }
}

/// The costly parts of a [`Change`], which a scorer computes only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// Degrees of freedom that count only estimable parameters.
    pub estimable_df: bool,
    /// A small-sample p-value, with the seed for any simulation behind it.
    pub exact: Option<u64>,
}

impl Needs {
    /// What a χ² test needs.
    pub const TEST: Self = Self { estimable_df: true, exact: None };

    /// What a small-sample test needs.
    pub const fn exact(seed: u64) -> Self {
        Self { estimable_df: true, exact: Some(seed) }
    }
}

/// Whether a move should be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// It may be made.
    Accept,
    /// The data speak against it.
    Reject,
    /// The data say nothing. It is not made, but a coherent search will offer it again.
    NotTestable,
}

/// A criterion's view of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// Whether it should be made.
    pub decision: Decision,
    /// Its rank among the accepted moves: the lowest is made.
    pub rank: f64,
}

impl Verdict {
    /// The data say nothing about the move.
    pub const NOT_TESTABLE: Self = Self { decision: Decision::NotTestable, rank: f64::INFINITY };

    /// Accepts or rejects a move.
    #[inline]
    pub fn new(accept: bool, rank: f64) -> Self {
        Self { decision: if accept { Decision::Accept } else { Decision::Reject }, rank }
    }

    /// Whether the move may be made.
    #[inline]
    pub fn accepted(&self) -> bool {
        self.decision == Decision::Accept
    }
}
