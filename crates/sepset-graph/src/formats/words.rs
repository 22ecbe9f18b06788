//! Edge symbols and quoted names, as the line-based formats write them.

use std::borrow::Cow;

use super::ParseError;
use super::builder::Builder;
use crate::Mark::{self, Arrow, Circle, Tail};

/// Longer symbols come before those that they start with.
const SYMBOLS: [(&str, Mark, Mark); 13] = [
    ("-->", Tail, Arrow),
    ("<--", Arrow, Tail),
    ("<->", Arrow, Arrow),
    ("---", Tail, Tail),
    ("o->", Circle, Arrow),
    ("<-o", Arrow, Circle),
    ("o-o", Circle, Circle),
    ("--o", Tail, Circle),
    ("o--", Circle, Tail),
    ("->", Tail, Arrow),
    ("<-", Arrow, Tail),
    ("--", Tail, Tail),
    ("-", Tail, Tail),
];

pub(super) const AN_EDGE: &str = "an edge such as -->, <->, --- or o->";

/// The marks of a word that is an edge symbol.
pub(super) fn marks_of(word: &str) -> Option<(Mark, Mark)> {
    SYMBOLS.iter().find(|symbol| symbol.0 == word).map(|&(_, near, far)| (near, far))
}

/// The marks of the symbol that starts `text`, and what follows it.
///
/// An `o` or a lone `-` could be part of a name, so it counts only beside a space.
pub(super) fn leading_symbol(text: &str, after_space: bool) -> Option<((Mark, Mark), &str)> {
    if !text.starts_with(['-', '<', 'o']) {
        return None;
    }
    SYMBOLS.iter().find_map(|&(symbol, near, far)| {
        let rest = text.strip_prefix(symbol)?;
        let before_space = rest.chars().next().is_none_or(char::is_whitespace);
        let is_dash = symbol == "-";
        let stands_apart = (after_space || near != Circle && !is_dash)
            && (before_space || far != Circle && !is_dash);
        stands_apart.then_some(((near, far), rest))
    })
}

/// The name in JSON's quotes that starts `text`, if one does, and what follows it.
pub(super) fn leading_quoted<'a>(
    builder: &Builder<'_>,
    text: &'a str,
) -> Result<Option<(String, &'a str)>, ParseError> {
    if !text.starts_with('"') {
        return Ok(None);
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    match strings.next() {
        Some(Ok(name)) => Ok(Some((name, &text[strings.byte_offset()..]))),
        _ => Err(builder.error(
            text,
            r#"this quoted name is not closed, or has a bad escape; write \" and \\"#,
        )),
    }
}

/// `name` as it is if `is_plain` accepts all its characters and it is no symbol, else in quotes.
pub(super) fn quoted_unless(name: &str, is_plain: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !name.is_empty() && name.chars().all(is_plain) && marks_of(name).is_none() {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(serde_json::Value::from(name).to_string())
    }
}

/// Whether a character can be part of a name in every format.
pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}
