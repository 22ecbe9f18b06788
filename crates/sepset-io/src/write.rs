//! Writing rows.

use std::fmt::Write as _;
use std::io::{self, Write};

use sepset_core::{Slot, Table};

use crate::text::inert;

/// Writes a table as CSV that [`read`](crate::read) gives back, with every digit.
///
/// Labels go in an unnamed first column and weights in a last one, `count`. Text that a spreadsheet
/// would evaluate, such as `=1+1`, gets an apostrophe before it.
///
/// ```
/// use sepset_core::{Column, Table};
///
/// let table = Table::from_columns([("x", Column::Continuous(vec![1.0, 2.5]))])?;
/// let mut text = Vec::new();
/// sepset_io::write_csv(&table, &mut text)?;
/// assert_eq!(text, b"x\n1.0\n2.5\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If writing fails.
pub fn write_csv(table: &Table, output: impl Write) -> io::Result<()> {
    write(table, &mut csv::Writer::from_writer(output)).map_err(|error| match error.into_kind() {
        // Unwrapped, so that callers can tell a closed pipe.
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

fn write(table: &Table, writer: &mut csv::Writer<impl Write>) -> csv::Result<()> {
    let schema = table.schema();
    if table.rows() > 0 && table.label(0).is_some() {
        writer.write_field("")?;
    }
    for variable in schema.variables() {
        writer.write_field(&*inert(&variable.name))?;
    }
    let mut count = String::from("count");
    while schema.variables().iter().any(|variable| variable.name == count) {
        count.push('_');
    }
    writer.write_record(table.weights().map(|_| count))?;

    let mut digits = String::new();
    let mut write_number = |writer: &mut csv::Writer<_>, number: f64| {
        digits.clear();
        // Writing to memory cannot fail.
        let _ = write!(digits, "{number:?}");
        writer.write_field(&digits)
    };
    for row in 0..table.rows() {
        if let Some(label) = table.label(row) {
            writer.write_field(&*inert(label))?;
        }
        for variable in 0..schema.len() {
            match schema.slot(variable) {
                Slot::Continuous(column) => write_number(writer, table.values()[(row, column)])?,
                Slot::Discrete(position) => {
                    let level = table.levels(row)[position] as usize;
                    writer.write_field(&*inert(&schema.levels(variable)[level]))?;
                }
            }
        }
        if let Some(weights) = table.weights() {
            write_number(writer, weights[row])?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(writer.flush()?)
}
