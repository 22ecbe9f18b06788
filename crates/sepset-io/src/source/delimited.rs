//! CSV, TSV and other delimited text.

use std::io::{BufRead, BufReader, Read};

use csv_core::ReadRecordResult;
use csv_nose::{SampleSize, Sniffer};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Consumer, Record};
use crate::error::{Problem, Result};
use crate::{ReadOptions, limits, text};

/// Large enough to hold many rows, and small enough to stay in the cache.
const BUFFER: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    delimiter: u8,
    encoding: &'static Encoding,
}

pub(super) fn sniff(sample: &[u8], options: &ReadOptions) -> Result<Dialect> {
    if sample.trim_ascii().is_empty() {
        return Err(Problem::Empty);
    }
    let sniffed = Sniffer::new().sample_size(SampleSize::Records(40)).sniff_bytes(sample).map_err(
        |error| Problem::Format(format!("this is not a table of text ({error}); save it as CSV")),
    )?;
    let label = options.encoding.as_deref().unwrap_or(sniffed.encoding.name);
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        Problem::Options(format!("there is no encoding `{label}`; try `windows-1252` or `utf-8`"))
    })?;
    Ok(Dialect { delimiter: options.delimiter.unwrap_or(sniffed.dialect.delimiter), encoding })
}

/// The stream as UTF-8. What claims to be UTF-8 passes unchecked, so that a bad byte is an error
/// where it is used and not a silent replacement.
pub(crate) fn decoder(stream: impl Read, encoding: &'static Encoding) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream)
}

/// Decoded text, and how far it has been read.
pub(crate) struct Delimited<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    dialect: Dialect,
    parser: csv_core::Reader,
    line: usize,
    after_return: bool,
    unquoted: Vec<u8>,
    ends: Vec<usize>,
}

impl<'a> Delimited<'a> {
    pub(super) fn new(stream: Box<dyn Read + 'a>, dialect: Dialect) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER, Box::new(decoder(stream, dialect.encoding))),
            dialect,
            parser: csv_core::ReaderBuilder::new().delimiter(dialect.delimiter).build(),
            line: 1,
            after_return: false,
            unquoted: vec![0; 1024],
            ends: vec![0; 64],
        }
    }

    pub fn delimiter(&self) -> u8 {
        self.dialect.delimiter
    }

    /// The start of the text, which is left to be read.
    pub fn peek(&mut self) -> Result<&[u8]> {
        let mut start = Vec::new();
        self.reader.by_ref().take(BUFFER as u64).read_to_end(&mut start)?;
        let rest = std::mem::replace(&mut self.reader, BufReader::new(Box::new(std::io::empty())));
        let whole = Box::new(std::io::Cursor::new(start).chain(rest));
        self.reader = BufReader::with_capacity(BUFFER, whole);
        Ok(self.reader.fill_buf()?)
    }

    /// Reads with this delimiter, whatever was sniffed.
    pub fn set_delimiter(&mut self, delimiter: u8) {
        self.dialect.delimiter = delimiter;
        self.parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
    }

    pub(super) fn feed(mut self, consumer: &mut dyn Consumer) -> Result<String> {
        let mut record = Record::default();
        while self.skip_line_ends()? {
            let (bytes, lines) = consumer.take_plain(self.reader.buffer())?;
            if lines > 0 {
                self.reader.consume(bytes);
                (self.line, self.after_return) = (self.line + lines, false);
                if !self.skip_line_ends()? {
                    break;
                }
            }
            self.read_record(&mut record)?;
            if !record.is_blank() {
                consumer.take(&record)?;
            }
        }
        Ok(self.format())
    }

    /// Returns whether any text is left.
    fn skip_line_ends(&mut self) -> Result<bool> {
        while let Some(byte) = self.reader.fill_buf()?.first() {
            if !matches!(byte, b'\n' | b'\r') {
                return Ok(true);
            }
            self.advance(1);
        }
        Ok(false)
    }

    fn advance(&mut self, bytes: usize) {
        let passed = &self.reader.buffer()[..bytes];
        let Some(&last) = passed.last() else { return };
        let count = |end: u8| passed.iter().filter(|&&byte| byte == end).count();
        let (feeds, returns) = (count(b'\n'), count(b'\r'));
        self.line += feeds + returns - usize::from(self.after_return && passed[0] == b'\n');
        if feeds > 0 && returns > 0 {
            self.line -= passed.windows(2).filter(|pair| pair == b"\r\n").count();
        }
        self.after_return = last == b'\r';
        self.reader.consume(bytes);
    }

    fn read_record(&mut self, record: &mut Record) -> Result<()> {
        let (line, mut bytes, mut fields) = (self.line, 0, 0);
        loop {
            let input = self.reader.fill_buf()?;
            // A line end closes the last record, unless it falls inside quotes.
            let at_end = input.is_empty();
            let (outcome, read, written, ended) = self.parser.read_record(
                if at_end { b"\n" } else { input },
                &mut self.unquoted[bytes..],
                &mut self.ends[fields..],
            );
            self.advance(if at_end { 0 } else { read });
            (bytes, fields) = (bytes + written, fields + ended);
            if bytes >= limits::ROW_BYTES || fields > limits::COLUMNS {
                return Err(Problem::TooLarge(format!(
                    "line {line} has more than {} columns or {} MB; look for an unclosed quotation mark",
                    limits::COLUMNS,
                    limits::ROW_BYTES >> 20
                )));
            }
            match outcome {
                ReadRecordResult::Record | ReadRecordResult::End => break,
                ReadRecordResult::InputEmpty if at_end => return Err(Problem::OpenQuote { line }),
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.unquoted.resize(2 * self.unquoted.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
            }
        }
        record.clear();
        record.line = line;
        let mut start = 0;
        for &end in &self.ends[..fields] {
            let field = text::trim(&self.unquoted[start..end]);
            // Spaces align columns, so a run of them is one delimiter.
            if !field.is_empty() || self.dialect.delimiter != b' ' {
                record.push(field);
            }
            start = end;
        }
        Ok(())
    }

    fn format(&self) -> String {
        let delimiter = match self.dialect.delimiter {
            b',' => "comma".into(),
            b';' => "semicolon".into(),
            b'\t' => "tab".into(),
            b' ' => "space".into(),
            other => format!("`{}`", other.escape_ascii()),
        };
        match self.dialect.encoding {
            encoding if encoding == UTF_8 => format!("{delimiter}-separated text"),
            encoding => format!("{delimiter}-separated text in {}", encoding.name()),
        }
    }
}
