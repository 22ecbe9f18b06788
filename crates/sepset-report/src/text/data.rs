//! How a file was understood.

use sepset_io::{ColumnSummary, DataSummary, Role};

use crate::number::{self, counted};
use crate::{Cell, Grid, Section};

/// The columns that a sentence names before it counts the rest.
const NAMED: usize = 16;

/// The section that opens every report on a data file.
pub fn section(summary: &DataSummary) -> Section {
    let with_levels = |column: &ColumnSummary| {
        let occupied = column.levels.iter().filter(|level| level.count > 0.0).count();
        format!("{} ({})", column.name, counted(occupied, "level"))
    };
    let roles = [
        (Role::Discrete, "Discrete"),
        (Role::Continuous, "Continuous"),
        (Role::Weights, "Counts"),
        (Role::Label, "Row labels"),
        (Role::Unused, "Not used"),
    ];
    let sentence = |(role, heading): (Role, &str)| {
        let name = |column| if role == Role::Discrete { with_levels(column) } else { name(column) };
        let names: Vec<String> = summary.columns_with(role).map(name).collect();
        (!names.is_empty()).then(|| format!("{heading}: {}.", listed(names, NAMED)))
    };
    let columns: Vec<String> = roles.into_iter().filter_map(sentence).collect();
    Section::new("Data")
        .paragraph(format!("{} {}", overview(summary), columns.join(" ")))
        .paragraphs(&summary.notes)
}

/// The report of `describe`.
pub fn description(summary: &DataSummary) -> Vec<Section> {
    let dropped = (summary.rows_dropped > 0).then(|| {
        let rows =
            summary.first_dropped.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let more = if summary.rows_dropped > summary.first_dropped.len() { ", …" } else { "." };
        format!("Dropped rows, counted from 1 below the header: {rows}{more}")
    });
    let factors = || summary.columns_with(Role::Discrete);
    let cells = (factors().count() > 1).then(|| {
        let occupied =
            |column: &ColumnSummary| column.levels.iter().filter(|level| level.count > 0.0).count();
        let all: f64 = factors().map(|column| occupied(column) as f64).product();
        format!("{} of the {} combinations of levels occur.", summary.cells, number::count(all))
    });
    let data = Section::new("Data")
        .paragraph(overview(summary))
        .paragraph(format!("Format: {}.", summary.format))
        .paragraphs(dropped.into_iter().chain(cells))
        .paragraphs(&summary.notes);
    let row = |column: &ColumnSummary| -> Vec<Cell> {
        let role = match column.role {
            Role::Continuous => "continuous",
            Role::Discrete => "discrete",
            Role::Weights => "counts",
            Role::Label => "row labels",
            Role::Unused => "not used",
        };
        let missing = Some(column.missing).filter(|&missing| missing > 0);
        vec![name(column).into(), role.into(), missing.into(), values(column).into()]
    };
    let grid =
        Grid::new(["column", "read as", "missing", "values"], summary.columns.iter().map(row));
    vec![data, Section::new("Columns").table(grid.without_empty_columns())]
}

fn overview(summary: &DataSummary) -> String {
    let (file, n) = (&summary.file, number::count(summary.n));
    if summary.covariance {
        let kind = summary.format.split(',').next().unwrap_or_default();
        return format!("{file}: a {kind} of {n} observations.");
    }
    let rows = counted(summary.rows_read, "row");
    let weighted = summary.columns_with(Role::Weights).next().is_some();
    match (summary.rows_dropped, weighted) {
        (0, false) => format!("{file}: {rows}."),
        (0, true) => format!("{file}: {rows}, which count {n} observations."),
        (dropped, _) => format!("{file}: {rows}, {dropped} dropped for missing values; n = {n}."),
    }
}

fn name(column: &ColumnSummary) -> String {
    if column.name.is_empty() { "(unnamed)".into() } else { column.name.clone() }
}

fn values(column: &ColumnSummary) -> String {
    let short = |value: f64| {
        Some(value.to_string())
            .filter(|text| text.len() <= 14)
            .unwrap_or_else(|| number::significant(value))
    };
    let levels = column
        .levels
        .iter()
        .map(|level| format!("{} ({})", level.name, number::count(level.count)));
    match column.range {
        Some((least, greatest)) => format!("{} to {}", short(least), short(greatest)),
        None => listed(levels.collect(), 6),
    }
}

/// The first few items, and how many more there are.
pub(super) fn listed(items: Vec<String>, shown: usize) -> String {
    match items.len().saturating_sub(shown) {
        0 | 1 => items.join(", "),
        more => format!("{} and {more} more", items[..shown].join(", ")),
    }
}
