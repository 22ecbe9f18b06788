//! Why a file cannot be read.

use std::fmt;

use sepset_graph::UnknownName;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// A file and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    /// The path, or `standard input`.
    pub file: String,
    /// What is wrong.
    pub problem: Box<Problem>,
}

/// Where a row is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Its number among the data rows, counted from 1.
    pub row: usize,
    /// Its line in the file or sheet, counted from 1; 0 in a format that has no lines.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "row {}", self.row),
            line => write!(f, "row {} (line {line})", self.row),
        }
    }
}

/// What is wrong with a file. Each message ends with the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Problem {
    #[error("cannot be read: {0}")]
    Io(#[from] std::io::Error),
    /// The file is damaged, or in a format that this build does not read.
    #[error("{0}")]
    Format(String),
    #[error("there are no data rows; the file needs a row of names and rows of values below it")]
    Empty,
    #[error("only one column was found; say what separates the fields, as in `--delimiter space`")]
    OneColumn,
    #[error(
        "line {line} is not UTF-8 text; name the encoding, as in `--encoding windows-1252`, or save the file as UTF-8"
    )]
    Encoding { line: usize },
    #[error("line {line}: a quotation mark is opened and never closed; close or remove it")]
    OpenQuote { line: usize },
    #[error(
        "line {line} looks like data, not like the names of the columns; add a row of names, give `--header none`, or confirm it with `--header {line}`"
    )]
    NoHeader { line: usize },
    #[error("columns {first} and {second} are both named `{name}`; give each its own name")]
    DuplicateName { name: String, first: usize, second: usize },
    #[error(
        "column {column} has a value in {place} but no name; name it, or choose the others with `--columns`"
    )]
    Unnamed { column: usize, place: Place },
    #[error(
        "{place} has {found} field{} where the header has {expected}; correct or remove it (it starts with `{start}`)",
        if *.found == 1 { "" } else { "s" }
    )]
    Ragged { place: Place, found: usize, expected: usize, start: String },
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// Options contradict each other or the file.
    #[error("{0}")]
    Options(String),
    #[error("{place}, column `{column}`: `{value}` is not a number; {remedy}")]
    NotANumber { place: Place, column: String, value: String, remedy: String },
    #[error("{place}, column `{column}`: `{value}` is infinite; correct it or leave it empty")]
    Infinite { place: Place, column: String, value: String },
    #[error(
        "{place}, column `{column}`: the comma in `{value}` could mark decimals or thousands; give `--decimal comma` or `--decimal point`"
    )]
    AmbiguousComma { place: Place, column: String, value: String },
    #[error(
        "column `{column}` has both `{first}` in {first_place} and `{second}` in {second_place}; give `--spellings merge` if they are one level, or `--spellings keep` if they are two"
    )]
    AmbiguousLevels {
        column: String,
        first: String,
        first_place: Place,
        second: String,
        second_place: Place,
    },
    #[error(
        "{place} is headed `{word}`, so it seems to sum up the rows above it; remove or rename it"
    )]
    TotalRow { place: Place, word: String },
    #[error(
        "{complete} of the {rows} rows are complete. {blame}; leave such columns out with `--exclude`, or choose others with `--columns`"
    )]
    Incomplete { rows: usize, complete: usize, blame: String },
    #[error(
        "the values form a symmetric matrix, not rows of observations; give `--covariance --n N`, where N is the sample size"
    )]
    LooksLikeCovariance,
    #[error("a covariance matrix needs its sample size; give `--n N`")]
    NoSampleSize,
    #[error("the covariance matrix {0}")]
    MatrixShape(String),
    #[error(
        "the covariance matrix is not symmetric: row `{row}` has {lower} for `{column}`, but row `{column}` has {upper} for `{row}`; correct one"
    )]
    NotSymmetric { row: String, column: String, lower: f64, upper: f64 },
    #[error(
        "the covariance matrix is not positive semidefinite: no data could give the entries of `{variable}` with {others}; look for a mistyped entry, or compute it from complete rows with more digits"
    )]
    NotPositiveSemidefinite { variable: String, others: String },
    #[error("line {line}: {reason}")]
    Knowledge { line: usize, reason: String },
    /// The input is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    TooLarge(String),
    #[error(transparent)]
    Data(#[from] sepset_core::Error),
}

impl Problem {
    pub(crate) fn in_file(self, file: &str) -> ReadError {
        ReadError { file: file.to_owned(), problem: Box::new(self) }
    }
}
