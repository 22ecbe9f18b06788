//! The Fisher information, and the parameters on which it is regular.
//!
//! The information is the variance of the statistics t: Var E(t | i) + E Var(t | i). The first part
//! is summed along the junction tree, as the variance of each subtree's share given its separator.

use sepset_core::Blocks;
use sepset_linalg::{Cholesky, Matrix, add_gram, axpy};

use super::layout::Placed;
use super::{Block, Layout, State, Tree};
use crate::grid::{Groups, sum_by};
use crate::potential::{Kind, Term, multiplicity};
use crate::sets;

/// The most parameters for which a dense matrix is formed.
const PARAMETER_LIMIT: usize = 2500;

/// The most entries of its factor with a row for each state.
const ENTRY_LIMIT: usize = 1 << 24;

/// A table of indicators: its clique, the cell of each state there, and its number of cells.
pub(crate) type Indicators = (usize, Vec<u32>, usize);

/// An entry of K: its position in the basis, its two variables and its multiplicity.
type Product = (usize, usize, usize, f64);

impl Tree {
    pub fn can_hold(&self, parameters: usize) -> bool {
        parameters <= PARAMETER_LIMIT && parameters * self.states() <= ENTRY_LIMIT
    }

    /// The variance and mean of a sum of vectors, of which `add` gives a clique's for each state.
    pub fn variance(
        &self,
        tables: &[Vec<f64>],
        size: usize,
        mut add: impl FnMut(usize, &mut Matrix),
    ) -> (Matrix, Vec<f64>) {
        let (mut variance, mut rows, mut sums) =
            (Matrix::zeros(size, size), Matrix::default(), Vec::new());
        let mut means = vec![Matrix::default(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            rows.reset(node.states.len(), size);
            add(index, &mut rows);
            for child in
                (index + 1..self.nodes.len()).filter(|&child| self.nodes[child].parent == index)
            {
                for (state, &cell) in self.nodes[child].parents.iter().enumerate() {
                    axpy(1.0, means[child].row(cell as usize), rows.row_mut(state));
                }
            }
            let (mean, table) = (&mut means[index], &tables[index]);
            mean.reset(node.separator_cells, size);
            sum_by(&node.own, table, node.separator_cells, &mut sums);
            for (state, &cell) in node.own.iter().enumerate() {
                let share = table[state] / sums[cell as usize].max(f64::MIN_POSITIVE);
                axpy(share, rows.row(state), mean.row_mut(cell as usize));
            }
            for (state, &cell) in node.own.iter().enumerate() {
                // Denormal products would slow the kernel down a hundredfold.
                let root = if table[state] > 1e-100 { table[state].sqrt() } else { 0.0 };
                let pairs = rows.row_mut(state).iter_mut().zip(mean.row(cell as usize));
                pairs.for_each(|(entry, mean)| *entry = root * (*entry - mean));
            }
            add_gram(1.0, rows.view(), &mut variance);
        }
        (variance, means[0].row(0).to_vec())
    }

    /// Says of each indicator whether it is, on the support, independent of those before it.
    pub fn independent(&self, indicators: &[Indicators]) -> Option<Vec<bool>> {
        let size = indicators.iter().map(|table| table.2).sum();
        if let [(_, cells, _)] = indicators {
            let mut used = vec![false; size];
            cells.iter().for_each(|&cell| used[cell as usize] = true);
            return Some(used);
        }
        if !self.can_hold(size) {
            return None;
        }
        let mut uniform = self.tables();
        self.calibrate(&mut uniform, &mut Default::default());
        let (mut gram, mean) = self.variance(&uniform, size, |node, rows| {
            let mut offset = 0;
            for (home, cells, len) in indicators {
                for (state, &cell) in cells.iter().enumerate().filter(|_| *home == node) {
                    rows[(state, offset + cell as usize)] = 1.0;
                }
                offset += len;
            }
        });
        gram.add_outer(1.0, &mean, &mean);
        let (mut factor, mut kept) = (Cholesky::with_tolerance(1e-8), Vec::new());
        factor.clear(size);
        let mut is_new = |candidate| {
            kept.push(candidate);
            let new = factor.push(|j| gram[(candidate, kept[j])]).is_ok();
            kept.truncate(factor.size());
            new
        };
        Some((0..size).map(&mut is_new).collect())
    }

    /// The dimension of the functions on the support that are sums of tables over these scopes.
    pub fn rank(&self, scopes: &[Vec<usize>]) -> Option<f64> {
        let indicators = scopes.iter().map(|scope| {
            let home = self.home(scope);
            let (margin, cells) = self.nodes[home].states.margin(scope);
            (home, cells, margin.len())
        });
        let independent = self.independent(&indicators.collect::<Vec<_>>())?;
        Some(independent.into_iter().filter(|&new| new).count() as f64)
    }
}

/// Parameters that are free to vary: the terms overlap, and the others add nothing to them.
pub(crate) struct Basis {
    pub parameters: Vec<usize>,
    /// The position of each parameter in the basis.
    pub columns: Vec<Option<u32>>,
}

impl Basis {
    /// The terms that no other of their kind contains, by kind.
    pub fn leading_terms(terms: &[Term]) -> Vec<Vec<usize>> {
        let mut order: Vec<usize> = (0..terms.len()).collect();
        order.sort_by_key(|&index| {
            (terms[index].kind, std::cmp::Reverse(terms[index].grid.variables.len()))
        });
        let scope = |index: usize| &terms[index].grid.variables[..];
        let leading = |alike: &[usize]| {
            let mut kept: Vec<usize> = Vec::new();
            for &index in alike {
                if !kept.iter().any(|&other| sets::is_subset(scope(index), scope(other))) {
                    kept.push(index);
                }
            }
            kept
        };
        order.chunk_by(|&a, &b| terms[a].kind == terms[b].kind).map(leading).collect()
    }

    /// None if there are too many parameters. `weights` picks a well-filled cell as the baseline of g.
    pub fn new(layout: &Layout, terms: &[Term], weights: &[f64]) -> Option<Self> {
        let mut parameters = Vec::new();
        for alike in Self::leading_terms(terms) {
            let indicators: Vec<_> =
                alike.iter().map(|&index| layout.indicators(index, terms)).collect();
            let all = alike.iter().flat_map(|&index| terms[index].range());
            let mut kept: Vec<usize> = all
                .zip(layout.tree.independent(&indicators)?)
                .filter_map(|(at, new)| new.then_some(at))
                .collect();
            let first = &terms[alike[0]];
            if first.kind == Kind::Discrete {
                let candidates = kept.iter().copied().filter(|at| first.range().contains(at));
                let baseline = candidates.max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
                kept.retain(|&at| Some(at) != baseline);
            }
            parameters.extend(kept);
        }
        let mut columns = vec![None; weights.len()];
        parameters.iter().enumerate().for_each(|(column, &at)| columns[at] = Some(column as u32));
        layout.tree.can_hold(parameters.len()).then_some(Self { parameters, columns })
    }

    /// The entries of K in one covariance of a block.
    fn products(&self, layout: &Layout, block: &Block, group: usize) -> Vec<Product> {
        let product = |term: &Placed| match (term.kind, self.columns[term.parameter(group)]) {
            (Kind::Quadratic(y, z), Some(column)) => {
                Some((column as usize, y, z, multiplicity(y, z)))
            }
            _ => None,
        };
        layout.terms(&block.quadratic).filter_map(product).collect()
    }

    /// `vector[parameter] += value`, if the parameter is in the basis.
    #[inline]
    pub fn add(&self, vector: &mut [f64], parameter: usize, value: f64) {
        if let Some(column) = self.columns[parameter] {
            vector[column as usize] += value;
        }
    }
}

impl Layout {
    fn indicators(&self, index: usize, terms: &[Term]) -> Indicators {
        let (term, len) = (&self.placed[index], terms[index].grid.len());
        if term.kind == Kind::Discrete {
            return (term.home, term.cells.to_vec(), len);
        }
        let block = &self.blocks[term.home];
        let cell = |&state: &u32| match term.kind {
            Kind::Quadratic(..) => term.cells[block.group_of[state as usize] as usize],
            _ => term.cells[state as usize],
        };
        (block.node, block.state_of.iter().map(cell).collect(), len)
    }
}

impl State {
    /// The information in one observation. The parts that come from the counts, the means and the
    /// scatter are multiplied by their `factors`.
    pub fn information(&self, layout: &Layout, basis: &Basis, factors: Blocks) -> Matrix {
        let (mut information, _) =
            layout.tree.variance(&self.tables, basis.parameters.len(), |node, rows| {
                for term in layout.terms(&layout.discrete).filter(|term| term.home == node) {
                    (0..rows.rows()).for_each(|state| {
                        basis.add(rows.row_mut(state), term.parameter(state), 1.0)
                    });
                }
                for (index, block) in
                    layout.blocks.iter().enumerate().filter(|(_, block)| block.node == node)
                {
                    for (row, &state) in block.state_of.iter().enumerate() {
                        let row = rows.row_mut(row);
                        self.block_statistics(layout, index, state as usize, |at, mean| {
                            basis.add(row, at, mean)
                        });
                    }
                }
            });
        information.scale(factors.counts);
        for (index, block) in layout.blocks.iter().enumerate() {
            let products: Vec<_> =
                (0..block.groups.len()).map(|group| basis.products(layout, block, group)).collect();
            self.add_linear_part(layout, index, basis, &products, factors.means, &mut information);
            self.add_quadratic_part(layout, index, &products, factors, &mut information);
        }
        information
    }

    /// The rows and columns of h in Σ p(i) J(i)ᵀΣ(i)J(i), where J(i) is the derivative of the
    /// statistics in y, at μ(i).
    fn add_linear_part(
        &self,
        layout: &Layout,
        index: usize,
        basis: &Basis,
        products: &[Vec<Product>],
        factor: f64,
        information: &mut Matrix,
    ) {
        let (block, gaussians) = (&layout.blocks[index], &self.blocks[index]);
        let mut linear = Vec::new();
        for (state, &group) in block.group_of.iter().enumerate() {
            let (mean, weight) =
                (gaussians.means.row(state), factor * gaussians.probabilities[state]);
            linear.clear();
            for term in layout.terms(&block.linear) {
                if let (Kind::Linear(y), Some(column)) =
                    (term.kind, basis.columns[term.parameter(state)])
                {
                    linear.push((column as usize, y));
                }
            }
            for &(row, y) in &linear {
                let covariances = gaussians.covariances[group as usize].row(y);
                for &(column, u) in &linear {
                    information[(row, column)] += weight * covariances[u];
                }
                for &(column, u, v, share) in &products[group as usize] {
                    let entry =
                        weight * share * (mean[v] * covariances[u] + mean[u] * covariances[v]);
                    information[(row, column)] -= entry;
                    information[(column, row)] -= entry;
                }
            }
        }
    }

    /// The rest of that sum, and the covariances of the centred products, by Isserlis' theorem.
    fn add_quadratic_part(
        &self,
        layout: &Layout,
        index: usize,
        products: &[Vec<Product>],
        factors: Blocks,
        information: &mut Matrix,
    ) {
        let (block, gaussians) = (&layout.blocks[index], &self.blocks[index]);
        let (size, mut moment) = (block.variables.len(), Matrix::default());
        let members = Groups::new(&block.group_of, block.groups.len());
        for (group, covariance) in gaussians.covariances.iter().enumerate() {
            // Both parts are bilinear in Σ and this: Σ p(i) {μ(i)μ(i)ᵀ + ½Σ}, with their factors.
            moment.reset(size, size);
            let mut share = 0.0;
            for &state in members.members(group as u32) {
                let (probability, mean) =
                    (gaussians.probabilities[state as usize], gaussians.means.row(state as usize));
                moment.add_outer(factors.means * probability, mean, mean);
                share += probability;
            }
            moment.add_scaled(0.5 * factors.scatter * share, covariance);
            let products = &products[group];
            for &(row, y, z, first) in products {
                let ([sy, sz], [my, mz]) =
                    ([y, z].map(|at| covariance.row(at)), [y, z].map(|at| moment.row(at)));
                let row = information.row_mut(row);
                for &(column, u, v, second) in products {
                    row[column] += first
                        * second
                        * (sy[u] * mz[v] + sy[v] * mz[u] + sz[u] * my[v] + sz[v] * my[u]);
                }
            }
        }
    }
}
