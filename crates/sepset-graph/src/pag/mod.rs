//! Markov equivalence classes of MAGs, by Zhang's (2008) complete orientation rules.
//!
//! The rules run in three stages, none of which enables an earlier one: R0 to R4 place the
//! arrowheads, R5 to R7 the tails that selection forces, and R8 to R10 the remaining tails.

mod arrowheads;
mod marks;
mod member;
mod selection;
mod tails;

use std::fmt;

use crate::{Graph, GraphError, Mag, NamedEdge};
use marks::Marks;

impl Mag {
    /// The PAG: this graph with a circle for each mark on which equivalent MAGs disagree.
    ///
    /// The class includes MAGs with undirected edges. Leaving those out would change nothing: the
    /// rules for selection fire only when every member has one.
    ///
    /// ```
    /// let pag = sepset_graph::Mag::new("a -> c <- b; c -> d".parse()?)?.to_pag();
    /// let edges: Vec<String> = pag.named_edges().iter().map(ToString::to_string).collect();
    /// assert_eq!(edges, ["a o-> c", "b o-> c", "c --> d"]);
    /// # Ok::<(), sepset_graph::GraphError>(())
    /// ```
    ///
    /// # Complexity
    /// Polynomial: paths are found by reachability. Memory is linear in the edges.
    pub fn to_pag(&self) -> Graph {
        let mut marks = Marks::circles(self);
        arrowheads::orient(&mut marks, self);
        selection::orient(&mut marks, self);
        tails::orient(&mut marks, self);
        marks.to_graph(self)
    }

    /// A pair on which the two PAGs differ, unless the graphs are Markov equivalent.
    ///
    /// Vertices are matched by name. A difference of adjacency is given before one of marks.
    ///
    /// # Errors
    /// If the graphs have different vertices.
    pub fn difference(&self, other: &Self) -> Result<Option<Difference>, GraphError> {
        self.check_same_vertices(other)?;
        let (first, second) = (self.to_pag(), other.to_pag().on_vertices_of(self)?);
        let differing = (first.edges().chain(second.edges()))
            .map(|edge| [&first, &second].map(|pag| pag.edge(edge.from, edge.to)))
            .filter(|[a, b]| a != b)
            .min_by_key(|[a, b]| a.is_some() && b.is_some());
        Ok(differing.map(|edges| {
            let [first, second] = edges.map(|edge| edge.map(|edge| self.named(edge)));
            Difference { first, second }
        }))
    }

    /// Whether the two graphs have the same m-separations.
    ///
    /// # Errors
    /// If the graphs have different vertices.
    pub fn is_equivalent_to(&self, other: &Self) -> Result<bool, GraphError> {
        Ok(self.difference(other)?.is_none())
    }
}

/// What the PAGs of two graphs have between one pair of vertices.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    /// The edge in the first PAG, if any.
    pub first: Option<NamedEdge>,
    /// The edge in the second PAG, if any.
    pub second: Option<NamedEdge>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = [&self.first, &self.second]
            .map(|edge| edge.as_ref().map_or("no edge".to_owned(), NamedEdge::to_string));
        write!(f, "the first graph's PAG has {first} where the second's has {second}")
    }
}
