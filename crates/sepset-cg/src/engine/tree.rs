//! A junction tree whose cliques list only the cells that can have positive probability.

use sepset_core::{CellPattern, Schema, Status};

use crate::failure::{CELL_LIMIT, Failure, Fallible};
use crate::grid::{Grid, label, sum_by, table_size};
use crate::{sets, structure};

/// Up to this many cells, one clique is faster than several.
const ONE_CLIQUE: f64 = 48.0;

/// The sample space of the discrete variables.
#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    pub schema: &'a Schema,
    pub excluded: &'a [CellPattern],
}

impl<'a> Space<'a> {
    /// The same variables with no cell excluded.
    pub fn unrestricted(self) -> Self {
        Self { excluded: &[], ..self }
    }

    /// The excluded patterns, each with its variables.
    pub fn patterns(self) -> impl Iterator<Item = (&'a CellPattern, Vec<usize>)> {
        self.excluded.iter().map(|pattern| (pattern, pattern.0.iter().map(|pair| pair.0).collect()))
    }
}

/// A clique. The first is the root, and has an empty separator.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub states: Grid,
    /// An earlier node.
    pub parent: usize,
    /// The separator cell of each state here, and of each state of the parent.
    pub own: Vec<u32>,
    pub parents: Vec<u32>,
    pub separator_cells: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    /// The tree in which each scope lies in a clique, over the cells that are in every support and
    /// not excluded. Each support's variables must lie in a scope.
    pub fn new(
        space: Space<'_>,
        mut scopes: Vec<Vec<usize>>,
        supports: &[&Grid],
    ) -> Fallible<Self> {
        let variables = sets::collect(scopes.iter().flatten().copied());
        scopes.extend(
            space.patterns().map(|pair| pair.1).filter(|scope| sets::is_subset(scope, &variables)),
        );
        let whole = scopes.iter().any(|scope| scope.len() == variables.len());
        let cliques = if whole || table_size(space.schema, &variables) <= ONE_CLIQUE {
            vec![(variables, 0)]
        } else {
            structure::junction_tree(&variables, &scopes)
        };
        let supports: Vec<&Grid> =
            supports.iter().copied().filter(|grid| !grid.is_full()).collect();
        let (mut grids, mut total) = (Vec::new(), 0);
        for (clique, _) in &cliques {
            let states = states_of(space, clique, &supports)?;
            total += states.len();
            if total > CELL_LIMIT {
                return Err(Failure::too_large(space.schema, clique));
            }
            grids.push(states);
        }
        let parents: Vec<usize> = cliques.iter().map(|clique| clique.1).collect();
        if !grids.iter().all(Grid::is_full) {
            let upward = (1..grids.len()).rev().map(|node| (node, parents[node]));
            for (from, to) in upward.chain((1..grids.len()).map(|node| (parents[node], node))) {
                let common = sets::intersection(&grids[from].variables, &grids[to].variables);
                grids[to] = grids[to].join(&grids[from].margin(&common).0, space.schema)?;
            }
        }
        if grids[0].len() == 0 {
            return Err(Failure::new(Status::NoMle, "every cell is empty or excluded".into()));
        }
        let mut tree = Self::single(grids.remove(0));
        for (states, &parent) in grids.into_iter().zip(&parents[1..]) {
            let above = &tree.nodes[parent].states;
            let separator = sets::intersection(&states.variables, &above.variables);
            let (mut own, separator_cells) = label(&[&states, above], &separator);
            let parents = own.split_off(states.len());
            tree.nodes.push(Node { states, parent, own, parents, separator_cells });
        }
        Ok(tree)
    }

    /// The tree with one clique, which has these cells.
    pub fn single(states: Grid) -> Self {
        let own = vec![0; states.len()];
        Self {
            nodes: vec![Node { states, parent: 0, own, parents: Vec::new(), separator_cells: 1 }],
        }
    }

    /// The smallest clique that holds a scope.
    pub fn home(&self, scope: &[usize]) -> usize {
        let holders = (0..self.nodes.len())
            .filter(|&node| sets::is_subset(scope, &self.nodes[node].states.variables));
        holders.min_by_key(|&node| self.nodes[node].states.len()).unwrap_or(0)
    }

    pub fn states(&self) -> usize {
        self.nodes.iter().map(|node| node.states.len()).sum()
    }

    /// A table of zeros for each clique.
    pub fn tables(&self) -> Vec<Vec<f64>> {
        self.nodes.iter().map(|node| vec![0.0; node.states.len()]).collect()
    }

    /// The number of cells of the whole support.
    pub fn count(&self) -> f64 {
        let mut tables = self.tables();
        tables.iter_mut().for_each(|table| table.fill(1.0));
        let mut sums = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            sum_by(&node.own, &tables[index], node.separator_cells, &mut sums);
            tables[node.parent]
                .iter_mut()
                .zip(&node.parents)
                .for_each(|(count, &cell)| *count *= sums[cell as usize]);
        }
        sums[0]
    }

    /// Turns log-weights into the cliques' probabilities, and returns the log of the total weight.
    pub fn calibrate(&self, tables: &mut [Vec<f64>], [peaks, sums]: &mut [Vec<f64>; 2]) -> f64 {
        // On the log scale, since weights in different cliques can be huge and cancel.
        for (index, node) in self.nodes.iter().enumerate().rev() {
            peaks.clear();
            peaks.resize(node.separator_cells, f64::NEG_INFINITY);
            for (&weight, &cell) in tables[index].iter().zip(&node.own) {
                peaks[cell as usize] = peaks[cell as usize].max(weight);
            }
            for (weight, &cell) in tables[index].iter_mut().zip(&node.own) {
                *weight = (*weight - peaks[cell as usize]).exp();
            }
            sum_by(&node.own, &tables[index], node.separator_cells, sums);
            for (peak, sum) in peaks.iter_mut().zip(sums.iter_mut()) {
                *peak += sum.ln();
                *sum = sum.recip();
            }
            scale_by(&mut tables[index], &node.own, sums);
            tables[node.parent]
                .iter_mut()
                .zip(&node.parents)
                .for_each(|(weight, &cell)| *weight += peaks[cell as usize]);
        }
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            sum_by(&node.parents, &tables[node.parent], node.separator_cells, sums);
            scale_by(&mut tables[index], &node.own, sums);
        }
        peaks[0]
    }

    /// Carries a change of the probabilities at one clique along the path to another.
    pub fn carry(
        &self,
        tables: &mut [Vec<f64>],
        from: usize,
        to: usize,
        scratch: &mut [Vec<f64>; 2],
    ) {
        if from == to {
            return;
        }
        // The later of two nodes is no ancestor of the other, so the path crosses its separator.
        let node = &self.nodes[from.max(to)];
        let (child, parent) = ((from.max(to), &node.own), (node.parent, &node.parents));
        let (source, target) = if from > to { (child, parent) } else { (parent, child) };
        self.carry(tables, from, source.0, scratch);
        let [new, old] = scratch;
        sum_by(source.1, &tables[source.0], node.separator_cells, new);
        sum_by(target.1, &tables[target.0], node.separator_cells, old);
        new.iter_mut().zip(&*old).for_each(|(new, old)| *new /= old.max(f64::MIN_POSITIVE));
        scale_by(&mut tables[target.0], target.1, new);
        self.carry(tables, target.0, to, scratch);
    }

    /// The joint distribution of a connected set of cliques, listed in order.
    pub fn joint(
        &self,
        schema: &Schema,
        tables: &[Vec<f64>],
        nodes: &[usize],
    ) -> Fallible<(Grid, Vec<f64>)> {
        let mut cells = self.nodes[nodes[0]].states.clone();
        for &index in &nodes[1..] {
            cells = cells.join(&self.nodes[index].states, schema)?;
        }
        let (mut joint, mut sums) = (vec![1.0; cells.len()], Vec::new());
        for &index in nodes {
            let (node, mut table) = (&self.nodes[index], tables[index].clone());
            if index != nodes[0] {
                sum_by(&node.own, &table, node.separator_cells, &mut sums);
                sums.iter_mut().for_each(|sum| *sum = sum.max(f64::MIN_POSITIVE).recip());
                scale_by(&mut table, &node.own, &sums);
            }
            scale_by(&mut joint, &node.states.locate(&cells), &table);
        }
        Ok((cells, joint))
    }
}

/// Multiplies each entry by the factor of its cell.
#[inline]
pub(crate) fn scale_by(table: &mut [f64], cells: &[u32], factors: &[f64]) {
    table.iter_mut().zip(cells).for_each(|(entry, &cell)| *entry *= factors[cell as usize]);
}

/// The cells of a clique that the supports allow, by joins, so that no others are ever listed.
fn states_of(space: Space<'_>, clique: &[usize], supports: &[&Grid]) -> Fallible<Grid> {
    let overlap = supports.iter().map(|&grid| (sets::intersection(&grid.variables, clique), grid));
    let mut waiting: Vec<(Vec<usize>, &Grid)> = overlap.collect();
    waiting.retain(|(common, _)| !common.is_empty());
    let mut states = Grid::unit();
    while !waiting.is_empty() {
        // The widest support first, and then always the one that brings the fewest new variables.
        let cost = |&index: &usize| {
            let common = &waiting[index].0;
            let new =
                common.iter().filter(|&&variable| !sets::contains(&states.variables, variable));
            (
                if states.variables.is_empty() { 0 } else { new.count() },
                std::cmp::Reverse(common.len()),
            )
        };
        let (common, support) =
            waiting.swap_remove((0..waiting.len()).min_by_key(cost).unwrap_or(0));
        let allowed = support.margin(&common).0;
        if !allowed.is_full() {
            states = states.join(&allowed, space.schema)?;
        }
    }
    let free = sets::difference(clique, &states.variables);
    if states.len() as f64 * table_size(space.schema, &free) > CELL_LIMIT as f64 {
        return Err(Failure::too_large(space.schema, clique));
    }
    let free = Grid::full(space.schema, &free)?;
    states = if states.variables.is_empty() { free } else { states.join(&free, space.schema)? };
    for (pattern, _) in space.patterns().filter(|(_, scope)| sets::is_subset(scope, clique)) {
        states = states.filtered(|state| !states.matches(state, pattern));
    }
    Ok(states)
}
