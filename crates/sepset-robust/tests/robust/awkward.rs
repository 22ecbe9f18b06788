//! Tables that are tiny, tied, sparse or degenerate.

use rand::RngExt;
use sepset_core::random::stream;
use sepset_core::{Error, Settings};
use sepset_robust::{Matrix, Moments, Scatter, Table, detector};

use crate::data::{estimators, mixed, normal, table};

fn awkward(seed: u64) -> Table {
    let mut random = stream(seed, 0);
    let rows = [2, 3, 5, 8, 13, 30, 70][random.random_range(0..7)];
    let columns = random.random_range(0..7);
    let levels = [(); 2].map(|()| [2, 3, 40][random.random_range(0..3)]);
    let cells: Vec<[u32; 2]> =
        (0..rows).map(|_| levels.map(|levels| random.random_range(0..levels))).collect();
    let kinds: Vec<u32> = (0..columns).map(|_| random.random_range(0..9)).collect();
    let data = normal(rows, columns, seed);
    let values = Matrix::from_fn(rows, columns, |i, j| match (kinds[j], data[(i, j)]) {
        (0, z) => z.round(),
        (1, z) => (z - 0.5).max(0.0),
        (2, z) if z > 1.3 => 1e40 * z,
        (3, z) => f64::from(cells[i][0]) * z,
        (4, z) if z < 0.7 => data[(i, 0)],
        (_, z) => z,
    });
    let first = if columns == 0 { 0 } else { random.random_range(0..3) };
    let table =
        mixed(&cells, values).select_variables(&(first..columns + 2).collect::<Vec<_>>()).unwrap();
    match random.random_range(0..5) {
        0 => table
            .with_weights((0..rows).map(|_| f64::from(random.random_range(0..4u32))).collect())
            .unwrap(),
        1 => table
            .with_weights((0..rows).map(|_| (4.0 * random.random::<f64>() - 2.0).exp()).collect())
            .unwrap(),
        _ => table,
    }
}

#[test]
fn nothing_panics_or_gives_nan_and_robust_answers_wherever_ml_does() {
    for seed in 0..1200 {
        let (table, scatter) =
            (awkward(seed), [Scatter::Pooled, Scatter::PerCell][seed as usize % 2]);
        let usable = Moments::of(&table, scatter).check().is_ok();
        for estimator in estimators() {
            let name = estimator.name();
            match estimator.estimate(&table, scatter) {
                Ok(moments) => {
                    let factors = moments.calibration.factors;
                    let numbers =
                        [moments.scatter.as_slice(), moments.means.as_slice(), &[factors.total()]]
                            .concat();
                    assert!(
                        numbers.iter().all(|number| number.is_finite()),
                        "{name}, seed {seed}: {numbers:?}"
                    );
                    assert!(moments.check().is_ok(), "{name}, seed {seed}");
                }
                Err(error) => assert!(
                    !(usable && ["robust", "mrcd"].contains(&name)),
                    "{name}, seed {seed}: {error}"
                ),
            }
        }
        let mut settings = Settings::default();
        settings.estimator = ["ml", "robust", "student", "mrcd", "mcd"][seed as usize % 5].into();
        if let Ok(outliers) = detector(&settings).unwrap().outliers(&table, scatter) {
            for row in outliers.every_row(&table) {
                let blamed = row.blame.iter().flat_map(|blame| [blame.expected, blame.share]);
                let mut numbers = [row.distance, row.classical_distance, row.p_value]
                    .into_iter()
                    .flatten()
                    .chain(blamed);
                assert!(numbers.all(f64::is_finite), "seed {seed}: {row:?}");
            }
        }
    }
}

#[test]
fn a_constant_or_collinear_column_is_named() {
    let data = normal(60, 3, 1);
    let with = |third: fn(&[f64]) -> f64| {
        table(Matrix::from_fn(60, 3, |i, j| if j == 2 { third(data.row(i)) } else { data[(i, j)] }))
    };
    let (constant, collinear) = (with(|_| 0.1), with(|row| row[0] - 3.0 * row[1]));
    for estimator in estimators() {
        let mut settings = Settings::default();
        settings.estimator = estimator.name().into();
        let errors = |table| {
            [
                estimator.estimate(table, Scatter::Pooled).err(),
                detector(&settings).unwrap().outliers(table, Scatter::Pooled).err(),
            ]
        };
        for error in errors(&constant) {
            assert!(matches!(&error, Some(Error::Constant(name)) if name == "y2"), "{error:?}");
        }
        for error in errors(&collinear) {
            assert!(
                matches!(&error, Some(Error::Collinear { column, .. }) if column == "y2"),
                "{error:?}"
            );
        }
    }
}
