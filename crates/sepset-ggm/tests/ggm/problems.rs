//! Seeded graphs and covariance matrices.

use rand::RngExt;
use rand_distr::StandardNormal;
use sepset_core::random::stream;
use sepset_graph::{Edge, Graph};
use sepset_linalg::{Matrix, add_gram};

pub fn vertices(size: usize) -> Graph {
    Graph::new((0..size).map(|vertex| format!("x{vertex}"))).unwrap()
}

pub fn random_graph(size: usize, density: f64, seed: u64) -> Graph {
    let (empty, mut generator) = (vertices(size), stream(seed, 0));
    empty.with_edges(empty.completed().edges().filter(|_| generator.random_bool(density)))
}

pub fn cycle(size: usize) -> Graph {
    vertices(size).with_edges((0..size).map(|vertex| Edge::undirected(vertex, (vertex + 1) % size)))
}

/// The mean squares and products of rows that share one factor with this loading.
pub fn covariance(size: usize, rows: usize, loading: f64, seed: u64) -> Matrix {
    let mut generator = stream(seed, 1);
    let mut normal = move || generator.sample::<f64, _>(StandardNormal);
    let factor: Vec<f64> = (0..rows).map(|_| normal()).collect();
    let data = Matrix::from_fn(rows, size, |row, column| {
        (1 + column % 3) as f64 * (loading * factor[row] + normal())
    });
    let mut covariance = Matrix::zeros(size, size);
    add_gram(1.0 / rows as f64, data.view(), &mut covariance);
    covariance
}
