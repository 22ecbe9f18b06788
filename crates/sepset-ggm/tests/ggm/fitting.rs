use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sepset_core::Status;
use sepset_ggm::{GgmError, fit};
use sepset_graph::{Edge, Graph};
use sepset_linalg::{Cholesky, Matrix};

use crate::problems::{covariance, cycle, random_graph, vertices};

/// The estimate is the only positive definite matrix with these properties.
fn assert_is_the_estimate(observed: &Matrix, graph: &Graph) {
    let fitted = fit(observed, graph).unwrap();
    assert_eq!(fitted.status, Status::Converged);
    let factor = Cholesky::of(&fitted.precision).unwrap();
    assert_abs_diff_eq!(fitted.log_det_covariance, -factor.log_det(), epsilon = 1e-5);
    let inverse = factor.inverse();
    for (i, j) in (0..graph.len()).flat_map(|i| (0..graph.len()).map(move |j| (i, j))) {
        let tolerance = 1e-6 * (observed[(i, i)] * observed[(j, j)]).sqrt();
        assert_abs_diff_eq!(fitted.covariance[(i, j)], inverse[(i, j)], epsilon = tolerance);
        if i == j || graph.adjacent(i, j) {
            assert_abs_diff_eq!(inverse[(i, j)], observed[(i, j)], epsilon = tolerance);
        } else {
            assert_eq!(fitted.precision[(i, j)], 0.0);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_likelihood_equations_hold(size in 1..14usize, density in 0.0..1.0, loading in 0.0..4.0, seed: u64) {
        assert_is_the_estimate(&covariance(size, 30, loading, seed), &random_graph(size, density, seed));
    }
}

#[test]
fn they_hold_where_the_factor_is_sparse() {
    assert_is_the_estimate(&covariance(200, 400, 1.0, 1), &random_graph(200, 0.02, 1));
    assert_is_the_estimate(&covariance(60, 200, 1.0, 2), &random_graph(60, 0.3, 2));
}

#[test]
fn they_hold_on_nearly_collinear_data() {
    for seed in 0..10 {
        assert_is_the_estimate(&covariance(9, 100, 300.0, seed), &cycle(9));
        assert_is_the_estimate(&covariance(12, 100, 100.0, seed), &random_graph(12, 0.5, seed));
    }
}

#[test]
fn they_hold_with_fewer_rows_than_variables() {
    assert_is_the_estimate(&covariance(50, 6, 0.5, 3), &cycle(50));
}

#[test]
fn an_unbounded_likelihood_names_its_variables() {
    let names = |count| vertices(count).names().to_vec();
    assert_eq!(
        fit(&covariance(4, 3, 0.0, 1), &vertices(4).completed()).unwrap_err(),
        GgmError::NoMle(names(4))
    );
    let mut nearly_complete = vertices(8).completed();
    for vertex in [0, 2, 4, 6] {
        nearly_complete.remove_edge(vertex, vertex + 1);
    }
    assert_eq!(
        fit(&covariance(8, 3, 0.0, 1), &nearly_complete).unwrap_err(),
        GgmError::NoMle(names(8))
    );
}

#[test]
fn an_arrow_is_refused_by_name() {
    let error =
        fit(&Matrix::identity(2), &vertices(2).with_edges([Edge::directed(1, 0)])).unwrap_err();
    assert_eq!(error, GgmError::NotUndirected("x1 --> x0".into()));
}
