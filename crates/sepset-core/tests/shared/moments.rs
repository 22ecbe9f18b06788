use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sepset_core::{Column, Error, Estimator, Ml, Moments, Scatter, Table};

type Row = (u8, u8, f64, f64);

fn table(rows: &[Row], offset: f64) -> Table {
    Table::from_columns([
        ("a", Column::Discrete(rows.iter().map(|row| row.0.to_string()).collect())),
        ("x", Column::Continuous(rows.iter().map(|row| row.2 + offset).collect())),
        ("b", Column::Discrete(rows.iter().map(|row| row.1.to_string()).collect())),
        ("y", Column::Continuous(rows.iter().map(|row| row.3).collect())),
    ])
    .unwrap()
}

/// Compares each cell with the sums over its rows, where `cell_of` names the cell of a row.
fn assert_sums(moments: &Moments, rows: &[Row], cell_of: impl Fn(&Row) -> String) {
    let mut pooled = 0.0;
    for (cell, levels) in moments.cells.iter().enumerate() {
        let members: Vec<&Row> = rows
            .iter()
            .filter(|row| cell_of(row) == moments.schema.describe_cell(levels))
            .collect();
        let count = members.len() as f64;
        let mean =
            |value: fn(&Row) -> f64| members.iter().map(|row| value(row)).sum::<f64>() / count;
        let (mean_x, mean_y) = (mean(|row| row.2), mean(|row| row.3));
        let product: f64 = members.iter().map(|row| (row.2 - mean_x) * (row.3 - mean_y)).sum();
        assert_eq!(moments.counts[cell], count);
        assert_abs_diff_eq!(moments.means[(cell, 1)], mean_y, epsilon = 1e-12);
        assert_abs_diff_eq!(
            moments.cell_scatters.as_ref().unwrap()[cell][(0, 1)],
            product,
            epsilon = 1e-5
        );
        pooled += product;
    }
    assert_eq!(moments.n(), rows.len() as f64);
    assert_abs_diff_eq!(moments.scatter[(1, 0)], pooled, epsilon = 1e-5);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whole_streamed_and_marginal_moments_are_the_sums_over_rows(
        rows in prop::collection::vec((0..3u8, 0..2u8, -1.0..1.0, -1.0..1.0), 1..60),
        batch in 1..20usize,
        offset in prop::sample::select(vec![0.0, 1e9]),
    ) {
        let full_cell = |row: &Row| format!("a = {}, b = {}", row.0, row.1);
        let whole = Moments::of(&table(&rows, offset), Scatter::PerCell);
        assert_sums(&whole, &rows, full_cell);
        assert_sums(&whole.margin(&[1, 3, 2]).unwrap(), &rows, |row| format!("b = {}", row.1));
        let mut accumulator = Ml.accumulator(Scatter::PerCell).unwrap();
        rows.chunks(batch).for_each(|rows| accumulator.add(&table(rows, offset)).unwrap());
        assert_sums(&accumulator.finish().unwrap(), &rows, full_cell);
    }
}

#[test]
fn a_count_stands_for_repeated_rows() {
    let rows = [(0, 0, 0.3, 1.0), (0, 0, -0.5, 0.2), (1, 0, 0.9, 0.4), (1, 1, 0.1, 0.1)];
    let counted = table(&rows, 0.0).with_weights(vec![2.0, 3.0, 1.0, 0.0]).unwrap();
    let repeated = [0, 0, 1, 1, 1, 2].map(|row| rows[row]);
    assert_sums(&Moments::of(&counted, Scatter::PerCell), &repeated, |row| {
        format!("a = {}, b = {}", row.0, row.1)
    });
}

#[test]
fn useless_columns_are_named() {
    let check = |last: fn(usize, f64, f64) -> f64| {
        let column = |value: &dyn Fn(usize, f64, f64) -> f64| {
            Column::Continuous(
                (0..20).map(|row| value(row, (row as f64).sin(), (row as f64).sqrt())).collect(),
            )
        };
        let group = Column::Discrete((0..20).map(|row| (row % 3).to_string()).collect());
        let noise = column(&|row, _, _| (3.0 * row as f64).cos());
        let columns = [
            ("group", group),
            ("x", column(&|_, x, _| x)),
            ("noise", noise),
            ("y", column(&|_, _, y| y)),
            ("last", column(&last)),
        ];
        Moments::of(&Table::from_columns(columns).unwrap(), Scatter::Pooled).check()
    };
    let collinear_with = |outcome| match outcome {
        Err(Error::Collinear { column, others }) if column == "last" => others,
        other => panic!("{other:?}"),
    };
    assert!(check(|_, x, y| x * y).is_ok());
    assert!(matches!(check(|_, _, _| 0.1), Err(Error::Constant(name)) if name == "last"));
    assert_eq!(collinear_with(check(|_, x, y| 1e6 * (2.0 * x - y) + 7.0)), ["x", "y"]);
    assert_eq!(collinear_with(check(|row, _, _| (row % 3) as f64)), ["group"]);
}
