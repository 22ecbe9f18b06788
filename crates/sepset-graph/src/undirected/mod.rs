//! Chordality, cliques and decomposition. Everything here ignores the marks on edges.
//!
//! ```
//! use sepset_graph::{Graph, undirected};
//!
//! let graph: Graph = "a -- b -- c -- d -- a; d -- e".parse()?;
//! assert!(!undirected::is_chordal(&graph));
//! let atoms = undirected::atoms(&graph, None);
//! assert_eq!(atoms[0].vertices, [0, 1, 2, 3]);
//! assert_eq!((&atoms[1].vertices[..], &atoms[1].separator[..]), (&[3, 4][..], &[3][..]));
//! # Ok::<(), sepset_graph::GraphError>(())
//! ```

mod atoms;
mod chordal;
mod cliques;
mod cover;
mod local;

pub use atoms::atoms;
pub use chordal::{Piece, clique_sequence, is_chordal, maximum_cardinality_order, perfect_order};
pub use cliques::maximal_cliques;
pub use cover::{ChordalCover, chordal_cover};
pub use local::{
    addition_keeps_chordal, common_neighbors, deletion_keeps_chordal, is_complete, star,
};
