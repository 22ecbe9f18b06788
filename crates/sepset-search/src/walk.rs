//! A scorer, with the record of how it came to be where it is.

use std::collections::BTreeMap;

use sepset_core::{
    Change, Edit, Error, Move, Outcome, Result, Scorer, Search, Skipped, Status, Step,
};

/// Refuses a test in a search that could undo its own moves.
pub(crate) fn require_score(
    search: &Search<'_>,
    scorer: &dyn Scorer,
    strategy: &str,
) -> Result<()> {
    search.criterion.score(&scorer.summary(), &scorer.sample()).map(drop).ok_or_else(|| {
        Error::incompatible(
            format!("the criterion `{}`", search.criterion.name()),
            format!("the strategy `{strategy}`"),
            "a test does not rank whole models, so use `backward`, `forward` or `headlong`",
        )
    })
}

pub(crate) struct Walk<'a> {
    pub search: Search<'a>,
    pub scorer: Box<dyn Scorer + 'a>,
    steps: Vec<Step>,
    skipped: BTreeMap<Move, Status>,
}

impl<'a> Walk<'a> {
    pub fn new(search: &Search<'a>, scorer: Box<dyn Scorer + 'a>) -> Self {
        Self { search: *search, scorer, steps: Vec::new(), skipped: BTreeMap::new() }
    }

    /// A walk that starts here with an empty record.
    pub fn branch(&self) -> Walk<'_> {
        Walk::new(&self.search, self.scorer.fork())
    }

    /// Moves to where a branch ended, and takes over its record.
    pub fn follow(&mut self, branch: Outcome) -> Result<()> {
        self.scorer.reset(&branch.graph)?;
        self.steps.extend(branch.steps);
        Ok(())
    }

    /// The current model's score, which is infinite under a test.
    pub fn score(&self) -> f64 {
        let score = self.search.criterion.score(&self.scorer.summary(), &self.scorer.sample());
        score.unwrap_or(f64::INFINITY)
    }

    pub fn cancelled(&self) -> bool {
        self.search.control.is_cancelled()
    }

    /// Evaluates a move, and remembers it if that fails.
    pub fn evaluate(&mut self, step: &Move) -> Option<Change> {
        let change = self.scorer.evaluate(step, self.search.criterion.needs());
        change.map_err(|status| self.skip(step, status)).ok()
    }

    pub fn skip(&mut self, step: &Move, status: Status) {
        self.skipped.insert(step.clone(), status);
    }

    /// Makes a move, and says whether that worked.
    pub fn take(&mut self, step: &Move, change: &Change) -> bool {
        let graph = self.scorer.graph();
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for edit in step.edits() {
            let (a, b) = edit.pair();
            removed.extend(graph.edge(a, b).map(|edge| graph.named(edge.canonical())));
            if let Edit::Set(edge) = edit {
                added.push(graph.named(edge));
            }
        }
        if let Err(status) = self.scorer.apply(step) {
            self.skip(step, status);
            return false;
        }
        self.skipped.remove(step);
        let score = self.search.criterion.score(&change.after, &change.sample);
        let test = score.is_none().then(|| {
            let mut test = change.test();
            test.log_p = change.exact_log_p.or(test.log_p);
            test
        });
        self.steps.push(Step {
            removed,
            added,
            log_likelihood: change.after.log_likelihood,
            score,
            test,
        });
        self.search.control.report("steps", self.steps.len(), None);
        true
    }

    pub fn finish(self) -> Outcome {
        let graph = self.scorer.graph();
        let describe = |edit| match edit {
            Edit::Delete(a, b) => format!("deleting {} --- {}", graph.name(a), graph.name(b)),
            Edit::Set(edge) => format!("adding {}", graph.named(edge)),
        };
        let mut outcome = Outcome::new(graph.clone());
        outcome.skipped.extend(self.skipped.iter().map(|(step, &status)| Skipped {
            candidate: step.edits().map(describe).collect::<Vec<_>>().join(" and "),
            status,
        }));
        outcome.finished = !self.cancelled();
        outcome.steps = self.steps;
        outcome
    }
}
