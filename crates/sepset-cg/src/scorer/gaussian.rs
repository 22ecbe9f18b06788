//! Unrestricted search on continuous data: covariance selection, with small-sample tests added.

use std::sync::{Arc, OnceLock};

use sepset_core::{
    Change, Criterion, Moments, Move, MoveKind, Needs, Result, Sample, Scorer, Screen, Status,
    Summary,
};
use sepset_graph::Graph;

use super::exact;
use crate::data::Data;
use crate::structure::Structure;

pub(crate) struct GaussianScorer<'a> {
    inner: Box<dyn Scorer + 'a>,
    moments: &'a Moments,
    /// Only a small-sample test needs these.
    data: Arc<OnceLock<Option<Data>>>,
}

impl<'a> GaussianScorer<'a> {
    pub fn new(moments: &'a Moments, inner: Box<dyn Scorer + 'a>) -> Self {
        Self { inner, moments, data: Arc::default() }
    }

    fn exact_log_p(&self, step: &Move, change: &Change, seed: u64) -> Option<f64> {
        let data = self.data.get_or_init(|| Data::new(self.moments, false).ok()).as_ref()?;
        let structure = Structure::of(data.schema(), self.graph()).ok()?;
        exact::log_p(data, &structure, step.single()?.pair(), change, seed)
    }
}

impl Scorer for GaussianScorer<'_> {
    fn sample(&self) -> Sample {
        self.inner.sample()
    }

    fn graph(&self) -> &Graph {
        self.inner.graph()
    }

    fn summary(&self) -> Summary {
        self.inner.summary()
    }

    fn reset(&mut self, graph: &Graph) -> Result<()> {
        self.inner.reset(graph)
    }

    fn moves(&self, kind: MoveKind) -> Vec<Move> {
        self.inner.moves(kind)
    }

    fn allows(&self, step: &Move) -> bool {
        self.inner.allows(step)
    }

    fn screen(&self, step: &Move, needs: Needs) -> Option<Screen> {
        self.inner.screen(step, needs)
    }

    fn screen_closely(&self, step: &Move, needs: Needs) -> Option<Screen> {
        self.inner.screen_closely(step, needs)
    }

    fn evaluate(&self, step: &Move, needs: Needs) -> Result<Change, Status> {
        let mut change = self.inner.evaluate(step, needs)?;
        change.exact_log_p = needs.exact.and_then(|seed| self.exact_log_p(step, &change, seed));
        Ok(change)
    }

    fn apply(&mut self, step: &Move) -> Result<(), Status> {
        self.inner.apply(step)
    }

    fn starts(&self, criterion: &dyn Criterion, effort: f64, seed: u64) -> Vec<Graph> {
        self.inner.starts(criterion, effort, seed)
    }

    fn perturbed(&self, seed: u64) -> Option<Graph> {
        self.inner.perturbed(seed)
    }

    fn fork(&self) -> Box<dyn Scorer + '_> {
        Box::new(GaussianScorer {
            inner: self.inner.fork(),
            moments: self.moments,
            data: self.data.clone(),
        })
    }
}
