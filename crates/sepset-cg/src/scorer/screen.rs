//! What can be said about a move without iterating.

use std::borrow::Cow;
use std::sync::Arc;

use sepset_core::{Move, Needs, Screen};

use super::CgScorer;
use crate::data::Data;
use crate::dimension;
use crate::model::{CgModel, Losses};
use crate::sets;
use crate::structure::Structure;

/// A bound comes from a fit that is only nearly exact, so it is loosened by this, both as a share
/// and as an amount.
const SLACK: f64 = 1e-3;

/// A conditioning set with fewer observations than this in an average cell is too sparse to use.
const SPARSE: f64 = 10.0;

/// The largest region for which an addition is bounded by a decomposable cover.
const COVERED: usize = 20;

/// The gain from joining `a` and `b` as if `given` were a complete separator, and its degrees of freedom.
fn conditional_gain(data: &Data, a: usize, b: usize, given: &[usize]) -> Option<(f64, f64)> {
    let dimension = |ends: &[usize]| {
        let generator = data.generator(&sets::union(given, ends));
        let (cells, size) =
            (data.margin(&generator.discrete).counts.len(), generator.continuous.len());
        (cells * (1 + size) + if generator.per_cell { cells } else { 1 } * size * (size + 1) / 2)
            as f64
    };
    let gain = data.local_gain(a, b, given).ok()?;
    Some((gain, dimension(&[a, b]) + dimension(&[]) - dimension(&[a]) - dimension(&[b])))
}

/// A guess at what an edge is worth, from testing it given the neighbours of either end.
fn worth(data: &Data, structure: &Structure, a: usize, b: usize) -> Option<f64> {
    let own_df = dimension::edge_parameters(data, structure, a, b).total();
    let given_neighbors = |(end, other): (usize, usize)| {
        let mut given = sets::difference(&structure.common(&[end]), &[other]);
        let cells = data.margin(&data.generator(&given).discrete).counts.len();
        if SPARSE * cells as f64 > data.n {
            given.retain(|&variable| {
                !structure.is_discrete(variable) || structure.adjacent(other, variable)
            });
        }
        // That test has parameters which the edge would not bring, and each gains ½ by chance.
        let (gain, df) = conditional_gain(data, a, b, &given)?;
        Some((gain - 0.5 * (df - own_df).max(0.0)).max(0.0))
    };
    [(a, b), (b, a)].into_iter().filter_map(given_neighbors).reduce(f64::max)
}

impl CgScorer<'_> {
    /// None if the move has a closed form, or nothing can be guessed.
    pub(super) fn guess(&self, step: &Move, needs: Needs) -> Option<Screen> {
        let (data, pairs) = (&*self.data, step.edits().map(|edit| edit.pair()));
        let (mut structure, mut last, mut closed) = (Cow::Borrowed(&self.structure), None, true);
        let (mut guess, mut at_least, mut at_most) = (0.0, 0.0, 0.0);
        for (a, b) in pairs {
            let earlier = last.replace((a, b));
            if let Some((c, d)) = earlier {
                structure.to_mut().toggle(c, d);
            }
            let (deletes, separator) =
                (structure.adjacent(a, b), structure.local_separator(data.space(), a, b));
            closed &= separator.is_some();
            let loss = || (deletes && earlier.is_none()).then(|| self.least_loss(a, b)).flatten();
            let [likely, least, most] = match separator {
                Some(_) if step.single().is_some() => return None,
                Some(separator) => [data.local_gain(a, b, &separator).ok()?; 3],
                None => match loss() {
                    Some(loss) => [loss, (loss * (1.0 - SLACK) - SLACK).max(0.0), f64::INFINITY],
                    None => [worth(data, &structure, a, b)?, 0.0, f64::INFINITY],
                },
            };
            let [likely, least, most] =
                if deletes { [-likely, -most, -least] } else { [likely, least, most] };
            (guess, at_least, at_most) = (guess + likely, at_least + least, at_most + most);
        }
        if closed {
            return None;
        }
        if at_most == f64::INFINITY {
            at_most = self.gain_of_cover(step).map_or(at_most, |gain| gain + SLACK);
        }
        let now = self.summary.log_likelihood;
        let guess = self.change(step, f64::min(guess, at_most), needs);
        Some(Screen { guess, at_least: now + at_least, at_most: now + at_most })
    }

    fn least_loss(&self, a: usize, b: usize) -> Option<f64> {
        let losses = self.losses.get_or_init(|| {
            let potential = self.data.assemble(&self.structure).ok()?.potential;
            Some(Arc::new(Losses::new(Arc::new(CgModel::fitted(&self.data, potential)), false)))
        });
        Some(self.data.n * losses.as_ref()?.information(a, b)?)
    }

    /// What a decomposable model that contains the graph after a move would gain.
    fn gain_of_cover(&self, step: &Move) -> Option<f64> {
        let region = self.region(step);
        if region.len() > COVERED || !self.data.moments.excluded.is_empty() {
            return None;
        }
        let mut gain = -self.data.log_likelihood(&self.structure, &region).ok()?;
        for (variable, given) in self.after(step).triangulate(&region) {
            gain += self.data.saturated(&sets::union(&given, &[variable])).ok()?
                - self.data.saturated(&given).ok()?;
        }
        Some(gain)
    }
}
