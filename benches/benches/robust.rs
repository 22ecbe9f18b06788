//! The estimators side by side, on Gaussian and mixed rows of which a tenth are outliers.

use criterion::{BenchmarkId, Criterion, Throughput};
use rand_distr::{Distribution, StandardNormal};
use sepset::linalg::Matrix;
use sepset::random::stream;
use sepset::{Scatter, Schema, Settings, Table, Variable};

fn table(rows: usize, columns: usize, cells: u32) -> sepset::Result<Table> {
    let mut random = stream(1, 0);
    let levels: Vec<u32> = (0..cells).cycle().take(rows).collect();
    let values = Matrix::from_fn(rows, columns, |row, _| {
        let noise: f64 = StandardNormal.sample(&mut random);
        noise
            + levels.get(row).map_or(0.0, |&level| f64::from(level))
            + if row < rows / 10 { 6.0 } else { 0.0 }
    });
    let mut variables: Vec<_> =
        (0..columns).map(|j| Variable::continuous(format!("y{j}"))).collect();
    variables.extend(
        (cells > 0).then(|| Variable::discrete("group", (0..cells).map(|level| level.to_string()))),
    );
    Table::new(Schema::new(variables)?, &levels, values)
}

fn main() -> sepset::Result<()> {
    let (registry, mut criterion) =
        (sepset::registry(), Criterion::default().configure_from_args());
    let mut group = criterion.benchmark_group("estimators");
    group.sample_size(10);
    for (rows, columns, cells) in [(1000, 5, 0), (1000, 2, 9), (100_000, 10, 0), (10_000, 40, 0)] {
        let table = table(rows, columns, cells)?;
        group.throughput(Throughput::Elements(rows as u64));
        for name in registry.estimators.names() {
            let estimator = registry.estimators.make(name, &Settings::default())?;
            estimator.estimate(&table, Scatter::Pooled)?;
            let size = format!("{rows} x {columns}, {} cells", table.cells().len());
            group.bench_function(BenchmarkId::new(name, size), |bencher| {
                bencher.iter(|| estimator.estimate(&table, Scatter::Pooled));
            });
        }
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
