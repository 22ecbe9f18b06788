//! The Cholesky factor A = L Lᵀ, in storage that is reused from one matrix to the next.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{MatMut, MatRef, Par};

use crate::matrix::mirror;
use crate::product::view_mut;
use crate::{LinalgError, Matrix, axpy, dot};

/// From this size on, faer's blocked algorithms beat growing the factor row by row.
const BLOCKED: usize = 20;

/// The Cholesky factor of a positive definite matrix.
///
/// Keep one value and refactor it: small factors then allocate nothing.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// Row i of L starts at `i * stride`. Entries above the diagonal mean nothing.
    data: Vec<f64>,
    stride: usize,
    size: usize,
    tolerance: f64,
}

impl Default for Cholesky {
    fn default() -> Self {
        Self::with_tolerance(1e-12)
    }
}

impl Cholesky {
    /// An empty factor that will call a matrix singular when a squared pivot is at most `tolerance`
    /// times its diagonal entry, that is, when 1 − R² is that small. The default is 1e-12.
    pub fn with_tolerance(tolerance: f64) -> Self {
        Self { data: Vec::new(), stride: 0, size: 0, tolerance }
    }

    /// Factorises a symmetric matrix.
    ///
    /// # Errors
    /// If it is not positive definite; so do the other ways to factorise.
    pub fn of(matrix: &Matrix) -> Result<Self, LinalgError> {
        let mut factor = Self::default();
        factor.factor(matrix).map(|()| factor)
    }

    /// Becomes the factor of a symmetric matrix.
    pub fn factor(&mut self, matrix: &Matrix) -> Result<(), LinalgError> {
        self.factor_fn(matrix.rows(), |i, j| matrix[(i, j)])
    }

    /// Becomes the factor of the submatrix on these rows and columns.
    pub fn factor_selection(
        &mut self,
        matrix: &Matrix,
        index: &[usize],
    ) -> Result<(), LinalgError> {
        self.factor_fn(index.len(), |i, j| matrix[(index[i], index[j])])
    }

    /// Becomes the factor of the matrix with entries `entry(i, j)`, which is asked for j ≤ i.
    #[inline]
    pub fn factor_fn(
        &mut self,
        size: usize,
        entry: impl Fn(usize, usize) -> f64,
    ) -> Result<(), LinalgError> {
        self.clear(size);
        if size < BLOCKED {
            return (0..size).try_for_each(|i| self.push(|j| entry(i, j)).map(drop));
        }
        for (i, row) in self.data.chunks_exact_mut(size).take(size).enumerate() {
            row[..=i].iter_mut().enumerate().for_each(|(j, slot)| *slot = entry(i, j));
        }
        self.factor_blocked()?;
        for i in 0..size {
            self.check_pivot(self.data[i * size + i].powi(2), entry(i, i))?;
            self.size += 1;
        }
        Ok(())
    }

    fn factor_blocked(&mut self) -> Result<(), LinalgError> {
        let size = self.stride;
        let data = &mut self.data[..size * size];
        // faer's kernels want columns, which are the mirror image of our rows.
        mirror(data, size, |i, j| (i, j));
        let need =
            llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        llt::factor::cholesky_in_place(
            MatMut::from_column_major_slice_mut(data, size, size),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(need)),
            Default::default(),
        )
        .map_err(|llt::factor::LltError::NonPositivePivot { index }| {
            LinalgError::NotPositiveDefinite(index)
        })?;
        mirror(data, size, |i, j| (j, i));
        Ok(())
    }

    /// Becomes the factor of an empty matrix, with room to [`push`](Self::push) `capacity` rows.
    #[inline]
    pub fn clear(&mut self, capacity: usize) {
        (self.size, self.stride) = (0, capacity);
        if self.data.len() < capacity * capacity {
            self.data.resize(capacity * capacity, 0.0);
        }
    }

    /// Appends a variable whose covariance with variable j is `entry(j)`, the last being its own
    /// variance. Returns its residual variance given the others. On error nothing is appended.
    #[inline]
    pub fn push(&mut self, entry: impl Fn(usize) -> f64) -> Result<f64, LinalgError> {
        let (size, stride) = (self.size, self.stride);
        let (above, rest) = self.data.split_at_mut(size * stride);
        let row = &mut rest[..stride][..=size];
        for j in 0..size {
            let earlier = &above[j * stride..][..=j];
            row[j] = (entry(j) - dot(&earlier[..j], &row[..j])) / earlier[j];
        }
        let variance = entry(size);
        let residual = variance - dot(&row[..size], &row[..size]);
        row[size] = residual.sqrt();
        self.check_pivot(residual, variance)?;
        self.size += 1;
        Ok(residual)
    }

    #[inline]
    fn check_pivot(&self, residual: f64, variance: f64) -> Result<(), LinalgError> {
        if residual > self.tolerance * variance.abs() && residual.is_finite() {
            Ok(())
        } else {
            Err(LinalgError::NotPositiveDefinite(self.size))
        }
    }

    /// Keeps the first `size` variables.
    #[inline]
    pub fn truncate(&mut self, size: usize) {
        self.size = self.size.min(size);
    }

    /// The number of variables.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Row i of L, up to and including the diagonal.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.data[i * self.stride..][..=i]
    }

    /// log det A.
    pub fn log_det(&self) -> f64 {
        // One logarithm for many pivots, taken before their product can leave the range of f64.
        let (mut sum, mut product) = (0.0, 1.0);
        for i in 0..self.size {
            product *= self.row(i)[i];
            if !(1e-100..1e100).contains(&product) {
                sum += f64::ln(product);
                product = 1.0;
            }
        }
        2.0 * (sum + f64::ln(product))
    }

    /// `vector = L⁻¹ vector`, whose squared length is the Mahalanobis distance.
    #[inline]
    pub fn whiten(&self, vector: &mut [f64]) {
        for i in 0..self.size {
            let row = self.row(i);
            vector[i] = (vector[i] - dot(&row[..i], &vector[..i])) / row[i];
        }
    }

    /// `vector = L⁻ᵀ vector`.
    #[inline]
    pub fn back_substitute(&self, vector: &mut [f64]) {
        for i in (0..self.size).rev() {
            let row = self.row(i);
            vector[i] /= row[i];
            axpy(-vector[i], &row[..i], &mut vector[..i]);
        }
    }

    /// `vector = A⁻¹ vector`.
    #[inline]
    pub fn solve(&self, vector: &mut [f64]) {
        self.whiten(vector);
        self.back_substitute(vector);
    }

    /// `vector = L vector`, which gives independent standard normals the covariance A.
    #[inline]
    pub fn color(&self, vector: &mut [f64]) {
        for i in (0..self.size).rev() {
            vector[i] = dot(self.row(i), vector);
        }
    }

    /// [`whiten`](Self::whiten) for every row of a matrix at once.
    pub fn whiten_rows(&self, rows: &mut Matrix) {
        solve_lower_triangular_in_place(self.lower(), view_mut(rows).transpose_mut(), Par::Seq);
    }

    /// A⁻¹.
    pub fn inverse(&self) -> Matrix {
        let mut inverse = Matrix::default();
        self.inverse_into(&mut inverse);
        inverse
    }

    /// `inverse = A⁻¹`, reusing its storage.
    pub fn inverse_into(&self, inverse: &mut Matrix) {
        let size = self.size;
        inverse.reset(size, size);
        if size >= BLOCKED {
            let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
            let stack = MemStack::new(&mut scratch);
            llt::inverse::inverse(view_mut(inverse), self.lower(), Par::Seq, stack);
            inverse.mirror_lower();
            return;
        }
        // L⁻¹ row by row, then L⁻ᵀ L⁻¹ over it: row i of the product needs only rows i and later.
        let data = inverse.as_mut_slice();
        for i in 0..size {
            let (above, rest) = data.split_at_mut(i * size);
            let (row, pivot) = (self.row(i), self.row(i)[i].recip());
            for j in 0..i {
                axpy(-row[j] * pivot, &above[j * size..][..=j], rest);
            }
            rest[i] = pivot;
        }
        for i in 0..size {
            let (row, below) = data[i * size..].split_at_mut(size);
            let pivot = row[i];
            row[..=i].iter_mut().for_each(|entry| *entry *= pivot);
            for later in below.chunks_exact(size) {
                axpy(later[i], &later[..=i], row);
            }
        }
        inverse.mirror_lower();
    }

    fn lower(&self) -> MatRef<'_, f64> {
        let rows = &self.data[..self.size * self.stride];
        MatRef::from_row_major_slice(rows, self.size, self.stride).subcols(0, self.size)
    }
}
