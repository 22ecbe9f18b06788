//! What the user can say about a file.

use std::sync::Arc;

/// How to read a data file. The default works everything out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The columns to use, in this order. Default: all.
    pub columns: Vec<String>,
    /// Chooses the columns once their names are known, if `columns` is empty. Default: none.
    pub choose: Option<ColumnChooser>,
    /// Columns to leave out. Default: none.
    pub exclude: Vec<String>,
    /// Columns that are discrete whatever they hold. Default: those with text.
    pub discrete: Vec<String>,
    /// Columns that must hold numbers. Default: those that mostly do.
    pub continuous: Vec<String>,
    /// The column that says how many observations each row stands for. Default: none.
    pub weights: Option<String>,
    /// The column that names the rows. Default: the first that looks like an identifier.
    pub label: Option<String>,
    /// The file is a covariance or correlation matrix. Tetrad's is recognised without this.
    pub covariance: bool,
    /// The number of observations behind a covariance matrix, at least 2.
    pub n: Option<f64>,
    /// What stands for a missing value besides an empty field. Default: `NA`, `NaN`, `*`, `?`, `.`
    /// and the like.
    pub missing: Option<Vec<String>>,
    /// The byte between fields. Default: sniffed.
    pub delimiter: Option<u8>,
    /// The decimal mark. Giving it also allows the other mark between thousands. Default: the one
    /// that most numbers have.
    pub decimal: Option<Decimal>,
    /// The text encoding, such as `windows-1252`. Default: sniffed.
    pub encoding: Option<String>,
    /// Where the names of the columns are.
    pub header: Header,
    /// What to make of levels such as `Male` and `male`.
    pub spellings: Spellings,
    /// The sheet of a workbook. Default: the first visible one.
    pub sheet: Option<String>,
}

type Chooser = dyn Fn(&[String]) -> Vec<String> + Send + Sync;

/// A function from the names in a file's header to the columns to use. Choosing none uses all.
#[derive(Clone)]
pub struct ColumnChooser(Arc<Chooser>);

impl ColumnChooser {
    /// Wraps the function.
    pub fn new(choose: impl Fn(&[String]) -> Vec<String> + Send + Sync + 'static) -> Self {
        Self(Arc::new(choose))
    }
}

impl std::fmt::Debug for ColumnChooser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ColumnChooser")
    }
}

impl ReadOptions {
    /// The columns that were asked for, given the header; none if all are to be used.
    pub(crate) fn wanted(&self, header: &[String]) -> Vec<String> {
        match &self.choose {
            Some(ColumnChooser(choose)) if self.columns.is_empty() => {
                choose(&header.iter().filter(|name| !name.is_empty()).cloned().collect::<Vec<_>>())
            }
            _ => self.columns.clone(),
        }
    }
}

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

/// Where the names of the columns are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Header {
    /// In the first row that spans the table.
    #[default]
    Find,
    /// On this line, counted from 1.
    Line(usize),
    /// Nowhere: the columns are called `V1`, `V2` and so on.
    Absent,
}

/// What to make of levels that differ only in case, spacing or a final full stop, or that are the
/// same number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spellings {
    /// Stop and name them.
    #[default]
    Refuse,
    /// They are one level, as `Male` and `male` are.
    Merge,
    /// They are different levels, as the genotypes `Aa` and `AA` are.
    Keep,
}
