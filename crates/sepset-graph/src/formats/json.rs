//! Our JSON. Any object with `edges` is a graph, so the output of `fit` or `select` is one.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Value, json};

use super::ParseError;
use super::builder::Builder;
use super::words::{AN_EDGE, marks_of};
use crate::{Document, Edge};

const FORMAT: &str = "sepset-graph";
const VERSION: u64 = 1;

/// A string that stays a slice of the file unless it has escapes, so that an error can point at it.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name, or an object with a `name`")]
enum Vertex<'a> {
    Name(#[serde(borrow)] Text<'a>),
    Object {
        #[serde(borrow)]
        name: Text<'a>,
    },
}

#[derive(Deserialize)]
#[serde(expecting = "an edge with `from`, `to` and `type`")]
struct StoredEdge<'a> {
    #[serde(borrow)]
    from: Text<'a>,
    to: Text<'a>,
    r#type: Text<'a>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `edges`")]
struct Stored<'a> {
    #[serde(borrow)]
    format: Option<Text<'a>>,
    version: Option<Value>,
    #[serde(alias = "variables")]
    vertices: Option<Vec<Vertex<'a>>>,
    edges: Vec<StoredEdge<'a>>,
    #[serde(default)]
    latent: Vec<Text<'a>>,
    #[serde(default)]
    selection: Vec<Text<'a>>,
}

pub(super) fn read(text: &str) -> Result<Document, ParseError> {
    let mut builder = Builder::new(text);
    let stored: Stored<'_> = serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        let in_line = text.split('\n').nth(line.saturating_sub(1)).unwrap_or_default();
        let column = in_line.char_indices().take_while(|&(at, _)| at < column).count();
        ParseError { line: line.max(1), column: column.max(1), message }
    })?;
    if let (Some(Text(format)), Some(version)) = (&stored.format, &stored.version)
        && format == FORMAT
        && *version != VERSION
    {
        let message =
            format!("this graph has version {version}; this sepset reads version {VERSION}");
        return Err(builder.error(format, message));
    }
    for Vertex::Name(Text(name)) | Vertex::Object { name: Text(name) } in
        stored.vertices.iter().flatten()
    {
        builder.declare(name, name)?;
    }
    let vertex = |builder: &mut Builder<'_>, Text(name): &Text<'_>| match stored.vertices {
        Some(_) => builder.declared(name, name),
        None => builder.vertex(name, name),
    };
    for StoredEdge { from, to, r#type: Text(symbol) } in &stored.edges {
        let (at_from, at_to) = marks_of(symbol).ok_or_else(|| builder.expected(symbol, AN_EDGE))?;
        let (from, to) = (vertex(&mut builder, from)?, vertex(&mut builder, to)?);
        builder.edge(Edge::new(from, to, at_from, at_to), symbol)?;
    }
    let declared = |names: &[Text<'_>]| -> Result<_, _> {
        names.iter().map(|Text(name)| builder.declared(name, name)).collect()
    };
    (builder.latent, builder.selection) = (declared(&stored.latent)?, declared(&stored.selection)?);
    builder.finish()
}

/// The graph as a JSON object, to which a caller may add fields.
pub fn to_json(document: &Document) -> Value {
    let graph = &document.graph;
    let mut object = json!({
        "format": FORMAT,
        "version": VERSION,
        "vertices": graph.names(),
        "edges": graph.named_edges(),
    });
    for (key, vertices) in [("latent", &document.latent), ("selection", &document.selection)] {
        if !vertices.is_empty() {
            object[key] = vertices.iter().map(|&vertex| graph.name(vertex)).collect();
        }
    }
    object
}
