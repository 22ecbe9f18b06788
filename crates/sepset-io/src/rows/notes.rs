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
