//! A family's side of a search: the current model, its caches, and the moves from it.

use sepset_graph::Graph;

use crate::{Change, Criterion, Move, MoveKind, Needs, Result, Sample, Status, Summary};

/// What can be said about a move without refitting.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// The change, with a guess at the log-likelihood after it and no small-sample p-value.
    pub guess: Change,
    /// That log-likelihood is certainly at least this, which may be −∞.
    pub at_least: f64,
    /// It is certainly at most this, which may be ∞.
    pub at_most: f64,
}

impl Screen {
    /// The change if the log-likelihood after it were this.
    pub fn assuming(&self, log_likelihood: f64) -> Change {
        let mut change = self.guess;
        change.after.log_likelihood = log_likelihood;
        change
    }
}

/// What a [`Chain`] is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The lowest score under the criterion, and nothing else.
    Score,
    /// The graph behind the data. The family may add its own prior to the criterion.
    Structure,
}

/// A random walk through a family's models, with proposals and approximate fits of the family's own.
pub trait Chain: Send {
    /// Does `work` thousandths of the work that a whole search of this size usually gets. At a
    /// `temperature` of 1 it visits models roughly in proportion to exp(−energy / 2); at 0 it only
    /// descends.
    fn advance(&mut self, work: f64, temperature: f64);

    /// The current score with any prior, up to a constant that all chains with one aim share.
    fn energy(&self) -> f64;

    /// The graph of the current model or, under [`Aim::Score`], of the best since the last sample.
    /// None if the chain has lost its way.
    fn sample(&mut self) -> Option<Graph>;
}

/// Holds a fitted current model, and scores the moves from it locally.
///
/// Methods on `&self` are called from several threads, and their results must not depend on the order
/// of the calls. A [`Pipeline`](crate::Pipeline) sorts the variables by name first, so breaking ties
/// by index breaks them by name.
pub trait Scorer: Send + Sync {
    /// The data.
    fn sample(&self) -> Sample;

    /// The current graph.
    fn graph(&self) -> &Graph;

    /// The current model.
    fn summary(&self) -> Summary;

    /// Makes another graph the current one.
    ///
    /// # Errors
    /// If it is not of the class, or its likelihood cannot be maximised. The scorer is then unchanged.
    fn reset(&mut self, graph: &Graph) -> Result<()>;

    /// The legal moves of a kind, in an order that depends only on the current model.
    /// Deletions and additions are complete; rearrangements may be only the promising ones.
    fn moves(&self, kind: MoveKind) -> Vec<Move>;

    /// Whether a move, possibly listed for an earlier graph, can be made now and leads to a legal graph.
    fn allows(&self, step: &Move) -> bool;

    /// A cheap guess at a move's effect, with bounds; none if evaluating it is about as cheap.
    fn screen(&self, _step: &Move, _needs: Needs) -> Option<Screen> {
        None
    }

    /// Closer bounds than [`screen`](Self::screen) gives, for when many moves are still in doubt.
    /// The first call at a model may cost as much as a refit.
    fn screen_closely(&self, _step: &Move, _needs: Needs) -> Option<Screen> {
        None
    }

    /// The effect of a legal move, or of deleting any edge.
    ///
    /// # Errors
    /// How the fit ended, if not at a maximum.
    fn evaluate(&self, step: &Move, needs: Needs) -> Result<Change, Status>;

    /// Makes a legal move.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate). The scorer is then unchanged.
    fn apply(&mut self, step: &Move) -> Result<(), Status>;

    /// Lets a newly opened scorer fail with [`Status::TooLarge`] on moves whose refit would take too
    /// much work. An `effort` of 1 is the usual amount.
    fn limit_refits(&mut self, _effort: f64) {}

    /// Legal graphs from which a search that adds and deletes should start, besides the smallest.
    /// An `effort` of 1 is the usual amount of work.
    fn starts(&self, _criterion: &dyn Criterion, _effort: f64, _seed: u64) -> Vec<Graph> {
        Vec::new()
    }

    /// A legal graph near the current one, from which to restart; none if the family has no better
    /// way to find one than random moves.
    fn perturbed(&self, _seed: u64) -> Option<Graph> {
        None
    }

    /// A random walk from the current graph, if the family has one that is faster than its moves.
    fn chain(
        &self,
        _criterion: &dyn Criterion,
        _aim: Aim,
        _seed: u64,
    ) -> Option<Box<dyn Chain + '_>> {
        None
    }

    /// The legal moves of the kinds that a [`chain`](Self::chain) never makes.
    fn moves_beyond_chain(&self) -> Vec<Move> {
        Vec::new()
    }

    /// An independent scorer at the same model.
    fn fork(&self) -> Box<dyn Scorer + '_>;
}
