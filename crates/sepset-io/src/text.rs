//! Names and levels: one spelling for text that looks the same.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Problem, Result};

/// A field without the spaces around it, or the quotes that a space before them hid from the parser.
pub(crate) fn trim(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', inner @ .., b'"'] if field[0] != b'"' => inner.trim_ascii(),
        trimmed => trimmed,
    }
}

/// A field as a name: composed accents, no padding, and a space for each run of control characters.
pub(crate) fn name(field: &[u8], line: usize) -> Result<String> {
    let text = str::from_utf8(field).map_err(|_| Problem::Encoding { line })?;
    let text = text.trim_matches(|c: char| {
        c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}')
    });
    let text = text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text);
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Ok(text.to_owned());
    }
    let words: Vec<&str> = text.split(char::is_control).filter(|word| !word.is_empty()).collect();
    Ok(composed(&words.join(" ")))
}

pub(crate) fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// What is left of a level without its case, width, spacing and final full stop.
pub(crate) fn folded(level: &str) -> String {
    if let Some(number) = level.parse::<f64>().ok().filter(|number| number.abs() < 1e15) {
        return (number + 0.0).to_string();
    }
    let lower = level.nfkc().collect::<String>().to_lowercase();
    lower.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a spreadsheet would evaluate this text.
fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '@'])
        || text.len() > 1 && text.starts_with(['+', '-']) && text.parse::<f64>().is_err()
}

/// Text that a spreadsheet will not evaluate: a formula gets a leading apostrophe, which the reader
/// removes again.
pub fn inert(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// The start of a field, fit to be shown in a message.
pub(crate) fn excerpt(field: &[u8]) -> String {
    const SHOWN: usize = 40;
    let text = String::from_utf8_lossy(field);
    let shown = text.chars().take(SHOWN).map(|c| if c.is_control() { '\u{fffd}' } else { c });
    shown.chain(text.chars().nth(SHOWN).map(|_| '…')).collect()
}

/// The first few of some items, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
