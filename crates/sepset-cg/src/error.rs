//! The errors of this crate that no other family has.

/// Why a graph or a table does not suit a CG model.
///
/// It arrives as [`Error::Plugin`](sepset_core::Error::Plugin).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CgError {
    /// An edge has an arrowhead or a circle.
    #[error("the edge {0} is not undirected; write it with `---`, or use the class `mag`")]
    NotUndirected(String),
    /// No strong separator splits these variables, and they are not all joined.
    #[error(
        "the graph is not decomposable: among {0} there is a cycle with no chord, or a path through \
         continuous variables between discrete ones that are not joined; add edges, or use the class `undirected`"
    )]
    NotDecomposable(String),
    /// The fit of these variables reached its iteration limit.
    #[error("the fit of {0} did not converge; start from a graph with fewer edges")]
    NotConverged(String),
    /// A column is discrete in the model and continuous in the table, or the reverse.
    #[error("column `{variable}` is {kind} in the model; read it as {kind} here too", kind = if *discrete { "discrete" } else { "continuous" })]
    OtherKind {
        /// The column.
        variable: String,
        /// Whether the model has it as discrete.
        discrete: bool,
    },
    /// A row has a level that the model does not know.
    #[error(
        "row {row}, column `{variable}`: the model has no level `{level}`; correct the row or leave it out"
    )]
    UnknownLevel {
        /// The row, counted from 1.
        row: usize,
        /// The column.
        variable: String,
        /// The level.
        level: String,
    },
}
