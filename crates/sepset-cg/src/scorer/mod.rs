//! Scoring the moves of a search.
//!
//! An edge whose ends' common neighbours are a complete separator has a closed-form test. Any other
//! move changes a connected set of atoms, and only that region is fitted again.

mod exact;
mod gaussian;
mod moves;
mod screen;

use std::sync::{Arc, OnceLock};

use sepset_core::{
    Blocks, Change, Constraints, Error, Move, MoveKind, Needs, Result, Sample, Scorer, Screen,
    Status, Summary,
};
use sepset_graph::Graph;

pub(crate) use gaussian::GaussianScorer;

use crate::CgError;
use crate::data::Data;
use crate::dimension::{self, On};
use crate::failure::{Fallible, listed};
use crate::model::Losses;
use crate::structure::{Atom, Structure, region};

#[derive(Clone)]
pub(crate) struct CgScorer<'a> {
    data: Arc<Data>,
    sample: Sample,
    constraints: &'a Constraints,
    decomposable: bool,
    graph: Graph,
    structure: Structure,
    summary: Summary,
    /// What only some moves need is computed when the first of them asks.
    atoms: OnceLock<Arc<Vec<Atom>>>,
    losses: OnceLock<Option<Arc<Losses>>>,
}

/// Refuses a graph that is not decomposable.
pub(crate) fn require_decomposable(data: &Data, structure: &Structure) -> Result<()> {
    let atoms = structure.atoms(data.space().unrestricted(), &data.variables());
    match atoms.iter().find(|atom| !structure.is_complete(&atom.variables)) {
        Some(atom) => {
            Err(Error::plugin(CgError::NotDecomposable(listed(data.schema(), &atom.variables))))
        }
        None => Ok(()),
    }
}

impl<'a> CgScorer<'a> {
    pub fn open(
        data: Data,
        constraints: &'a Constraints,
        decomposable: bool,
        start: &Graph,
    ) -> Result<Self> {
        let mut scorer = Self::new(Arc::new(data), constraints, decomposable, start)?;
        // The start is no mere candidate, so it was fitted with full effort.
        if let Some(data) = Arc::get_mut(&mut scorer.data) {
            data.searching = true;
        }
        Ok(scorer)
    }

    fn new(
        data: Arc<Data>,
        constraints: &'a Constraints,
        decomposable: bool,
        start: &Graph,
    ) -> Result<Self> {
        let structure = Structure::of(data.schema(), start)?;
        if decomposable {
            require_decomposable(&data, &structure)?;
        }
        let log_likelihood = data.raw(data.log_likelihood(&structure, &data.variables())?);
        let parameters = dimension::parameters(&data, &structure, On::SampleSpace);
        Ok(Self {
            sample: data.moments.sample(),
            data,
            constraints,
            decomposable,
            graph: start.clone(),
            structure,
            summary: Summary::new(log_likelihood, parameters, start.edge_count()),
            atoms: OnceLock::new(),
            losses: OnceLock::new(),
        })
    }

    /// The separator of a pair's closed-form test in the current graph, if the move is legal.
    #[inline]
    fn local_separator(&self, a: usize, b: usize) -> Option<Vec<usize>> {
        if self.decomposable && self.data.moments.excluded.is_empty() {
            return self.structure.complete_common(a, b);
        }
        self.structure.local_separator(self.data.space(), a, b)
    }

    fn region(&self, step: &Move) -> Vec<usize> {
        let atoms = self.atoms.get_or_init(|| {
            Arc::new(self.structure.atoms(self.data.space(), &self.data.variables()))
        });
        region(atoms, step.edits().map(|edit| edit.pair()))
    }

    /// The change in log-likelihood, if each edit in turn has a closed form.
    #[inline]
    fn local_change(&self, step: &Move) -> Option<Fallible<f64>> {
        let signed = |structure: &Structure, (a, b), separator: Vec<usize>| {
            let gain = self.data.local_gain(a, b, &separator)?;
            Ok(if structure.adjacent(a, b) { -gain } else { gain })
        };
        if let Some((a, b)) = step.single().map(|edit| edit.pair()) {
            return Some(signed(&self.structure, (a, b), self.local_separator(a, b)?));
        }
        let (mut structure, mut total) = (self.structure.clone(), 0.0);
        for (a, b) in step.edits().map(|edit| edit.pair()) {
            // A graph on the way may have no MLE although the last one has.
            total +=
                signed(&structure, (a, b), structure.local_separator(self.data.space(), a, b)?)
                    .ok()?;
            structure.toggle(a, b);
        }
        Some(Ok(total))
    }

    fn after(&self, step: &Move) -> Structure {
        let mut after = self.structure.clone();
        step.edits().map(|edit| edit.pair()).for_each(|(a, b)| after.toggle(a, b));
        after
    }

    fn refitted_change(&self, step: &Move) -> Fallible<f64> {
        let (region, after) = (self.region(step), self.after(step));
        Ok(self.data.log_likelihood(&after, &region)?
            - self.data.log_likelihood(&self.structure, &region)?)
    }

    /// The effect of a move that changes the log-likelihood by this much.
    #[inline]
    fn change(&self, step: &Move, difference: f64, needs: Needs) -> Change {
        let mut after = self.summary;
        after.log_likelihood += difference;
        let mut count = |structure: &Structure, (a, b)| {
            let own = dimension::edge_parameters(&self.data, structure, a, b);
            (after.parameters, after.edges) = match structure.adjacent(a, b) {
                true => (after.parameters - own, after.edges - 1),
                false => (after.parameters + own, after.edges + 1),
            };
            own
        };
        let df: Option<Blocks> = match step.single().map(|edit| edit.pair()) {
            Some((a, b)) => {
                let nominal = count(&self.structure, (a, b));
                Some(if needs.estimable_df {
                    dimension::edge_df(&self.data, &self.structure, a, b)
                } else {
                    nominal
                })
            }
            None => {
                let mut structure = self.structure.clone();
                for (a, b) in step.edits().map(|edit| edit.pair()) {
                    count(&structure, (a, b));
                    structure.toggle(a, b);
                }
                None
            }
        };
        let mut change = Change::new(self.sample, self.summary, after);
        change.df = df.unwrap_or(change.df);
        change
    }
}

impl Scorer for CgScorer<'_> {
    fn sample(&self) -> Sample {
        self.sample
    }

    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn summary(&self) -> Summary {
        self.summary
    }

    fn reset(&mut self, graph: &Graph) -> Result<()> {
        *self = Self::new(self.data.clone(), self.constraints, self.decomposable, graph)?;
        Ok(())
    }

    fn moves(&self, kind: MoveKind) -> Vec<Move> {
        match kind {
            MoveKind::Delete => self.deletions(),
            MoveKind::Add => self.additions(),
            MoveKind::Rearrange => self.swaps(),
        }
    }

    fn allows(&self, step: &Move) -> bool {
        self.is_legal(step)
    }

    fn screen(&self, step: &Move, needs: Needs) -> Option<Screen> {
        if self.decomposable { None } else { self.guess(step, needs) }
    }

    fn evaluate(&self, step: &Move, needs: Needs) -> Result<Change, Status> {
        let difference = self.local_change(step).unwrap_or_else(|| self.refitted_change(step));
        let mut change = self.change(step, difference.map_err(|failure| failure.status)?, needs);
        if let (Some(seed), Some(edit)) = (needs.exact, step.single()) {
            change.exact_log_p =
                exact::log_p(&self.data, &self.structure, edit.pair(), &change, seed);
        }
        Ok(change)
    }

    fn apply(&mut self, step: &Move) -> Result<(), Status> {
        self.summary = self.evaluate(step, Needs::default())?.after;
        step.apply_to(&mut self.graph);
        step.edits().map(|edit| edit.pair()).for_each(|(a, b)| self.structure.toggle(a, b));
        (self.atoms, self.losses) = Default::default();
        Ok(())
    }

    fn limit_refits(&mut self, effort: f64) {
        if let Some(data) = Arc::get_mut(&mut self.data) {
            data.effort = effort;
        }
    }

    fn perturbed(&self, seed: u64) -> Option<Graph> {
        self.thinned(seed)
    }

    fn fork(&self) -> Box<dyn Scorer + '_> {
        Box::new(self.clone())
    }
}
