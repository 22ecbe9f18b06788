//! The test of each pair of variables against the selected graph.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sepset_core::{
    Change, Constraints, Criterion, Decision, Family, FitOptions, Model, Moments, Move, MoveKind,
    Needs, Result, Scorer, Table,
};
use sepset_graph::Graph;
use std::sync::Arc;

pub(super) struct Pair {
    pub ends: (usize, usize),
    pub present: bool,
    pub tested: Option<Tested>,
}

pub(super) struct Tested {
    /// Deletes the pair's edge, or adds the one that fits best.
    pub step: Move,
    pub change: Change,
    /// The deviance at which the criterion changes its mind.
    pub critical: Option<f64>,
}

impl Pair {
    /// How far a deviance has gone from the observed one towards a flip, which is at 1.
    pub fn progress(&self, deviance: f64) -> f64 {
        let Some(Tested { change, critical: Some(critical), .. }) = &self.tested else {
            return 0.0;
        };
        let moved = (deviance - change.deviance()) * if self.present { -1.0 } else { 1.0 };
        moved / (critical - change.deviance()).abs().max(1e-3)
    }

    /// How far the pair is from flipping, in standard errors.
    pub fn distance(&self) -> f64 {
        let Some(Tested { change, critical: Some(critical), .. }) = &self.tested else {
            return f64::INFINITY;
        };
        (change.deviance().max(0.0).sqrt() - critical.sqrt()).abs()
    }
}

pub(super) struct Tester<'a> {
    family: &'a dyn Family,
    criterion: &'a dyn Criterion,
    graph: &'a Graph,
    unconstrained: Constraints,
}

impl<'a> Tester<'a> {
    pub fn new(family: &'a dyn Family, criterion: &'a dyn Criterion, graph: &'a Graph) -> Self {
        Self { family, criterion, graph, unconstrained: Constraints::default() }
    }

    pub fn open<'b>(&'b self, moments: &'b Moments) -> Result<Box<dyn Scorer + 'b>> {
        moments.check()?;
        self.family.scorer(moments, &self.unconstrained, self.graph)
    }

    pub fn pairs(&self, moments: &Moments, ends: &[(usize, usize)]) -> Result<Vec<Pair>> {
        let scorer = self.open(moments)?;
        let mut additions: FxHashMap<_, Vec<Move>> = FxHashMap::default();
        for step in scorer.moves(MoveKind::Add) {
            if let Some(edit) = step.single() {
                additions.entry(edit.pair()).or_default().push(step);
            }
        }
        let pair = |&(a, b): &(usize, usize)| {
            let present = self.graph.adjacent(a, b);
            let steps = match present {
                true => vec![Move::delete(a, b)],
                false => additions.get(&(a, b)).cloned().unwrap_or_default(),
            };
            let fitted = steps
                .into_iter()
                .filter_map(|step| Some((scorer.evaluate(&step, Needs::TEST).ok()?, step)));
            // Equivalent edges tie, and rounding must not choose among them.
            let best = fitted.reduce(|best, next| {
                if next.0.deviance() > best.0.deviance() + 1e-6 { next } else { best }
            });
            let tested =
                best.map(|(change, step)| Tested { step, change, critical: self.critical(change) });
            Pair { ends: (a, b), present, tested }
        };
        Ok(ends.par_iter().map(pair).collect())
    }

    /// The tests of these pairs on other moments.
    pub fn retest<'p>(
        &self,
        moments: Result<Moments>,
        pairs: impl IntoIterator<Item = &'p Pair>,
    ) -> Vec<Option<Change>> {
        let scorer = moments.as_ref().ok().and_then(|moments| self.open(moments).ok());
        let test =
            |pair: &Pair| scorer.as_ref()?.evaluate(&pair.tested.as_ref()?.step, Needs::TEST).ok();
        pairs.into_iter().map(test).collect()
    }

    /// Whether the criterion prefers the model with the edge; none if it cannot tell.
    pub fn prefers_edge(&self, mut change: Change) -> Option<bool> {
        // The χ² test stands in for a small-sample one, which may need simulation.
        change.exact_log_p = change.test().log_p;
        match self.criterion.judge(&change).decision {
            Decision::NotTestable => None,
            decision => Some((decision == Decision::Accept) != change.simplifies()),
        }
    }

    /// By bisection, since a criterion's verdict is monotone in the likelihood.
    fn critical(&self, mut change: Change) -> Option<f64> {
        let mut prefers_edge = |deviance: f64| {
            let gain = if change.simplifies() { -deviance } else { deviance };
            change.after.log_likelihood = change.before.log_likelihood + gain / 2.0;
            self.prefers_edge(change)
        };
        let (mut low, mut high) = (0.0, 1e12);
        prefers_edge(high).filter(|&prefers| prefers)?;
        for _ in 0..70 {
            let middle = f64::midpoint(low, high);
            *(if prefers_edge(middle)? { &mut high } else { &mut low }) = middle;
        }
        Some(high)
    }

    /// The model of the selected graph, or of that graph after a step.
    pub fn model(&self, moments: &Moments, step: Option<&Move>) -> Result<Arc<dyn Model>> {
        let mut graph = self.graph.clone();
        step.inspect(|step| step.apply_to(&mut graph));
        Ok(self.family.fit(moments, &graph, FitOptions::default())?.model)
    }

    /// For each row, 2 log(f/g), where f is the selected model's density, whose logs are given, and
    /// g that of the model with the pair flipped. Rows with much of this support hold the pair as it is.
    pub fn support(
        &self,
        pair: &Pair,
        moments: &Moments,
        table: &Table,
        selected: &[f64],
    ) -> Option<Vec<f64>> {
        let flipped = self.model(moments, Some(&pair.tested.as_ref()?.step)).ok()?;
        let mut support = flipped.log_densities(table).ok()?;
        support
            .iter_mut()
            .zip(selected)
            .for_each(|(other, selected)| *other = 2.0 * (selected - *other));
        Some(support)
    }
}
