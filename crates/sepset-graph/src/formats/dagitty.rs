//! dagitty's edges, and writing its language.

use super::Format;
use crate::Mark::{self, Arrow, Circle, Tail};
use crate::{AncestralGraph, Document, GraphError, Role};

/// Longer symbols come before those that they start with.
pub(super) const SYMBOLS: [(&str, Mark, Mark); 9] = [
    ("@->", Circle, Arrow),
    ("<-@", Arrow, Circle),
    ("@-@", Circle, Circle),
    ("--@", Tail, Circle),
    ("@--", Circle, Tail),
    ("<->", Arrow, Arrow),
    ("->", Tail, Arrow),
    ("<-", Arrow, Tail),
    ("--", Tail, Tail),
];

pub(super) fn write(document: &Document) -> Result<String, GraphError> {
    let graph = &document.graph;
    let names = graph.names().iter().map(|name| quoted(name)).collect::<Result<Vec<_>, _>>()?;
    let kind = if graph.has_circles() {
        "pag"
    } else if graph.edges().all(|edge| edge.at_to == Arrow) {
        "dag"
    } else if AncestralGraph::new(graph.clone()).is_ok() {
        "mag"
    } else {
        "pdag"
    };
    let mut text = format!("{kind} {{\n");
    for (name, role) in names.iter().zip(document.roles()) {
        text += name;
        text += match role {
            Role::Observed => "\n",
            Role::Latent => " [latent]\n",
            Role::Selection => " [selected]\n",
        };
    }
    for edge in graph.edges() {
        for (symbol, ..) in SYMBOLS.iter().filter(|s| (s.1, s.2) == (edge.at_from, edge.at_to)) {
            text += &format!("{} {symbol} {}\n", names[edge.from], names[edge.to]);
        }
    }
    Ok(text + "}\n")
}

fn quoted(name: &str) -> Result<String, GraphError> {
    // Its strings have no escape but `\"`.
    if name.ends_with('\\') || name.contains(char::is_control) {
        return Err(Format::Dagitty.cannot_express(format!("the name {name:?}")));
    }
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    if is_bare && !name.eq_ignore_ascii_case("graph") {
        Ok(name.to_owned())
    } else {
        Ok(format!("\"{}\"", name.replace('"', "\\\"")))
    }
}
