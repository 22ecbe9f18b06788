//! Why a graph cannot be built or used.

use crate::formats::ParseError;
use crate::{NamedEdge, NotAncestral, Path};

/// A name that is not among the known ones, with the nearest known one if any is near.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no variable `{name}`; {hint}")]
pub struct UnknownName {
    /// The name that was asked for.
    pub name: String,
    /// A suggestion, or a list of the known names.
    pub hint: String,
}

impl UnknownName {
    /// Looks for what `name` was meant to be among `known`.
    pub fn among<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 12;
        let known: Vec<&str> = known.into_iter().collect();
        let wanted = name.to_lowercase();
        let nearest = known
            .iter()
            .map(|&other| (strsim::jaro_winkler(&wanted, &other.to_lowercase()), other))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = match nearest {
            Some((similarity, other)) if similarity > 0.8 => format!("did you mean `{other}`?"),
            _ if known.len() > LISTED => format!("choose from {}, …", known[..LISTED].join(", ")),
            _ => format!("choose from {}", known.join(", ")),
        };
        Self { name: name.to_owned(), hint }
    }
}

/// Why a graph cannot be built or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// Two vertices have one name.
    #[error("the name `{0}` is used twice; give each variable its own name")]
    DuplicateName(String),
    /// A name is not a vertex.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// An index is not a vertex.
    #[error("there is no vertex {index} in a graph of {vertices} vertices")]
    NoSuchVertex {
        /// The index given.
        index: usize,
        /// The number of vertices.
        vertices: usize,
    },
    /// An edge joins a vertex to itself.
    #[error("an edge joins `{0}` to itself; remove it")]
    SelfLoop(String),
    /// Two different edges join one pair.
    #[error("`{0}` and `{1}` are joined by two different edges; keep one")]
    ConflictingEdges(String, String),
    /// Two graphs that are compared have different vertices.
    #[error("`{0}` is in only one of the graphs; give both the same vertices")]
    DifferentVertices(String),
    /// The text is not a graph.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// An ancestral graph is needed.
    #[error("the graph is not ancestral: {0}")]
    NotAncestral(#[from] NotAncestral),
    /// A maximal graph is needed.
    #[error(
        "the graph is not maximal: no set separates the ends of the inducing path {0}; \
         join them with <->"
    )]
    NotMaximal(Path),
    /// A graph with circle marks stands for no equivalence class.
    #[error("the graph has circle marks but is not a valid PAG: {0}")]
    InvalidPag(String),
    /// A DAG is needed.
    #[error("the graph is not a DAG: the edge {0} is not directed")]
    NotDirected(NamedEdge),
    /// Sets that must be disjoint share a vertex.
    #[error("`{name}` is both {first} and {second}; give it one role")]
    TwoRoles {
        /// The vertex.
        name: String,
        /// One of its roles.
        first: &'static str,
        /// The other.
        second: &'static str,
    },
    /// Listing the maximal cliques was given up.
    #[error("the graph has more than {0} maximal cliques; use a sparser or a decomposable graph")]
    TooManyCliques(usize),
    /// A format has no way to write this graph.
    #[error("{format} cannot express {what}; choose another format")]
    Inexpressible {
        /// The name of the format.
        format: &'static str,
        /// The part of the graph, and why.
        what: String,
    },
}
