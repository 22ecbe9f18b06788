//! The conditional information of two variables under a fitted model, which bounds what deleting
//! their edge loses.
//!
//! The smaller model's maximum is −n times the greatest entropy of any distribution that shares its
//! sufficient statistics with the data. The fitted distribution shares them, and still does once
//! the two ends are made independent given the rest, which raises its entropy by their conditional
//! information. So the deletion loses at least n times that, and exactly that if it has a closed form.

use std::sync::Arc;

use sepset_linalg::{Cholesky, Matrix, axpy};

use super::{CgModel, Compiled};
use crate::grid::{sums, table_size};
use crate::memo::Memo;
use crate::sets;

/// The largest table in which the information of two discrete variables is summed.
const DENSE_LIMIT: f64 = (1 << 17) as f64;

/// Up to this size, one table serves all pairs.
const SHARED_TABLE: f64 = (1 << 10) as f64;

/// The joint distribution of some cliques, the first variable running fastest.
struct Dense {
    variables: Vec<usize>,
    sizes: Vec<usize>,
    probabilities: Vec<f64>,
}

pub(crate) struct Losses {
    model: Arc<CgModel>,
    /// If not, the information of two discrete variables is a slightly smaller, cheaper bound.
    exact: bool,
    tables: Memo<Vec<usize>, Option<Arc<Dense>>>,
    /// For a block and a discrete variable, the information in it about each variable of the block.
    regressions: Memo<(usize, usize), Option<Arc<Vec<f64>>>>,
}

impl Losses {
    pub fn new(model: Arc<CgModel>, exact: bool) -> Self {
        Self { model, exact, tables: Memo::default(), regressions: Memo::default() }
    }

    /// None for two discrete variables that act on the same continuous ones, or have too large a table.
    pub fn information(&self, a: usize, b: usize) -> Option<f64> {
        let compiled = self.model.compiled().ok()?;
        let information = match [a, b].map(|end| compiled.layout.seats.get(&end).copied()) {
            [Some((block, y)), Some((_, z))] => {
                let (block, gaussians) =
                    (&compiled.layout.blocks[block], &compiled.state.blocks[block]);
                let shares = sums(&block.group_of, &gaussians.probabilities, block.groups.len());
                let within =
                    |k: &Matrix| -0.5 * (-k[(y, z)].powi(2) / (k[(y, y)] * k[(z, z)])).ln_1p();
                gaussians
                    .precisions
                    .iter()
                    .zip(shares)
                    .map(|(precision, share)| share * within(precision))
                    .sum()
            }
            [Some(seat), None] => self.mixed(compiled, b, seat)?,
            [None, Some(seat)] => self.mixed(compiled, a, seat)?,
            [None, None] => self.discrete(compiled, a, b)?,
        };
        information.is_finite().then_some(information.max(0.0))
    }

    fn mixed(
        &self,
        compiled: &Compiled,
        factor: usize,
        (block, seat): (usize, usize),
    ) -> Option<f64> {
        let each = self
            .regressions
            .get(&(block, factor), || (regress(compiled, block, factor).map(Arc::new), 0));
        Some(each?[seat])
    }

    fn discrete(&self, compiled: &Compiled, a: usize, b: usize) -> Option<f64> {
        let (layout, schema, pair) = (&compiled.layout, &self.model.schema, [a.min(b), a.max(b)]);
        if layout.blocks.iter().any(|block| sets::is_subset(&pair, &block.states.variables))
            || self.model.space().patterns().any(|(_, scope)| sets::is_subset(&pair, &scope))
        {
            return None;
        }
        let (tree, shared) = (&layout.tree, table_size(schema, schema.discrete()) <= SHARED_TABLE);
        let mut nodes: Vec<usize> = (0..tree.nodes.len()).collect();
        nodes.retain(|&node| shared || sets::is_subset(&pair, &tree.nodes[node].states.variables));
        let tabulate = || {
            let variables = sets::collect(
                nodes.iter().flat_map(|&node| tree.nodes[node].states.variables.clone()),
            );
            let size = Some(table_size(schema, &variables))
                .filter(|&size| size <= DENSE_LIMIT && !nodes.is_empty())?;
            let (cells, joint) = tree.joint(schema, &compiled.state.tables, &nodes).ok()?;
            let mut places = vec![0; cells.len()];
            for (column, &levels) in cells.columns.iter().zip(&cells.sizes).rev() {
                places
                    .iter_mut()
                    .zip(column)
                    .for_each(|(place, level)| *place = *place * levels as u32 + level);
            }
            Some(Arc::new(Dense {
                variables,
                sizes: cells.sizes,
                probabilities: sums(&places, &joint, size as usize),
            }))
        };
        let dense = self.tables.get(&nodes[..], || {
            let dense = tabulate();
            let words = dense.as_ref().map_or(0, |dense| dense.probabilities.len());
            (dense, words)
        })?;
        Some(dense.information(pair, self.exact))
    }
}

impl Dense {
    /// The divergence of p from q = p(a, rest) p(b, rest) / p(rest), or a close lower bound.
    fn information(&self, pair: [usize; 2], exact: bool) -> f64 {
        let [(rows, row_stride), (columns, column_stride)] = pair.map(|variable| {
            let at = sets::position(&self.variables, variable);
            (self.sizes[at], self.sizes[..at].iter().product::<usize>())
        });
        let strides = (row_stride, column_stride);
        let divergence = |p: f64, q: f64| if p > 1e-100 { p * (p / q).ln() } else { 0.0 };
        // p log(p/q) − p + q is at least this, which needs no logarithm and agrees to third order.
        let bound = |p: f64, q: f64| 1.5 * (p - q) * (p - q) / (p + 2.0 * q + 1e-100);
        match (exact, rows, columns) {
            (true, ..) => {
                self.sum(strides, &mut vec![0.0; rows], &mut vec![0.0; columns], divergence)
            }
            // Fixed sizes let the compiler unroll the commonest case.
            (false, 2, 2) => self.sum(strides, &mut [0.0; 2], &mut [0.0; 2], bound),
            (false, ..) => self.sum(strides, &mut vec![0.0; rows], &mut vec![0.0; columns], bound),
        }
    }

    #[inline(always)]
    fn sum(
        &self,
        (row_stride, column_stride): (usize, usize),
        rows: &mut [f64],
        columns: &mut [f64],
        term: impl Fn(f64, f64) -> f64,
    ) -> f64 {
        let mut total = 0.0;
        for slab in self.probabilities.chunks(columns.len() * column_stride) {
            for start in (0..column_stride).step_by(rows.len() * row_stride) {
                for first in start..start + row_stride {
                    let at = |row: usize, column: usize| {
                        slab[first + row * row_stride + column * column_stride]
                    };
                    (0..rows.len()).for_each(|row| {
                        rows[row] = (0..columns.len()).map(|column| at(row, column)).sum()
                    });
                    (0..columns.len()).for_each(|column| {
                        columns[column] = (0..rows.len()).map(|row| at(row, column)).sum()
                    });
                    let scale = rows.iter().sum::<f64>().max(1e-100).recip();
                    for row in 0..rows.len() {
                        let terms = (0..columns.len()).map(|column| {
                            term(at(row, column), rows[row] * scale * columns[column])
                        });
                        total += terms.sum::<f64>();
                    }
                }
            }
        }
        total
    }
}

/// For each variable of a block, half the log of the factor by which its residual variance grows
/// when a discrete variable is dropped from its regression on all the others.
fn regress(compiled: &Compiled, index: usize, dropped: usize) -> Option<Vec<f64>> {
    let (block, gaussians) = (&compiled.layout.blocks[index], &compiled.state.blocks[index]);
    let (size, shares) = (block.variables.len(), &gaussians.probabilities);
    let (strata, stratum_of) =
        block.states.margin(&sets::difference(&block.states.variables, &[dropped]));
    let (pools, pool_of) = match block.groups.variables.is_empty() {
        true => (1, vec![0; shares.len()]),
        false => (strata.len(), stratum_of.clone()),
    };
    let (stratum_shares, pool_shares) =
        (sums(&stratum_of, shares, strata.len()), sums(&pool_of, shares, pools));
    let mut centers = Matrix::zeros(strata.len(), size);
    for (state, &stratum) in stratum_of.iter().enumerate() {
        let weight = shares[state] / stratum_shares[stratum as usize].max(f64::MIN_POSITIVE);
        axpy(weight, gaussians.means.row(state), centers.row_mut(stratum as usize));
    }
    let (mut pooled, mut deviation) = (vec![Matrix::zeros(size, size); pools], vec![0.0; size]);
    for (state, &pool) in pool_of.iter().enumerate() {
        let weight = shares[state] / pool_shares[pool as usize].max(f64::MIN_POSITIVE);
        deviation.copy_from_slice(gaussians.means.row(state));
        axpy(-1.0, centers.row(stratum_of[state] as usize), &mut deviation);
        pooled[pool as usize].add_outer(weight, &deviation, &deviation);
        pooled[pool as usize]
            .add_scaled(weight, &gaussians.covariances[block.group_of[state] as usize]);
    }
    let mut information = vec![0.0; size];
    let mut add = |share: f64, precision: &Matrix| {
        (0..size).for_each(|y| information[y] += 0.5 * share * precision[(y, y)].ln())
    };
    let group_shares = sums(&block.group_of, shares, block.groups.len());
    group_shares
        .iter()
        .zip(&gaussians.precisions)
        .for_each(|(&share, precision)| add(share, precision));
    for (share, covariance) in pool_shares.iter().zip(&pooled).filter(|(share, _)| **share > 1e-100)
    {
        add(-share, &Cholesky::of(covariance).ok()?.inverse());
    }
    Some(information)
}
