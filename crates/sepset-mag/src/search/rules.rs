//! Which graphs a search may visit: those of its class that obey the background knowledge.

use fixedbitset::FixedBitSet;
use sepset_core::{Constraints, Error, Result};
use sepset_graph::{Edge, Graph, Mag, Mark};

use crate::MagError;

/// The kinds of edge that a search may use. Each class has those of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    /// `-->`.
    Directed,
    /// `<->`.
    Confounded,
    /// `---`.
    Selected,
}

impl Class {
    /// The first class that has this kind of edge.
    fn of(edge: Edge) -> Self {
        match (edge.at_from, edge.at_to) {
            (Mark::Tail, Mark::Arrow) | (Mark::Arrow, Mark::Tail) => Self::Directed,
            (Mark::Arrow, Mark::Arrow) => Self::Confounded,
            _ => Self::Selected,
        }
    }
}

/// A class with background knowledge.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub class: Class,
    pub constraints: &'a Constraints,
}

impl Rules<'_> {
    /// Whether an edge may be used.
    #[inline]
    pub fn allows(&self, edge: Edge) -> bool {
        Class::of(edge) <= self.class && self.constraints.allows(edge)
    }

    /// The edges that may join two vertices.
    pub fn edges_between(&self, a: usize, b: usize) -> impl Iterator<Item = Edge> {
        let (forward, backward) = (Edge::directed(a, b), Edge::directed(b, a));
        let kinds = [forward, backward, Edge::bidirected(a, b), Edge::undirected(a, b)];
        kinds.into_iter().map(Edge::canonical).filter(|&edge| self.allows(edge))
    }

    /// Hands back a graph if it is legal, and otherwise says why it is not.
    pub fn admit(&self, graph: Graph) -> Result<Graph> {
        if let Some(edge) = graph.edges().find(|&edge| !self.allows(edge)) {
            let named = graph.named(edge);
            return Err(match self.class {
                class if Class::of(edge) <= class => {
                    Error::Contradiction(format!("the graph has the forbidden edge {named}"))
                }
                Class::Directed => MagError::NotDirected(named).into(),
                _ => MagError::Undirected(named).into(),
            });
        }
        if !self.constraints.is_empty() {
            self.constraints.check_graph(&graph)?;
        }
        Ok(Mag::new(graph)?.into_graph())
    }

    /// Whether the MAG of every diagram that obeys the knowledge obeys it too. The MAG may join any
    /// two vertices, and has an arrow only where the diagram has a directed path.
    pub fn survive_projection(&self, size: usize) -> bool {
        if self.constraints.is_empty() {
            return true;
        }
        let allowed = |a, b| a == b || self.allows(Edge::directed(a, b));
        let targets = |a| (0..size).filter(|&b| allowed(a, b)).collect::<FixedBitSet>();
        let targets: Vec<FixedBitSet> = (0..size).map(targets).collect();
        (0..size).all(|a| {
            let joinable =
                |b| self.constraints.requires(a, b) || self.allows(Edge::bidirected(a, b));
            (0..a).all(joinable) && targets[a].ones().all(|b| targets[b].is_subset(&targets[a]))
        })
    }

    /// The required edges. Those that may point either way follow an order of the others.
    pub fn smallest(&self, empty: &Graph) -> Result<Graph> {
        let impossible = |reason: String| {
            Error::Contradiction(format!(
                "the required edges make no graph of this class: {reason}"
            ))
        };
        let (mut graph, mut free) = (empty.clone(), Vec::new());
        for (a, b) in self.constraints.required_edges().into_iter().map(Edge::pair) {
            if self.allows(Edge::directed(a, b)) && self.allows(Edge::directed(b, a)) {
                free.push((a, b));
                continue;
            }
            graph.set_edge(self.edges_between(a, b).next().ok_or_else(|| {
                impossible(format!("no edge may join `{}` and `{}`", empty.name(a), empty.name(b)))
            })?);
        }
        let order = graph.topological_order().map_err(|error| impossible(error.to_string()))?;
        let mut position = vec![0; order.len()];
        order.iter().enumerate().for_each(|(at, &vertex)| position[vertex] = at);
        for (a, b) in free {
            let (from, to) = if position[a] < position[b] { (a, b) } else { (b, a) };
            graph.set_edge(Edge::directed(from, to));
        }
        self.admit(graph).map_err(|error| impossible(error.to_string()))
    }

    /// The allowed arrows from each tier to the later ones, with bidirected edges within a tier.
    pub fn largest(&self, empty: &Graph) -> Result<Graph> {
        let tiers: Option<Vec<u32>> = (0..empty.len()).map(|v| self.constraints.tier(v)).collect();
        let (tiers, mut graph) = (tiers.ok_or(MagError::NoStart)?, empty.clone());
        for (a, b) in (0..empty.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let edge = match tiers[a].cmp(&tiers[b]) {
                std::cmp::Ordering::Less => Edge::directed(a, b),
                std::cmp::Ordering::Greater => Edge::directed(b, a),
                _ if self.class == Class::Directed => return Err(MagError::NoStart.into()),
                _ => Edge::bidirected(a, b),
            };
            if self.allows(edge) {
                graph.set_edge(edge);
            }
        }
        self.admit(graph).map_err(|_| MagError::NoStart.into())
    }
}
