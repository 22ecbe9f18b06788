//! What is drawn: a graph, the kind of each vertex, and the weight of each edge.

use std::collections::HashMap;

use sepset_graph::formats::styled_dot;
use sepset_graph::{Document, Edge, Graph, Role};

/// How a vertex is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A circle.
    Continuous,
    /// A dot.
    Discrete,
    /// A dashed circle.
    Latent,
    /// A square.
    Selection,
}

/// What the widths of the edges show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    /// Its name in the legend, such as `strength`.
    pub meaning: String,
    /// A value between −1 and 1 for each [pair](Edge::pair). The width shows its size.
    pub values: HashMap<(usize, usize), f64>,
}

/// One graph to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The heading, shown when pictures stand side by side.
    pub title: String,
    /// The graph.
    pub graph: Graph,
    /// The shape of each vertex. Those beyond its end are continuous.
    pub shapes: Vec<Shape>,
    /// The widths of the edges.
    pub weights: Weights,
}

impl Picture {
    /// A graph, or a [`Document`] with its latent and selection variables, with plain edges.
    pub fn new(document: impl Into<Document>) -> Self {
        let document = document.into();
        let shape = |role| match role {
            Role::Observed => Shape::Continuous,
            Role::Latent => Shape::Latent,
            Role::Selection => Shape::Selection,
        };
        let shapes = document.roles().into_iter().map(shape).collect();
        Self { title: String::new(), graph: document.graph, shapes, weights: Weights::default() }
    }

    /// The picture in Graphviz's language, which sepset also reads as a graph.
    pub fn dot(&self) -> String {
        let with = |shape| (0..self.graph.len()).filter(|&v| self.shape(v) == shape).collect();
        let document = Document {
            graph: self.graph.clone(),
            latent: with(Shape::Latent),
            selection: with(Shape::Selection),
        };
        let vertex_style = |vertex| match self.shape(vertex) {
            Shape::Discrete => vec![
                ("style", "filled".into()),
                ("fillcolor", "gray20".into()),
                ("fontcolor", "white".into()),
            ],
            _ => Vec::new(),
        };
        let edge_style = |edge| match self.weight(edge) {
            Some(_) => vec![("penwidth", format!("{:.2}", self.width(edge)))],
            None => Vec::new(),
        };
        styled_dot(&document, vertex_style, edge_style)
    }

    pub(super) fn shape(&self, vertex: usize) -> Shape {
        self.shapes.get(vertex).copied().unwrap_or(Shape::Continuous)
    }

    pub(super) fn weight(&self, edge: Edge) -> Option<f64> {
        self.weights.values.get(&edge.pair()).copied().filter(|value| value.is_finite())
    }

    pub(super) fn width(&self, edge: Edge) -> f64 {
        self.weight(edge).map_or(1.4, width_of)
    }
}

/// One scale for every drawing, so that two can be compared.
pub(super) fn width_of(weight: f64) -> f64 {
    0.7 + 3.8 * weight.abs().min(1.0)
}
