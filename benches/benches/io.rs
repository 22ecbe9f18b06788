//! Reading files, the contamination study, influence and the bootstrap.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use sepset::io::{ReadOptions, read_bytes, write_csv};
use sepset::study::study::Method;
use sepset::study::{InfluenceOptions, Study, bootstrap, influence};
use sepset::{Control, Settings, Table};

fn paper() -> Study {
    Study::built_in("kuhnt-becker").unwrap().parse().unwrap()
}

fn sample(rows: usize) -> Table {
    sepset::registry().load_model(&paper().model).unwrap().sample(rows, 1).unwrap()
}

fn reading(criterion: &mut Criterion) {
    let mut text = Vec::new();
    write_csv(&sample(200_000), &mut text).unwrap();
    let options = ReadOptions { discrete: vec!["I1".into(), "I2".into()], ..Default::default() };
    let mut group = criterion.benchmark_group("read");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("csv", |bencher| {
        bencher.iter(|| read_bytes("rows", &text, &options).unwrap())
    });
}

fn sensitivity(criterion: &mut Criterion) {
    let (registry, mut study) = (sepset::registry(), paper());
    study.estimators = vec![Method::estimator("ml")];
    let mut group = criterion.benchmark_group("sensitivity");
    group.sample_size(10);
    group.bench_function("kuhnt-becker, 500 searches", |bencher| {
        bencher.iter(|| study.run(&registry, &Control::default()).unwrap());
    });

    let pipeline = registry.pipeline(&Settings::default()).unwrap();
    for rows in [10_000, 100_000] {
        group.bench_with_input(
            BenchmarkId::new("influence", rows),
            &sample(rows),
            |bencher, table| {
                bencher.iter(|| influence(&pipeline, table, &InfluenceOptions::default()).unwrap());
            },
        );
    }
    let table = sample(1000);
    let selected = pipeline.select(&table).unwrap().fit.graph;
    group.bench_function("bootstrap, 100 resamples", |bencher| {
        bencher.iter(|| bootstrap(&pipeline, &table, &selected, 100).unwrap());
    });
}

criterion_group!(benches, reading, sensitivity);
criterion_main!(benches);
