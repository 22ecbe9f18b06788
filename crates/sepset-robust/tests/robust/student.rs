use approx::assert_relative_eq;
use sepset_robust::{Estimator, Matrix, Scatter, Student};

use crate::data::{contaminated, mixed, repeated, squared_distance, table};

/// The t likelihood's maximum by the plain EM algorithm, with the divisor n − 1.
fn plain_em(data: &Matrix, df: f64) -> (Vec<f64>, Matrix) {
    let (n, p) = (data.rows(), data.columns());
    let (mut mean, mut scatter) = (vec![0.0; p], Matrix::identity(p));
    for _ in 0..300 {
        let weight = |row| {
            (df + p as f64)
                / (df
                    + squared_distance(data.row(row), &mean, &scatter) * n as f64 / (n - 1) as f64)
        };
        let weights: Vec<f64> = (0..n).map(weight).collect();
        let total =
            |term: &dyn Fn(usize) -> f64| (0..n).map(|row| weights[row] * term(row)).sum::<f64>();
        mean = (0..p).map(|j| total(&|row| data[(row, j)]) / total(&|_| 1.0)).collect();
        let product = |i, j| total(&|row| (data[(row, i)] - mean[i]) * (data[(row, j)] - mean[j]));
        scatter = Matrix::from_fn(p, p, |i, j| product(i, j) / (n - 1) as f64);
    }
    (mean, scatter)
}

#[test]
fn it_solves_the_t_likelihood_equations() {
    let data = contaminated(80, 3, 4, 15.0, 1);
    let (mean, scatter) = plain_em(&data, 4.0);
    let moments = Student::default().estimate(&table(data), Scatter::Pooled).unwrap();
    assert_relative_eq!(moments.means.row(0), &mean[..], epsilon = 1e-5);
    let mut found = moments.scatter;
    found.scale(scatter[(0, 0)] / found[(0, 0)]);
    assert_relative_eq!(found.as_slice(), scatter.as_slice(), epsilon = 1e-5);
    assert_eq!((moments.counts, moments.set_aside), (vec![80.0], vec![]));
}

#[test]
fn it_is_consistent_on_gaussian_cells() {
    let cells = repeated(&[([0], 15_000), ([1], 5000)]);
    let table = mixed(&cells, contaminated(20_000, 2, 15_000, 9.0, 2));
    let moments = Student::default().estimate(&table, Scatter::Pooled).unwrap();
    assert_eq!(moments.counts, [15_000.0, 5000.0]);
    let covariance: Vec<f64> =
        moments.scatter.as_slice().iter().map(|sum| sum / 20_000.0).collect();
    assert_relative_eq!(&covariance[..], &[1.0, 0.7, 0.7, 1.49][..], epsilon = 0.04);
}
