//! The dense linear algebra of sepset, as non-generic wrappers over faer.
//!
//! faer is slow to compile, so only this crate instantiates it. Everything runs on the calling
//! thread. Shapes that do not match are a caller's bug, and are treated as a slice treats a bad index.
//!
//! ```
//! use sepset_linalg::{Cholesky, Matrix};
//!
//! let covariance = Matrix::from_fn(2, 2, |i, j| if i == j { 2.0 } else { 1.0 });
//! assert!((Cholesky::of(&covariance)?.log_det() - 3f64.ln()).abs() < 1e-14);
//! # Ok::<(), sepset_linalg::LinalgError>(())
//! ```

mod cholesky;
mod eigen;
mod matrix;
mod product;
mod vector;

pub use cholesky::Cholesky;
pub use eigen::SymmetricEigen;
pub use matrix::Matrix;
pub use product::{View, add_gram, multiply};
pub use vector::{axpy, dot};

/// Why a matrix cannot be built or factorised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinalgError {
    /// This row is, within rounding, a combination of the rows before it, or worse.
    #[error("the matrix is not positive definite at row {}", .0 + 1)]
    NotPositiveDefinite(usize),
    /// The eigenvalue iteration did not converge, which means that an entry is not finite.
    #[error("the matrix has no eigendecomposition; check that its entries are finite")]
    NoEigendecomposition,
    /// The entries do not fill the stated shape.
    #[error("the rows of the matrix differ in length")]
    Ragged,
}
