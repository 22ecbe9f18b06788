//! The fourth seam: walking the moves.

use sepset_graph::{Graph, NamedEdge};
use serde::Serialize;

use crate::{Constraints, Control, Criterion, Family, Moments, Result, Scorer, Status, Test};

/// Walks a family's moves under a criterion, knowing neither by name.
pub trait Strategy: Send + Sync {
    /// The name shown in reports.
    fn name(&self) -> &str;

    /// Searches.
    ///
    /// # Errors
    /// If the start cannot be fitted, or this strategy has no meaning with this criterion or family.
    fn search(&self, search: &Search<'_>) -> Result<Outcome>;
}

/// All that a strategy works with.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Search<'a> {
    /// The data.
    pub moments: &'a Moments,
    /// The class of models.
    pub family: &'a dyn Family,
    /// The judge of moves.
    pub criterion: &'a dyn Criterion,
    /// The background knowledge.
    pub constraints: &'a Constraints,
    /// The graph to start from, if the user gave one.
    pub start: Option<&'a Graph>,
    /// The seed of any random choice.
    pub seed: u64,
    /// Progress and cancellation.
    pub control: &'a Control,
}

impl<'a> Search<'a> {
    /// Opens a scorer at a graph.
    ///
    /// # Errors
    /// As [`Family::scorer`]; so do the next two.
    pub fn open(&self, graph: &Graph) -> Result<Box<dyn Scorer + 'a>> {
        self.family.scorer(self.moments, self.constraints, graph)
    }

    /// Opens a scorer at the user's start, or else at the smallest graph.
    pub fn open_low(&self) -> Result<Box<dyn Scorer + 'a>> {
        match self.start {
            Some(start) => self.open(start),
            None => self.open(&self.family.smallest_graph(self.moments, self.constraints)?),
        }
    }

    /// Opens a scorer at the user's start, or else at the largest graph.
    pub fn open_high(&self) -> Result<Box<dyn Scorer + 'a>> {
        match self.start {
            Some(start) => self.open(start),
            None => self.open(&self.family.largest_graph(self.moments, self.constraints)?),
        }
    }
}

/// A move that was made.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The edges that it removed or re-marked.
    pub removed: Vec<NamedEdge>,
    /// The edges that it put in.
    pub added: Vec<NamedEdge>,
    /// The log-likelihood after it.
    pub log_likelihood: f64,
    /// The score after it, under a score criterion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// Its test, under a test criterion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Test>,
}

/// A move that could not be judged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// The move, in words, such as `adding a --- b`.
    pub candidate: String,
    /// How its fit ended.
    pub status: Status,
}

/// A model that is nearly as good as the chosen one.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative {
    /// Its graph, or its equivalence class if the family has them.
    pub graph: Graph,
    /// Its score.
    pub score: f64,
    /// Its share of the support; the shares of all alternatives sum to 1.
    pub weight: f64,
}

/// What a strategy found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The chosen graph.
    pub graph: Graph,
    /// The moves that led to it.
    pub steps: Vec<Step>,
    /// The moves that could not be judged.
    pub skipped: Vec<Skipped>,
    /// The near-best models, the chosen one among them, if the strategy keeps any.
    pub alternatives: Vec<Alternative>,
    /// False if the search was cancelled, and `graph` is the best so far.
    pub finished: bool,
    /// What the strategy has to tell the user.
    pub notes: Vec<String>,
}

impl Outcome {
    /// A finished search with nothing to report but its graph.
    pub fn new(graph: Graph) -> Self {
        Self {
            graph,
            steps: Vec::new(),
            skipped: Vec::new(),
            alternatives: Vec::new(),
            finished: true,
            notes: Vec::new(),
        }
    }
}
