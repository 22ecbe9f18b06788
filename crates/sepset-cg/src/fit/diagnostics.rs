//! Where a model fails: residual correlations, and a test for each missing edge.

use rayon::prelude::*;
use sepset_core::{Blocks, IndependenceTest, Residual, Result, Test};

use crate::data::{Data, slot};
use crate::model::{CgModel, Compiled};
use crate::structure::Structure;
use crate::{dimension, sets};

fn missing_edges(structure: &Structure, variables: &[usize]) -> Vec<(usize, usize)> {
    let pairs = variables
        .iter()
        .enumerate()
        .flat_map(|(at, &a)| variables[at + 1..].iter().map(move |&b| (a, b)));
    pairs.filter(|&(a, b)| !structure.adjacent(a, b)).collect()
}

/// For continuous variables that are not joined, the observed overall correlation less the fitted one.
pub(super) fn residual_correlations(
    data: &Data,
    structure: &Structure,
    model: &CgModel,
) -> Result<Vec<Residual>> {
    let (schema, Compiled { layout, state }) = (data.schema(), model.compiled()?);
    let blocks = || {
        layout
            .blocks
            .iter()
            .zip(&state.blocks)
            .map(|(block, gaussians)| (block, gaussians, data.columns(&block.variables)))
    };
    let (mut fitted, _) =
        layout.tree.variance(&state.tables, schema.continuous().len(), |node, rows| {
            for (block, gaussians, columns) in blocks().filter(|(block, ..)| block.node == node) {
                for (row, &own) in block.state_of.iter().enumerate() {
                    columns
                        .iter()
                        .zip(gaussians.means.row(own as usize))
                        .for_each(|(&column, &mean)| rows[(row, column)] = mean);
                }
            }
        });
    for (block, gaussians, columns) in blocks() {
        let shares =
            crate::grid::sums(&block.group_of, &gaussians.probabilities, block.groups.len());
        for (share, covariance) in shares.iter().zip(&gaussians.covariances) {
            for (j, &row) in columns.iter().enumerate() {
                columns
                    .iter()
                    .zip(covariance.row(j))
                    .for_each(|(&column, entry)| fitted[(row, column)] += share * entry);
            }
        }
    }
    // Both have variances of 1: the data are standardised, and every model reproduces the variances.
    let observed = &data.spread(&data.overall).scatter;
    let residual = |(a, b)| {
        let at = (slot(schema, a), slot(schema, b));
        Residual {
            from: schema.name(a).into(),
            to: schema.name(b).into(),
            residual: observed[at] / data.n - fitted[at],
        }
    };
    Ok(missing_edges(structure, schema.continuous()).into_iter().map(residual).collect())
}

/// For each missing edge, a test that its ends are independent given the neighbours of one of them.
pub(super) fn independences(data: &Data, structure: &Structure) -> Vec<IndependenceTest> {
    let (schema, pairs) = (data.schema(), missing_edges(structure, &data.variables()));
    let test = |(a, b): (usize, usize)| {
        // Given its neighbours, a continuous variable is a regression on them, and so is a discrete
        // one whose neighbours are discrete.
        let rank = |&(end, other): &(usize, usize)| {
            let neighbors = structure.common(&[end]);
            let regresses = !schema.is_discrete(end)
                || neighbors.iter().chain([&other]).all(|&v| schema.is_discrete(v));
            (!regresses, neighbors.len(), schema.name(end))
        };
        let (end, other) = std::cmp::min_by_key((a, b), (b, a), rank);
        let given = structure.common(&[end]);
        let test = if rank(&(end, other)).0 {
            addition_test(data, structure, a, b)?
        } else {
            regression_test(data, end, other, &given)?
        };
        let continuous = !schema.is_discrete(a) && !schema.is_discrete(b);
        Some(IndependenceTest {
            x: schema.name(a).into(),
            y: schema.name(b).into(),
            partial_correlation: continuous
                .then(|| data.partial_correlation(a, b, &given).ok())
                .flatten(),
            given: given.iter().map(|&variable| schema.name(variable).into()).collect(),
            test,
        })
    };
    pairs.into_par_iter().filter_map(test).collect()
}

/// The test of one more regressor for `response`, with every interaction.
fn regression_test(
    data: &Data,
    response: usize,
    regressor: usize,
    given: &[usize],
) -> Option<Test> {
    let (schema, generator) = (data.schema(), data.generator(given));
    let cells = |discrete: &[usize]| data.margin(discrete).counts.len() as f64;
    let varying = f64::from(data.heterogeneous);
    let df = if schema.is_discrete(response) {
        Blocks::new(dimension::independence_df(data, response, regressor, given), 0.0, 0.0)
    } else if schema.is_discrete(regressor) {
        let more =
            cells(&sets::union(&generator.discrete, &[regressor])) - cells(&generator.discrete);
        Blocks::new(0.0, more, varying * more * (generator.continuous.len() + 1) as f64)
    } else {
        Blocks::new(0.0, 0.0, 1.0 + varying * (cells(&generator.discrete) - 1.0))
    };
    Some(data.moments.sample().test(2.0 * data.local_gain(response, regressor, given).ok()?, df))
}

/// The test of the graph within the one that also has this edge.
fn addition_test(data: &Data, structure: &Structure, a: usize, b: usize) -> Option<Test> {
    let larger = structure.toggled(a, b);
    let region = larger.around_edge(data.space(), &data.variables(), a, b);
    let gain = data.log_likelihood(&larger, &region).ok()?
        - data.log_likelihood(structure, &region).ok()?;
    Some(data.moments.sample().test(2.0 * gain, dimension::edge_df(data, structure, a, b)))
}
