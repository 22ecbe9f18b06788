//! Excel workbooks, a cell at a time, so that a stray cell in a far corner costs nothing.

use std::fs::File;
use std::io::BufReader;

use calamine::{CellErrorType, DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{Consumer, Record};
use crate::error::{Problem, Result};
use crate::{limits, text};

pub(super) fn feed(file: File, sheet: Option<&str>, consumer: &mut dyn Consumer) -> Result<String> {
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata();
    let chosen = sheets.iter().find(|each| match sheet {
        Some(name) => each.name == name,
        None => each.visible == SheetVisible::Visible && each.typ == SheetType::WorkSheet,
    });
    let Some(name) = chosen.map(|chosen| chosen.name.clone()) else {
        let names = text::some_of(sheets.iter().map(|each| format!("`{}`", each.name)));
        return Err(Problem::Options(format!(
            "there is no such sheet; give `--sheet` one of {names}"
        )));
    };
    let format = match sheets.len() {
        1 => "Excel workbook".to_owned(),
        count => format!("Excel workbook, sheet `{name}` (one of {count})"),
    };

    let mut cells = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
    let mut record = Record::default();
    record.open_ended = true;
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        let (line, column) = (row as usize + 1, column as usize);
        if line != record.line {
            if !record.is_blank() {
                consumer.take(&record)?;
            }
            record.clear();
            record.line = line;
        }
        if column < record.len() || column >= limits::COLUMNS {
            return Err(Problem::Format(format!(
                "the cells of row {line} are out of order; save the workbook again"
            )));
        }
        if *cell.get_value() != DataRef::Empty {
            (record.len()..column).for_each(|_| record.push(b""));
            push(&mut record, cell.get_value());
        }
    }
    if !record.is_blank() {
        consumer.take(&record)?;
    }
    Ok(format)
}

fn push(record: &mut Record, value: &DataRef<'_>) {
    match value {
        DataRef::Int(number) => record.push_display(number),
        DataRef::Float(number) => record.push_display(number),
        DataRef::Bool(truth) => record.push(if *truth { b"TRUE" } else { b"FALSE" }),
        DataRef::SharedString(text) => record.push(text.trim().as_bytes()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            record.push(text.trim().as_bytes());
        }
        // Written as dates, so that a number which Excel mistook for one is not read as 45,000.
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => {
                record.push_display(format_args!("{year}-{month:02}-{day:02}"));
            }
            (year, month, day, hour, minute, second, _) => record.push_display(format_args!(
                "{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
            )),
        },
        DataRef::Error(CellErrorType::NA) | DataRef::Empty => record.push(b""),
        DataRef::Error(error) => record.push_display(error),
    }
}

fn damaged(error: XlsxError) -> Problem {
    Problem::Format(format!(
        "this is not a readable xlsx workbook ({error}); save it as xlsx or CSV"
    ))
}
