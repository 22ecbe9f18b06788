//! Why data or a graph cannot be used in an ancestral model.

use sepset_graph::NamedEdge;

/// Why data or a graph cannot be used in an ancestral model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MagError {
    /// These columns are discrete.
    #[error(
        "models with arrows are for continuous variables, and these columns are discrete: `{}`; \
         leave them out with `--columns`, read numeric codes as numbers with `--continuous`, or use \
         an undirected graph (`--class undirected`), which takes both kinds",
        .0.join("`, `")
    )]
    Discrete(Vec<String>),
    /// A search for DAGs was given another kind of edge.
    #[error("the edge {0} is not directed, so the graph is no DAG; use `--class mag`")]
    NotDirected(NamedEdge),
    /// A search without selection bias was given an undirected edge.
    #[error("the edge {0} stands for selection bias; allow that with `--selection-bias`")]
    Undirected(NamedEdge),
    /// A backward search has nowhere to start.
    #[error(
        "a backward search over graphs with arrows needs a start: give a graph with `--start`, or \
         put every variable in a tier with `--knowledge` (for a DAG, each in its own)"
    )]
    NoStart,
}

impl From<MagError> for sepset_core::Error {
    fn from(error: MagError) -> Self {
        Self::plugin(error)
    }
}
