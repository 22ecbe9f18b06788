//! The facial set: the cells that keep a positive probability at the maximum of the likelihood.
//!
//! It depends only on the discrete generators and on which cells are empty. Degrees of freedom for
//! the counts are differences of ranks on the facial set of the smaller model (Fienberg and Rinaldo
//! 2012).

use crate::data::Data;
use crate::engine::Tree;
use crate::failure::Fallible;
use crate::grid::{ABSENT, Grid, sums};
use crate::sets;
use crate::solve::Solver;
use crate::structure::Structure;

/// A first fit stops at this multiple of the tolerance, and is then carried on.
const EARLY: f64 = 1e5;

/// A probability that then still falls by this factor is on its way to 0.
const VANISHING: f64 = 10.0;

/// Sweeps cannot tell whether an expected count below this still falls, so Newton's method is asked.
const SUSPECT: f64 = 1e-3;

/// One below this has already fallen as far as the tolerance takes it.
const VANISHED: f64 = 1e-8;

/// The facial set of the log-linear model with these generators.
pub(crate) fn face(data: &Data, generators: &[Vec<usize>]) -> Fallible<Tree> {
    if let [only] = generators {
        return Ok(Tree::single((*data.margin(only).grid).clone()));
    }
    if data.cells.is_full() {
        return Tree::new(data.space(), generators.to_vec(), &[]);
    }
    // With equal counts, a cell on the face is never so rare as to look like one off it.
    let data = data.pattern();
    let mut solver =
        Solver::new(data, &generators.iter().map(|set| data.generator(set)).collect::<Vec<_>>())?;
    let tree = solver.problem.layout.tree.clone();
    let occupied: Vec<_> =
        tree.nodes.iter().map(|node| data.margin(&node.states.variables).grid.clone()).collect();
    if tree.nodes.iter().zip(&occupied).all(|(node, occupied)| node.states.len() == occupied.len())
    {
        return Ok(tree);
    }
    solver.run(EARLY)?;
    let early = solver.problem.state.tables.clone();
    solver.slow |= early.iter().flatten().any(|&probability| probability * data.n < SUSPECT);
    solver.run(1.0)?;
    let late = &solver.problem.state.tables;
    // Cells off the face that are far less probable than the other such cells need not fall with them.
    let falling = late
        .iter()
        .flatten()
        .zip(early.iter().flatten())
        .filter(|(late, early)| VANISHING * **late < **early);
    let negligible =
        VANISHING * falling.fold(VANISHED / data.n, |largest, (&late, _)| late.max(largest));
    let kept = tree.nodes.iter().zip(&occupied).zip(late).map(|((node, occupied), late)| {
        let seen = occupied.locate(&node.states);
        node.states.filtered(|state| seen[state] != ABSENT || late[state] > negligible)
    });
    on_supports(data, Vec::new(), &kept.collect::<Vec<_>>().iter().collect::<Vec<_>>())
}

/// The tree over the cells that all supports allow, with room for more scopes.
pub(crate) fn on_supports(
    data: &Data,
    mut scopes: Vec<Vec<usize>>,
    supports: &[&Grid],
) -> Fallible<Tree> {
    scopes.extend(supports.iter().map(|grid| grid.variables.clone()));
    Tree::new(data.space(), scopes, supports)
}

/// The estimable parameters of g that an edge between discrete variables brings; none if all are,
/// or if the tables are too large to tell.
pub(crate) fn count_df(data: &Data, structure: &Structure, a: usize, b: usize) -> Option<f64> {
    let other = structure.toggled(a, b);
    let (larger, smaller) =
        if structure.adjacent(a, b) { (structure, &other) } else { (&other, structure) };
    let variables = larger.around_edge(data.space(), data.schema().discrete(), a, b);
    let tied = data.space().patterns().any(|(_, scope)| sets::is_subset(&[a, b], &scope));
    if larger.is_complete(&variables) && !tied {
        return Some(independence_df(data, a, b, &sets::difference(&variables, &[a, b])));
    }
    let key = [larger.key(&variables), vec![a.min(b) as u64, a.max(b) as u64]].concat();
    let by_ranks = || {
        let (with, without) = (larger.cliques(&variables).ok()?, smaller.cliques(&variables).ok()?);
        let face = face(data, &without).ok()?;
        let supports: Vec<&Grid> = face.nodes.iter().map(|node| &node.states).collect();
        if supports.iter().all(|grid| grid.is_full()) && !tied {
            return None;
        }
        let tree = on_supports(data, with.clone(), &supports).ok()?;
        Some(tree.rank(&with)? - tree.rank(&without)?)
    };
    data.count_dfs.get(&key[..], || (by_ranks(), 0))
}

/// Σ (rows − 1)(columns − 1) over the strata, counting only rows and columns that are not empty.
pub(crate) fn independence_df(data: &Data, a: usize, b: usize, given: &[usize]) -> f64 {
    let strata = &data.margin(given).grid;
    let [rows, columns] = [a, b].map(|end| {
        let cells = &data.margin(&sets::union(given, &[end])).grid;
        sums(&strata.locate(cells), &vec![1.0; cells.len()], strata.len())
    });
    rows.iter().zip(&columns).map(|(rows, columns)| (rows - 1.0) * (columns - 1.0)).sum()
}
