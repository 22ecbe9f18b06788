//! Tetrad's text: a list of nodes, `(latent)` and `[selected]` ones bracketed, and numbered edges.
//!
//! What follows an edge (`dd nl`, bootstrap shares) is skipped, and so are later sections.

use std::borrow::Cow;

use super::ParseError;
use super::builder::Builder;
use super::lines::without_number;
use super::words::{AN_EDGE, leading_quoted, marks_of, quoted_unless};
use crate::{Document, Edge, Role};

pub(super) const NODES: &str = "Graph Nodes:";
const EDGES: &str = "Graph Edges:";

pub(super) fn read(text: &str) -> Result<Document, ParseError> {
    let mut builder = Builder::new(text);
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let Some(first) = lines.find_map(|line| line.strip_prefix(NODES)) else {
        return Err(builder.expected(text, &format!("`{NODES}`")));
    };
    nodes(&mut builder, first)?;
    for line in lines.by_ref().take_while(|&line| line != EDGES) {
        if without_number(line).len() < line.len() {
            return Err(builder.expected(line, &format!("`{EDGES}` before the edges")));
        }
        nodes(&mut builder, line)?;
    }
    let is_heading = |line: &str| {
        line.starts_with("Graph ") && line.ends_with(':')
            || line.contains(" triples") && line.ends_with(':')
    };
    for line in lines.take_while(|line| !is_heading(line)) {
        if !line.starts_with('#') && !line.starts_with("//") {
            edge(&mut builder, without_number(line))?;
        }
    }
    builder.finish()
}

fn nodes<'a>(builder: &mut Builder<'a>, line: &'a str) -> Result<(), ParseError> {
    let separator = if line.contains(';') { ';' } else { ',' };
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        let place = rest;
        let brackets = [('(', ')', Role::Latent), ('[', ']', Role::Selection)];
        let bracket = brackets.into_iter().find(|bracket| rest.starts_with(bracket.0));
        let inside = &rest[usize::from(bracket.is_some())..];
        let closed = |text: &'a str, strip: fn(&'a str, char) -> Option<&'a str>| {
            bracket.and_then(|(_, close, role)| Some((strip(text, close)?, role)))
        };
        let (name, role, after) = match leading_quoted(builder, inside)? {
            Some((name, after)) => {
                let (after, role) =
                    closed(after, str::strip_prefix).unwrap_or((after, Role::Observed));
                (Cow::Owned(name), role, after)
            }
            None => {
                let (item, after) = rest.split_at(rest.find(separator).unwrap_or(rest.len()));
                let item = item.trim_end();
                let name = closed(item, str::strip_suffix).map(|(name, role)| (&name[1..], role));
                let (name, role) = name.unwrap_or((item, Role::Observed));
                (Cow::Borrowed(name), role, after)
            }
        };
        let vertex = builder.declare(&name, place)?;
        builder.latent.extend((role == Role::Latent).then_some(vertex));
        builder.selection.extend((role == Role::Selection).then_some(vertex));
        rest = match after.trim_start() {
            "" => "",
            after => after
                .strip_prefix(separator)
                .ok_or_else(|| builder.expected(after, "`;`"))?
                .trim_start(),
        };
    }
    Ok(())
}

fn edge<'a>(builder: &mut Builder<'a>, line: &'a str) -> Result<(), ParseError> {
    let (from, rest) = node(builder, line)?;
    let symbol = rest.split_whitespace().next().unwrap_or(rest);
    let (at_from, at_to) = marks_of(symbol).ok_or_else(|| builder.expected(rest, AN_EDGE))?;
    let (to, notes) = node(builder, rest[symbol.len()..].trim_start())?;
    if notes.split_whitespace().next().is_some_and(|word| marks_of(word).is_some()) {
        return Err(builder.error(notes, "write each edge on a line of its own"));
    }
    builder.edge(Edge::new(from, to, at_from, at_to), rest)
}

/// The declared node that starts `text`, and what follows it. Of names with spaces the longest wins.
fn node<'a>(builder: &Builder<'a>, text: &'a str) -> Result<(usize, &'a str), ParseError> {
    const MOST_WORDS: usize = 32;
    if let Some((name, rest)) = leading_quoted(builder, text)? {
        return Ok((builder.declared(&name, text)?, rest.trim_start()));
    }
    if text.is_empty() {
        return Err(builder.expected(text, "a name"));
    }
    let ends = || text.match_indices(char::is_whitespace).map(|(at, _)| at).chain([text.len()]);
    let ends_in_symbol =
        |name: &str| name.split_whitespace().next_back().and_then(marks_of).is_some();
    let candidates = ends().take(MOST_WORDS).take_while(|&end| !ends_in_symbol(&text[..end]));
    let known = candidates.filter(|&end| builder.find(&text[..end]).is_some()).last();
    let (name, rest) = text.split_at(known.or(ends().next()).unwrap_or(text.len()));
    Ok((builder.declared(name, text)?, rest.trim_start()))
}

pub(super) fn write(document: &Document) -> String {
    let graph = &document.graph;
    let is_plain = |c: char| !c.is_whitespace() && !c.is_control() && !";,\"()[]:#/".contains(c);
    let name = |vertex| quoted_unless(graph.name(vertex), is_plain);
    let node = |(vertex, role)| match role {
        Role::Observed => name(vertex).into_owned(),
        Role::Latent => format!("({})", name(vertex)),
        Role::Selection => format!("[{}]", name(vertex)),
    };
    let nodes: Vec<String> = document.roles().into_iter().enumerate().map(node).collect();
    let mut text = format!("{NODES}\n{}\n\n{EDGES}\n", nodes.join(";"));
    for (number, edge) in (1..).zip(graph.edges()) {
        text += &format!("{number}. {} {} {}\n", name(edge.from), edge.symbol(), name(edge.to));
    }
    text
}
