//! Splitting a table into the groups that are judged, and gathering the verdicts.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sepset_core::{Calibration, Moments, Result, Scatter, Table};

use super::fence::{GrossValue, gross_values};
use super::{Judgement, Method};
use crate::RobustError;
use crate::numeric::CHUNK;
use crate::numeric::order::weighted_median;
use crate::suspect::{ConstantCells, constant_cells};
use crate::within::{Group, Source, working_cells};

/// A group and what was made of it.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub group: Group,
    pub judgement: Judgement,
}

/// The verdicts on a table's rows.
#[derive(Clone, Debug)]
pub(crate) struct Assessment {
    pub parts: Vec<Part>,
    /// The part that judges each of the table's cells.
    pub part_of_cell: Vec<Option<usize>>,
    /// The rows that are flagged for a column which is not in their distance, ascending.
    pub gross: Vec<GrossValue>,
    pub constant: Vec<ConstantCells>,
    pub plain_calibration: Calibration,
    pub trim_cells: bool,
    pub notes: Vec<String>,
}

impl Assessment {
    pub fn of(method: &dyn Method, table: &Table, scatter: Scatter) -> Result<Self> {
        method.check()?;
        if table.n() < 2.0 || !table.n().is_finite() {
            Moments::of(table, Scatter::Pooled).check()?;
        }
        let mut assessment = Self {
            parts: Vec::new(),
            part_of_cell: vec![None; table.cells().len()],
            gross: Vec::new(),
            constant: constant_cells(table),
            plain_calibration: method.plain_calibration(),
            trim_cells: method.trims_cells(),
            notes: Vec::new(),
        };
        if let Err(error) = assessment.judge(method, table, scatter) {
            // A column that no estimator could use gets the error that all of them give.
            Moments::of(table, Scatter::Pooled).check()?;
            return Err(error.into());
        }
        assessment.gross = gross_values(table, &assessment);
        Ok(assessment)
    }

    fn judge(
        &mut self,
        method: &dyn Method,
        table: &Table,
        scatter: Scatter,
    ) -> Result<(), RobustError> {
        let schema = table.schema();
        let names = schema.continuous().iter().map(|&variable| schema.name(variable).to_owned());
        let source =
            Source { values: table.values(), weights: table.weights(), names: names.collect() };
        for (columns, cells) in self.cells_by_varying_columns(table, &source.names) {
            let mut rows = rows_in(table, &cells);
            let mut own_parts = Vec::new();
            if scatter == Scatter::PerCell && table.cells().len() > 1 {
                own_parts = judge_large_cells(method, table, &source, &rows, &columns)?;
                if own_parts.iter().map(|part| part.group.len()).sum::<usize>() == rows.len() {
                    rows.clear();
                }
            }
            if !rows.is_empty() {
                let (working, note) = working_cells(table, &rows, &columns);
                let group = Group::new(&source, rows, &columns, working);
                let mut part = match Part::of(method, group, table) {
                    // A few rows in a cell with a constant are no reason to refuse the table.
                    Err(RobustError::TooFewRows { .. }) if columns.len() < source.names.len() => {
                        continue;
                    }
                    part => part?,
                };
                if scatter == Scatter::PerCell && part.group.has_cells() {
                    part.allow_for_unequal_spreads();
                }
                self.notes.extend(note);
                cells.iter().for_each(|&cell| self.part_of_cell[cell] = Some(self.parts.len()));
                self.push(part, None);
            }
            for part in own_parts {
                let row = part.group.rows[0];
                self.part_of_cell[table.cell_of_row()[row] as usize] = Some(self.parts.len());
                self.push(part, Some(schema.describe_cell(table.levels(row))));
            }
        }
        Ok(())
    }

    fn push(&mut self, mut part: Part, cell: Option<String>) {
        for note in std::mem::take(&mut part.judgement.notes) {
            let note =
                cell.as_ref().map_or(note.clone(), |cell| format!("In the cell {cell}: {note}"));
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.parts.push(part);
    }

    /// A cell in which a column is constant would shrink the covariance, so it is judged apart,
    /// on the other columns. Columns are sorted by name, so that their order decides nothing.
    fn cells_by_varying_columns(
        &self,
        table: &Table,
        names: &[String],
    ) -> BTreeMap<Vec<usize>, Vec<usize>> {
        let mut columns: Vec<usize> = (0..names.len()).collect();
        columns.sort_by_key(|&column| &names[column]);
        let mut fixed = vec![Vec::new(); table.cells().len()];
        for constant in &self.constant {
            constant.cells.iter().for_each(|&cell| fixed[cell].push(constant.column));
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (cell, fixed) in fixed.iter().enumerate() {
            let varying = columns.iter().copied().filter(|column| !fixed.contains(column));
            groups.entry(varying.collect::<Vec<_>>()).or_default().push(cell);
        }
        groups.remove(&Vec::new());
        groups
    }

    /// Calls `visit` with the table's index, the part and the index there of each row that a part judges.
    pub fn for_each_row(&self, table: &Table, mut visit: impl FnMut(usize, &Part, usize)) {
        for (index, part) in self.parts.iter().enumerate() {
            for (position, &row) in part.group.rows.iter().enumerate() {
                if self.part_of_cell[table.cell_of_row()[row] as usize] == Some(index) {
                    visit(row, part, position);
                }
            }
        }
    }
}

/// The rows of these cells that have any weight.
fn rows_in(table: &Table, cells: &[usize]) -> Vec<usize> {
    if cells.len() == table.cells().len() && table.weights().is_none() {
        return (0..table.rows()).into_par_iter().with_min_len(CHUNK).collect();
    }
    let mut wanted = vec![false; table.cells().len()];
    cells.iter().for_each(|&cell| wanted[cell] = true);
    let is_in = |&row: &usize| wanted[table.cell_of_row()[row] as usize] && table.weight(row) > 0.0;
    (0..table.rows()).filter(is_in).collect()
}

/// Judges each cell that has enough rows for a covariance of its own.
fn judge_large_cells(
    method: &dyn Method,
    table: &Table,
    source: &Source<'_>,
    rows: &[usize],
    columns: &[usize],
) -> Result<Vec<Part>, RobustError> {
    let mut members = vec![Vec::new(); table.cells().len()];
    rows.iter().for_each(|&row| members[table.cell_of_row()[row] as usize].push(row));
    let least = (4 * columns.len()).max(20) as f64;
    members.retain(|rows| rows.iter().map(|&row| table.weight(row)).sum::<f64>() >= least);
    let judge = |rows| Part::of(method, Group::new(source, rows, columns, Vec::new()), table);
    // Collected first, so that the error reported is the same on any number of threads.
    members.into_par_iter().map(judge).collect::<Vec<_>>().into_iter().collect()
}

impl Part {
    fn of(method: &dyn Method, mut group: Group, table: &Table) -> Result<Self, RobustError> {
        let share = group.values.total() / table.n();
        Ok(Self { judgement: method.judge(&mut group, share)?, group })
    }

    /// For cells that have their own covariances but too few rows to estimate them: each borrows the
    /// pooled shape, at twice the size that its own median distance suggests.
    fn allow_for_unequal_spreads(&mut self) {
        let (values, judgement) = (&self.group.values, &mut self.judgement);
        let median = |rows: &mut dyn Iterator<Item = usize>, squared: &[f64]| {
            let pairs = rows.map(|row| (squared[row], values.weight(row)));
            weighted_median(&mut pairs.filter(|pair| !pair.0.is_nan()).collect::<Vec<_>>())
        };
        let usual = median(&mut (0..values.len()), &judgement.squared);
        for rows in &self.group.members {
            // With fewer than three rows the median is an outlier's as soon as there is one.
            let own = median(&mut rows.iter().copied(), &judgement.squared) / usual;
            let size = 2.0 * if rows.len() < 3 { 1.0 } else { own.clamp(1.0, 100.0) };
            for &row in rows {
                judgement.squared[row] /= size;
                judgement.flagged[row] &= judgement.squared[row] >= judgement.cutoff;
            }
        }
    }
}
