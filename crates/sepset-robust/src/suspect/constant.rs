//! Cells in which a continuous variable is constant, which no conditional Gaussian law allows.
//!
//! Rounded and zero-inflated columns tie by chance, so a cell counts only if its ties are too many
//! for the rate at which that column ties elsewhere.

use rustc_hash::FxHashMap;
use sepset_core::{CellPattern, SuspectCell, Table};

use crate::error::Short;
use crate::numeric::binomial_log_tail;

/// The share of a cell's rows that must agree. The rest may be outliers of their own.
const AGREEING: f64 = 0.9;

/// The chance that clean data show any such cell.
const LEVEL: f64 = 0.01;

/// The cells of a pattern, in all of which one column has one value.
#[derive(Clone, Debug)]
pub(crate) struct ConstantCells {
    pub column: usize,
    pub cells: Vec<usize>,
    pattern: CellPattern,
    value: f64,
    exactly: bool,
}

impl ConstantCells {
    pub(super) fn describe(&self, table: &Table) -> SuspectCell {
        let schema = table.schema();
        let name = schema.name(schema.continuous()[self.column]);
        let rows = if self.exactly { "every row" } else { "nearly every row" };
        let reason = format!("`{name}` is {} in {rows}", Short(self.value));
        super::suspect(schema, self.pattern.clone(), reason)
    }
}

/// One column in one cell.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: f64,
    /// The value that a majority has, if any does.
    leader: f64,
    votes: f64,
    /// How many observations repeat the one before them.
    repeats: f64,
    previous: Option<f64>,
}

impl Tally {
    fn is_flat(&self) -> bool {
        self.votes >= AGREEING * self.count
    }
}

pub(crate) fn constant_cells(table: &Table) -> Vec<ConstantCells> {
    if table.cells().len() < 2 {
        return Vec::new();
    }
    let schema = table.schema();
    let mut columns: Vec<usize> = (0..table.values().columns()).collect();
    columns.sort_by_key(|&column| schema.name(schema.continuous()[column]));
    columns.into_iter().flat_map(|column| in_column(table, column)).collect()
}

fn in_column(table: &Table, column: usize) -> Vec<ConstantCells> {
    let tallies = tally(table, column);
    let is_candidate = |tally: &Tally| tally.count >= 3.0 && tally.is_flat();
    let mut candidates: Vec<usize> =
        (0..tallies.len()).filter(|&cell| is_candidate(&tallies[cell])).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    candidates.sort_by(|&a, &b| tallies[b].count.total_cmp(&tallies[a].count));
    let others = || tallies.iter().filter(|tally| !is_candidate(tally));
    let pairs: f64 = others().map(|tally| (tally.count - 1.0).max(0.0)).sum();
    // No value is commoner than the root of the chance that two observations agree.
    let usual = ((others().map(|tally| tally.repeats).sum::<f64>() + 1.0) / (pairs + 2.0)).sqrt();
    let key = |value: f64| (value + 0.0).to_bits();
    let mut totals: FxHashMap<u64, f64> =
        candidates.iter().map(|&cell| (key(tallies[cell].leader), 0.0)).collect();
    for row in 0..table.rows() {
        totals
            .entry(key(table.values()[(row, column)]))
            .and_modify(|total| *total += table.weight(row));
    }

    let (n, bound) = (table.n(), (LEVEL / (tallies.len() * table.values().columns()) as f64).ln());
    let (mut found, mut covered) = (Vec::new(), vec![false; tallies.len()]);
    for cell in candidates {
        let Tally { count, leader: value, votes, .. } = tallies[cell];
        let elsewhere = (totals[&key(value)] - votes) / (n - count).max(1.0);
        if covered[cell]
            || binomial_log_tail(votes - 1.0, count - 1.0, usual.max(elsewhere)) > bound
        {
            continue;
        }
        let agrees = |cell: usize| {
            tallies[cell].count == 0.0 || (tallies[cell].is_flat() && tallies[cell].leader == value)
        };
        let widest = (elsewhere > 0.0).then(|| widen(table, cell, agrees)).flatten();
        let own = || (CellPattern::of_cell(table.schema(), table.cells().get(cell)), vec![cell]);
        let (pattern, cells) = widest.unwrap_or_else(own);
        cells.iter().for_each(|&cell| covered[cell] = true);
        let exactly = cells.iter().all(|&cell| tallies[cell].votes == tallies[cell].count);
        found.push(ConstantCells { column, cells, pattern, value, exactly });
    }
    found
}

/// Boyer and Moore's majority vote in each cell, then a count of the winner.
fn tally(table: &Table, column: usize) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); table.cells().len()];
    let rows = || {
        let counted = (0..table.rows()).filter(|&row| table.weight(row) > 0.0);
        counted.map(|row| {
            (table.cell_of_row()[row] as usize, table.values()[(row, column)], table.weight(row))
        })
    };
    for (cell, value, weight) in rows() {
        let tally = &mut tallies[cell];
        tally.count += weight;
        tally.repeats += (weight - f64::from(tally.previous != Some(value))).max(0.0);
        tally.previous = Some(value);
        tally.votes += if value == tally.leader { weight } else { -weight };
        if tally.votes < 0.0 {
            (tally.leader, tally.votes) = (value, -tally.votes);
        }
    }
    tallies.iter_mut().for_each(|tally| tally.votes = 0.0);
    for (cell, value, weight) in rows() {
        tallies[cell].votes += f64::from(value == tallies[cell].leader) * weight;
    }
    tallies
}

/// Drops variables from a cell's description while all cells that fit it agree, so that a structural
/// constant is reported once. Returns nothing if that takes in no other cell.
fn widen(
    table: &Table,
    cell: usize,
    agrees: impl Fn(usize) -> bool,
) -> Option<(CellPattern, Vec<usize>)> {
    let (schema, all) = (table.schema(), table.cells());
    let mut pattern = CellPattern::of_cell(schema, all.get(cell));
    let mut by_name = pattern.0.clone();
    by_name.sort_by_key(|&(variable, _)| schema.name(variable));
    let mut cells = vec![cell];
    for dropped in by_name {
        let wider =
            CellPattern(pattern.0.iter().copied().filter(|&pair| pair != dropped).collect());
        let fitting = (0..all.len()).filter(|&other| wider.matches(schema, all.get(other)));
        if !wider.0.is_empty() && fitting.clone().all(&agrees) {
            cells = fitting.collect();
            pattern = wider;
        }
    }
    (cells.len() > 1).then_some((pattern, cells))
}
