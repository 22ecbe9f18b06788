//! Counting parameters.
//!
//! Each canonical parameter (g, an entry of h, an entry of K) ranges over the sums of tables on some
//! sets of discrete variables: in a graphical model, on the cliques among the discrete neighbours of
//! its continuous variables. A model's dimension is the sum of those spaces' dimensions, less 1.

mod face;

use sepset_core::{Blocks, Schema};

use face::count_df;
pub(crate) use face::{face, independence_df, on_supports};

use crate::data::Data;
use crate::engine::Tree;
use crate::grid::table_size;
use crate::potential::Kind;
use crate::sets;
use crate::structure::Structure;

/// The cells on which a space of functions is measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum On {
    /// All but the excluded ones, which gives the nominal count.
    SampleSpace,
    /// The occupied ones, which gives the estimable means and covariances.
    Occupied,
}

/// A number of parameters of one kind.
pub(crate) fn of_kind(kind: Kind, count: f64) -> Blocks {
    match kind {
        Kind::Discrete => Blocks::new(count, 0.0, 0.0),
        Kind::Linear(_) => Blocks::new(0.0, count, 0.0),
        Kind::Quadratic(..) => Blocks::new(0.0, 0.0, count),
    }
}

/// The dimension of the sums of tables over some scopes, none of which lies in another.
pub(crate) fn span(data: &Data, scopes: &[Vec<usize>], on: On) -> f64 {
    let nominal = || hierarchical(data.schema(), scopes.to_vec());
    let variables = || sets::collect(scopes.iter().flatten().copied());
    match (on, scopes) {
        (_, [only]) if only.is_empty() => 1.0,
        (On::Occupied, [only]) => data.margin(only).counts.len() as f64,
        (On::Occupied, _) => data.ranks.get(scopes, || {
            let cells = &data.margin(&variables()).grid;
            let rank =
                (!cells.is_full()).then(|| Tree::single((**cells).clone()).rank(scopes)).flatten();
            (rank.unwrap_or_else(|| nominal().min(cells.len() as f64)), scopes.len())
        }),
        (On::SampleSpace, _) if data.moments.excluded.is_empty() => nominal(),
        (On::SampleSpace, _) => data.unexcluded_ranks.get(scopes, || {
            // Variables that no pattern names multiply the cells of a single table and change nothing else.
            let tied = sets::collect(data.space().patterns().flat_map(|pair| pair.1));
            let (scopes, free) = match scopes {
                [only] => (vec![sets::intersection(only, &tied)], sets::difference(only, &tied)),
                _ => (scopes.to_vec(), Vec::new()),
            };
            let all = scopes.iter().cloned().chain(tied.iter().map(|&variable| vec![variable]));
            let rank = Tree::new(data.space(), all.collect(), &[])
                .ok()
                .and_then(|tree| tree.rank(&scopes));
            (
                rank.map_or_else(nominal, |rank| rank * table_size(data.schema(), &free)),
                scopes.len(),
            )
        }),
    }
}

/// Σ Π (levels − 1) over the sets that lie in a scope, by splitting on one variable after another.
fn hierarchical(schema: &Schema, mut scopes: Vec<Vec<usize>>) -> f64 {
    let (mut total, mut factor) = (0.0, 1.0);
    while let [first, _, ..] = &scopes[..] {
        let (variable, levels) = (first[0], schema.levels(first[0]).len() as f64);
        let without = |scope: &Vec<usize>| sets::difference(scope, &[variable]);
        let holders: Vec<_> =
            scopes.iter().filter(|scope| sets::contains(scope, variable)).map(without).collect();
        if holders.len() == scopes.len() {
            factor *= levels;
        } else {
            total += factor * (levels - 1.0) * hierarchical(schema, holders);
        }
        scopes = sets::maximal(scopes.iter().map(without).collect());
    }
    total + factor * scopes.first().map_or(1.0, |only| table_size(schema, only))
}

/// The same sum over the complete sets of some variables, without listing the cliques.
fn graphical(schema: &Schema, structure: &Structure, variables: &[usize]) -> f64 {
    let (mut total, mut factor) = (0.0, 1.0);
    for (at, &variable) in variables.iter().enumerate() {
        let (rest, levels) = (&variables[at + 1..], schema.levels(variable).len() as f64);
        let neighbors = rest.iter().copied().filter(|&other| structure.adjacent(variable, other));
        if neighbors.clone().count() == rest.len() {
            factor *= levels;
        } else {
            total += factor
                * (levels - 1.0)
                * graphical(schema, structure, &neighbors.collect::<Vec<_>>());
        }
    }
    total + factor
}

fn varies(data: &Data, kind: Kind) -> bool {
    data.heterogeneous || !matches!(kind, Kind::Quadratic(..))
}

/// The dimension of one canonical parameter in a graphical model.
fn dimension(data: &Data, structure: &Structure, kind: Kind, on: On) -> f64 {
    if !varies(data, kind) {
        return 1.0;
    }
    let variables = structure.discrete_common(kind.continuous());
    let by_rank = on == On::Occupied || !data.moments.excluded.is_empty();
    match by_rank.then(|| structure.cliques(&variables)) {
        Some(Ok(cliques)) => span(data, &cliques, on),
        _ => graphical(data.schema(), structure, &variables),
    }
}

/// The parameters of a graphical model. On the occupied cells, those of g are left out.
pub(crate) fn parameters(data: &Data, structure: &Structure, on: On) -> Blocks {
    let own =
        data.schema().continuous().iter().flat_map(|&y| [Kind::Linear(y), Kind::Quadratic(y, y)]);
    let pairs =
        structure.edges().filter(|&(a, b)| !structure.is_discrete(a) && !structure.is_discrete(b));
    let mut total = Blocks::default();
    for kind in own.chain(pairs.map(|(y, z)| Kind::Quadratic(y, z))) {
        total += of_kind(kind, dimension(data, structure, kind, on));
    }
    if on == On::SampleSpace {
        total.counts = dimension(data, structure, Kind::Discrete, on) - 1.0;
    }
    total
}

/// The canonical parameters that the edge between `a` and `b` enlarges.
fn enlarged(data: &Data, structure: &Structure, a: usize, b: usize) -> Vec<Kind> {
    let pair = |y: usize, z: usize| Kind::Quadratic(y.min(z), y.max(z));
    let mut shared = structure.common(&[a, b]);
    shared.retain(|&variable| !structure.is_discrete(variable));
    let mut kinds = Vec::new();
    match (structure.is_discrete(a), structure.is_discrete(b)) {
        (false, false) => return vec![pair(a, b)],
        (true, true) => {
            kinds.push(Kind::Discrete);
            for (at, &y) in shared.iter().enumerate() {
                kinds.extend([Kind::Linear(y), pair(y, y)]);
                kinds.extend(
                    shared[..at].iter().filter(|&&z| structure.adjacent(y, z)).map(|&z| pair(y, z)),
                );
            }
        }
        (a_is_discrete, _) => {
            let y = if a_is_discrete { b } else { a };
            kinds.extend([Kind::Linear(y), pair(y, y)]);
            kinds.extend(shared.iter().map(|&z| pair(y, z)));
        }
    }
    kinds.retain(|&kind| varies(data, kind));
    kinds
}

/// The nominal parameters that the edge between `a` and `b` brings, whether or not it is there.
#[inline]
pub(crate) fn edge_parameters(data: &Data, structure: &Structure, a: usize, b: usize) -> Blocks {
    let schema = data.schema();
    if !(data.heterogeneous || schema.is_discrete(a) || schema.is_discrete(b)) {
        return Blocks::new(0.0, 0.0, 1.0);
    }
    if !data.moments.excluded.is_empty() {
        return edge_ranks(data, structure, a, b, On::SampleSpace);
    }
    let contrasts: f64 =
        [a, b].iter().map(|&end| (schema.levels(end).len().max(2) - 1) as f64).product();
    let mut total = Blocks::default();
    for kind in enlarged(data, structure, a, b) {
        let others = structure.discrete_common(kind.continuous().chain([a, b]));
        total += of_kind(kind, contrasts * graphical(schema, structure, &others));
    }
    total
}

fn edge_ranks(data: &Data, structure: &Structure, a: usize, b: usize, on: On) -> Blocks {
    let other = structure.toggled(a, b);
    let (larger, smaller) =
        if structure.adjacent(a, b) { (structure, &other) } else { (&other, structure) };
    let mut total = Blocks::default();
    for kind in enlarged(data, structure, a, b) {
        let without = match kind {
            Kind::Discrete if on == On::Occupied => continue,
            Kind::Quadratic(y, z) if y != z && !smaller.adjacent(y, z) => 0.0,
            _ => dimension(data, smaller, kind, on),
        };
        total += of_kind(kind, dimension(data, larger, kind, on) - without);
    }
    total
}

/// Those of an edge's parameters that the data can estimate.
pub(crate) fn edge_df(data: &Data, structure: &Structure, a: usize, b: usize) -> Blocks {
    let nominal = || edge_parameters(data, structure, a, b);
    if data.cells.is_full() {
        return nominal();
    }
    let mut df = edge_ranks(data, structure, a, b, On::Occupied);
    if structure.is_discrete(a) && structure.is_discrete(b) {
        df.counts = count_df(data, structure, a, b).unwrap_or_else(|| nominal().counts);
    }
    df
}
