//! The six starts of DetMCD (Hubert, Rousseeuw and Verdonck 2012), with the median absolute
//! deviation as their scale.
//!
//! Each is a rough robust correlation matrix. Its eigenvectors are kept, the spread along each is
//! estimated anew, and the half of the rows nearest to the centre in that metric is the start.

use sepset_linalg::{Matrix, SymmetricEigen, add_gram, dot, multiply};

use super::Ellipsoid;
use crate::numeric::order::{center_and_spread, ranks, spread_out};
use crate::numeric::{Panels, map_tasks};

/// The starts on rows of weight 1.
pub(crate) fn deterministic_starts(rows: &Panels) -> Vec<Ellipsoid> {
    // A variable to a row, from here on.
    let mut data = Matrix::from_fn(rows.columns(), rows.len(), |j, row| rows.get(row, j));
    standardize(&mut data);
    let norms = squared_norms(&data);
    let ranks = map_tasks(data.rows(), |j| ranks(data.row(j)));
    let ranks = Matrix::from_fn(data.rows(), data.columns(), |j, row| ranks[j][row]);
    let start = |kind: usize| {
        let scatter = match kind {
            0 => correlation(map(&data, |_, value| value / (1.0 + value * value).sqrt())),
            1 => correlation(ranks.clone()),
            2 => correlation(normal_scores(&ranks)),
            3 => gram(&map(&data, |row, value| value / norms[row].sqrt().max(1e-12))),
            4 => {
                let central = nearest_half(&norms);
                correlation(data.select(&(0..data.rows()).collect::<Vec<_>>(), &central))
            }
            _ => pairwise(&data),
        };
        let axes = SymmetricEigen::of(&scatter).map(|eigen| eigen.vectors.times(&data));
        let mut scores = axes.unwrap_or_else(|_| data.clone());
        standardize(&mut scores);
        Ellipsoid::of_rows(rows, nearest_half(&squared_norms(&scores)))
    };
    map_tasks(6, start)
}

fn map(data: &Matrix, entry: impl Fn(usize, f64) -> f64) -> Matrix {
    Matrix::from_fn(data.rows(), data.columns(), |j, row| entry(row, data[(j, row)]))
}

fn standardize(data: &mut Matrix) {
    for j in 0..data.rows() {
        let sample = spread_out(data.columns(), 400).map(|row| data[(j, row)]);
        let (center, spread) = center_and_spread(sample.collect());
        let standard = |value: f64| ((value - center) / spread).clamp(-1e100, 1e100);
        data.row_mut(j).iter_mut().for_each(|value| *value = standard(*value));
    }
}

fn squared_norms(data: &Matrix) -> Vec<f64> {
    let mut norms = vec![0.0; data.columns()];
    for j in 0..data.rows() {
        norms.iter_mut().zip(data.row(j)).for_each(|(norm, value)| *norm += value * value);
    }
    norms
}

fn nearest_half(norms: &[f64]) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..norms.len()).collect();
    rows.select_nth_unstable_by_key(norms.len() / 2, |&row| (norms[row].to_bits(), row));
    rows.truncate(norms.len() / 2 + 1);
    rows
}

/// Tukey's λ = 0.14 quantiles, which are nearly proportional to the normal ones.
fn normal_scores(ranks: &Matrix) -> Matrix {
    let count = ranks.columns();
    let power = |rank| ((rank as f64 + 2.0 / 3.0) / (count as f64 + 1.0 / 3.0)).powf(0.14);
    let powers: Vec<f64> = (0..count).map(power).collect();
    map(ranks, |_, rank| powers[rank as usize] - powers[(count as f64 - 1.0 - rank) as usize])
}

fn gram(data: &Matrix) -> Matrix {
    let mut gram = Matrix::zeros(data.rows(), data.rows());
    add_gram(1.0, data.view().transposed(), &mut gram);
    gram
}

fn correlation(mut data: Matrix) -> Matrix {
    for j in 0..data.rows() {
        let values = data.row_mut(j);
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        let scale = dot(values, values).sqrt().max(1e-100).recip();
        values.iter_mut().for_each(|value| *value *= scale);
    }
    gram(&data)
}

/// The Gnanadesikan–Kettenring covariances (s²(x + y) − s²(x − y)) / 4. Their scale s is the root
/// mean square over the rows in which both values are moderate, so that all pairs are two products.
fn pairwise(data: &Matrix) -> Matrix {
    let moderate = map(data, |_, value| f64::from(value.abs() < 2.5));
    let mut counts = Matrix::default();
    multiply(moderate.view(), moderate.view().transposed(), &mut counts);
    let products = gram(&map(data, |_, value| if value.abs() < 2.5 { value } else { 0.0 }));
    Matrix::from_fn(data.rows(), data.rows(), |i, j| products[(i, j)] / counts[(i, j)].max(1.0))
}
