//! Where complete rows go: into a table, into an accumulator, or nowhere.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use sepset_core::{Accumulator, CellPattern, Cells, Error, Moments, Schema, Slot, Table, Variable};
use sepset_linalg::Matrix;

use super::builder::Row;
use super::column::{Column, Kind};
use super::levels::Levels;
use crate::error::{Problem, Result};
use crate::{Content, limits, text};

/// A batch has about this many values, which stay in the cache between reading and summing.
const BATCH_VALUES: usize = 1 << 16;

#[derive(Default)]
pub(crate) enum Sink {
    Rows,
    Moments(Box<dyn Accumulator>),
    #[default]
    Nowhere,
}

/// Complete rows, with levels coded in the order of their appearance.
#[derive(Default)]
struct Rows {
    numbers: Vec<f64>,
    codes: Vec<u32>,
    weights: Vec<f64>,
    row_numbers: Vec<usize>,
    labels: Vec<String>,
}

pub(super) struct Batch {
    /// Positions in the file, in the order of the schema.
    variables: Vec<usize>,
    continuous: Vec<usize>,
    discrete: Vec<usize>,
    capacity: usize,
    rows: Rows,
}

impl Batch {
    pub fn new(columns: &[Column], variables: &[usize]) -> Self {
        let (discrete, continuous) =
            variables.iter().partition(|&&at| columns[at].levels().is_some());
        // Merging a batch costs the square of the variables, which more rows than that repay.
        let capacity = (BATCH_VALUES / variables.len().max(1)).max(variables.len() + 1);
        Self {
            variables: variables.to_vec(),
            continuous,
            discrete,
            capacity,
            rows: Rows::default(),
        }
    }

    #[inline]
    pub fn push(&mut self, row: &Row, number: usize) {
        let rows = &mut self.rows;
        rows.numbers.extend(self.continuous.iter().map(|&at| row.numbers[at]));
        rows.codes.extend(self.discrete.iter().map(|&at| row.codes[at]));
        rows.weights.extend(row.weight);
        rows.row_numbers.push(number);
        if let Some(label) = &row.label {
            rows.labels.push(text::name(label, 0).unwrap_or_else(|_| text::excerpt(label)));
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.rows.row_numbers.len() >= self.capacity
    }

    /// Whether the batch is the whole file, and its numbers are a symmetric matrix.
    pub fn is_symmetric(&self, rows_read: usize) -> bool {
        let (size, values) = (self.continuous.len(), &self.rows.numbers);
        let mirrored = |i: usize, j: usize| {
            let (lower, upper) = (values[i * size + j], values[j * size + i]);
            (lower - upper).abs() <= 1e-6 * lower.abs()
        };
        size > 1
            && (rows_read, values.len()) == (size, size * size)
            && (0..size).all(|i| values[i * size + i] > 0.0 && (0..i).all(|j| mirrored(i, j)))
    }

    fn schema(&self, columns: &[Column], names: impl Fn(&Levels) -> Vec<String>) -> Result<Schema> {
        let variable = |&at: &usize| Variable {
            name: columns[at].name.clone(),
            levels: columns[at].levels().map(&names),
        };
        Ok(Schema::new(self.variables.iter().map(variable).collect())?)
    }

    fn levels<'a>(&self, columns: &'a [Column]) -> impl Iterator<Item = &'a Levels> {
        self.discrete.iter().filter_map(|&at| columns[at].levels())
    }
}

impl Rows {
    fn into_table(self, schema: Arc<Schema>) -> Result<Table> {
        let (rows, width) = (self.row_numbers.len(), schema.continuous().len());
        let values = Matrix::from_vec(rows, width, self.numbers).map_err(Error::plugin)?;
        let mut table = Table::new(schema, &self.codes, values)?;
        if self.row_numbers.last().is_some_and(|&last| last != rows) {
            table = table.with_row_numbers(self.row_numbers)?;
        }
        if !self.weights.is_empty() {
            table = table.with_weights(self.weights)?;
        }
        Ok(if self.labels.is_empty() { table } else { table.with_labels(self.labels)? })
    }

    fn append(&mut self, other: &mut Self) {
        self.numbers.append(&mut other.numbers);
        self.codes.append(&mut other.codes);
        self.weights.append(&mut other.weights);
        self.row_numbers.append(&mut other.row_numbers);
        self.labels.append(&mut other.labels);
    }
}

pub(super) struct Collector {
    sink: Sink,
    kept: Rows,
    /// The schema of the last batch, and how many levels it had.
    schema: Option<(Arc<Schema>, usize)>,
    /// A hash of each occupied cell, which is enough to count them.
    cells: FxHashSet<u64>,
    pub n: f64,
}

impl Collector {
    pub fn new(sink: Sink) -> Self {
        Self { sink, kept: Rows::default(), schema: None, cells: FxHashSet::default(), n: 0.0 }
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    pub fn needs_rows(&self) -> bool {
        !matches!(self.sink, Sink::Nowhere)
    }

    /// Empties a batch.
    pub fn take(&mut self, batch: &mut Batch, columns: &mut [Column]) -> Result<()> {
        if batch.rows.row_numbers.is_empty() {
            return Ok(());
        }
        self.count(batch, columns)?;
        match &mut self.sink {
            Sink::Nowhere => batch.rows = Rows::default(),
            Sink::Rows => {
                self.kept.append(&mut batch.rows);
                if self.kept.numbers.len() + self.kept.codes.len() > limits::VALUES {
                    return Err(Problem::TooLarge(format!(
                        "the rows have more than {} values, too many to keep; use fewer, or the estimator `ml`, which keeps none",
                        limits::VALUES
                    )));
                }
            }
            Sink::Moments(accumulator) => {
                let levels = batch.levels(columns).map(|levels| levels.seen.len()).sum();
                let schema = match self.schema.take() {
                    Some((schema, known)) if known == levels => schema,
                    _ => Arc::new(batch.schema(columns, |levels| {
                        levels.seen.iter().map(|level| level.key.clone()).collect()
                    })?),
                };
                let numbers = Vec::with_capacity(batch.rows.numbers.len());
                let rows = std::mem::replace(&mut batch.rows, Rows { numbers, ..Rows::default() });
                accumulator.add(&rows.into_table(schema.clone())?)?;
                self.schema = Some((schema, levels));
            }
        }
        Ok(())
    }

    fn count(&mut self, batch: &Batch, columns: &mut [Column]) -> Result<()> {
        let (rows, width) = (&batch.rows, batch.discrete.len());
        let weight = |row: usize| rows.weights.get(row).copied().unwrap_or(1.0);
        self.n += (0..rows.row_numbers.len()).map(weight).sum::<f64>();
        if width == 0 {
            return Ok(());
        }
        for (position, &at) in batch.discrete.iter().enumerate() {
            let Kind::Discrete(levels) = &mut columns[at].kind else { continue };
            for (row, cell) in rows.codes.chunks_exact(width).enumerate() {
                let level = &mut levels.seen[cell[position] as usize];
                level.rows += 1;
                level.count += weight(row);
            }
        }
        for (_, cell) in
            rows.codes.chunks_exact(width).enumerate().filter(|row| weight(row.0) > 0.0)
        {
            self.cells.insert(FxBuildHasher.hash_one(cell));
        }
        let limit = limits::CELLS.min(limits::CELL_VALUES / batch.variables.len());
        if self.cells.len() > limit {
            return Err(Problem::TooLarge(format!(
                "the {width} discrete columns have more than {limit} combinations of levels; use fewer of them"
            )));
        }
        Ok(())
    }

    pub fn finish(mut self, batch: &Batch, columns: &[Column]) -> Result<Option<Content>> {
        if !self.needs_rows() {
            return Ok(None);
        }
        if self.n == 0.0 || batch.variables.is_empty() {
            return Err(
                Error::TooLittleData { rows: self.n, variables: batch.variables.len() }.into()
            );
        }
        let schema = Arc::new(batch.schema(columns, |levels| levels.kept().0)?);
        let places: Vec<Vec<u32>> = batch.levels(columns).map(|levels| levels.kept().1).collect();
        if let Sink::Moments(accumulator) = self.sink {
            // Batches only ever add levels at the end, so the moments have the same codes as they.
            return Ok(Some(Content::Moments(recode(accumulator.finish()?, schema, &places))));
        }
        for (code, places) in self.kept.codes.iter_mut().zip(places.iter().cycle()) {
            *code = places[*code as usize];
        }
        Ok(Some(Content::Rows(self.kept.into_table(schema)?)))
    }
}

fn recode(mut moments: Moments, schema: Arc<Schema>, places: &[Vec<u32>]) -> Moments {
    let mut cells = Cells::new(places.len());
    for cell in moments.cells.iter() {
        let levels: Vec<u32> =
            cell.iter().zip(places).map(|(&code, to)| to[code as usize]).collect();
        cells.intern(&levels);
    }
    let suspects = moments.suspect_cells.iter_mut().map(|suspect| &mut suspect.pattern);
    for CellPattern(pairs) in suspects.chain(&mut moments.excluded) {
        for (variable, code) in pairs {
            if let Slot::Discrete(position) = schema.slot(*variable) {
                *code = places[position][*code as usize];
            }
        }
    }
    (moments.schema, moments.cells) = (schema, cells);
    moments
}
