//! The options that say how to read a data file.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sepset::io::{Decimal, Header, ReadOptions, Spellings};

#[derive(Args)]
pub struct DataArgs {
    /// The data file, or - for standard input
    #[arg(value_name = "DATA")]
    pub path: PathBuf,
    /// Use only these columns
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub columns: Vec<String>,
    /// Read these columns as factors
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub discrete: Vec<String>,
    /// Read these columns as numbers
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub continuous: Vec<String>,
    /// The column that counts how often each row occurs
    #[arg(long, value_name = "COLUMN", help_heading = "Data")]
    pub weights: Option<String>,
    /// The file is a covariance or correlation matrix
    #[arg(long, help_heading = "Data")]
    pub covariance: bool,
    /// The number of rows behind the covariance matrix
    #[arg(long, value_name = "N", help_heading = "Data")]
    pub n: Option<f64>,
    /// Leave these columns out
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Data")]
    pub exclude: Vec<String>,
    #[command(flatten)]
    format: FormatArgs,
}

// Rarely needed, and the error that calls for one names it, so only `--help` lists them.
#[derive(Args)]
struct FormatArgs {
    /// The column that names the rows [default: one that looks like an identifier]
    #[arg(long, value_name = "COLUMN", help_heading = FORMAT, hide_short_help = true)]
    label: Option<String>,
    /// What stands for a missing value besides an empty field [default: NA,NaN,*,?,. and the like]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "A,B")]
    #[arg(help_heading = FORMAT, hide_short_help = true)]
    missing: Option<Vec<String>>,
    /// Whether levels such as Male and male are one level or two [default: stop and ask]
    #[arg(long, help_heading = FORMAT, hide_short_help = true)]
    #[arg(value_parser = either(("merge", Spellings::Merge), ("keep", Spellings::Keep)))]
    spellings: Option<Spellings>,
    /// The decimal mark; the other one may then separate thousands [default: that of most numbers]
    #[arg(long, help_heading = FORMAT, hide_short_help = true)]
    #[arg(value_parser = either(("point", Decimal::Point), ("comma", Decimal::Comma)))]
    decimal: Option<Decimal>,
    /// The character between fields, or tab or space [default: sniffed]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = FORMAT, hide_short_help = true)]
    delimiter: Option<u8>,
    /// The line with the names of the columns, or none [default: the first that spans the table]
    #[arg(long, value_name = "LINE", value_parser = header, help_heading = FORMAT, hide_short_help = true)]
    header: Option<Header>,
    /// The text encoding, such as windows-1252 [default: sniffed]
    #[arg(long, value_name = "NAME", help_heading = FORMAT, hide_short_help = true)]
    encoding: Option<String>,
    /// The sheet of a workbook [default: the first]
    #[arg(long, value_name = "NAME", help_heading = FORMAT, hide_short_help = true)]
    sheet: Option<String>,
}

const FORMAT: &str = "File format";

fn either<T: Copy + Send + Sync + 'static>(
    first: (&'static str, T),
    second: (&'static str, T),
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new([first.0, second.0])
        .map(move |name| if name == first.0 { first.1 } else { second.1 })
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n.+-".contains(&byte) => Ok(byte),
        _ => Err("give tab, space, or one character that numbers and quotes do not use"),
    }
}

fn header(text: &str) -> Result<Header, &'static str> {
    match text {
        "none" => Ok(Header::Absent),
        line => line.parse().map(Header::Line).map_err(|_| "give the number of a line, or none"),
    }
}

impl DataArgs {
    pub fn options(&self) -> ReadOptions {
        let format = &self.format;
        ReadOptions {
            columns: self.columns.clone(),
            choose: None,
            exclude: self.exclude.clone(),
            discrete: self.discrete.clone(),
            continuous: self.continuous.clone(),
            weights: self.weights.clone(),
            covariance: self.covariance,
            n: self.n,
            label: format.label.clone(),
            missing: format.missing.clone(),
            delimiter: format.delimiter,
            decimal: format.decimal,
            encoding: format.encoding.clone(),
            header: format.header.unwrap_or_default(),
            spellings: format.spellings.unwrap_or_default(),
            sheet: format.sheet.clone(),
        }
    }
}
