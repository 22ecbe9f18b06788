//! What the user should know about a file that could be read.

use super::column::{Column, Kind};
use crate::{DataSummary, text};

/// A factor with more levels than this is more often a mistake than not.
const MANY_LEVELS: usize = 30;

pub(super) fn about(columns: &[Column], summary: &DataSummary) -> Vec<String> {
    let mut notes = Vec::new();
    let inferred = || columns.iter().filter(|column| column.inferred);
    let is_coded = |column: &&Column| match &column.kind {
        Kind::Continuous(seen) => seen.few.as_ref().is_some_and(|values| {
            values.len() > 1 && 3 * values.len() <= summary.rows_read - column.missing
        }),
        _ => false,
    };
    let coded: Vec<&str> = inferred().filter(is_coded).map(|column| &*column.name).collect();
    match coded[..] {
        [] => {}
        [name] => notes.push(format!(
            "`{name}` has only a few whole values and is treated as continuous; if they are categories, give `--discrete {name}`."
        )),
        _ => notes.push(format!(
            "{} have only a few whole values and are treated as continuous; if they are categories, give `--discrete {}`.",
            text::some_of(coded.iter().map(|name| format!("`{name}`"))),
            coded.join(",")
        )),
    }
    for column in inferred() {
        let levels = column.levels().map_or(0, |levels| levels.seen.len());
        if levels > MANY_LEVELS {
            notes.push(format!(
                "`{0}` is treated as discrete with {levels} levels; if it is a date or a name, give `--exclude {0}`.",
                column.name
            ));
        }
    }
    notes.extend(columns.iter().filter_map(|column| lone_levels(column, summary)));
    notes.extend(unused_counts(columns, summary));
    if 2 * summary.rows_dropped > summary.rows_read {
        notes.push(format!(
            "Missing values remove {} of the {} rows. {}; `--exclude` leaves such columns out.",
            summary.rows_dropped,
            summary.rows_read,
            blame(columns)
        ));
    }
    notes
}

/// A level that one row has, where the others have many, may be a slip of the keyboard.
fn lone_levels(column: &Column, summary: &DataSummary) -> Option<String> {
    let levels = &column.levels().filter(|_| column.inferred)?.seen;
    let lone = levels.iter().filter(|level| level.rows == 1 && level.count <= 1.0);
    let lone = text::some_of(lone.map(|level| {
        format!("`{}` in row {}", text::excerpt(level.name.as_bytes()), level.first.row)
    }));
    (!lone.is_empty() && summary.n >= 10.0 * levels.len() as f64).then(|| {
        format!("`{}` has a level that occurs only once; check its spelling: {lone}.", column.name)
    })
}

/// A table with one row for each cell and one numeric column is most likely a table of counts.
fn unused_counts(columns: &[Column], summary: &DataSummary) -> Option<String> {
    let mut numeric = columns.iter().filter(|column| column.is_numeric());
    let (only, none) = (numeric.next()?, numeric.next());
    let has_row_for_each_cell = summary.cells == summary.rows_read - summary.rows_dropped;
    (only.inferred && none.is_none() && has_row_for_each_cell && summary.cells > 1).then(|| {
        format!(
            "Each combination of levels has one row, and `{0}` is treated as continuous; if it counts observations, give `--weights {0}`.",
            only.name
        )
    })
}

/// The columns with missing values, worst first.
pub(super) fn blame(columns: &[Column]) -> String {
    let mut gappy: Vec<&Column> = columns.iter().filter(|column| column.missing > 0).collect();
    gappy.sort_by_key(|column| std::cmp::Reverse(column.missing));
    let counts = gappy.iter().map(|column| format!("`{}` ({})", column.name, column.missing));
    format!("Values are missing in {}", text::some_of(counts))
}

/// Whether a row that starts with this field could be a spreadsheet's last line of sums.
#[inline]
pub(super) fn is_total(field: &[u8]) -> bool {
    const WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    WORDS.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(field))
}
