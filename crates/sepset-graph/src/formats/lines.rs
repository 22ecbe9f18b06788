//! A plain list: `a -> b`, a chain `a -> b <-> c`, or a lone name on each line or between semicolons.

use std::borrow::Cow;

use super::ParseError;
use super::builder::Builder;
use super::words::{AN_EDGE, is_word, leading_quoted, leading_symbol, quoted_unless};
use crate::{Document, Edge, Graph};

pub(super) fn read(text: &str) -> Result<Document, ParseError> {
    let mut builder = Builder::new(text);
    for line in text.split(['\n', '\r']) {
        let mut rest = line.trim_start();
        while !rest.is_empty() && !rest.starts_with('#') && !rest.starts_with("//") {
            rest = match rest.strip_prefix(';') {
                Some(after) => after.trim_start(),
                None => chain(&mut builder, without_number(rest))?,
            };
        }
    }
    builder.finish()
}

/// `line` without the `12. ` that numbers it.
pub(super) fn without_number(line: &str) -> &str {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match after_digits.strip_prefix(". ") {
        Some(rest) if after_digits.len() < line.len() => rest.trim_start(),
        _ => line,
    }
}

/// Reads one chain, and returns what follows it.
fn chain<'a>(builder: &mut Builder<'a>, start: &'a str) -> Result<&'a str, ParseError> {
    let (first, mut rest) = name(builder, start)?;
    let mut from = builder.vertex(&first, start)?;
    let mut is_alone = true;
    loop {
        let place = rest.trim_start();
        let Some(((at_from, at_to), after)) = leading_symbol(place, true) else {
            if !place.is_empty() && !place.starts_with([';', '#']) {
                return Err(builder.expected(place, AN_EDGE));
            }
            // Otherwise any text at all would be a graph of isolated vertices.
            if let (true, Cow::Borrowed(alone)) = (is_alone, first)
                && let Some(odd) = alone.find(|c: char| !is_word(c))
            {
                let what = format!("{AN_EDGE} (or quotes around a name that stands alone)");
                return Err(builder.expected(alone[odd..].trim_start(), &what));
            }
            return Ok(place);
        };
        if after.starts_with(['-', '>']) {
            return Err(builder.expected(place, AN_EDGE));
        }
        let (next, after_name) = name(builder, after.trim_start())?;
        let to = builder.vertex(&next, after.trim_start())?;
        builder.edge(Edge::new(from, to, at_from, at_to), place)?;
        (from, rest, is_alone) = (to, after_name, false);
    }
}

/// The name that starts `text`, which may hold spaces, and what follows it.
fn name<'a>(builder: &Builder<'a>, text: &'a str) -> Result<(Cow<'a, str>, &'a str), ParseError> {
    if let Some((name, rest)) = leading_quoted(builder, text)? {
        return Ok((name.into(), rest));
    }
    let mut after_space = false;
    let end = text.char_indices().find(|&(at, character)| {
        let ends = matches!(character, ';' | ',' | '{' | '}' | '[')
            || character.is_control()
            || after_space && matches!(character, '#' | '=' | '~' | '>' | '<' | '*')
            || leading_symbol(&text[at..], after_space).is_some();
        after_space = character.is_whitespace();
        ends
    });
    let (name, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    Ok((name.trim_end().into(), rest))
}

pub(super) fn write(graph: &Graph) -> String {
    let name = |vertex| quoted_unless(graph.name(vertex), |c| is_word(c) && c != '.');
    let edges = graph.edges().map(|e| format!("{} {} {}\n", name(e.from), e.symbol(), name(e.to)));
    let alone = (0..graph.len()).filter(|&vertex| graph.neighbors(vertex).is_empty());
    edges.chain(alone.map(|vertex| format!("{}\n", name(vertex)))).collect()
}
