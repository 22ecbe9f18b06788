//! The factor K = L D Lᵀ of a sparse precision matrix, and the covariance from it.
//!
//! Columns are eliminated sparsely until the rest is nearly full, and that tail is factorised densely.
//! The inverse follows row by row from the last, by Lᵀ Σ = D⁻¹ L⁻¹ (Takahashi's recurrence).

use sepset_linalg::{Cholesky, Matrix, axpy};

use crate::pattern::Pattern;

pub(crate) struct SparseFactor {
    /// For each sparse column, the later rows in which L has entries, ascending.
    later: Vec<Vec<usize>>,
    /// D and Lᵀ in the rows of the sparse columns, and the upper triangle of what remains.
    work: Matrix,
    tail: Cholesky,
    tail_inverse: Matrix,
}

impl SparseFactor {
    pub fn new(pattern: &Pattern) -> Self {
        let size = pattern.size();
        let (mut later, mut inherited) = (Vec::new(), vec![Vec::new(); size]);
        for column in 0..size {
            let mut rows: Vec<usize> = std::mem::take(&mut inherited[column]);
            rows.extend(pattern.columns(column).iter().filter(|&&row| row > column));
            rows.sort_unstable();
            rows.dedup();
            if 3 * (rows.len() + 1) >= size - column {
                break;
            }
            if let Some((&parent, rest)) = rows.split_first() {
                inherited[parent].extend(rest);
            }
            later.push(rows);
        }
        let tail = Cholesky::with_tolerance(1e-14);
        Self { later, work: Matrix::zeros(size, size), tail, tail_inverse: Matrix::default() }
    }

    /// Factorises a matrix on the pattern, and gives its log determinant if it is positive definite.
    pub fn factor(&mut self, pattern: &Pattern, precision: &[f64]) -> Option<f64> {
        let (size, head) = (pattern.size(), self.later.len());
        for row in 0..size {
            let line = self.work.row_mut(row);
            match self.later.get(row) {
                Some(later) => later.iter().for_each(|&column| line[column] = 0.0),
                None => line[row..].fill(0.0),
            }
            pattern.row(precision, row).for_each(|(column, value)| line[column] = value);
        }
        let mut log_det = 0.0;
        for (column, later) in self.later.iter().enumerate() {
            let (done, rest) = self.work.as_mut_slice().split_at_mut((column + 1) * size);
            let line = &mut done[column * size..];
            let pivot = line[column];
            if !(pivot > 0.0 && pivot.is_finite()) {
                return None;
            }
            log_det += pivot.ln();
            for (at, &row) in later.iter().enumerate() {
                let (multiplier, target) =
                    (line[row] / pivot, &mut rest[(row - column - 1) * size..]);
                later[at..].iter().for_each(|&other| target[other] -= multiplier * line[other]);
                line[row] = multiplier;
            }
        }
        self.tail.factor_fn(size - head, |i, j| self.work[(head + j, head + i)]).ok()?;
        Some(log_det + self.tail.log_det())
    }

    /// The inverse of the matrix that was last factorised.
    pub fn invert(&mut self, covariance: &mut Matrix) {
        let (size, head) = (self.work.rows(), self.later.len());
        self.tail.inverse_into(&mut self.tail_inverse);
        covariance.reset(size, size);
        for row in head..size {
            covariance.row_mut(row)[head..].copy_from_slice(self.tail_inverse.row(row - head));
        }
        for (row, later) in self.later.iter().enumerate().rev() {
            let (above, below) = covariance.as_mut_slice().split_at_mut((row + 1) * size);
            let (line, multipliers) = (&mut above[row * size..], self.work.row(row));
            for &other in later {
                axpy(
                    -multipliers[other],
                    &below[(other - row - 1) * size..][row + 1..size],
                    &mut line[row + 1..],
                );
            }
            line[row] = multipliers[row].recip()
                - later.iter().map(|&other| multipliers[other] * line[other]).sum::<f64>();
            below
                .chunks_exact_mut(size)
                .zip(&line[row + 1..])
                .for_each(|(later_row, &value)| later_row[row] = value);
        }
    }
}
