//! One reader for DOT and dagitty: a header, and statements in braces that may nest.

use std::borrow::Cow;

use super::builder::Builder;
use super::dot::Arrows;
use super::tokens::Tokens;
use super::{MAX_DEPTH, ParseError};
use crate::{Document, Edge};

/// Whether the text starts as `digraph name {` or `dag {` does.
pub(super) fn opens(text: &str) -> bool {
    header(&mut Tokens::new(text)).is_some()
}

fn header(tokens: &mut Tokens<'_>) -> Option<()> {
    tokens.keyword("strict");
    tokens.is_dagitty = ["dag", "mag", "pag", "pdag"].iter().any(|kind| tokens.keyword(kind));
    (tokens.is_dagitty || tokens.keyword("graph") || tokens.keyword("digraph")).then_some(())?;
    tokens.name();
    tokens.take("{").then_some(())
}

pub(super) fn read(text: &str) -> Result<Document, ParseError> {
    let mut reader = Reader { tokens: Tokens::new(text), builder: Builder::new(text) };
    header(&mut reader.tokens)
        .ok_or_else(|| reader.expected("a start such as `dag {` or `digraph {`"))?;
    reader.block(Arrows::default(), 1)?;
    if !reader.tokens.rest.is_empty() {
        return Err(reader.expected("nothing after the closing `}`"));
    }
    reader.builder.finish()
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    builder: Builder<'a>,
}

type Attribute<'a> = (Cow<'a, str>, Cow<'a, str>);

impl<'a> Reader<'a> {
    fn expected(&self, what: &str) -> ParseError {
        self.builder.expected(self.tokens.rest, what)
    }

    fn name(&mut self, what: &str) -> Result<Cow<'a, str>, ParseError> {
        self.tokens.name().ok_or_else(|| {
            let is_unclosed = self.tokens.rest.starts_with('"');
            self.expected(if is_unclosed { "a closing quote for this name" } else { what })
        })
    }

    /// Reads statements up to the closing brace, and gives the vertices that they name.
    fn block(&mut self, mut defaults: Arrows, depth: usize) -> Result<Vec<usize>, ParseError> {
        if depth > MAX_DEPTH {
            let message = format!("braces may nest {MAX_DEPTH} deep at most");
            return Err(self.builder.error(self.tokens.rest, message));
        }
        let mut members = Vec::new();
        while !self.tokens.take("}") {
            if !self.setting(&mut defaults)? {
                self.statement(defaults, depth, &mut members)?;
            }
        }
        members.sort_unstable();
        members.dedup();
        Ok(members)
    }

    /// Takes `key = value`, `graph […]`, `node […]` or `edge […]`, if one comes next.
    fn setting(&mut self, defaults: &mut Arrows) -> Result<bool, ParseError> {
        let start = self.tokens;
        let is_dot = !start.is_dagitty;
        let is_edge = is_dot && self.tokens.keyword("edge");
        if is_edge || is_dot && self.tokens.keyword("node") || self.tokens.keyword("graph") {
            if self.tokens.rest.starts_with('[') {
                for (key, value) in self.attributes()?.iter().filter(|_| is_edge) {
                    defaults.set(key, value);
                }
                return Ok(true);
            }
        } else if self.tokens.name().is_some() && self.tokens.take("=") {
            return self.name("a value").map(|_| true);
        }
        self.tokens = start;
        Ok(false)
    }

    /// Reads vertices, or a chain of edges between them, and its attributes.
    fn statement(
        &mut self,
        mut arrows: Arrows,
        depth: usize,
        members: &mut Vec<usize>,
    ) -> Result<(), ParseError> {
        let mut groups = vec![self.group(arrows, depth, "a name or `}`")?];
        let mut links = Vec::new();
        while let (place, Some(marks)) = (self.tokens.rest, self.tokens.edge()) {
            self.builder.check_room(links.len(), place)?;
            links.push((place, marks));
            groups.push(self.group(arrows, depth, "a name after the edge")?);
        }
        for (key, value) in self.attributes()? {
            match links.is_empty() {
                true => self.describe(&groups[0], &key, &value),
                false => arrows.set(&key, &value),
            }
        }
        for (ends, (place, marks)) in groups.windows(2).zip(links) {
            let Some((at_from, at_to)) = arrows.applied_to(marks) else { continue };
            self.builder.check_room(ends[0].len().saturating_mul(ends[1].len()), place)?;
            for &from in &ends[0] {
                for &to in &ends[1] {
                    self.builder.edge(Edge::new(from, to, at_from, at_to), place)?;
                }
            }
        }
        members.extend(groups.into_iter().flatten());
        Ok(())
    }

    fn describe(&mut self, vertices: &[usize], key: &str, value: &str) {
        match key {
            _ if matches!(value, "false" | "0") && key != "label" => {}
            "latent" | "unobserved" => self.builder.latent.extend(vertices),
            "selected" => self.builder.selection.extend(vertices),
            "label" if vertices.len() == 1 => self.builder.label(vertices[0], value),
            _ => {}
        }
    }

    /// Reads a block, or names with commas between them.
    fn group(
        &mut self,
        defaults: Arrows,
        depth: usize,
        what: &str,
    ) -> Result<Vec<usize>, ParseError> {
        if !self.tokens.is_dagitty && self.tokens.keyword("subgraph") {
            self.tokens.name();
            if !self.tokens.rest.starts_with('{') {
                return Err(self.expected("`{`"));
            }
        }
        if self.tokens.take("{") {
            return self.block(defaults, depth + 1);
        }
        let mut vertices = Vec::new();
        while vertices.is_empty() || self.tokens.take(",") {
            let (place, name) = (self.tokens.rest, self.name(what)?);
            vertices.push(self.builder.vertex(&name, place)?);
            while !self.tokens.is_dagitty && self.tokens.take(":") {
                self.name("a port")?;
            }
        }
        Ok(vertices)
    }

    fn attributes(&mut self) -> Result<Vec<Attribute<'a>>, ParseError> {
        let mut attributes: Vec<Attribute<'a>> = Vec::new();
        while self.tokens.take("[") {
            while !self.tokens.take("]") {
                let key = self.name("an attribute or `]`")?;
                let value = if self.tokens.take("=") { self.name("a value")? } else { "".into() };
                // Only the last of each key that we read counts, so the list stays short.
                if KEYS.contains(&&*key) {
                    attributes.retain(|(earlier, _)| *earlier != key);
                    attributes.push((key, value));
                }
                self.tokens.take(",");
            }
        }
        Ok(attributes)
    }
}

const KEYS: [&str; 8] =
    ["latent", "unobserved", "selected", "label", "dir", "arrowhead", "arrowtail", "style"];
