//! How a file was understood.

use serde::Serialize;

/// How a file was understood.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DataSummary {
    /// The path, or `standard input`.
    pub file: String,
    /// The format in words, such as `semicolon-separated text, decimal commas`.
    pub format: String,
    /// Whether the file is a covariance matrix, and so has no rows.
    pub covariance: bool,
    /// The data rows in the file, without titles, the header and empty rows.
    pub rows_read: usize,
    /// Those with a missing value in a column that is used.
    pub rows_dropped: usize,
    /// The numbers of the first twenty of them, counted from 1.
    pub first_dropped: Vec<usize>,
    /// The number of observations: the complete rows, their total weight, or the stated size.
    pub n: f64,
    /// The occupied cells; 0 with no discrete variable.
    pub cells: usize,
    /// The columns, in the order of the file.
    pub columns: Vec<ColumnSummary>,
    /// What the user should know about choices that were made for them.
    pub notes: Vec<String>,
}

/// How one column was understood.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// What it is used as.
    pub role: Role,
    /// The rows in which it has no value, if it is a variable or the weights.
    pub missing: usize,
    /// Its least and greatest value in the file, if it holds numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<(f64, f64)>,
    /// Its levels in order, if it is discrete. One that is only in dropped rows has a count of 0.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Level>,
}

/// What a column is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A continuous variable.
    Continuous,
    /// A discrete variable.
    Discrete,
    /// The number of observations that each row stands for.
    Weights,
    /// The names of the rows.
    Label,
    /// Nothing.
    Unused,
}

/// A level of a discrete variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Level {
    /// Its name.
    pub name: String,
    /// The observations at this level among the complete rows.
    pub count: f64,
}

impl ColumnSummary {
    pub(crate) fn new(name: &str, role: Role) -> Self {
        Self { name: name.to_owned(), role, missing: 0, range: None, levels: Vec::new() }
    }
}

impl DataSummary {
    /// The columns that have this role.
    pub fn columns_with(&self, role: Role) -> impl Iterator<Item = &ColumnSummary> {
        self.columns.iter().filter(move |column| column.role == role)
    }
}
