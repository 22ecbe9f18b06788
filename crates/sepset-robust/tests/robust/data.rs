//! Seeded data, and plain versions of what the library computes cleverly.

use rand_distr::{Distribution, StandardNormal};
use sepset_core::random::stream;
use sepset_core::{Schema, Variable};
use sepset_linalg::{Cholesky, dot};
use sepset_robust::{Estimator, Matrix, Mcd, Moments, Mrcd, Robust, Scatter, Student, Table};

/// Independent standard normal columns.
pub fn normal(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut random = stream(seed, 77);
    Matrix::from_fn(rows, columns, |_, _| StandardNormal.sample(&mut random))
}

/// Normal columns, each correlated with the one before, whose first rows are moved by `shift`.
pub fn contaminated(rows: usize, columns: usize, bad: usize, shift: f64, seed: u64) -> Matrix {
    let mut data = normal(rows, columns, seed);
    for row in 0..rows {
        (1..columns).for_each(|j| data[(row, j)] += 0.7 * data[(row, j - 1)]);
        data[(row, 0)] += if row < bad { shift } else { 0.0 };
    }
    data
}

/// A table with the columns `y0`, `y1` and so on.
pub fn table(values: Matrix) -> Table {
    mixed(&vec![[]; values.rows()], values)
}

/// The same with the factors `a`, `b` and so on, whose levels are `0`, `1` and so on.
pub fn mixed<const WIDTH: usize>(cells: &[[u32; WIDTH]], values: Matrix) -> Table {
    let factor = |position: usize| {
        let last = cells.iter().map(|cell| cell[position]).max().unwrap_or(0);
        Variable::discrete(
            &"abcdefgh"[position..=position],
            (0..=last).map(|level| level.to_string()),
        )
    };
    let numbers = (0..values.columns()).map(|j| Variable::continuous(format!("y{j}")));
    let schema = Schema::new((0..WIDTH).map(factor).chain(numbers).collect()).unwrap();
    Table::new(schema, cells.as_flattened(), values).unwrap()
}

/// Each cell, repeated its number of times.
pub fn repeated<const WIDTH: usize>(counts: &[([u32; WIDTH], usize)]) -> Vec<[u32; WIDTH]> {
    counts.iter().flat_map(|&(cell, count)| vec![cell; count]).collect()
}

pub fn estimators() -> [Box<dyn Estimator>; 4] {
    [
        Box::new(Robust::default()),
        Box::new(Mcd::default()),
        Box::new(Mrcd::default()),
        Box::new(Student::default()),
    ]
}

pub fn robust(table: &Table) -> Moments {
    Robust::default().estimate(table, Scatter::Pooled).unwrap()
}

/// The mean and the covariance, with divisor n − 1, of these rows.
pub fn mean_and_covariance(data: &Matrix, rows: &[usize]) -> (Vec<f64>, Matrix) {
    let n = rows.len() as f64;
    let mean: Vec<f64> = (0..data.columns())
        .map(|j| rows.iter().map(|&row| data[(row, j)]).sum::<f64>() / n)
        .collect();
    let product = |i, j| {
        rows.iter().map(|&row| (data[(row, i)] - mean[i]) * (data[(row, j)] - mean[j])).sum::<f64>()
    };
    let covariance = Matrix::from_fn(mean.len(), mean.len(), |i, j| product(i, j) / (n - 1.0));
    (mean, covariance)
}

pub fn log_det(data: &Matrix, rows: &[usize]) -> f64 {
    Cholesky::of(&mean_and_covariance(data, rows).1).unwrap().log_det()
}

pub fn squared_distance(row: &[f64], mean: &[f64], covariance: &Matrix) -> f64 {
    let residual: Vec<f64> = row.iter().zip(mean).map(|(value, mean)| value - mean).collect();
    dot(&residual, &Cholesky::of(covariance).unwrap().inverse().times_vector(&residual))
}

pub fn mentions(notes: &[String], words: &[&str]) -> bool {
    notes.iter().any(|note| words.iter().all(|word| note.contains(word)))
}
