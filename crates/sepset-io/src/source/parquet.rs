//! Parquet files with flat columns.

use std::fs::File;

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::{Consumer, Record};
use crate::error::{Problem, Result};

pub(super) fn feed(file: File, consumer: &mut dyn Consumer) -> Result<String> {
    let reader = SerializedFileReader::new(file).map_err(damaged)?;
    let mut record = Record::default();
    for column in reader.metadata().file_metadata().schema().get_fields() {
        record.push(column.name().as_bytes());
    }
    consumer.take(&record)?;
    for row in reader.get_row_iter(None).map_err(damaged)? {
        record.clear();
        for (column, (_, field)) in row.map_err(damaged)?.get_column_iter().enumerate() {
            match field {
                Field::Double(number) if number.is_finite() && consumer.takes_numbers(column) => {
                    record.push_number(*number);
                }
                Field::Null => record.push(b""),
                Field::Str(text) => record.push(text.trim().as_bytes()),
                Field::Double(number) => record.push_display(number),
                Field::Float(number) => record.push_display(number),
                other => record.push_display(other),
            }
        }
        consumer.take(&record)?;
    }
    Ok("Parquet".into())
}

fn damaged(error: ParquetError) -> Problem {
    Problem::Format(format!("this is not a readable Parquet file ({error}); write it again"))
}
