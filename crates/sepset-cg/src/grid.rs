//! Lists of cells over some discrete variables: the sparse stand-in for a contingency table.

use pulp::Arch;
use rustc_hash::FxHashMap;
use sepset_core::{CellPattern, Cells, Schema};

use crate::failure::{CELL_LIMIT, Failure, Fallible};
use crate::sets;

/// Marks a row that matches no cell.
pub(crate) const ABSENT: u32 = u32::MAX;

/// Cells, stored by variable. With no variables there is one cell.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    /// The variables, ascending.
    pub variables: Vec<usize>,
    /// How many levels each has.
    pub sizes: Vec<usize>,
    pub columns: Vec<Vec<u32>>,
    len: usize,
}

impl Grid {
    pub fn from_fn(
        schema: &Schema,
        variables: &[usize],
        len: usize,
        level: impl Fn(usize, usize) -> u32,
    ) -> Self {
        let column = |position| (0..len).map(|cell| level(cell, position)).collect();
        Self {
            variables: variables.to_vec(),
            sizes: variables.iter().map(|&variable| schema.levels(variable).len()).collect(),
            columns: (0..variables.len()).map(column).collect(),
            len,
        }
    }

    pub fn of_cells(schema: &Schema, cells: &Cells) -> Self {
        Self::from_fn(schema, schema.discrete(), cells.len(), |cell, at| cells.get(cell)[at])
    }

    /// The one cell of no variables.
    pub fn unit() -> Self {
        Self { variables: Vec::new(), sizes: Vec::new(), columns: Vec::new(), len: 1 }
    }

    /// Every combination of levels, the last variable running fastest.
    pub fn full(schema: &Schema, variables: &[usize]) -> Fallible<Self> {
        let len = table_size(schema, variables);
        if len > CELL_LIMIT as f64 {
            return Err(Failure::too_large(schema, variables));
        }
        let mut grid = Self::from_fn(schema, variables, len as usize, |_, _| 0);
        let mut run = grid.len;
        for (column, &size) in grid.columns.iter_mut().zip(&grid.sizes) {
            run /= size;
            column
                .chunks_mut(run)
                .zip((0..size as u32).cycle())
                .for_each(|(run, level)| run.fill(level));
        }
        Ok(grid)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.sizes.iter().map(|&size| size as f64).product::<f64>() == self.len as f64
    }

    pub fn column(&self, variable: usize) -> &[u32] {
        &self.columns[sets::position(&self.variables, variable)]
    }

    /// The variables of a cell, each with its level.
    pub fn levels(&self, cell: usize) -> impl Iterator<Item = (usize, u32)> + '_ {
        self.variables
            .iter()
            .zip(&self.columns)
            .map(move |(&variable, column)| (variable, column[cell]))
    }

    /// Whether a cell matches a pattern whose variables are all here.
    pub fn matches(&self, cell: usize, pattern: &CellPattern) -> bool {
        pattern.0.iter().all(|&(variable, level)| self.column(variable)[cell] == level)
    }

    /// These cells on these variables.
    fn select(&self, cells: &[u32], variables: &[usize]) -> Self {
        let positions = variables.iter().map(|&variable| sets::position(&self.variables, variable));
        let gather =
            |at: usize| cells.iter().map(|&cell| self.columns[at][cell as usize]).collect();
        Self {
            variables: variables.to_vec(),
            sizes: positions.clone().map(|at| self.sizes[at]).collect(),
            columns: positions.map(gather).collect(),
            len: cells.len(),
        }
    }

    pub fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<u32> = (0..self.len as u32).filter(|&cell| keep(cell as usize)).collect();
        self.select(&kept, &self.variables)
    }

    /// The distinct cells on some of the variables, and the one that each cell here falls in.
    pub fn margin(&self, variables: &[usize]) -> (Self, Vec<u32>) {
        let (falls_in, count) = label(&[self], variables);
        let mut first = Vec::with_capacity(count);
        for (cell, &label) in falls_in.iter().enumerate() {
            if label as usize == first.len() {
                first.push(cell as u32);
            }
        }
        (self.select(&first, variables), falls_in)
    }

    /// The sums of the cells' values over a margin, in no stated order and possibly among zeros.
    /// Several times faster than [`margin`](Self::margin), which must list the cells.
    pub fn totals(&self, variables: &[usize], values: &[f64]) -> Vec<f64> {
        let (keys, range) = keys(&[self], variables);
        if range > 2 * self.len as u64 {
            let (labels, count) = renumber(&keys, range);
            return sums(&labels, values, count);
        }
        let mut totals = vec![0.0; range as usize];
        keys.iter().zip(values).for_each(|(&key, value)| totals[key as usize] += value);
        totals
    }

    /// For each cell of a grid with more variables, the cell here that it falls in, or [`ABSENT`].
    pub fn locate(&self, finer: &Self) -> Vec<u32> {
        let mut labels = label(&[self, finer], &self.variables).0.split_off(self.len);
        labels
            .iter_mut()
            .filter(|label| **label as usize >= self.len)
            .for_each(|label| *label = ABSENT);
        labels
    }

    /// The cells over the variables of both that fall in a cell of each.
    pub fn join(&self, other: &Self, schema: &Schema) -> Fallible<Self> {
        let common = sets::intersection(&self.variables, &other.variables);
        let (labels, count) = label(&[self, other], &common);
        let (ours, theirs) = labels.split_at(self.len);
        let partners = Groups::new(theirs, count);
        let len: usize = ours.iter().map(|&label| partners.members(label).len()).sum();
        if len > CELL_LIMIT {
            return Err(Failure::too_large(
                schema,
                &sets::union(&self.variables, &other.variables),
            ));
        }
        let (mut left, mut right) = (Vec::with_capacity(len), Vec::with_capacity(len));
        for (cell, &label) in ours.iter().enumerate() {
            right.extend_from_slice(partners.members(label));
            left.resize(right.len(), cell as u32);
        }
        let mut joined = self.select(&left, &self.variables);
        let added = other.select(&right, &sets::difference(&other.variables, &common));
        for ((variable, size), column) in
            added.variables.into_iter().zip(added.sizes).zip(added.columns)
        {
            let at = sets::position(&joined.variables, variable);
            joined.variables.insert(at, variable);
            joined.sizes.insert(at, size);
            joined.columns.insert(at, column);
        }
        Ok(joined)
    }
}

/// The number of cells in the full table of some variables.
pub(crate) fn table_size(schema: &Schema, variables: &[usize]) -> f64 {
    variables.iter().map(|&variable| schema.levels(variable).len() as f64).product()
}

/// Numbers the distinct combinations of `variables` in order of appearance, through the cells of
/// one grid after another. Returns the number of each cell, and how many numbers there are.
pub(crate) fn label(grids: &[&Grid], variables: &[usize]) -> (Vec<u32>, usize) {
    let (keys, range) = keys(grids, variables);
    renumber(&keys, range)
}

/// A number for each cell, the same for those that agree on `variables`, and a bound on the numbers.
fn keys(grids: &[&Grid], variables: &[usize]) -> (Vec<u64>, u64) {
    let mut keys = vec![0; grids.iter().map(|grid| grid.len).sum()];
    let mut range = 1u64;
    for &variable in variables {
        let stride = u32::try_from(range).unwrap_or_else(|_| {
            let (labels, count) = renumber(&keys, range);
            keys = labels.into_iter().map(u64::from).collect();
            count as u32
        });
        let mut start = 0;
        for grid in grids {
            let pairs = keys[start..].iter_mut().zip(grid.column(variable));
            Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (key, &level) in pairs {
                        *key = key.wrapping_add(u64::from(level) * u64::from(stride));
                    }
                },
            );
            start += grid.len;
        }
        range = u64::from(stride)
            * grids[0].sizes[sets::position(&grids[0].variables, variable)] as u64;
    }
    (keys, range)
}

fn renumber(keys: &[u64], range: u64) -> (Vec<u32>, usize) {
    let mut count = 0;
    let mut number = |slot: &mut u32| {
        if *slot == ABSENT {
            *slot = count;
            count += 1;
        }
        *slot
    };
    let labels = if range <= 32 * keys.len() as u64 + 256 {
        let mut slots = vec![ABSENT; range as usize];
        keys.iter().map(|&key| number(&mut slots[key as usize])).collect()
    } else {
        let mut slots = FxHashMap::with_capacity_and_hasher(keys.len(), Default::default());
        keys.iter().map(|&key| number(slots.entry(key).or_insert(ABSENT))).collect()
    };
    (labels, count as usize)
}

/// `sums[label] = Σ values` over the items with that label.
pub(crate) fn sum_by(labels: &[u32], values: &[f64], count: usize, sums: &mut Vec<f64>) {
    sums.clear();
    sums.resize(count, 0.0);
    labels.iter().zip(values).for_each(|(&label, value)| sums[label as usize] += value);
}

/// [`sum_by`] into a new list.
pub(crate) fn sums(labels: &[u32], values: &[f64], count: usize) -> Vec<f64> {
    let mut sums = Vec::new();
    sum_by(labels, values, count, &mut sums);
    sums
}

/// The items that have each label.
pub(crate) struct Groups {
    starts: Vec<usize>,
    items: Vec<u32>,
}

impl Groups {
    pub fn new(labels: &[u32], count: usize) -> Self {
        let mut starts = vec![0; count + 1];
        labels.iter().for_each(|&label| starts[label as usize] += 1);
        (0..count).for_each(|label| starts[label + 1] += starts[label]);
        let mut items = vec![0; labels.len()];
        for (item, &label) in labels.iter().enumerate().rev() {
            starts[label as usize] -= 1;
            items[starts[label as usize]] = item as u32;
        }
        Self { starts, items }
    }

    pub fn members(&self, label: u32) -> &[u32] {
        &self.items[self.starts[label as usize]..self.starts[label as usize + 1]]
    }
}
