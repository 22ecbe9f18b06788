//! Checks each record against the columns, and gathers the complete rows into batches.

use super::column::{Column, Kind};
use super::levels::Levels;
use super::notes;
use super::sink::{Batch, Collector, Sink};
use super::typing::Plan;
use crate::error::{Place, Problem, Result};
use crate::number::{self, Notation};
use crate::source::Record;
use crate::{Content, DataSummary, Decimal, text};

/// The dropped rows whose numbers are kept.
const LISTED: usize = 20;

pub(super) struct Builder {
    pub columns: Vec<Column>,
    pub notation: Notation,
    /// The delimiter, if lines may be read without a CSV parser.
    pub plain_delimiter: Option<u8>,
    /// The row that is being read, by position in the file.
    pub row: Row,
    variables: Vec<usize>,
    uses_all: bool,
    batch: Batch,
    collector: Collector,
    summary: DataSummary,
    /// The last row, if it starts with a word such as `Total` that no other row starts with.
    total_row: Option<(Place, String)>,
    rows_like_totals: usize,
}

#[derive(Default)]
pub(super) struct Row {
    pub numbers: Vec<f64>,
    pub codes: Vec<u32>,
    pub weight: Option<f64>,
    pub label: Option<Vec<u8>>,
}

impl Builder {
    pub fn new(plan: Plan, delimiter: Option<u8>, sink: Sink) -> Self {
        let Plan { columns, variables, notation, uses_all, notes } = plan;
        let has_label = columns.iter().any(|column| matches!(column.kind, Kind::Label));
        let row = Row {
            numbers: vec![0.0; columns.len()],
            codes: vec![0; columns.len()],
            weight: None,
            label: (has_label && matches!(sink, Sink::Rows)).then(Vec::new),
        };
        Self {
            plain_delimiter: delimiter.filter(|_| notation.is_plain()),
            batch: Batch::new(&columns, &variables),
            collector: Collector::new(sink),
            summary: DataSummary { notes, ..DataSummary::default() },
            total_row: None,
            rows_like_totals: 0,
            columns,
            notation,
            row,
            variables,
            uses_all,
        }
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        let place = Place { row: self.summary.rows_read + 1, line: record.line };
        self.check_width(record, place)?;
        let (mut complete, mut retyped) = (true, false);
        for (at, column) in self.columns.iter_mut().enumerate() {
            if let (Kind::Continuous(seen), Some(number)) = (&mut column.kind, record.number(at)) {
                seen.observe(number);
                self.row.numbers[at] = number;
                continue;
            }
            let field = record.get(at);
            match (&column.kind, &mut self.row.label) {
                (Kind::Unused, _)
                    if column.name.is_empty() && self.uses_all && !field.is_empty() =>
                {
                    return Err(Problem::Unnamed { column: at + 1, place });
                }
                (Kind::Label, Some(label)) => field.clone_into(label),
                (Kind::Unused | Kind::Label, _) => {}
                _ if self.notation.is_missing(field) => {
                    column.missing += 1;
                    complete = false;
                }
                (kind, _) => {
                    if let &Kind::Undecided(spellings) = kind {
                        retyped = true;
                        column.kind = if number::is_number(field) {
                            Kind::continuous()
                        } else {
                            Kind::Discrete(Levels::new(spellings))
                        };
                    }
                    read_value(column, at, field, place, &self.notation, &mut self.row)?;
                }
            }
        }
        if retyped {
            // No row was complete while a column had no value, so nothing is lost.
            self.batch = Batch::new(&self.columns, &self.variables);
        }
        if notes::is_total(record.get(0)) {
            self.rows_like_totals += 1;
            self.total_row = Some((place, record.start()));
        }
        if complete {
            return self.keep_row();
        }
        self.summary.rows_read += 1;
        self.summary.rows_dropped += 1;
        if self.summary.first_dropped.len() < LISTED {
            self.summary.first_dropped.push(place.row);
        }
        Ok(())
    }

    fn check_width(&self, record: &Record, place: Place) -> Result<()> {
        let (expected, extent) = (self.columns.len(), record.extent());
        match (record.open_ended, extent > expected) {
            (true, true) if self.uses_all => Err(Problem::Unnamed { column: extent, place }),
            (false, too_long) if too_long || record.len() < expected => {
                Err(Problem::Ragged { place, found: record.len(), expected, start: record.start() })
            }
            _ => Ok(()),
        }
    }

    /// Adds [`row`](Self::row), which is complete.
    #[inline]
    pub fn keep_row(&mut self) -> Result<()> {
        self.summary.rows_read += 1;
        self.batch.push(&self.row, self.summary.rows_read);
        if self.batch.is_full() {
            self.collector.take(&mut self.batch, &mut self.columns)?;
        }
        Ok(())
    }

    pub fn finish(mut self, format: String) -> Result<(DataSummary, Option<Content>)> {
        if let Some((place, word)) = self.total_row
            && (place.row, self.rows_like_totals) == (self.summary.rows_read, 1)
        {
            return Err(Problem::TotalRow { place, word });
        }
        self.columns.iter().try_for_each(|column| column.check_is_factor(&self.notation))?;
        if self.summary.rows_dropped == 0 && self.batch.is_symmetric(self.summary.rows_read) {
            return Err(Problem::LooksLikeCovariance);
        }
        self.collector.take(&mut self.batch, &mut self.columns)?;
        let remarks: Vec<usize> = (0..self.columns.len())
            .filter(|&at| self.uses_all && self.columns[at].is_remark())
            .collect();

        let mut summary = self.summary;
        summary.format = match self.notation.decimal {
            Decimal::Point => format,
            Decimal::Comma => format + ", decimal commas",
        };
        (summary.n, summary.cells) = (self.collector.n, self.collector.cells());
        let shown =
            |column: &&Column| !column.name.is_empty() || matches!(column.kind, Kind::Label);
        if summary.rows_dropped > 0 && summary.n < 2.0 && self.collector.needs_rows() {
            let (rows, blame) = (summary.rows_read, notes::blame(&self.columns));
            return Err(Problem::Incomplete { rows, complete: rows - summary.rows_dropped, blame });
        }
        let mut content = self.collector.finish(&self.batch, &self.columns)?;
        if !remarks.is_empty() && remarks.len() < self.variables.len() {
            let kept: Vec<usize> = (0..self.variables.len())
                .filter(|&at| !remarks.contains(&self.variables[at]))
                .collect();
            content = content.map(|content| content.with_variables(&kept)).transpose()?;
            for at in remarks {
                let column = &mut self.columns[at];
                summary.notes.push(format!(
                    "`{}` has the same text in every row, so it is left out.",
                    column.name
                ));
                column.kind = Kind::Unused;
            }
        }
        summary.columns = self.columns.iter().filter(shown).map(Column::summary).collect();
        summary.notes.extend(notes::about(&self.columns, &summary));
        Ok((summary, content))
    }
}

fn read_value(
    column: &mut Column,
    at: usize,
    field: &[u8],
    place: Place,
    notation: &Notation,
    row: &mut Row,
) -> Result<()> {
    if let Kind::Discrete(levels) = &mut column.kind {
        match levels.code(field, &column.name, place) {
            Ok(code) => row.codes[at] = code,
            Err(problem) => return column.check_is_factor(notation).and(Err(problem)),
        }
        return Ok(());
    }
    // The second try is for numbers padded with spaces that are not ASCII.
    let value = notation
        .parse(field)
        .or_else(|| notation.parse(text::name(field, place.line).ok()?.as_bytes()));
    match (value.filter(|value| value.is_finite()), &mut column.kind) {
        (Some(value), Kind::Continuous(seen)) => {
            seen.observe(value);
            row.numbers[at] = value;
        }
        (Some(weight), Kind::Weights(_)) if weight < 0.0 => {
            return Err(sepset_core::Error::BadWeight { row: place.row, weight }.into());
        }
        (Some(weight), Kind::Weights(seen)) => {
            seen.observe(weight);
            row.weight = Some(weight);
        }
        _ => return Err(column.refuse(field, place, notation)),
    }
    Ok(())
}
