//! Why data or a model cannot be used.

use sepset_graph::{GraphError, UnknownName};

/// The result of anything that goes through the four traits.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data or a model cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A graph cannot be built or used.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A name is not a variable.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// Parts that must agree in size do not.
    #[error("{0}")]
    Shape(String),
    /// There is nothing to estimate from.
    #[error(
        "the data have {rows} usable rows and {variables} variables; at least 2 rows and 1 variable are needed"
    )]
    TooLittleData {
        /// The number of rows, or their total weight.
        rows: f64,
        /// The number of variables.
        variables: usize,
    },
    /// A value is infinite or not a number.
    #[error(
        "row {row}, column `{column}`: the value is not a finite number; correct it or leave it empty"
    )]
    NotFinite {
        /// The row, counted from 1.
        row: usize,
        /// The column.
        column: String,
    },
    /// The squares of a column's values are beyond the range of `f64`.
    #[error("column `{0}` is too large to be squared; rescale it")]
    Overflow(String),
    /// A weight is negative or not finite.
    #[error("row {row}: the weight {weight} is not a count; weights must be finite and at least 0")]
    BadWeight {
        /// The row, counted from 1.
        row: usize,
        /// Its weight.
        weight: f64,
    },
    /// A column has one value.
    #[error("column `{0}` is constant, so nothing can depend on it; leave it out")]
    Constant(String),
    /// A column is a linear function of others.
    #[error("column `{column}` is collinear with `{}`: it can be computed from them; leave one of these columns out", .others.join("`, `"))]
    Collinear {
        /// The last of the columns.
        column: String,
        /// The columns from which it can be computed.
        others: Vec<String>,
    },
    /// The likelihood of the model is unbounded.
    #[error("the model has no maximum likelihood estimate: {0}")]
    NoMle(String),
    /// A model or input is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// Two parts have no meaning together.
    #[error("{first} cannot be used with {second}: {remedy}")]
    Incompatible {
        /// One part, such as "the criterion `test`".
        first: String,
        /// The other part.
        second: String,
        /// Why, and what to do instead.
        remedy: String,
    },
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {range}")]
    BadSetting {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f64,
        /// Its range, in words.
        range: &'static str,
    },
    /// A registry has nothing by this name.
    #[error("there is no {kind} `{name}`; choose from {}", .known.join(", "))]
    NotRegistered {
        /// What was looked for, such as "estimator".
        kind: &'static str,
        /// The name given.
        name: String,
        /// The names there are.
        known: Vec<String>,
    },
    /// Background knowledge contradicts itself or the start graph.
    #[error("the background knowledge cannot hold: {0}")]
    Contradiction(String),
    /// A saved model cannot be read.
    #[error("the saved model cannot be read: {0}")]
    BadModel(String),
    /// The typed error of an estimator, family or strategy; `downcast_ref` recovers it.
    #[error(transparent)]
    Plugin(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps the error of an estimator, family or strategy.
    pub fn plugin(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Plugin(Box::new(error))
    }

    /// Refuses a pair of parts by name.
    pub fn incompatible(
        first: impl Into<String>,
        second: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self::Incompatible { first: first.into(), second: second.into(), remedy: remedy.into() }
    }
}
