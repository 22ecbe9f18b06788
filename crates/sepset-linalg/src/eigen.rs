//! The eigendecomposition of a symmetric matrix.

use crate::{LinalgError, Matrix};

/// `A = Σ values[k] · vectors.row(k) · vectors.row(k)ᵀ`.
#[derive(Clone, Debug)]
pub struct SymmetricEigen {
    /// The eigenvalues, ascending.
    pub values: Vec<f64>,
    /// The unit eigenvectors, one in each row.
    pub vectors: Matrix,
}

impl SymmetricEigen {
    /// Decomposes a symmetric matrix, of which the lower triangle is read.
    ///
    /// # Errors
    /// If an entry is not finite.
    pub fn of(matrix: &Matrix) -> Result<Self, LinalgError> {
        if !matrix.as_slice().iter().all(|entry| entry.is_finite()) {
            return Err(LinalgError::NoEigendecomposition);
        }
        // faer is built without its thread pool, so this owning call is sequential too.
        let parts = matrix.view().0.self_adjoint_eigen(faer::Side::Lower);
        let parts = parts.map_err(|_| LinalgError::NoEigendecomposition)?;
        let size = matrix.rows();
        Ok(Self {
            values: (0..size).map(|k| parts.S()[k]).collect(),
            vectors: Matrix::from_fn(size, size, |k, i| parts.U()[(i, k)]),
        })
    }
}
