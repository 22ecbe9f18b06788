//! The level of the small-sample tests.

use approx::assert_abs_diff_eq;
use rand::RngExt;
use rand_distr::StandardNormal;
use sepset_core::{Change, Column, Constraints, Family, Move, Needs, Table};
use sepset_graph::Graph;

use crate::cases::{self, family, generator, graph, moments, typed};

fn test(table: &Table, graph: &Graph, (a, b): (usize, usize), heterogeneous: bool) -> Change {
    let (moments, unconstrained) = (moments(table), Constraints::default());
    let scorer = family(heterogeneous).scorer(&moments, &unconstrained, graph).unwrap();
    scorer.evaluate(&Move::delete(a, b), Needs::exact(1)).unwrap()
}

/// A 4 × 3 design with a variable that depends on nothing.
fn noise(seed: u64, rows_per_cell: usize) -> Table {
    let (generator, rows) = (&mut generator(seed), 0..12 * rows_per_cell);
    let factor = |levels: usize| {
        Column::Discrete(rows.clone().map(|row| (row % levels).to_string()).collect())
    };
    let numbers =
        Column::Continuous(rows.clone().map(|_| generator.sample(StandardNormal)).collect());
    Table::from_columns([("a", factor(4)), ("b", factor(3)), ("x", numbers)]).unwrap()
}

/// How often χ² and the small-sample test reject at a level.
fn rejections(changes: impl Iterator<Item = Change>, level: f64) -> [f64; 2] {
    let rejected: Vec<_> = changes
        .map(|change| {
            [change.test().log_p, change.exact_log_p].map(|log_p| log_p.unwrap() <= level.ln())
        })
        .collect();
    [0, 1].map(|which| {
        rejected.iter().filter(|pair| pair[which]).count() as f64 / rejected.len() as f64
    })
}

#[test]
fn the_f_test_is_the_analysis_of_variance() {
    // F = 3 on 2 and 6 degrees of freedom, whose tail is (1 + F/3)⁻³.
    let table = typed(&[("a", "000111222")], &[0.0, 1.0, 2.0, 1.0, 2.0, 3.0, 2.0, 3.0, 4.0]);
    assert_abs_diff_eq!(
        test(&table, &graph(&table, "a -- x"), (0, 1), false).exact_log_p.unwrap().exp(),
        0.125,
        epsilon = 1e-10
    );
    // r = 0.8 on 2 degrees of freedom has p = 1 − r.
    let numbers = |values: [f64; 4]| Column::Continuous(values.to_vec());
    let table = Table::from_columns([
        ("x", numbers([1.0, 2.0, 3.0, 4.0])),
        ("y", numbers([1.0, 3.0, 2.0, 4.0])),
    ])
    .unwrap();
    assert_abs_diff_eq!(
        test(&table, &graph(&table, "x -- y"), (0, 1), false).exact_log_p.unwrap().exp(),
        0.2,
        epsilon = 1e-10
    );
}

#[test]
fn the_f_test_keeps_its_level_with_three_rows_in_a_cell() {
    let changes = (0..2000)
        .map(|seed| noise(seed, 3))
        .map(|table| test(&table, &table.schema().empty_graph().completed(), (0, 2), false));
    let [chi_squared, exact] = rejections(changes, 0.05);
    assert!(chi_squared > 0.12 && (0.035..0.065).contains(&exact), "{chi_squared}, {exact}");
}

#[test]
fn the_bootstrap_keeps_its_level_with_a_variance_in_each_cell() {
    let changes = (0..300)
        .map(|seed| noise(seed, 3))
        .map(|table| test(&table, &table.schema().empty_graph().completed(), (0, 2), true));
    let [chi_squared, exact] = rejections(changes, 0.1);
    assert!(chi_squared > 0.3 && (0.05..0.15).contains(&exact), "{chi_squared}, {exact}");
}

#[test]
fn the_bootstrap_keeps_its_level_in_a_sparse_table() {
    let changes = (0..300).map(|seed| {
        let generator = &mut generator(seed);
        let mut factor = || {
            Column::Discrete((0..30).map(|_| generator.random_range(0..4u32).to_string()).collect())
        };
        let table = Table::from_columns([("a", factor()), ("b", factor())]).unwrap();
        test(&table, &graph(&table, "a -- b"), (0, 1), false)
    });
    let [chi_squared, exact] = rejections(changes, 0.1);
    assert!(chi_squared > 0.15 && (0.05..0.15).contains(&exact), "{chi_squared}, {exact}");
}

#[test]
fn the_bootstrap_agrees_with_chi_squared_in_a_cycle_with_many_rows() {
    let table = cases::table(&mut generator(11), &[2, 2], 1, 300, 0.0);
    let change = test(&table, &table.schema().empty_graph().completed(), (0, 1), false);
    let (simulated, limit) = (change.exact_log_p.unwrap(), change.test().log_p.unwrap());
    assert!(simulated != limit && (simulated - limit).abs() < 0.5, "{simulated}, {limit}");
}
