//! Covariance selection, and one backward search under each estimator.

use criterion::Criterion;
use rand::RngExt;
use rand_distr::StandardNormal;
use sepset::graph::Edge;
use sepset::linalg::Matrix;
use sepset::{Moments, Scatter, Settings, Table};

/// Rows in which each variable depends on the two before it.
fn banded(rows: usize, size: usize) -> Table {
    let mut generator = sepset::random::stream(1, 0);
    let mut values = Matrix::from_fn(rows, size, |_, _| generator.sample(StandardNormal));
    for row in values.as_mut_slice().chunks_exact_mut(size) {
        (2..size).for_each(|at| row[at] += 0.5 * row[at - 1] - 0.3 * row[at - 2]);
    }
    Table::continuous((0..size).map(|at| format!("x{at}")), values).expect("finite values")
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for side in [5, 20] {
        let moments = Moments::of(&banded(1000, side * side), Scatter::Pooled);
        let edges = (1..side * side).flat_map(|at| {
            [1, side]
                .into_iter()
                .filter(move |&step| step <= at)
                .map(move |step| Edge::undirected(at - step, at))
        });
        let (grid, covariance) =
            (moments.schema.empty_graph().with_edges(edges), moments.covariance());
        criterion.bench_function(
            &format!("covariance selection/{side} x {side} grid"),
            |bencher| {
                bencher.iter(|| sepset::ggm::fit(&covariance, &grid).expect("an estimate"));
            },
        );
    }
    let (table, registry) = (banded(1000, 12), sepset::registry());
    for estimator in registry.estimators.names() {
        let mut settings = Settings::default();
        (settings.estimator, settings.strategy) = (estimator.into(), Some("backward".into()));
        let pipeline = registry.pipeline(&settings).expect("known names");
        criterion.bench_function(&format!("backward search/{estimator}"), |bencher| {
            bencher.iter(|| pipeline.select(&table).expect("a selection"));
        });
    }
    criterion.final_summary();
}
