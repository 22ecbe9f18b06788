//! A dense matrix, stored by rows.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::{LinalgError, View, axpy, dot, multiply};

/// A dense matrix, stored by rows. In JSON it is a list of rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<f64>>", into = "Vec<Vec<f64>>")]
pub struct Matrix {
    rows: usize,
    columns: usize,
    data: Vec<f64>,
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, data: vec![0.0; rows * columns] }
    }

    /// The identity matrix.
    pub fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |i, j| f64::from(i == j))
    }

    /// The matrix whose entry (i, j) is `entry(i, j)`.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut data = Vec::with_capacity(rows * columns);
        for i in 0..rows {
            data.extend((0..columns).map(|j| entry(i, j)));
        }
        Self { rows, columns, data }
    }

    /// Takes entries that are listed row by row.
    ///
    /// # Errors
    /// If there are not `rows * columns` of them.
    pub fn from_vec(rows: usize, columns: usize, data: Vec<f64>) -> Result<Self, LinalgError> {
        if rows.checked_mul(columns) == Some(data.len()) {
            Ok(Self { rows, columns, data })
        } else {
            Err(LinalgError::Ragged)
        }
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.data[i * self.columns..(i + 1) * self.columns]
    }

    /// One row, to change.
    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        &mut self.data[i * self.columns..(i + 1) * self.columns]
    }

    /// The entries, row by row.
    #[inline]
    pub fn as_slice(&self) -> &[f64] {
        &self.data
    }

    /// The entries, row by row, to change.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        &mut self.data
    }

    /// A borrowed view, for [`multiply`] and [`add_gram`](crate::add_gram).
    pub fn view(&self) -> View<'_> {
        View::new(&self.data, self.rows, self.columns)
    }

    /// Becomes a matrix of zeros, reusing its storage.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        self.data.clear();
        self.data.resize(rows * columns, 0.0);
    }

    /// Drops the last rows, or appends rows of zeros.
    pub fn resize_rows(&mut self, rows: usize) {
        self.rows = rows;
        self.data.resize(rows * self.columns, 0.0);
    }

    /// Becomes a copy of `other`, reusing its storage.
    pub fn assign(&mut self, other: &Self) {
        (self.rows, self.columns) = (other.rows, other.columns);
        self.data.clone_from(&other.data);
    }

    /// The submatrix on these rows and columns.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self::from_fn(rows.len(), columns.len(), |i, j| self[(rows[i], columns[j])])
    }

    /// The transpose.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |i, j| self[(j, i)])
    }

    /// The product `self * right`.
    pub fn times(&self, right: &Self) -> Self {
        let mut product = Self::default();
        multiply(self.view(), right.view(), &mut product);
        product
    }

    /// The product `self * vector`.
    pub fn times_vector(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.rows).map(|i| dot(self.row(i), vector)).collect()
    }

    /// Multiplies every entry by `factor`.
    pub fn scale(&mut self, factor: f64) {
        self.data.iter_mut().for_each(|entry| *entry *= factor);
    }

    /// `self += factor * other`.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        axpy(factor, &other.data, &mut self.data);
    }

    /// `self += factor * left * rightᵀ`.
    #[inline]
    pub fn add_outer(&mut self, factor: f64, left: &[f64], right: &[f64]) {
        for (i, &entry) in left.iter().enumerate() {
            axpy(factor * entry, right, self.row_mut(i));
        }
    }

    /// Copies the lower triangle of a square matrix over the upper one.
    pub fn mirror_lower(&mut self) {
        mirror(&mut self.data, self.columns, |i, j| (i, j));
    }
}

/// For each i > j, copies the entry at `source(i, j)` to its mirror image, in cache-sized blocks.
pub(crate) fn mirror(
    data: &mut [f64],
    size: usize,
    source: impl Fn(usize, usize) -> (usize, usize),
) {
    const BLOCK: usize = 32;
    for first_column in (0..size).step_by(BLOCK) {
        for i in first_column..size {
            for j in first_column..i.min(first_column + BLOCK) {
                let (row, column) = source(i, j);
                data[column * size + row] = data[row * size + column];
            }
        }
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;
    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        debug_assert!(j < self.columns);
        &self.data[i * self.columns + j]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        debug_assert!(j < self.columns);
        &mut self.data[i * self.columns + j]
    }
}

impl TryFrom<Vec<Vec<f64>>> for Matrix {
    type Error = LinalgError;
    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, LinalgError> {
        let columns = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != columns) {
            return Err(LinalgError::Ragged);
        }
        Self::from_vec(rows.len(), columns, rows.concat())
    }
}

impl From<Matrix> for Vec<Vec<f64>> {
    fn from(matrix: Matrix) -> Self {
        (0..matrix.rows).map(|i| matrix.row(i).to_vec()).collect()
    }
}
