//! Cells that are in doubt as a whole. They can be real, so they are excluded only on request.

mod additive;
mod constant;
mod small;

use sepset_core::{Moments, Result, Scatter, SuspectCell, Table};

pub(crate) use constant::{ConstantCells, constant_cells};

/// The cells with a constant, then the small ones that carry an edge among the other cells' kept rows.
pub(crate) fn suspect_cells(
    table: &Table,
    factors: &[f64],
    constant: &[ConstantCells],
    notes: &mut Vec<String>,
) -> Result<Vec<SuspectCell>> {
    let mut suspects: Vec<SuspectCell> = Vec::new();
    for found in constant.iter().map(|cells| cells.describe(table)) {
        match suspects.iter_mut().find(|known| known.pattern == found.pattern) {
            Some(known) => known.reason = format!("{}; {}", known.reason, found.reason),
            None => suspects.push(found),
        }
    }
    if table.cells().width() >= 2 {
        let doubted = cells_matching(table, &suspects);
        let rows = factors.iter().zip(table.cell_of_row());
        let factors: Vec<f64> =
            rows.map(|(factor, &cell)| factor * f64::from(!doubted[cell as usize])).collect();
        let moments = Moments::weighted(table, &factors, Scatter::Pooled)?;
        let absent: Vec<_> = suspects.iter().map(|suspect| suspect.pattern.clone()).collect();
        match small::carriers(&moments, &absent) {
            Some(found) => suspects.extend(found),
            None => notes.push(
                "The table is too large or too sparse to look for small cells that carry an edge."
                    .into(),
            ),
        }
    }
    for suspect in &mut suspects {
        suspect.count = weight_in(table, &cells_matching(table, std::slice::from_ref(suspect)));
    }
    Ok(suspects)
}

/// Excludes suspects in turn while half of the observations remain. Returns the cells excluded.
pub(crate) fn mark_excluded(
    table: &Table,
    suspects: &mut [SuspectCell],
    notes: &mut Vec<String>,
) -> Vec<bool> {
    let mut excluded = vec![false; table.cells().len()];
    for suspect in suspects {
        let own = cells_matching(table, std::slice::from_ref(suspect));
        let joint: Vec<bool> = excluded.iter().zip(own).map(|(before, own)| before | own).collect();
        suspect.excluded = weight_in(table, &joint) <= table.n() / 2.0;
        if suspect.excluded {
            excluded = joint;
        } else {
            notes.push(format!(
                "The cell {} was not excluded: less than half of the rows would remain.",
                suspect.cell
            ));
        }
    }
    excluded
}

fn cells_matching(table: &Table, suspects: &[SuspectCell]) -> Vec<bool> {
    let matches =
        |cell| suspects.iter().any(|suspect| suspect.pattern.matches(table.schema(), cell));
    table.cells().iter().map(matches).collect()
}

fn weight_in(table: &Table, cells: &[bool]) -> f64 {
    let rows = table.cell_of_row().iter().enumerate();
    rows.filter(|(_, cell)| cells[**cell as usize]).map(|(row, _)| table.weight(row)).sum()
}

/// A suspect whose count is yet to be filled in.
fn suspect(
    schema: &sepset_core::Schema,
    pattern: sepset_core::CellPattern,
    reason: String,
) -> SuspectCell {
    let cell = schema.describe_levels(pattern.0.iter().copied());
    SuspectCell { pattern, cell, count: 0.0, reason, excluded: false }
}
