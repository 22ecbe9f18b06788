//! From the bytes of a file to records of fields.

mod delimited;
#[cfg(feature = "parquet")]
mod parquet;
mod record;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};

pub(crate) use delimited::{Delimited, decoder};
pub(crate) use record::Record;

use crate::error::{Problem, Result};
use crate::{ReadOptions, limits};

/// The bytes that the format, encoding and delimiter are sniffed from.
const SAMPLE: u64 = 256 << 10;

/// Takes the records of a file in order.
pub(crate) trait Consumer {
    /// Takes a record that has at least one field with something in it.
    fn take(&mut self, record: &Record) -> Result<()>;

    /// Takes as many whole lines from the start of `text` as it can without a CSV parser, and
    /// returns how many bytes and lines that was.
    fn take_plain(&mut self, _text: &[u8]) -> Result<(usize, usize)> {
        Ok((0, 0))
    }

    /// Whether it would now rather have the values of a column as numbers than as text.
    #[cfg(feature = "parquet")]
    fn takes_numbers(&self, _column: usize) -> bool {
        false
    }
}

/// An open file.
pub(crate) enum Source<'a> {
    Delimited(Box<Delimited<'a>>),
    #[cfg(feature = "xlsx")]
    Xlsx(File),
    #[cfg(feature = "parquet")]
    Parquet(File),
}

impl<'a> Source<'a> {
    /// Opens a stream. Formats that are read out of order also need it as a `file`.
    pub fn open(
        stream: Box<dyn Read + 'a>,
        file: Option<File>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (mut stream, mut sample) = (BufReader::new(stream), Vec::new());
        stream.by_ref().take(SAMPLE).read_to_end(&mut sample)?;
        // A wide table has few lines in the sample, and half of one would look like another dialect.
        stream.by_ref().take(limits::ROW_BYTES as u64).read_until(b'\n', &mut sample)?;
        let refuse = |what: &str| Err(Problem::Format(what.to_owned()));
        match (&sample[..], file) {
            #[cfg(feature = "xlsx")]
            ([b'P', b'K', 3, 4, ..], Some(file)) => Ok(Self::Xlsx(file)),
            #[cfg(feature = "parquet")]
            ([b'P', b'A', b'R', b'1', 0..=8 | 14..=31, ..], Some(file)) => Ok(Self::Parquet(file)),
            ([b'P', b'K', 3, 4, ..] | [b'P', b'A', b'R', b'1', 0..=8 | 14..=31, ..], _) => refuse(
                "workbooks and Parquet files are read only by path, in a build with the feature `xlsx` or `parquet`",
            ),
            ([0x1f, 0x8b, ..], _) => {
                refuse("the file is compressed; unpack it, as in `gzip -dc FILE | sepset select -`")
            }
            ([0xd0, 0xcf, 0x11, 0xe0, ..], _) => refuse(
                "the workbook is in the old xls format, or encrypted; save it as xlsx or CSV",
            ),
            _ if options.sheet.is_some() => {
                Err(Problem::Options("`--sheet` is for workbooks, and this is text".into()))
            }
            _ => {
                let dialect = delimited::sniff(&sample, options)?;
                let stream = Box::new(Cursor::new(sample).chain(stream));
                Ok(Self::Delimited(Box::new(Delimited::new(stream, dialect))))
            }
        }
    }

    /// The byte between fields, in a text file.
    pub fn delimiter(&self) -> Option<u8> {
        match self {
            Self::Delimited(text) => Some(text.delimiter()),
            #[cfg(any(feature = "xlsx", feature = "parquet"))]
            _ => None,
        }
    }

    /// The text, if that is what the file is.
    pub fn text(&mut self) -> Option<&mut Delimited<'a>> {
        match self {
            Self::Delimited(text) => Some(text),
            #[cfg(any(feature = "xlsx", feature = "parquet"))]
            _ => None,
        }
    }

    /// Hands over every record, and returns the format in words.
    pub fn feed(self, consumer: &mut dyn Consumer, _options: &ReadOptions) -> Result<String> {
        match self {
            Self::Delimited(text) => text.feed(consumer),
            #[cfg(feature = "xlsx")]
            Self::Xlsx(file) => xlsx::feed(file, _options.sheet.as_deref(), consumer),
            #[cfg(feature = "parquet")]
            Self::Parquet(file) => parquet::feed(file, consumer),
        }
    }
}
