//! Rows stored so that the Mahalanobis distances ‖L⁻¹(x − μ)‖² of many are computed at once.

use pulp::{Arch, Simd, WithSimd};
use rand::RngExt;
use sepset_core::random::ChaCha8Rng;
use sepset_linalg::Cholesky;

use super::{CHUNK, for_chunks, map_chunks};

/// The rows of a panel: enough to fill eight 256-bit registers.
const WIDTH: usize = 32;

/// One column of one panel.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lane([f64; WIDTH]);

/// Weighted rows, in panels that are stored by columns.
#[derive(Clone, Debug)]
pub(crate) struct Panels {
    rows: usize,
    columns: usize,
    /// The panels of each [`CHUNK`] rows.
    chunks: Vec<Vec<Lane>>,
    weights: Option<Vec<f64>>,
    total: f64,
}

impl Panels {
    /// Takes each row's `values`.
    pub fn new<Values: Iterator<Item = f64>>(
        rows: usize,
        columns: usize,
        weights: Option<Vec<f64>>,
        values: impl Fn(usize) -> Values + Sync,
    ) -> Self {
        let chunk = |first: usize| {
            let length = CHUNK.min(rows - first);
            let mut lanes = vec![Lane([0.0; WIDTH]); length.div_ceil(WIDTH) * columns];
            for row in 0..length {
                let panel = lanes[row / WIDTH * columns..][..columns].iter_mut();
                panel
                    .zip(values(first + row))
                    .for_each(|(lane, value)| lane.0[row % WIDTH] = value);
            }
            lanes
        };
        let total = weights.as_ref().map_or(rows as f64, |weights| weights.iter().sum());
        Self { rows, columns, chunks: map_chunks(rows, chunk), weights, total }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of observations.
    pub fn total(&self) -> f64 {
        self.total
    }

    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.panel(row)[column].0[row % WIDTH]
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.panel(row).iter().map(move |lane| lane.0[row % WIDTH])
    }

    #[inline]
    fn panel(&self, row: usize) -> &[Lane] {
        &self.chunks[row / CHUNK][row % CHUNK / WIDTH * self.columns..][..self.columns]
    }

    pub fn column(&self, column: usize) -> Vec<f64> {
        (0..self.rows).map(|row| self.get(row, column)).collect()
    }

    /// The weights of these rows.
    pub fn weights_of(&self, rows: &[usize]) -> Option<Vec<f64>> {
        self.weights.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect())
    }

    /// These rows, with their weights.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.gather(rows, self.weights_of(rows))
    }

    fn gather(&self, rows: &[usize], weights: Option<Vec<f64>>) -> Self {
        Self::new(rows.len(), self.columns, weights, |k| self.row(rows[k]))
    }

    /// At most `size` observations of weight 1, one from each equal stretch of the data. If there
    /// are no more than that, each row is repeated as often as it was counted.
    pub fn sample(&self, size: usize, random: &mut ChaCha8Rng) -> Self {
        let size = size.min(self.total.round() as usize);
        let rows: Vec<usize> = match &self.weights {
            None => (0..size)
                .map(|k| random.random_range(k * self.rows / size..(k + 1) * self.rows / size))
                .collect(),
            Some(weights) => {
                let (mut row, mut reached) = (0, weights[0]);
                let draw = |k: usize| {
                    let point = (k as f64 + random.random::<f64>()) * self.total / size as f64;
                    while reached <= point && row + 1 < self.rows {
                        row += 1;
                        reached += weights[row];
                    }
                    row
                };
                (0..size).map(draw).collect()
            }
        };
        self.gather(&rows, None)
    }

    /// Each row's squared distance from its centre. `centers` lists them one after another, and
    /// `cells` says which is each row's; if it is empty there is one for all.
    pub fn distances(&self, centers: &[f64], cells: &[u32], factor: &Cholesky, out: &mut Vec<f64>) {
        if out.len() != self.rows {
            *out = vec![0.0; self.rows];
        }
        for_chunks(out, &|index, out| {
            let (first, lanes) = (index * CHUNK, &self.chunks[index]);
            let cells = cells.get(first..first + out.len()).unwrap_or_default();
            Arch::new().dispatch(Distances { lanes, centers, cells, factor, out });
        });
    }
}

/// Forward substitution on a whole panel.
struct Distances<'a> {
    lanes: &'a [Lane],
    centers: &'a [f64],
    cells: &'a [u32],
    factor: &'a Cholesky,
    out: &'a mut [f64],
}

impl WithSimd for Distances<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let size = self.factor.size();
        let mut whitened = vec![Lane([0.0; WIDTH]); size];
        let panels = self.lanes.chunks_exact(size).zip(self.out.chunks_mut(WIDTH));
        for (index, (panel, out)) in panels.enumerate() {
            for (i, lane) in panel.iter().enumerate() {
                let mut rest = if self.cells.is_empty() {
                    let (mut rest, center) = (*lane, self.centers[i]);
                    rest.0.iter_mut().for_each(|value| *value -= center);
                    rest
                } else {
                    whitened[i] = *lane;
                    for (value, &cell) in whitened[i].0.iter_mut().zip(&self.cells[index * WIDTH..])
                    {
                        *value -= self.centers[cell as usize * size + i];
                    }
                    whitened[i]
                };
                let row = self.factor.row(i);
                for (earlier, &entry) in whitened.iter().zip(&row[..i]) {
                    let entry = simd.splat_f64s(-entry);
                    let vectors = S::as_mut_simd_f64s(&mut rest.0).0.iter_mut();
                    for (value, &earlier) in vectors.zip(S::as_simd_f64s(&earlier.0).0) {
                        *value = simd.mul_add_e_f64s(entry, earlier, *value);
                    }
                }
                let pivot = row[i].recip();
                rest.0.iter_mut().for_each(|value| *value *= pivot);
                whitened[i] = rest;
            }
            let mut sum = Lane([0.0; WIDTH]);
            for lane in &whitened {
                let vectors = S::as_mut_simd_f64s(&mut sum.0).0.iter_mut();
                for (sum, &value) in vectors.zip(S::as_simd_f64s(&lane.0).0) {
                    *sum = simd.mul_add_e_f64s(value, value, *sum);
                }
            }
            // `min` also replaces the NaN that an overflow can leave.
            out.iter_mut().zip(&sum.0).for_each(|(out, sum)| *out = sum.min(1e300));
        }
    }
}
