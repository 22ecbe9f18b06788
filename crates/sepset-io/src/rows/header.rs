//! Finding the row of names below any titles.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Problem, Result};
use crate::number::{Notation, is_number};
use crate::source::Record;
use crate::{Header, ReadOptions, text};

/// The rows that are looked at to see how wide the table is.
const LOOKED_AT: usize = 200;

pub(super) struct Layout {
    /// A name for each field of a row; empty where the header has none.
    pub names: Vec<String>,
    /// The index of the first record that is a row of data.
    pub first_row: usize,
    pub notes: Vec<String>,
}

pub(super) fn find(head: &[Record], options: &ReadOptions) -> Result<Layout> {
    let head = &head[..head.len().min(match options.header {
        Header::Line(line) => line.saturating_add(LOOKED_AT),
        _ => LOOKED_AT,
    })];
    let first = head.first().ok_or(Problem::Empty)?;
    let index = match options.header {
        Header::Absent => {
            let names = (1..=first.extent()).map(|column| format!("V{column}")).collect();
            return Ok(Layout { names, first_row: 0, notes: Vec::new() });
        }
        // A format without lines has its names first.
        _ if first.line == 0 => 0,
        Header::Line(line) => {
            head.iter().position(|record| record.line == line).ok_or_else(|| {
                Problem::Options(format!("`--header {line}` names no row near the top of the file"))
            })?
        }
        Header::Find => first_spanning(head, &Notation::new(options)),
    };
    let (header, rows) = (&head[index], &head[index + 1..]);
    if rows.is_empty() {
        return Err(Problem::Empty);
    }
    if options.header == Header::Find && header.line > 0 && looks_like_data(header, rows) {
        return Err(Problem::NoHeader { line: header.line });
    }
    let has_gap = |record: &Record| record.get(0).iter().any(|byte| b" \t,;".contains(byte));
    if header.len() == 1
        && options.delimiter.is_none()
        && has_gap(header)
        && rows.iter().all(has_gap)
    {
        return Err(Problem::OneColumn);
    }
    let names = header.fields().take(header.extent()).map(|name| text::name(name, header.line));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    // NumPy writes its header as a comment.
    if names[0] == "#" && rows.iter().all(|row| row.len() < header.len()) {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|_| is_number(rows[0].get(0))) {
        names[0] = name.to_owned();
    } else if omits_row_names(header, rows) {
        names.insert(0, String::new());
    }
    check_distinct(&names)?;
    let notes = (index > 0).then(|| {
        format!("The names are on line {}; the text above them was skipped.", header.line)
    });
    Ok(Layout { names, first_row: index + 1, notes: notes.into_iter().collect() })
}

pub(crate) fn check_distinct(names: &[String]) -> Result<()> {
    let mut seen = FxHashMap::default();
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if let Some(first) = seen.insert(name, index + 1) {
            return Err(Problem::DuplicateName { name: name.clone(), first, second: index + 1 });
        }
    }
    Ok(())
}

/// The first record that fills most of the table's width, unless a better row of names follows
/// before any number does.
fn first_spanning(head: &[Record], notation: &Notation) -> usize {
    let body = &head[head.len() / 2..];
    let mut widths: Vec<usize> = body.iter().map(Record::filled).collect();
    widths.sort_unstable();
    let width = widths[widths.len() / 2];
    // The column of row names has no name of its own.
    let span = |record: &Record| record.filled() + usize::from(record.get(0).is_empty());
    let first = head.iter().position(|record| 2 * span(record) > width).unwrap_or(0);

    let has_values = |record: &Record| {
        record
            .fields()
            .any(|field| is_number(field) || !field.is_empty() && notation.is_missing(field))
    };
    let has_numbers = |record: &&Record| record.fields().any(is_number);
    if 2 * body.iter().filter(has_numbers).count() <= body.len() {
        return first;
    }
    let columns = body.iter().map(Record::extent).max().unwrap_or(0);
    let is_complete =
        |record: &Record| record.extent() >= columns && span(record) == record.extent();
    let is_names = |record: &Record| is_complete(record) && !has_values(record);
    if is_complete(&head[first]) && head[first].extent() == columns {
        return first;
    }
    let above_data = head[first + 1..].iter().take_while(|row| !is_complete(row) || is_names(row));
    above_data.take(20).position(is_names).map_or(first, |offset| first + 1 + offset)
}

/// Whether each name could be one of the values below it. Numbered columns are names.
fn looks_like_data(header: &Record, rows: &[Record]) -> bool {
    let numbers: Vec<f64> =
        header.fields().filter_map(|name| fast_float2::parse(name).ok()).collect();
    if numbers.len() > 2 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0) {
        return false;
    }
    let is_value = |(column, name): (usize, &[u8])| {
        is_number(name) || rows.iter().any(|row| row.get(column) == name)
    };
    let numeric_below = |&column: &usize| is_number(rows[0].get(column));
    let mut numeric = (0..header.len()).filter(numeric_below).peekable();
    match numeric.peek() {
        Some(_) => numeric.all(|column| is_value((column, header.get(column)))),
        None => header.fields().enumerate().all(is_value),
    }
}

/// R's `write.table` starts each row with its name, and gives that column no field in the header.
fn omits_row_names(header: &Record, rows: &[Record]) -> bool {
    let mut seen = FxHashSet::default();
    !header.open_ended
        && rows.iter().any(|row| row.extent() > header.len())
        && rows.iter().all(|row| row.len() == header.len() + 1 && seen.insert(row.get(0)))
        && !rows.iter().any(|row| row.get(0).contains(&b'.') && is_number(row.get(0)))
}
