//! Covariance selection: maximum likelihood for undirected Gaussian graphical models.
//!
//! The estimate is the Σ that equals the observed S on the diagonal and the edges, and whose inverse K
//! is 0 elsewhere (Dempster 1972). The graph is split at its clique separators. Complete pieces have
//! closed forms, and the others are solved by Newton's method on a sparse Cholesky factor.
//!
//! ```
//! use sepset_graph::{Edge, Graph};
//! use sepset_linalg::Matrix;
//!
//! let mut chain = Graph::new(["a", "b", "c"])?;
//! chain.add_edge(Edge::undirected(0, 1))?;
//! chain.add_edge(Edge::undirected(1, 2))?;
//! let observed = Matrix::from_fn(3, 3, |i, j| if i == j { 1.0 } else { 0.5 });
//! let fit = sepset_ggm::fit(&observed, &chain)?;
//! assert!((fit.covariance[(0, 2)] - 0.25).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bounds;
mod curvature;
mod factor;
mod fit;
mod newton;
mod pattern;
mod scorer;
mod start;
mod step;

pub use fit::{GaussianFit, fit};
pub use scorer::scorer;

/// Why a graph cannot be fitted to a covariance matrix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GgmError {
    /// The matrix is not that of the graph's vertices.
    #[error("a graph of {0} vertices needs a {0} × {0} covariance matrix")]
    Shape(usize),
    /// An edge has an arrowhead or a circle.
    #[error("the edge {0} is not undirected; write it with `---`, or use the class `mag`")]
    NotUndirected(String),
    /// The likelihood is unbounded on these variables.
    #[error("there are too few rows for the edges among `{}`; use a sparser graph or more rows", .0.join("`, `"))]
    NoMle(Vec<String>),
}

impl From<GgmError> for sepset_core::Error {
    fn from(error: GgmError) -> Self {
        match error {
            GgmError::NoMle(_) => Self::NoMle(error.to_string()),
            _ => Self::plugin(error),
        }
    }
}
