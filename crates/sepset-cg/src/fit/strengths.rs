//! How strong each edge is, on the scale of a partial correlation.
//!
//! Two normal variables with partial correlation ρ have the conditional information
//! I = −½ log(1 − ρ²), so √(1 − e^(−2I)) extends |ρ| to variables of any kind (Linfoot 1957).

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::data::Data;
use crate::grid::sums;
use crate::model::{CgModel, Losses};
use crate::potential::Kind;
use crate::structure::Structure;

/// The strength of each edge, and what that means.
pub(super) fn strengths(
    data: &Data,
    structure: &Structure,
    graphical: bool,
    model: &Arc<CgModel>,
) -> (Vec<f64>, String) {
    let losses = Losses::new(model.clone(), true);
    let mut precision = FxHashMap::default();
    for term in model.potential.terms.iter().filter(|_| !data.heterogeneous) {
        *precision.entry(term.kind).or_insert(0.0) += model.potential.values[term.offset];
    }
    let strength = |(a, b): (usize, usize)| {
        if structure.is_discrete(a) || structure.is_discrete(b) {
            let given = |others: Vec<usize>| Some(data.local_gain(a, b, &others).ok()? / data.n);
            let closed_form = || {
                structure.local_separator(data.space(), a, b).filter(|_| graphical).and_then(given)
            };
            let information = closed_form()
                .or_else(|| losses.information(a, b))
                .or_else(|| given(structure.common(&[a, b])));
            return (-(-2.0 * information.or_else(|| given(Vec::new())).unwrap_or(0.0).max(0.0))
                .exp_m1())
            .sqrt();
        }
        if data.heterogeneous {
            return mean_partial_correlation(model, a, b).unwrap_or(0.0);
        }
        let entry = |y, z| precision[&Kind::Quadratic(y, z)];
        -entry(a, b) / (entry(a, a) * entry(b, b)).sqrt()
    };
    let mut meaning = String::from("partial correlation");
    if data.heterogeneous {
        meaning += ", averaged over the cells";
    }
    if !data.schema().discrete().is_empty() {
        meaning += "; at a discrete variable, the unsigned one that carries as much information";
    }
    (structure.edges().map(strength).collect(), meaning)
}

fn mean_partial_correlation(model: &CgModel, a: usize, b: usize) -> Option<f64> {
    let compiled = model.compiled().ok()?;
    let [(block, y), (_, z)] = [a, b].map(|end| compiled.layout.seats[&end]);
    let (block, gaussians) = (&compiled.layout.blocks[block], &compiled.state.blocks[block]);
    let shares = sums(&block.group_of, &gaussians.probabilities, block.groups.len());
    Some(
        gaussians
            .precisions
            .iter()
            .zip(shares)
            .map(|(k, share)| -share * k[(y, z)] / (k[(y, y)] * k[(z, z)]).sqrt())
            .sum(),
    )
}
