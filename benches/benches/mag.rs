//! Fitting and searching ancestral graphs.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use sepset::graph::Graph;
use sepset::mag::{Ancestral, AncestralModel, Maximizer};
use sepset::{Estimator, Family, FitOptions, Ml, Model, Moments, Scatter, Settings};
use serde_json::json;

/// A chain in which a hidden cause joins each fifth vertex to two others, and its MAG.
fn problem(size: usize) -> (Moments, Graph) {
    let edge =
        |from: String, to: usize| json!({"from": from, "to": format!("x{to}"), "value": 0.6});
    let mut edges: Vec<_> =
        (1..size).filter(|to| to % 4 != 0).map(|to| edge(format!("x{}", to - 1), to)).collect();
    let latent: Vec<String> = (0..size / 5).map(|cause| format!("h{cause}")).collect();
    for (cause, name) in latent.iter().enumerate() {
        edges.extend([0, 5, 11].map(|step| edge(name.clone(), (5 * cause + step) % size)));
    }
    let model = AncestralModel::load(&json!({"edges": edges, "latent": latent})).unwrap();
    let moments = Ml.estimate(&model.sample(2000, 1).unwrap(), Scatter::Pooled).unwrap();
    (moments, model.to_mag().unwrap().into_graph())
}

fn fit(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("mag/fit");
    for size in [50, 100, 500] {
        let (moments, graph) = problem(size);
        for (name, maximizer) in [("icf", Maximizer::Icf), ("direct", Maximizer::Direct)] {
            let family = Ancestral::mag().with_maximizer(maximizer);
            group.bench_function(BenchmarkId::new(name, size), |bencher| {
                bencher.iter(|| family.fit(&moments, &graph, FitOptions::default()).unwrap());
            });
        }
    }
}

fn search(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("mag/search");
    group.sample_size(10);
    let moments = problem(20).0;
    for class in ["dag", "mag"] {
        let mut settings = Settings::default();
        settings.class = class.into();
        let pipeline = sepset::registry().pipeline(&settings).unwrap();
        group.bench_function(class, |bencher| bencher.iter(|| pipeline.search(&moments).unwrap()));
    }
}

criterion_group!(benches, fit, search);
criterion_main!(benches);
