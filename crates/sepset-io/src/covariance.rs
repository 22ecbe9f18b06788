//! Covariance and correlation matrices: square or triangular, and Tetrad's, which starts with n.

use sepset_core::Moments;
use sepset_linalg::{Cholesky, LinalgError, Matrix};

use crate::error::{Place, Problem, Result};
use crate::number::{self, Notation};
use crate::rows::{Choice, check_distinct};
use crate::source::{Consumer, Record};
use crate::{ColumnSummary, DataSummary, Decimal, Header, ReadOptions, Role, limits, text};

/// Rounding may move a correlation, or an eigenvalue of the correlations, by this much.
const ROUNDING: f64 = 1e-6;

/// The delimiter of a file that starts as Tetrad's does: a sample size, names, and one variance.
pub(crate) fn tetrad_delimiter(start: &[u8]) -> Option<u8> {
    let lines = start.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with(b"/"));
    let (n, names, variance) = (lines.next()?, lines.next()?, lines.next()?);
    let delimiter = *b"\t,; ".iter().find(|delimiter| names.contains(delimiter))?;
    let alone = |line: &[u8]| {
        let mut fields = line.split(|&byte| byte == delimiter);
        fields.next().is_some_and(number::is_number) && fields.all(<[u8]>::is_empty)
    };
    (alone(n) && alone(variance) && !number::is_number(names)).then_some(delimiter)
}

pub(crate) struct MatrixReader<'a> {
    options: &'a ReadOptions,
    notation: Notation,
    stated_n: Option<f64>,
    names: Vec<String>,
    /// The entries so far, row by row; not a number where the file has none.
    entries: Vec<f64>,
    /// Whether a number has shown which decimal mark the file has.
    mark_known: bool,
}

impl<'a> MatrixReader<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            notation: Notation::new(options),
            stated_n: None,
            names: Vec::new(),
            entries: Vec::new(),
            mark_known: options.decimal.is_some(),
        }
    }

    /// Takes a record from above the matrix: a title, the sample size or the names.
    fn take_heading(&mut self, record: &Record) -> Result<()> {
        let is_header = match self.options.header {
            Header::Line(line) => record.line == line,
            _ => record.filled() > 1 && !record.get(0).starts_with(b"//"),
        };
        if !is_header {
            self.stated_n = self.notation.parse(record.get(0)).or(self.stated_n);
            return Ok(());
        }
        let fields = || record.fields().take(record.extent()).skip_while(|field| field.is_empty());
        if fields().count() > limits::VARIABLES {
            return Err(Problem::TooLarge(format!(
                "the matrix has more than {} variables, which is the limit",
                limits::VARIABLES
            )));
        }
        if self.options.header == Header::Absent {
            self.names = (1..=fields().count()).map(|column| format!("V{column}")).collect();
            return self.take_row(record);
        }
        let has_fraction = |field: &[u8]| field.contains(&b'.') || field.contains(&b',');
        if self.options.header == Header::Find
            && fields().all(number::is_number)
            && fields().any(has_fraction)
        {
            return Err(Problem::NoHeader { line: record.line });
        }
        self.names = fields().map(|name| text::name(name, record.line)).collect::<Result<_>>()?;
        match self.names.iter().position(String::is_empty) {
            Some(at) => Err(Problem::MatrixShape(format!("has no name for variable {}", at + 1))),
            None => check_distinct(&self.names),
        }
    }

    fn take_row(&mut self, record: &Record) -> Result<()> {
        let first = text::name(record.get(0), record.line)?;
        // The column of row names may have a name of its own.
        if self.entries.is_empty()
            && record.extent() <= self.names.len()
            && self.names.get(1) == Some(&first)
            && !number::is_number(record.get(0))
        {
            self.names.remove(0);
        }
        let size = self.names.len();
        let row = self.entries.len() / size;
        let shape = |fault: String| Err(Problem::MatrixShape(fault));
        if row == size {
            return shape(format!(
                "has {size} names, but line {} is one row more; if these are observations, leave out `--covariance`",
                record.line
            ));
        }
        let is_word = !first.is_empty()
            && !number::is_number(record.get(0))
            && !self.notation.is_missing(record.get(0));
        let named = is_word || record.extent() == size + 1;
        if is_word && first != self.names[row] {
            return shape(format!(
                "has `{}` on line {} where the row of `{}` belongs; rows and columns must be in the same order",
                record.start(),
                record.line,
                self.names[row]
            ));
        }
        if record.extent() > size + 1 {
            return shape(format!("has {size} names, but more entries on line {}", record.line));
        }
        for column in 0..size {
            let field = record.get(column + usize::from(named));
            let entry = self.entry(field).ok_or_else(|| Problem::NotANumber {
                place: Place { row: row + 1, line: record.line },
                column: self.names[column].clone(),
                value: text::excerpt(field),
                remedy: "each entry must be finite, and all must have the same decimal mark".into(),
            })?;
            self.entries.push(entry);
        }
        Ok(())
    }

    fn entry(&mut self, field: &[u8]) -> Option<f64> {
        if self.notation.is_missing(field) {
            return Some(f64::NAN);
        }
        if !self.mark_known {
            self.mark_known = field.contains(&b',') || field.contains(&b'.');
            self.notation.decimal =
                if field.contains(&b',') { Decimal::Comma } else { Decimal::Point };
        }
        self.notation.parse(field).filter(|entry| entry.is_finite())
    }

    pub fn finish(self, format: &str) -> Result<(DataSummary, Moments)> {
        let (options, size) = (self.options, self.names.len());
        if self.entries.is_empty() {
            return Err(if size == 0 { Problem::OneColumn } else { Problem::Empty });
        }
        if !options.discrete.is_empty() || options.weights.is_some() || options.label.is_some() {
            return Err(Problem::Options(
                "a covariance matrix has no rows or levels; leave out `--discrete`, `--weights` and `--label`".into(),
            ));
        }
        let rows = self.entries.len() / size;
        let Ok(mut matrix) = Matrix::from_vec(size, size, self.entries) else {
            return Err(Problem::MatrixShape(format!("has {size} names but only {rows} rows")));
        };
        let n = options.n.or(self.stated_n).ok_or(Problem::NoSampleSize)?;
        if !(n >= 2.0 && n.is_finite()) {
            return Err(Problem::Options(format!(
                "the sample size is {n}, but must be at least 2"
            )));
        }
        let chosen = Choice::resolve(&self.names, options)?.variables;
        symmetrize(&mut matrix, &self.names)?;
        let matrix = matrix.select(&chosen, &chosen);
        let names: Vec<&str> = chosen.iter().map(|&at| &*self.names[at]).collect();
        check_semidefinite(&matrix, &names)?;

        let mut columns: Vec<_> =
            self.names.iter().map(|name| ColumnSummary::new(name, Role::Unused)).collect();
        chosen.iter().for_each(|&at| columns[at].role = Role::Continuous);
        let is_correlation = (0..names.len()).all(|i| matrix[(i, i)] == 1.0);
        let kind = if is_correlation { "correlation" } else { "covariance" };
        let overridden = self.stated_n.filter(|&stated| stated != n).map(|stated| {
            format!("The file gives the sample size {stated}; {n} is used, as `--n` asks.")
        });
        let summary = DataSummary {
            format: format!("{kind} matrix, {format}"),
            covariance: true,
            n,
            columns,
            notes: overridden.into_iter().collect(),
            ..DataSummary::default()
        };
        Ok((summary, Moments::from_covariance(names, matrix, n)?))
    }
}

impl Consumer for MatrixReader<'_> {
    fn take(&mut self, record: &Record) -> Result<()> {
        if self.names.is_empty() { self.take_heading(record) } else { self.take_row(record) }
    }
}

/// Fills each gap from across the diagonal, and checks that the two sides agree elsewhere.
fn symmetrize(matrix: &mut Matrix, names: &[String]) -> Result<()> {
    let lacks = |what: String| Err(Problem::MatrixShape(format!("has no {what}; fill it in")));
    for i in 0..names.len() {
        if matrix[(i, i)].is_nan() || matrix[(i, i)] <= 0.0 {
            return lacks(format!("positive variance for `{}`", names[i]));
        }
        for j in 0..i {
            let (lower, upper) = (matrix[(i, j)], matrix[(j, i)]);
            if lower.is_nan() && upper.is_nan() {
                return lacks(format!("entry for `{}` and `{}`", names[i], names[j]));
            }
            if (lower - upper).abs() > ROUNDING * matrix[(i, i)].sqrt() * matrix[(j, j)].sqrt() {
                let (row, column) = (names[i].clone(), names[j].clone());
                return Err(Problem::NotSymmetric { row, column, lower, upper });
            }
            let entry = lower.min(upper).midpoint(lower.max(upper));
            (matrix[(i, j)], matrix[(j, i)]) = (entry, entry);
        }
    }
    Ok(())
}

fn check_semidefinite(matrix: &Matrix, names: &[&str]) -> Result<()> {
    let scale: Vec<f64> = (0..names.len()).map(|i| matrix[(i, i)].sqrt().recip()).collect();
    let correlation = |i: usize, j: usize| matrix[(i, j)] * scale[i] * scale[j];
    let lifted = |i, j| if i == j { 1.0 + ROUNDING } else { correlation(i, j) };
    let Err(LinalgError::NotPositiveDefinite(at)) =
        Cholesky::with_tolerance(0.0).factor_fn(names.len(), lifted)
    else {
        return Ok(());
    };
    let alone = (0..at).find(|&j| correlation(at, j).abs() > 1.0 + ROUNDING);
    let others = alone.map_or(0..at, |j| j..j + 1).map(|j| format!("`{}`", names[j]));
    Err(Problem::NotPositiveSemidefinite {
        variable: names[at].to_owned(),
        others: text::some_of(others),
    })
}
