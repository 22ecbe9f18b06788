//! Matrix products on borrowed storage.

use faer::linalg::matmul::triangular::BlockStructure;
use faer::linalg::matmul::{matmul, triangular};
use faer::{Accum, MatMut, MatRef, Par};

use crate::Matrix;

/// A borrowed matrix, possibly transposed.
#[derive(Clone, Copy, Debug)]
pub struct View<'a>(pub(crate) MatRef<'a, f64>);

impl<'a> View<'a> {
    /// Views `rows * columns` entries that are listed row by row.
    pub fn new(data: &'a [f64], rows: usize, columns: usize) -> Self {
        Self(MatRef::from_row_major_slice(data, rows, columns))
    }

    /// The transpose, at no cost.
    pub fn transposed(self) -> Self {
        Self(self.0.transpose())
    }
}

pub(crate) fn view_mut(matrix: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    MatMut::from_row_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

/// `product = left * right`, reusing the storage of `product`.
pub fn multiply(left: View<'_>, right: View<'_>, product: &mut Matrix) {
    product.reset(left.0.nrows(), right.0.ncols());
    matmul(view_mut(product), Accum::Replace, left.0, right.0, 1.0, Par::Seq);
}

/// `symmetric += factor * rowsᵀ * rows`, at half the cost of a general product.
pub fn add_gram(factor: f64, rows: View<'_>, symmetric: &mut Matrix) {
    use BlockStructure::{Rectangular, TriangularLower};
    let (target, left) = (view_mut(symmetric), rows.0.transpose());
    triangular::matmul(
        target,
        TriangularLower,
        Accum::Add,
        left,
        Rectangular,
        rows.0,
        Rectangular,
        factor,
        Par::Seq,
    );
    symmetric.mirror_lower();
}
