//! Fitting and searching CG interaction models.

use criterion::Criterion;
use rand::RngExt;
use rand_distr::StandardNormal;
use sepset::cg::Interaction;
use sepset::graph::Edge;
use sepset::{Column, Family, FitOptions, Moments, Scatter, Settings, Table, random};

/// The moments of a chain of binary and then continuous variables.
fn chain(binary: usize, continuous: usize, rows: usize) -> Moments {
    let (mut generator, mut last) = (random::stream(1, 0), vec![0.0; rows]);
    let columns = (0..binary + continuous).map(|index| {
        last.iter_mut()
            .for_each(|value| *value = 0.6 * *value + generator.sample::<f64, _>(StandardNormal));
        if index >= binary {
            return (format!("x{index}"), Column::Continuous(last.clone()));
        }
        last.iter_mut().for_each(|value| *value = value.signum());
        (format!("a{index}"), Column::Discrete(last.iter().map(f64::to_string).collect()))
    });
    Moments::of(&Table::from_columns(columns).expect("the columns agree"), Scatter::PerCell)
}

fn cycles(criterion: &mut Criterion) {
    for (binary, continuous) in [(3, 7), (40, 20)] {
        let (moments, size) = (chain(binary, continuous, 3000), binary + continuous);
        let cycle = moments
            .schema
            .empty_graph()
            .with_edges((0..size).map(|a| Edge::undirected(a, (a + 1) % size)));
        for (name, heterogeneous) in [("homogeneous", false), ("heterogeneous", true)] {
            let family = Interaction { decomposable: false, heterogeneous };
            criterion.bench_function(
                &format!("cg/{name} cycle/{binary} + {continuous}"),
                |bencher| {
                    bencher.iter(|| {
                        family.fit(&moments, &cycle, FitOptions::default()).expect("it has an MLE")
                    });
                },
            );
        }
    }
}

fn searches(criterion: &mut Criterion) {
    for (binary, continuous, strategy) in
        [(3, 7, "backward"), (10, 0, "backward"), (40, 20, "default")]
    {
        let moments = chain(binary, continuous, 3000);
        for class in ["decomposable", "undirected"] {
            let mut settings = Settings::default();
            (settings.class, settings.strategy) = (class.into(), Some(strategy.into()));
            let pipeline =
                sepset::registry().pipeline(&settings).expect("the names are registered");
            criterion.bench_function(
                &format!("cg/{strategy} {class}/{binary} + {continuous}"),
                |bencher| {
                    bencher.iter(|| pipeline.search(&moments).expect("the start has an MLE"));
                },
            );
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    cycles(&mut criterion);
    searches(&mut criterion);
    criterion.final_summary();
}
