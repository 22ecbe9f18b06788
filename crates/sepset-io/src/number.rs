//! Numbers and missing values as people write them.

use crate::{Decimal, ReadOptions};

const MISSING: [&str; 13] =
    ["NA", "NaN", "nan", "NAN", "*", "?", ".", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"];

/// How a file writes its numbers and missing values.
#[derive(Clone, Debug)]
pub(crate) struct Notation {
    pub decimal: Decimal,
    /// `1.234` could be read in two ways, so thousands are only accepted once the user has chosen.
    thousands: bool,
    missing: Vec<String>,
}

impl Notation {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            decimal: options.decimal.unwrap_or(Decimal::Point),
            thousands: options.decimal.is_some(),
            missing: options.missing.clone().unwrap_or_else(|| MISSING.map(String::from).into()),
        }
    }

    pub fn is_missing(&self, field: &[u8]) -> bool {
        field.is_empty() || self.missing.iter().any(|marker| marker.as_bytes() == field)
    }

    /// Whether every finite number in Rust's own notation means just that.
    pub fn is_plain(&self) -> bool {
        let is_number = |marker: &String| marker.parse().is_ok_and(f64::is_finite);
        self.decimal == Decimal::Point && !self.missing.iter().any(is_number)
    }

    /// The number in a field, which may be infinite.
    pub fn parse(&self, field: &[u8]) -> Option<f64> {
        parse(field, self.decimal, self.thousands)
    }
}

pub(crate) fn parse(field: &[u8], decimal: Decimal, thousands: bool) -> Option<f64> {
    let plain = |text: &[u8]| fast_float2::parse(text).ok().filter(|number: &f64| !number.is_nan());
    let (mark, separator) = if decimal == Decimal::Point { (b'.', b',') } else { (b',', b'.') };
    if decimal == Decimal::Point
        && let Some(number) = plain(field)
    {
        return Some(number);
    }
    let (negative, digits) = match field.strip_prefix("−".as_bytes()) {
        Some(digits) => (true, digits),
        None => (false, field),
    };
    if digits.contains(&separator) && !(thousands && is_grouped(digits, separator, mark)) {
        return None;
    }
    let (mut rewritten, mut length) = ([0; 64], 0);
    for &byte in digits.iter().filter(|&&byte| byte != separator) {
        *rewritten.get_mut(length)? = if byte == mark { b'.' } else { byte };
        length += 1;
    }
    plain(&rewritten[..length]).map(|number| if negative { -number } else { number })
}

/// Whether `separator` splits the whole part into thousands, as in `12,345.6`.
pub(crate) fn is_grouped(field: &[u8], separator: u8, mark: u8) -> bool {
    let unsigned = field.strip_prefix(b"-").unwrap_or(field);
    let (whole, rest) =
        unsigned.split_at(unsigned.iter().position(|&byte| byte == mark).unwrap_or(unsigned.len()));
    let mut groups = whole.split(|&byte| byte == separator);
    whole.iter().all(|&byte| byte.is_ascii_digit() || byte == separator)
        && !rest.contains(&separator)
        && groups.next().is_some_and(|first| matches!(first, [b'1'..=b'9', ..] if first.len() <= 3))
        && groups.all(|group| group.len() == 3)
}

/// Whether a field is a number with either decimal mark.
pub(crate) fn is_number(field: &[u8]) -> bool {
    [Decimal::Point, Decimal::Comma].iter().any(|&mark| parse(field, mark, true).is_some())
}

/// Whether a field is a number with something attached, such as `$1 200`, `12%` or `39.1 mm`.
pub(crate) fn is_quantity(field: &[u8]) -> bool {
    let text = String::from_utf8_lossy(field);
    let digits = text
        .trim_start_matches(|c| "$€£¥<>~( ".contains(c))
        .trim_end_matches(|c: char| !c.is_ascii_digit())
        .replace([' ', '\'', '\u{a0}', '\u{202f}'], "");
    is_number(digits.as_bytes())
}
