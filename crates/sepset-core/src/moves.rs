//! The steps of a search. Strategies pass them on without reading them.

use sepset_graph::{Edge, Graph};

/// A change to the edge between two vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Edit {
    /// Removes the edge between these vertices, the lower index first.
    Delete(usize, usize),
    /// Adds this edge, or re-marks the one that is there.
    Set(Edge),
}

impl Edit {
    /// The two vertices, the lower index first.
    pub fn pair(self) -> (usize, usize) {
        match self {
            Self::Delete(a, b) => (a, b),
            Self::Set(edge) => edge.pair(),
        }
    }
}

/// One or more edits that are made together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    first: Edit,
    // Empty for nearly all moves, which then allocate nothing.
    rest: Vec<Edit>,
}

impl Move {
    /// Removes the edge between two vertices.
    pub fn delete(a: usize, b: usize) -> Self {
        Self { first: Edit::Delete(a.min(b), a.max(b)), rest: Vec::new() }
    }

    /// Adds or re-marks an edge.
    pub fn set(edge: Edge) -> Self {
        Self { first: Edit::Set(edge.canonical()), rest: Vec::new() }
    }

    /// This move and then another.
    pub fn and(mut self, other: Self) -> Self {
        self.rest.extend(other.edits());
        self
    }

    /// The edits, in order.
    pub fn edits(&self) -> impl Iterator<Item = Edit> + '_ {
        std::iter::once(self.first).chain(self.rest.iter().copied())
    }

    /// The edit, if there is only one.
    pub fn single(&self) -> Option<Edit> {
        self.rest.is_empty().then_some(self.first)
    }

    /// Makes the edits.
    pub fn apply_to(&self, graph: &mut Graph) {
        for edit in self.edits() {
            match edit {
                Edit::Delete(a, b) => _ = graph.remove_edge(a, b),
                Edit::Set(edge) => graph.set_edge(edge),
            }
        }
    }
}

/// The kinds of move that a strategy can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    /// To a submodel with one edge fewer.
    Delete,
    /// To a supermodel with one edge more.
    Add,
    /// To any other neighbour: swapping or re-marking edges.
    Rearrange,
}
