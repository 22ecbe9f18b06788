//! Models and data for the tests.

use rand::RngExt;
use sepset_core::random::stream;
use sepset_core::{Estimator, Family, Fit, FitOptions, Ml, Model, Moments, Scatter};
use sepset_graph::Graph;
use sepset_linalg::Matrix;
use sepset_mag::{Ancestral, AncestralModel};
use serde_json::json;

pub const EVERYTHING: FitOptions =
    FitOptions { coefficients: true, standard_errors: true, diagnostics: true };

/// A random linear DAG, some of whose vertices are latent and whose last ones are selected on.
pub fn random_model(observed: usize, latent: usize, selection: usize, seed: u64) -> AncestralModel {
    let (size, mut random) = (observed + latent + selection, stream(seed, 7));
    let names: Vec<String> = (0..size).map(|vertex| format!("v{vertex:02}")).collect();
    let mut edges = Vec::new();
    for (from, to) in (0..size).flat_map(|to| (0..to).map(move |from| (from, to))) {
        if random.random_bool((3.0 / size as f64).min(0.5)) {
            let value = random.random_range(0.4..0.9) * if random.random() { 1.0 } else { -1.0 };
            edges.push(json!({"from": names[from], "to": names[to], "value": value}));
        }
    }
    let variables: Vec<_> = names.iter().map(|name| json!({"name": name})).collect();
    let latent: Vec<_> = names.iter().step_by(2).take(latent).collect();
    let selection = &names[size - selection..];
    let saved =
        json!({"variables": variables, "edges": edges, "latent": latent, "selection": selection});
    AncestralModel::load(&saved).unwrap()
}

/// A model with one value on all the edges of a graph.
pub fn model_of(graph: &str, value: f64, latent: &[&str]) -> AncestralModel {
    let edges = graph.parse::<Graph>().unwrap().named_edges();
    let edges =
        edges.iter().map(|e| json!({"from": e.from, "to": e.to, "type": e.symbol, "value": value}));
    AncestralModel::load(&json!({"edges": edges.collect::<Vec<_>>(), "latent": latent})).unwrap()
}

pub fn sample(model: &AncestralModel, rows: usize, seed: u64) -> Moments {
    Ml.estimate(&model.sample(rows, seed).unwrap(), Scatter::Pooled).unwrap()
}

/// The moments of `n` rows that have exactly the model's covariance.
pub fn population(model: &AncestralModel, n: f64) -> Moments {
    let names = model.schema().empty_graph().names();
    Moments::from_covariance(names, model.covariance(), n).unwrap()
}

/// The matrix that was given to lavaan and ggm, for 200 rows.
pub fn reference_moments() -> Moments {
    let covariance = Matrix::from_fn(6, 6, |i, j| {
        let (i, j) = (i as f64, j as f64);
        (1.0 + i) * (1.0 + j) * (0.6f64.powf((i - j).abs()) + 0.2 * i.cos() * j.cos())
    });
    Moments::from_covariance(["a", "b", "c", "d", "e", "f"], covariance, 200.0).unwrap()
}

pub fn fit_text(moments: &Moments, graph: &str) -> Fit {
    Ancestral::mag().fit(moments, &graph.parse().unwrap(), EVERYTHING).unwrap()
}

/// The number of ends at which two graphs differ.
pub fn mark_errors(found: &Graph, truth: &Graph) -> usize {
    let ends = (0..truth.len()).flat_map(|a| (0..truth.len()).map(move |b| (a, b)));
    let mark = |graph: &Graph, a, b| graph.edge(a, b).map(|edge| edge.at_to);
    ends.filter(|&(a, b)| mark(found, a, b) != mark(truth, a, b)).count()
}
