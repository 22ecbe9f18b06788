use sepset_robust::{Estimator, Matrix, Moments, Robust, Scatter};

use crate::data::{contaminated, mentions, mixed, normal, repeated, robust, table};

#[test]
fn clean_data_usually_give_exactly_the_ml_answer() {
    let cells = repeated(&[([0], 150), ([1], 60), ([2], 6), ([3], 2), ([4], 1)]);
    let same = |seed: &u64| {
        let table = mixed(&cells, contaminated(cells.len(), 3, 150, 3.0, *seed));
        robust(&table) == Moments::of(&table, Scatter::Pooled)
    };
    let count = (0..200).filter(same).count();
    assert!((180..200).contains(&count), "{count}");
}

#[test]
fn gross_outliers_go_and_take_hardly_a_good_row_with_them() {
    for (n, p, bad) in [(60, 2, 6), (1000, 5, 400), (400, 20, 80), (20_000, 3, 6000)] {
        let set_aside = robust(&table(contaminated(n, p, bad, 40.0, 1))).set_aside;
        assert_eq!(set_aside[..bad], (0..bad).collect::<Vec<_>>());
        assert!(set_aside.len() <= bad + 4, "{} of {n}", set_aside.len());
    }
}

#[test]
fn a_rare_cell_far_from_the_others_is_kept() {
    let cells = repeated(&[([0], 5), ([1], 400), ([2], 300)]);
    assert!(robust(&mixed(&cells, contaminated(705, 2, 5, 50.0, 2))).set_aside.is_empty());
}

#[test]
fn outliers_that_rule_a_small_cell_are_still_found() {
    let cells = repeated(&[([0], 500), ([1], 400), ([2], 3), ([3], 1), ([4], 2)]);
    let mut values = normal(cells.len(), 2, 3);
    let bad: Vec<usize> = (0..900).step_by(5).chain([900, 901, 903, 904]).collect();
    bad.iter().for_each(|&row| values[(row, 0)] = 1000.0);
    let set_aside = robust(&mixed(&cells, values)).set_aside;
    assert!(bad.iter().all(|row| set_aside.contains(row)));
    assert!(!set_aside.contains(&902) && !set_aside.contains(&905));
}

#[test]
fn cells_with_their_own_covariances_are_judged_by_them() {
    let cells = repeated(&[([0], 400), ([1], 100), ([2], 8)]);
    let mut values = normal(cells.len(), 2, 4);
    (400..508).for_each(|row| values.row_mut(row).iter_mut().for_each(|value| *value *= 8.0));
    values[(3, 1)] = 9.0;
    let table = mixed(&cells, values);
    assert!(robust(&table).set_aside.len() > 50);
    let moments = Robust::default().estimate(&table, Scatter::PerCell).unwrap();
    assert_eq!(moments.set_aside, [3]);
    let scatters = moments.cell_scatters.unwrap();
    assert!(scatters[1][(0, 0)] / 100.0 > 40.0 * scatters[0][(0, 0)] / 399.0);
}

#[test]
fn a_zero_inflated_column_is_left_out_but_checked_for_gross_errors() {
    let mut values = contaminated(500, 3, 5, 20.0, 5);
    (0..500).for_each(|row| {
        values[(row, 2)] = if row % 5 == 0 { 40.0 + values[(row, 2)] } else { 0.0 }
    });
    values[(100, 2)] = 9999.0;
    let moments = robust(&table(values));
    assert_eq!(moments.set_aside, [0, 1, 2, 3, 4, 100]);
    assert!(mentions(&moments.notes, &["`y2` was left out", "80%"]), "{:?}", moments.notes);
}

#[test]
fn an_exact_fit_raises_the_coverage() {
    let mut values = contaminated(400, 3, 8, 30.0, 6);
    let offset = |row: usize| if row < 180 { values[(row, 2)].sin().signum() } else { 0.0 };
    let offsets: Vec<f64> = (0..400).map(offset).collect();
    (0..400).for_each(|row| values[(row, 2)] = values[(row, 1)] + offsets[row]);
    let moments = robust(&table(values));
    assert!(
        mentions(&moments.notes, &["raised to 0.75", "55% of the rows have `y2` = 0 + 1·`y1`"]),
        "{:?}",
        moments.notes
    );
    assert_eq!(moments.set_aside[..8], [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_sparse_table_is_judged_within_the_factor_that_matters() {
    let cells: Vec<[u32; 3]> = (0..200).map(|row| [row / 10, row % 2, row % 10 / 2]).collect();
    let mut values = normal(200, 2, 7);
    (0..200).for_each(|row| values[(row, 0)] += 20.0 * f64::from(cells[row][1]));
    values[(10, 0)] += 20.0;
    let moments = robust(&mixed(&cells, values));
    assert_eq!(moments.set_aside, [10]);
    assert!(mentions(&moments.notes, &["within the cells of `b`."]), "{:?}", moments.notes);
}

#[test]
fn skewed_data_get_a_warning() {
    let data = normal(600, 4, 8);
    let skewed = Matrix::from_fn(600, 4, |i, j| (1.2 * data[(i, j)]).exp());
    assert!(mentions(&robust(&table(skewed)).notes, &["skewness or unequal covariances"]));
    assert!(robust(&table(data)).notes.is_empty());
}

#[test]
fn counts_stand_for_repeated_rows() {
    let cells = repeated(&[([0], 90), ([1], 60)]);
    let table = mixed(&cells, contaminated(150, 2, 9, 15.0, 9));
    let counts: Vec<f64> = (0..150).map(|row| (row % 3) as f64).collect();
    let rows: Vec<usize> = (0..150).flat_map(|row| vec![row; row % 3]).collect();
    let (expanded, counted) =
        (robust(&table.select_rows(&rows)), robust(&table.with_weights(counts).unwrap()));
    assert_eq!(counted.set_aside[..6], [1, 2, 4, 5, 7, 8]);
    assert_eq!(counted.counts, expanded.counts);
    approx::assert_relative_eq!(
        counted.scatter.as_slice(),
        expanded.scatter.as_slice(),
        epsilon = 1e-8
    );
}
