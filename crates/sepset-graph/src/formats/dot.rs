//! End marks as DOT's arrow attributes, in both directions.

use crate::Mark::{self, Arrow, Circle, Tail};
use crate::{Document, Edge, Role};

/// The attributes of an edge that decide its marks.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrows {
    /// Whether each end is drawn, if `dir` says.
    drawn: Option<(bool, bool)>,
    tail: Option<Mark>,
    head: Option<Mark>,
    is_invisible: bool,
}

impl Arrows {
    pub fn set(&mut self, key: &str, value: &str) {
        let mark = match value {
            "none" => Tail,
            "odot" | "dot" => Circle,
            _ => Arrow,
        };
        match key {
            "dir" => {
                self.drawn =
                    Some((matches!(value, "back" | "both"), matches!(value, "forward" | "both")))
            }
            "arrowtail" => self.tail = Some(mark),
            "arrowhead" => self.head = Some(mark),
            "style" => self.is_invisible = value.contains("invis"),
            _ => {}
        }
    }

    /// The marks of an edge written as `written`. An invisible edge only steers a layout.
    pub fn applied_to(self, written: (Mark, Mark)) -> Option<(Mark, Mark)> {
        let end =
            |is_drawn, mark: Option<Mark>| if is_drawn { mark.unwrap_or(Arrow) } else { Tail };
        let marks = match self.drawn {
            Some((tail, head)) => (end(tail, self.tail), end(head, self.head)),
            None if written == (Tail, Arrow) => (self.tail.unwrap_or(Tail), end(true, self.head)),
            None => written,
        };
        (!self.is_invisible).then_some(marks)
    }
}

/// DOT attributes, as keys and unquoted values.
pub type Attributes = Vec<(&'static str, String)>;

/// The graph as DOT, with more attributes for each vertex and edge.
pub fn styled_dot(
    document: &Document,
    vertex_style: impl Fn(usize) -> Attributes,
    edge_style: impl Fn(Edge) -> Attributes,
) -> String {
    let graph = &document.graph;
    let (kind, link) = if graph.is_undirected() { ("graph", "--") } else { ("digraph", "->") };
    let mut text = format!("{kind} {{\n");
    for (vertex, role) in document.roles().into_iter().enumerate() {
        let name = graph.name(vertex);
        let mut attributes = match role {
            Role::Observed => Vec::new(),
            Role::Latent => vec![("latent", "true".into()), ("style", "dashed".into())],
            Role::Selection => vec![("selected", "true".into()), ("shape", "box".into())],
        };
        // Graphviz would show `&lt;` in a name as `<`.
        attributes.extend(name.contains('&').then(|| ("label", name.replace('&', "&amp;"))));
        attributes.extend(vertex_style(vertex));
        text += &format!("  {}{};\n", quoted(name), listed(&attributes));
    }
    for edge in graph.edges() {
        let shape = |mark| ["none", "odot", "normal"][mark as usize].to_owned();
        let mut attributes = match (edge.at_from, edge.at_to) {
            (Tail, Arrow) => Vec::new(),
            (Tail, Tail) if link == "--" => Vec::new(),
            (Tail, Tail) => vec![("dir", "none".into())],
            (tail, head) => {
                vec![("dir", "both".into()), ("arrowtail", shape(tail)), ("arrowhead", shape(head))]
            }
        };
        attributes.extend(edge_style(edge));
        let [from, to] = [edge.from, edge.to].map(|vertex| quoted(graph.name(vertex)));
        text += &format!("  {from} {link} {to}{};\n", listed(&attributes));
    }
    text + "}\n"
}

fn listed(attributes: &Attributes) -> String {
    let pairs: Vec<_> =
        attributes.iter().map(|(key, value)| format!("{key}={}", quoted(value))).collect();
    if pairs.is_empty() { String::new() } else { format!(" [{}]", pairs.join(", ")) }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
