//! The ways to read a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sepset_core::{Accumulator, Moments, Table};

use crate::covariance::{MatrixReader, tetrad_delimiter};
use crate::error::{Problem, ReadError, Result};
use crate::rows::{RowReader, Sink};
use crate::source::{Source, decoder};
use crate::{DataSummary, ReadOptions, limits};

/// What a data file holds, and how it was understood.
#[derive(Clone, Debug)]
pub struct Data {
    /// How the file was understood.
    pub summary: DataSummary,
    /// Its contents.
    pub content: Content,
}

/// The contents of a data file.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one for each file")]
pub enum Content {
    /// The complete rows.
    Rows(Table),
    /// The moments of a covariance matrix, or of rows that were streamed.
    Moments(Moments),
}

impl Content {
    pub(crate) fn with_variables(&self, variables: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Rows(table) => Self::Rows(table.select_variables(variables)?),
            Self::Moments(moments) => Self::Moments(moments.margin(variables)?),
        })
    }
}

/// Reads delimited text, a workbook, a Parquet file or a covariance matrix. The path `-` is
/// standard input. Rows with a missing value in a column that is used are dropped.
///
/// ```no_run
/// use sepset_io::{Content, ReadOptions};
///
/// let data = sepset_io::read("penguins.csv".as_ref(), &ReadOptions::default())?;
/// if let Content::Rows(table) = &data.content {
///     println!("{} rows kept, {} dropped", table.rows(), data.summary.rows_dropped);
/// }
/// # Ok::<(), sepset_io::ReadError>(())
/// ```
///
/// # Errors
/// If the file cannot be read, could be understood in two ways, or is past the [`limits`].
pub fn read(path: &Path, options: &ReadOptions) -> Result<Data, ReadError> {
    with_content(read_path(path, options, Sink::Rows)?)
}

/// As [`read`], for text that is already in memory. Messages call it `name`.
///
/// ```
/// let text = "dose;gain\nlow;1,2\nhigh;3,4\nlow;NA\n";
/// let data = sepset_io::read_bytes("trial", text.as_bytes(), &Default::default())?;
/// assert_eq!((data.summary.n, data.summary.rows_dropped), (2.0, 1));
/// # Ok::<(), sepset_io::ReadError>(())
/// ```
///
/// # Errors
/// As [`read`].
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Data, ReadError> {
    with_content(read_stream(name, Box::new(bytes), None, options, Sink::Rows)?)
}

/// As [`read`], but hands the rows to an accumulator a batch at a time and returns its moments.
/// Memory grows only with the occupied cells.
///
/// # Errors
/// As [`read`], and if the accumulator fails.
pub fn read_streaming(
    path: &Path,
    options: &ReadOptions,
    accumulator: Box<dyn Accumulator>,
) -> Result<Data, ReadError> {
    with_content(read_path(path, options, Sink::Moments(accumulator))?)
}

/// Says how [`read`] would understand a file, without keeping its rows.
///
/// # Errors
/// As [`read`], except that a file with no complete row can be described.
pub fn describe(path: &Path, options: &ReadOptions) -> Result<DataSummary, ReadError> {
    Ok(read_path(path, options, Sink::Nowhere)?.0)
}

/// Reads a graph, model or study file: UTF-8, or UTF-16 with a byte-order mark.
///
/// # Errors
/// If it cannot be read, is in another encoding, or is larger than [`limits::TEXT_BYTES`].
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let read = || {
        let mut bytes = Vec::new();
        let text = decoder(open(path)?.0, encoding_rs::UTF_8);
        if text.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)? > limits::TEXT_BYTES {
            let megabytes = limits::TEXT_BYTES >> 20;
            return Err(Problem::TooLarge(format!("the file is past the limit of {megabytes} MB")));
        }
        String::from_utf8(bytes).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = before.split(|&byte| byte == b'\n').count();
            Problem::Format(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })
    };
    read().map_err(|problem| problem.in_file(&name_of(path)))
}

pub(crate) fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn open(path: &Path) -> Result<(Box<dyn Read>, Option<File>)> {
    if path == Path::new("-") {
        return Ok((Box::new(std::io::stdin().lock()), None));
    }
    let file = File::open(path)?;
    Ok((Box::new(file.try_clone()?), Some(file)))
}

type Outcome = (DataSummary, Option<Content>);

fn with_content((summary, content): Outcome) -> Result<Data, ReadError> {
    let content = content.ok_or_else(|| Problem::Empty.in_file(&summary.file))?;
    Ok(Data { summary, content })
}

fn read_path(path: &Path, options: &ReadOptions, sink: Sink) -> Result<Outcome, ReadError> {
    let name = name_of(path);
    let (stream, file) = open(path).map_err(|problem| problem.in_file(&name))?;
    read_stream(&name, stream, file, options, sink)
}

fn read_stream(
    name: &str,
    stream: Box<dyn Read + '_>,
    file: Option<File>,
    options: &ReadOptions,
    sink: Sink,
) -> Result<Outcome, ReadError> {
    let outcome =
        Source::open(stream, file, options).and_then(|source| drain(source, options, sink));
    let (summary, content) = outcome.map_err(|problem| problem.in_file(name))?;
    Ok((DataSummary { file: name.to_owned(), ..summary }, content))
}

fn drain(mut source: Source<'_>, options: &ReadOptions, sink: Sink) -> Result<Outcome> {
    let mut is_matrix = options.covariance;
    if let Some(text) = source.text()
        && let Some(delimiter) = tetrad_delimiter(text.peek()?)
    {
        text.set_delimiter(options.delimiter.unwrap_or(delimiter));
        is_matrix = true;
    }
    if is_matrix {
        let mut reader = MatrixReader::new(options);
        let format = source.feed(&mut reader, options)?;
        let (summary, moments) = reader.finish(&format)?;
        return Ok((summary, Some(Content::Moments(moments))));
    }
    if options.n.is_some() {
        return Err(Problem::Options(
            "`--n` is the sample size of a covariance matrix; add `--covariance`, or leave it out"
                .into(),
        ));
    }
    let mut reader = RowReader::new(options, source.delimiter(), sink);
    let format = source.feed(&mut reader, options)?;
    reader.finish(format)
}
