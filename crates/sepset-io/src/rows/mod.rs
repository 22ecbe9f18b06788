//! From records to rows of typed values.
//!
//! The first records are held back to find the header and the type of each column. Then they and
//! all later ones go through one [`Builder`], whether the rows are kept or streamed.

mod builder;
mod column;
mod header;
mod levels;
mod notes;
mod plain;
mod sink;
mod typing;

use builder::Builder;
pub(crate) use header::check_distinct;
pub(crate) use sink::Sink;
pub(crate) use typing::Choice;

use crate::error::Result;
use crate::source::{Consumer, Record};
use crate::{Content, DataSummary, ReadOptions};

/// Types are judged from this many records, or fewer if they take more than `HEAD_BYTES`.
const HEAD_RECORDS: usize = 2_000;
const HEAD_BYTES: usize = 8 << 20;

pub(crate) struct RowReader<'a> {
    options: &'a ReadOptions,
    delimiter: Option<u8>,
    head: Vec<Record>,
    head_bytes: usize,
    sink: Sink,
    builder: Option<Builder>,
}

impl<'a> RowReader<'a> {
    pub fn new(options: &'a ReadOptions, delimiter: Option<u8>, sink: Sink) -> Self {
        Self { options, delimiter, head: Vec::new(), head_bytes: 0, sink, builder: None }
    }

    pub fn finish(mut self, format: String) -> Result<(DataSummary, Option<Content>)> {
        match self.builder.take() {
            Some(builder) => builder,
            None => self.start()?,
        }
        .finish(format)
    }

    fn start(&mut self) -> Result<Builder> {
        let head = std::mem::take(&mut self.head);
        let layout = header::find(&head, self.options)?;
        let rows = &head[layout.first_row..];
        let plan = typing::plan(layout, rows, self.delimiter, self.options)?;
        let mut builder = Builder::new(plan, self.delimiter, std::mem::take(&mut self.sink));
        rows.iter().try_for_each(|record| builder.push(record))?;
        Ok(builder)
    }
}

impl Consumer for RowReader<'_> {
    fn take(&mut self, record: &Record) -> Result<()> {
        if let Some(builder) = &mut self.builder {
            return builder.push(record);
        }
        self.head.push(record.clone());
        self.head_bytes += record.size();
        if self.head.len() >= HEAD_RECORDS || self.head_bytes >= HEAD_BYTES && self.head.len() > 2 {
            self.builder = Some(self.start()?);
        }
        Ok(())
    }

    #[cfg(feature = "parquet")]
    fn takes_numbers(&self, column: usize) -> bool {
        let column = self.builder.as_ref().and_then(|builder| builder.columns.get(column));
        column.is_some_and(|column| {
            matches!(column.kind, column::Kind::Continuous(_) | column::Kind::Unused)
        }) && self.options.missing.is_none()
    }

    fn take_plain(&mut self, text: &[u8]) -> Result<(usize, usize)> {
        self.builder.as_mut().map_or(Ok((0, 0)), |builder| builder.push_plain(text))
    }
}
