//! Edges, described by the mark at each end.

use serde::{Deserialize, Serialize};

/// What an edge looks like at one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mark {
    /// A plain end: this vertex is an ancestor of the other, or of a selection variable.
    Tail,
    /// Either of the other two: the members of an equivalence class disagree.
    Circle,
    /// An arrowhead: this vertex is not an ancestor of the other.
    Arrow,
}

/// An edge between two vertices, given by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    /// The vertex written first.
    pub from: usize,
    /// The vertex written second.
    pub to: usize,
    /// The mark at `from`.
    pub at_from: Mark,
    /// The mark at `to`.
    pub at_to: Mark,
}

impl Edge {
    /// An edge with any marks.
    pub const fn new(from: usize, to: usize, at_from: Mark, at_to: Mark) -> Self {
        Self { from, to, at_from, at_to }
    }

    /// `a --- b`.
    pub const fn undirected(a: usize, b: usize) -> Self {
        Self::new(a, b, Mark::Tail, Mark::Tail)
    }

    /// `from --> to`.
    pub const fn directed(from: usize, to: usize) -> Self {
        Self::new(from, to, Mark::Tail, Mark::Arrow)
    }

    /// `a <-> b`.
    pub const fn bidirected(a: usize, b: usize) -> Self {
        Self::new(a, b, Mark::Arrow, Mark::Arrow)
    }

    /// The same edge, written from its other end.
    pub const fn reversed(self) -> Self {
        Self::new(self.to, self.from, self.at_to, self.at_from)
    }

    /// The same edge as `---`, `-->`, `<->`, `o-o`, `o->` or `--o`; a symmetric one starts at its
    /// lower index.
    pub fn canonical(self) -> Self {
        if (self.at_from, self.from) <= (self.at_to, self.to) { self } else { self.reversed() }
    }

    /// The two vertices, the lower index first.
    pub fn pair(self) -> (usize, usize) {
        (self.from.min(self.to), self.from.max(self.to))
    }

    /// The edge as three characters, such as `o->`.
    pub const fn symbol(self) -> &'static str {
        const SYMBOLS: [[&str; 3]; 3] =
            [["---", "--o", "-->"], ["o--", "o-o", "o->"], ["<--", "<-o", "<->"]];
        SYMBOLS[self.at_from as usize][self.at_to as usize]
    }
}

/// An edge as it appears in JSON: `{"from": "a", "to": "b", "type": "-->"}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NamedEdge {
    /// The name of the vertex written first.
    pub from: String,
    /// The name of the vertex written second.
    pub to: String,
    /// The edge's [symbol](Edge::symbol).
    #[serde(rename = "type")]
    pub symbol: String,
}

impl std::fmt::Display for NamedEdge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.from, self.symbol, self.to)
    }
}
