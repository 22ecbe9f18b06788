//! Graph algorithms on sparse graphs of growing size. Where the throughput is flat, time is linear.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rand::RngExt;
use sepset::graph::formats::{self, Format};
use sepset::graph::{AncestralGraph, Edge, Graph, Mag, undirected};
use sepset::random::stream;
use sepset::report::drawing::{self, Picture};

/// Each vertex has two random earlier parents, but for the last, which is isolated.
fn sparse_dag(size: usize) -> AncestralGraph {
    let mut rng = stream(1, size as u64);
    let children = (1..size - 1).flat_map(|child| [child; 2]);
    let edges = children.map(|child| Edge::directed(rng.random_range(0..child), child));
    let empty = Graph::new((0..size).map(|vertex| format!("v{vertex}"))).unwrap();
    AncestralGraph::new(empty.with_edges(edges)).unwrap()
}

/// Every `step`th vertex from `first`.
fn every(step: usize, first: usize, graph: &Graph) -> Vec<usize> {
    (first..graph.len() - 1).step_by(step).collect()
}

/// Times `work` on what `prepare` makes of a DAG of each size.
fn scale<T, R>(
    criterion: &mut Criterion,
    name: &str,
    sizes: &[usize],
    prepare: impl Fn(AncestralGraph) -> T,
    work: impl Fn(&T) -> R,
) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10);
    for &size in sizes {
        let input = prepare(sparse_dag(size));
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |b| {
            b.iter(|| work(black_box(&input)))
        });
    }
}

fn linear(criterion: &mut Criterion) {
    let sizes = [1_000, 10_000, 100_000];
    // The target is isolated, so the search must exhaust all that it can reach.
    let with_given = |dag: AncestralGraph| {
        // The packed graph borrows the DAG, and both must outlast this closure.
        let dag: &'static AncestralGraph = Box::leak(Box::new(dag));
        (dag.separation(), dag.len() - 1, every(10, 9, dag))
    };
    scale(criterion, "m-separation", &sizes, with_given, |(separation, last, given)| {
        separation.separated(&[0], &[*last], given)
    });
    let text =
        |dag: AncestralGraph| formats::write(&dag.into_graph().into(), Format::Tetrad).unwrap();
    scale(criterion, "parse", &sizes, text, |text| formats::parse(text));
    scale(criterion, "check", &sizes, |dag| dag, |dag| Mag::new(dag.graph().clone()));
}

fn equivalence(criterion: &mut Criterion) {
    let sizes = [200, 2_000];
    let to_mag =
        |dag: &AncestralGraph| dag.to_mag(&every(10, 5, dag), &every(200, 99, dag)).unwrap();
    scale(criterion, "to-mag", &sizes, |dag| dag, to_mag);
    scale(criterion, "to-pag", &sizes, |dag| to_mag(&dag), Mag::to_pag);
}

fn decomposition(criterion: &mut Criterion) {
    let sizes = [100, 1_000];
    scale(criterion, "atoms", &sizes, |dag| dag, |dag| undirected::atoms(dag, None));
    scale(criterion, "chordal-cover", &sizes, |dag| dag, |dag| undirected::chordal_cover(dag));
}

fn pictures(criterion: &mut Criterion) {
    let picture = |dag: AncestralGraph| [Picture::new(dag.into_graph())];
    scale(criterion, "draw", &[15, 50, 500], picture, |pictures| drawing::svg(pictures));
}

criterion_group!(benches, linear, equivalence, decomposition, pictures);
criterion_main!(benches);
