//! A report's contents, apart from how they are written.

use crate::number;

/// A titled part of a report.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// Its contents.
    pub blocks: Vec<Block>,
}

/// A piece of a section. All text is plain: each writer escapes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// Prose, which may be wrapped.
    Paragraph(String),
    /// A table.
    Table(Grid),
}

impl Section {
    /// A section with nothing in it yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Appends a paragraph.
    pub fn paragraph(self, text: impl Into<String>) -> Self {
        self.paragraphs([text])
    }

    /// Appends any number of paragraphs.
    pub fn paragraphs<S: Into<String>>(mut self, texts: impl IntoIterator<Item = S>) -> Self {
        self.blocks.extend(texts.into_iter().map(|text| Block::Paragraph(text.into())));
        self
    }

    /// Appends a table, unless it has no rows.
    pub fn table(mut self, grid: Grid) -> Self {
        if !grid.rows.is_empty() {
            self.blocks.push(Block::Table(grid));
        }
        self
    }
}

/// A table.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The headings of its columns.
    pub header: Vec<String>,
    /// Its rows, each as long as the header.
    pub rows: Vec<Vec<Cell>>,
    /// How many rows a terminal shows before it counts the rest. Files get them all.
    pub shown: usize,
}

impl Grid {
    /// A table with these headings and rows.
    pub fn new<S: Into<String>>(
        header: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            shown: usize::MAX,
        }
    }

    /// Shows only the first rows on a terminal.
    pub fn showing(self, shown: usize) -> Self {
        Self { shown, ..self }
    }

    /// Drops the columns in which every cell is empty.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if !self.rows.is_empty() && self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| _ = row.remove(column));
            }
        }
        self
    }

    /// Whether a column has numbers, and so is set flush right.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.get(column).is_some_and(|cell| cell.value.is_some()))
    }
}

/// An entry of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// What a reader sees.
    pub text: String,
    /// The number that it rounds, which CSV gives in full.
    pub value: Option<f64>,
}

impl Cell {
    /// A number, shown as this text.
    pub fn shown_as(value: f64, text: String) -> Self {
        Self { text, value: Some(value) }
    }

    /// A number with this many decimals.
    pub fn fixed(value: f64, decimals: usize) -> Self {
        Self::shown_as(value, number::fixed(value, decimals))
    }

    /// A number with four significant digits.
    pub fn significant(value: f64) -> Self {
        Self::shown_as(value, number::significant(value))
    }

    /// A count, with decimals only if it has any.
    pub fn count(value: f64) -> Self {
        Self::shown_as(value, number::count(value))
    }

    /// A p-value.
    pub fn p_value(value: f64) -> Self {
        Self::shown_as(value, number::p_value(value))
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, value: None }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::count(count as f64)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(content: Option<T>) -> Self {
        content.map(Into::into).unwrap_or_default()
    }
}
