//! Weighted sums of 1, x and xxᵀ, to which rows can be added and from which they can be taken.

use pulp::{Arch, Simd, WithSimd};
use sepset_linalg::Matrix;

use super::{CHUNK, Panels, map_chunks, map_tasks};

/// Rows are gathered this many at a time, so that their products run on cached memory.
const BLOCK: usize = 64;

/// The lower triangle of Σ w (1, x)(1, x)ᵀ.
#[derive(Clone, Debug)]
pub(crate) struct Sums {
    products: Matrix,
}

impl Sums {
    pub fn new(columns: usize) -> Self {
        Self { products: Matrix::zeros(columns + 1, columns + 1) }
    }

    /// The sums over all rows, each with the `weight` and `values` given for it.
    pub fn of<Values: Iterator<Item = f64>>(
        rows: &Panels,
        weight: impl Fn(usize) -> f64 + Sync,
        values: impl Fn(usize) -> Values + Sync,
    ) -> Self {
        let part = |first: usize| {
            let weighted = (first..rows.len().min(first + CHUNK)).map(|row| (row, weight(row)));
            let mut part = Self::new(rows.columns());
            part.add(&weighted.filter(|pair| pair.1 > 0.0).collect::<Vec<_>>(), &values);
            part
        };
        let mut sums = Self::new(rows.columns());
        sums.absorb(map_chunks(rows.len(), part));
        sums
    }

    fn absorb(&mut self, parts: Vec<Self>) {
        parts.iter().for_each(|part| self.products.add_scaled(1.0, &part.products));
    }

    pub fn columns(&self) -> usize {
        self.products.rows() - 1
    }

    #[inline]
    pub fn weight(&self) -> f64 {
        self.products[(0, 0)]
    }

    #[inline]
    pub fn mean(&self, column: usize) -> f64 {
        self.products[(column + 1, 0)] / self.weight()
    }

    /// The sum of squares about the origin.
    #[inline]
    pub fn square(&self, column: usize) -> f64 {
        self.products[(column + 1, column + 1)]
    }

    /// The sum of products about the mean, for j ≤ i.
    #[inline]
    pub fn centered(&self, i: usize, j: usize) -> f64 {
        self.products[(i + 1, j + 1)] - self.products[(i + 1, 0)] * self.mean(j)
    }

    /// The sums of products about the mean.
    pub fn scatter(&self) -> Matrix {
        Matrix::from_fn(self.columns(), self.columns(), |i, j| self.centered(i.max(j), i.min(j)))
    }

    /// Adds several lists of rows in parallel.
    pub fn add_lists(&mut self, lists: &[&[(usize, f64)]], rows: &Panels) {
        let part = |list: usize| {
            let mut part = Self::new(self.columns());
            part.add(lists[list], |row| rows.row(row));
            part
        };
        self.absorb(map_tasks(lists.len(), part));
    }

    /// Adds each listed row with its weight, which is negative to take the row out.
    pub fn add<Values: Iterator<Item = f64>>(
        &mut self,
        rows: &[(usize, f64)],
        values: impl Fn(usize) -> Values,
    ) {
        let mut columns = vec![[0.0; BLOCK]; self.products.rows().next_multiple_of(4)];
        columns[0] = [1.0; BLOCK];
        for block in rows.chunks(BLOCK) {
            let mut weights = [0.0; BLOCK];
            for (k, &(row, weight)) in block.iter().enumerate() {
                weights[k] = weight;
                columns[1..].iter_mut().zip(values(row)).for_each(|(to, value)| to[k] = value);
            }
            let weights = &weights[..block.len().next_multiple_of(8)];
            Arch::new().dispatch(Gram { columns: &columns, weights, sums: &mut self.products });
        }
    }
}

/// The weighted products of one block's columns, four at a time.
struct Gram<'a> {
    columns: &'a [[f64; BLOCK]],
    weights: &'a [f64],
    sums: &'a mut Matrix,
}

impl WithSimd for Gram<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let weights = S::as_simd_f64s(self.weights).0;
        for i in 0..self.sums.rows() {
            let left = &S::as_simd_f64s(&self.columns[i]).0[..weights.len()];
            let targets = self.sums.row_mut(i)[..=i].chunks_mut(4);
            for (targets, right) in targets.zip(self.columns.as_chunks::<4>().0) {
                let mut sums = [simd.splat_f64s(0.0); 4];
                for (k, (&weight, &left)) in weights.iter().zip(left).enumerate() {
                    let weighted = simd.mul_f64s(weight, left);
                    for (sum, right) in sums.iter_mut().zip(right) {
                        *sum = simd.mul_add_e_f64s(weighted, S::as_simd_f64s(right).0[k], *sum);
                    }
                }
                for (target, sum) in targets.iter_mut().zip(sums) {
                    *target += simd.reduce_sum_f64s(sum);
                }
            }
        }
    }
}
