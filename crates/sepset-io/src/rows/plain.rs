//! The fast way through ordinary lines: numbers and known levels, read in place in one pass.
//!
//! Any line that is out of the ordinary is left whole to the CSV parser and [`Builder::push`], so
//! this code decides nothing and reports no errors.

use super::builder::Builder;
use super::column::Kind;
use super::notes;
use crate::error::Result;

impl Builder {
    /// Takes whole lines from the start of `text`, and returns how many bytes and lines it took.
    pub fn push_plain(&mut self, text: &[u8]) -> Result<(usize, usize)> {
        let Some(delimiter) = self.plain_delimiter else { return Ok((0, 0)) };
        let (mut rest, mut lines) = (text, 0);
        while let Some(after) = self.read_line(rest, delimiter) {
            self.keep_row()?;
            (rest, lines) = (after, lines + 1);
        }
        Ok((text.len() - rest.len(), lines))
    }

    /// Fills the current row, and returns what follows its line.
    #[inline]
    fn read_line<'a>(&mut self, mut rest: &'a [u8], delimiter: u8) -> Option<&'a [u8]> {
        let last = self.columns.len() - 1;
        for (at, column) in self.columns.iter_mut().enumerate() {
            match &mut column.kind {
                Kind::Continuous(seen) => {
                    let value = number(&mut rest, delimiter)?;
                    seen.observe(value);
                    self.row.numbers[at] = value;
                }
                Kind::Discrete(levels) => {
                    let field = word(&mut rest, delimiter, at)?;
                    self.row.codes[at] = levels.known(field)?;
                }
                Kind::Weights(seen) => {
                    let weight = number(&mut rest, delimiter).filter(|&weight| weight >= 0.0)?;
                    seen.observe(weight);
                    self.row.weight = Some(weight);
                }
                Kind::Label => {
                    let field = word(&mut rest, delimiter, at)?;
                    if let Some(label) = &mut self.row.label {
                        crate::text::trim(field).clone_into(label);
                    }
                }
                Kind::Unused => {
                    let field = word(&mut rest, delimiter, at)?;
                    if column.name.is_empty() && !field.is_empty() {
                        return None;
                    }
                }
                Kind::Undecided(_) => return None,
            }
            rest = match rest {
                [next, after @ ..] if at < last && *next == delimiter => after,
                [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] if at == last => after,
                _ => return None,
            };
        }
        Some(rest)
    }
}

/// A finite number that is a whole field.
#[inline(always)]
fn number(rest: &mut &[u8], delimiter: u8) -> Option<f64> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(*rest).ok()?;
    *rest = &rest[length..];
    let next = *rest.first()?;
    (value.is_finite() && (next == delimiter || next == b'\n' || next == b'\r')).then_some(value)
}

/// A field with no quotation mark inside it and no line end.
#[inline]
fn word<'a>(rest: &mut &'a [u8], delimiter: u8, column: usize) -> Option<&'a [u8]> {
    let quoted = *rest.first()? == b'"';
    let (text, stop) = if quoted { (&rest[1..], b'"') } else { (*rest, delimiter) };
    let length = text.iter().position(|&byte| byte == stop || matches!(byte, b'\n' | b'\r'))?;
    let field = &text[..length];
    *rest = if quoted { text[length..].strip_prefix(b"\"")? } else { &text[length..] };
    let is_gap = delimiter == b' ' && field.trim_ascii().is_empty();
    (!(is_gap || column == 0 && notes::is_total(field.trim_ascii()))).then_some(field)
}
