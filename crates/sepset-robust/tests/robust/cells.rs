//! Suspect cells.

use sepset_robust::{Estimator, Matrix, Moments, Robust, Scatter, Table};

use crate::data::{mentions, mixed, normal, repeated, robust};

fn trimmed(table: &Table) -> Moments {
    Robust { trim_cells: true, ..Robust::default() }.estimate(table, Scatter::Pooled).unwrap()
}

fn names(moments: &Moments) -> Vec<&str> {
    moments.suspect_cells.iter().map(|suspect| suspect.cell.as_str()).collect()
}

fn two_way(counts: [[usize; 3]; 3]) -> Vec<[u32; 2]> {
    (0..9)
        .flat_map(|cell| vec![[cell / 3, cell % 3]; counts[cell as usize / 3][cell as usize % 3]])
        .collect()
}

fn discrete<const WIDTH: usize>(cells: &[[u32; WIDTH]]) -> Table {
    mixed(cells, Matrix::zeros(cells.len(), 0))
}

#[test]
fn a_cell_with_a_constant_is_named_and_excluded_only_on_request() {
    let cells = repeated(&[([0, 0], 150), ([0, 1], 100), ([1, 0], 90), ([1, 1], 60)]);
    let mut values = normal(400, 2, 1);
    (0..150).for_each(|row| values[(row, 1)] = -3.0);
    values[(7, 0)] = 25.0;
    let table = mixed(&cells, values);
    let kept = robust(&table);
    assert_eq!(
        (names(&kept), &kept.set_aside[..], kept.n()),
        (vec!["a = 0, b = 0"], &[7][..], 399.0)
    );
    assert_eq!(kept.suspect_cells[0].reason, "`y1` is -3 in every row");
    assert!(kept.excluded.is_empty());
    let trimmed = trimmed(&table);
    assert_eq!(
        (trimmed.n(), trimmed.excluded.len(), trimmed.suspect_cells[0].count),
        (250.0, 1, 150.0)
    );
}

#[test]
fn a_structural_zero_is_named_once_and_never_takes_most_rows() {
    let cells = two_way([[100, 100, 100], [30, 30, 30], [20, 20, 20]]);
    let mut values = normal(450, 2, 2);
    (0..300).for_each(|row| values[(row, 0)] = 0.0);
    let moments = trimmed(&mixed(&cells, values));
    assert_eq!(names(&moments), ["a = 0"]);
    assert!(moments.excluded.is_empty() && mentions(&moments.notes, &["not excluded"]));
}

#[test]
fn ties_from_rounding_make_no_suspect() {
    let cells: Vec<[u32; 1]> = (0..240).map(|row| [row / 4]).collect();
    let data = normal(240, 2, 3);
    let rounded = Matrix::from_fn(240, 2, |i, j| (0.8 * data[(i, j)]).round());
    assert!(
        (0..60).any(|cell| (1..4).all(|k| rounded[(4 * cell + k, 0)] == rounded[(4 * cell, 0)]))
    );
    assert!(robust(&mixed(&cells, rounded)).suspect_cells.is_empty());
}

#[test]
fn a_small_cell_that_carries_an_edge_is_named() {
    // The other eight cells are exactly independent, and predict 2 rows for the last.
    let moments = trimmed(&discrete(&two_way([[800, 400, 40], [400, 200, 20], [40, 20, 22]])));
    assert_eq!((names(&moments), moments.n()), (vec!["a = 2, b = 2"], 1920.0));
    assert!(moments.suspect_cells[0].reason.contains("predict 2.0 rows"));
}

#[test]
fn an_edge_that_rests_on_more_is_left_alone() {
    let spread = two_way([[800, 300, 40], [300, 300, 20], [40, 20, 22]]);
    let large = two_way([[800, 400, 40], [400, 200, 20], [40, 20, 200]]);
    let untestable = repeated(&[([0, 0], 900), ([0, 1], 40), ([1, 0], 40), ([1, 1], 20)]);
    let lacking = two_way([[800, 400, 100], [400, 200, 50], [320, 160, 2]]);
    for cells in [spread, large, untestable, lacking] {
        assert!(robust(&discrete(&cells)).suspect_cells.is_empty());
    }
}

#[test]
fn a_cell_of_two_variables_is_found_across_a_third() {
    let cells = two_way([[800, 400, 40], [400, 200, 20], [40, 20, 28]]);
    let cells: Vec<[u32; 3]> =
        cells.iter().zip(0..).map(|(&[a, b], row)| [a, b, row % 2]).collect();
    assert_eq!(names(&robust(&discrete(&cells))), ["a = 2, b = 2"]);
}

#[test]
fn a_small_cell_can_carry_an_edge_by_its_mean() {
    let cells = two_way([[400, 200, 100], [200, 100, 50], [80, 40, 20]]);
    let mut values = normal(cells.len(), 2, 4);
    assert!(robust(&mixed(&cells, values.clone())).suspect_cells.is_empty());
    (cells.len() - 20..cells.len()).for_each(|row| values[(row, 0)] += 2.5);
    assert_eq!(names(&robust(&mixed(&cells, values))), ["a = 2, b = 2"]);
}

#[test]
fn surplus_rows_are_suspect_if_their_values_come_from_other_cells() {
    let cells = two_way([[800, 400, 40], [400, 200, 20], [40, 20, 16]]);
    let with_strays = |strays: usize| {
        let mut values = normal(cells.len(), 1, 5);
        for (row, [a, b]) in cells[..cells.len() - strays].iter().enumerate() {
            values[(row, 0)] += 0.5 * f64::from(a + b);
        }
        robust(&mixed(&cells, values))
    };
    assert_eq!(names(&with_strays(14)), ["a = 2, b = 2"]);
    assert!(with_strays(0).suspect_cells.is_empty());
}
