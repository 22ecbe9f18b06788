//! Outlying rows and cells.

use sepset_core::{SuspectCell, Table};
use sepset_robust::{Blame, Outliers, RowReport};
use serde_json::{Value, json};

use crate::json::count;
use crate::number::{self, counted, significant};
use crate::{Cell, Grid, Section};

/// The version of the JSON report.
const VERSION: u32 = 1;

/// How many rows or cells a terminal shows unasked.
const SHOWN: usize = 30;

/// The outliers, the most distant first, or else every row in its order; then the suspect cells.
pub fn sections(outliers: &Outliers, table: &Table, every_row: bool) -> Vec<Section> {
    let grid = if every_row {
        every_row_table(outliers, table)
    } else {
        row_table(&outliers.worst_first(table), table, false).showing(SHOWN)
    };
    let legend = (!grid.rows.is_empty()).then(|| legend(outliers, table));
    let subset = outliers.subset.as_ref().map(|subset| {
        format!(
            "The subset with the least determinant has h = {} rows, and log det = {:.4}.",
            number::count(subset.h),
            subset.log_det
        )
    });
    let rows = Section::new(format!("Outlying rows ({})", outliers.estimator))
        .paragraph(verdict(outliers, table))
        .table(grid)
        .paragraphs(legend)
        .paragraphs(subset)
        .paragraphs(&outliers.notes);
    let cells = (!table.schema().discrete().is_empty()).then(|| {
        let advice = if outliers.suspect_cells.is_empty() {
            "No cell is suspect."
        } else {
            "Such a cell can be real, so a search excludes it only with --trim-cells."
        };
        Section::new("Suspect cells").table(cell_table(&outliers.suspect_cells)).paragraph(advice)
    });
    [rows].into_iter().chain(cells).collect()
}

fn verdict(outliers: &Outliers, table: &Table) -> String {
    if table.schema().continuous().is_empty() {
        return "With no continuous variable, only a whole cell can be outlying.".into();
    }
    let found = match outliers.flagged.len() {
        0 => format!("None of the {} is an outlier.", counted(table.rows(), "row")),
        1 => format!("1 of {} rows is an outlier.", table.rows()),
        flagged => format!("{flagged} of {} rows are outliers.", table.rows()),
    };
    match outliers.cutoff {
        Some(cutoff) => format!("{found} The cut-off is a distance of {}.", significant(cutoff)),
        None => found,
    }
}

fn legend(outliers: &Outliers, table: &Table) -> String {
    let center = if table.cells().len() > 1 { "its cell's centre" } else { "the centre" };
    let p_value = if outliers.estimator == "mrcd" {
        ""
    } else {
        " The p-value is the chance that a good row lies as far."
    };
    format!(
        "A distance is the row's Mahalanobis distance from {center}. The classical one uses the ordinary \
         means and covariance, which outliers can hide from.{p_value} An expected value is predicted from \
         the variables not blamed."
    )
}

/// Every row, in its order.
pub fn every_row_table(outliers: &Outliers, table: &Table) -> Grid {
    row_table(&outliers.every_row(table), table, true)
}

fn row_table(rows: &[RowReport], table: &Table, with_verdict: bool) -> Grid {
    let describe = |blame: &Blame| {
        let (value, expected) = (significant(blame.value), significant(blame.expected));
        format!("{} = {value} (expected {expected})", blame.variable)
    };
    let cells = |row: &RowReport| {
        vec![
            row.row.into(),
            row.label.clone().into(),
            row.cell.clone().into(),
            table.weights().map(|_| Cell::count(row.count)).into(),
            row.distance.map(Cell::significant).into(),
            row.classical_distance.map(Cell::significant).into(),
            row.p_value.map(Cell::p_value).into(),
            with_verdict.then_some(if row.flagged { "yes" } else { "no" }).into(),
            row.blame.iter().map(describe).collect::<Vec<_>>().join("; ").into(),
        ]
    };
    let header = [
        "row",
        "label",
        "cell",
        "count",
        "distance",
        "classical",
        "p-value",
        "outlier",
        "most to blame",
    ];
    Grid::new(header, rows.iter().map(cells)).without_empty_columns()
}

/// Suspect cells, with what was done about them and why.
pub fn cell_table(suspects: &[SuspectCell]) -> Grid {
    let cells = |suspect: &SuspectCell| {
        let action = if suspect.excluded { "excluded" } else { "kept" };
        vec![
            suspect.cell.as_str().into(),
            Cell::count(suspect.count),
            action.into(),
            suspect.reason.as_str().into(),
        ]
    };
    Grid::new(["suspect cell", "rows", "action", "why"], suspects.iter().map(cells)).showing(SHOWN)
}

/// The JSON of `outliers`. The figures on all rows are lists side by side, which keeps a million rows small.
pub fn json(outliers: &Outliers, table: &Table) -> Value {
    let numbers = |rows: &[usize]| rows.iter().map(|&row| table.row_number(row)).collect::<Value>();
    let mut report = json!({
        "version": VERSION,
        "estimator": outliers.estimator,
        "n": count(table.n()),
        "cutoff": outliers.cutoff,
    });
    report["outliers"] = numbers(&outliers.flagged);
    if let Some(subset) = &outliers.subset {
        report["h"] = count(subset.h);
        report["log_det"] = subset.log_det.into();
        report["subset"] = numbers(&subset.rows);
    }
    report["suspect_cells"] = json!(outliers.suspect_cells);
    report["notes"] = json!(outliers.notes);
    let rows = outliers.every_row(table);
    report["details"] = rows.iter().filter(|row| row.flagged).map(|row| json!(row)).collect();
    let list = |field: fn(&RowReport) -> Value| rows.iter().map(field).collect::<Value>();
    report["rows"]["row"] = list(|row| row.row.into());
    report["rows"]["distance"] = list(|row| row.distance.into());
    report["rows"]["classical_distance"] = list(|row| row.classical_distance.into());
    report["rows"]["p_value"] = list(|row| row.p_value.into());
    report
}
