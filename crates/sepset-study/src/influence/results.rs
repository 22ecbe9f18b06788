//! What [`influence`](super::influence) found.

use sepset_core::Test;
use sepset_graph::NamedEdge;
use serde::Serialize;

/// What a selected graph rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Influence {
    /// The name of the estimator.
    pub estimator: String,
    /// The name of the criterion.
    pub criterion: String,
    /// The number of observations.
    pub n: f64,
    /// The edges of the selected graph.
    pub edges: Vec<NamedEdge>,
    /// Whether every distinct row was left out in turn, and not only those that screening chose.
    pub every_row: bool,
    /// The most observations that were removed to flip an edge.
    pub most_removed: f64,
    /// Each pair of variables, joined or not.
    pub pairs: Vec<PairInfluence>,
    /// The rows whose removal alone changes the graph. Of identical rows, the first stands for all.
    pub rows: Vec<RowFlip>,
    /// Single values that change the graph when moved within their column's range: one for each
    /// graph that results.
    pub values: Vec<ValueFlip>,
    /// False if it was cancelled. What it reports is still true, but it may have missed more.
    pub finished: bool,
}

/// What the edge between two variables, or the lack of one, rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairInfluence {
    /// One variable.
    pub from: String,
    /// The other.
    pub to: String,
    /// Whether the selected graph joins them.
    pub present: bool,
    /// The test of deleting their edge from that graph, or of adding one; none if it cannot be fitted.
    pub test: Option<Test>,
    /// The deviance above which the criterion prefers the edge.
    pub critical_deviance: Option<f64>,
    /// The rows whose removal moves the deviance most, in either direction.
    pub rows: Vec<RowEffect>,
    /// The same for whole cells.
    pub cells: Vec<CellEffect>,
    /// Whether rows were sought to flip it. They are for the pairs nearest to flipping.
    pub searched: bool,
    /// The fewest rows found whose removal makes the search decide the other way.
    pub flip: Option<Flip>,
}

/// A row, as its file knows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RowId {
    /// Its number among the data rows, counted from 1.
    pub row: usize,
    /// Its label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}

/// A pair's test without one observation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RowEffect {
    /// Its row.
    #[serde(flatten)]
    pub row: RowId,
    /// The test.
    #[serde(flatten)]
    pub test: Test,
}

/// A pair's test without the observations of one cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CellEffect {
    /// The cell, in words.
    pub cell: String,
    /// The observations in it.
    pub count: f64,
    /// The test.
    #[serde(flatten)]
    pub test: Test,
}

/// How a graph, or its equivalence class, differs from the selected one. An edge whose marks change
/// is in both lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GraphChange {
    /// The edges that it lacks.
    pub lost: Vec<NamedEdge>,
    /// The edges that it has besides.
    pub gained: Vec<NamedEdge>,
}

/// Rows whose removal flips an edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flip {
    /// The number of observations removed.
    pub observations: f64,
    /// The numbers of their rows, ascending.
    pub rows: Vec<usize>,
    /// How many were removed from each, if rows have counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Vec<f64>>,
    /// All that changes in the graph.
    #[serde(flatten)]
    pub change: GraphChange,
}

/// A row whose removal alone changes the graph.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RowFlip {
    /// The row.
    #[serde(flatten)]
    pub row: RowId,
    /// What changes.
    #[serde(flatten)]
    pub change: GraphChange,
}

/// An entry of a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A continuous value.
    Number(f64),
    /// The name of a level.
    Level(String),
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Level(name) => name.fmt(f),
        }
    }
}

/// One value of one observation that changes the graph when replaced by another of its column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ValueFlip {
    /// The row.
    #[serde(flatten)]
    pub row: RowId,
    /// The column.
    pub column: String,
    /// The value in the data.
    pub observed: Value,
    /// What it is replaced by.
    pub replacement: Value,
    /// What changes.
    #[serde(flatten)]
    pub change: GraphChange,
}
