//! Maximised likelihoods, and the ways in which there is none.

use approx::assert_abs_diff_eq;
use rand::RngExt;
use sepset_cg::{Formula, Interaction, fit_formula, test_homogeneity};
use sepset_core::{
    CellPattern, Column, Error, Family, FitOptions, Moments, Scatter, Status, Table,
};

use crate::brute_force::{all_cells, facial_set, maximize, of_graph, rank};
use crate::cases::{self, any_graph, any_table, fit, generator, graph, moments, typed};

#[test]
fn random_graphs_reach_the_maximum_on_the_full_table() {
    let mut compared = [0; 2];
    for seed in 0..120 {
        let (generator, heterogeneous) = (&mut generator(seed), seed % 3 == 0);
        let table = any_table(generator, if heterogeneous { 400 } else { 60 }, 0.5);
        let graph = any_graph(generator, &table, 0.55);
        let Ok(fit) = fit(&moments(&table), &graph, heterogeneous) else { continue };
        let (schema, statistics) =
            (table.schema(), of_graph(table.schema(), &graph, heterogeneous));
        let cells = facial_set(&table, &graph, &all_cells(schema));
        assert_eq!(fit.parameters(), statistics.len() as f64 - 1.0, "seed {seed}");
        assert!(
            (fit.log_likelihood() - maximize(&table, &statistics, &cells)).abs() < 1e-5,
            "seed {seed}"
        );
        let boundary = cells.len() < all_cells(schema).len();
        assert_eq!(
            fit.status,
            if boundary { Status::Boundary } else { Status::Converged },
            "seed {seed}"
        );
        let densities: f64 = fit.model.log_densities(&table).unwrap().iter().sum();
        assert_abs_diff_eq!(densities, fit.log_likelihood(), epsilon = 1e-5);
        compared[usize::from(boundary)] += 1;
    }
    assert!(compared[0] > 70 && compared[1] > 5, "{compared:?}");
}

#[test]
fn junction_trees_agree_with_the_full_table() {
    for seed in 0..6 {
        let table = cases::table(&mut generator(seed), &[2, 3, 2, 2, 2, 2], 2, 300, 0.4);
        let graph = graph(&table, "a -- b -- c -- x0 -- d -- e -- f -- x1 -- a; b -- e");
        let fit = fit(&moments(&table), &graph, seed % 2 == 0).unwrap();
        let statistics = of_graph(table.schema(), &graph, seed % 2 == 0);
        assert_abs_diff_eq!(
            fit.log_likelihood(),
            maximize(&table, &statistics, &all_cells(table.schema())),
            epsilon = 1e-5
        );
    }
}

#[test]
fn counts_need_not_be_whole() {
    let generator = &mut generator(3);
    let table = cases::table(generator, &[2, 3], 2, 50, 0.3);
    let table =
        table.with_weights((0..50).map(|_| generator.random_range(0.01..0.6)).collect()).unwrap();
    let graph = graph(&table, "a -- x0 -- x1 -- b");
    let expected =
        maximize(&table, &of_graph(table.schema(), &graph, true), &all_cells(table.schema()));
    assert_abs_diff_eq!(
        fit(&moments(&table), &graph, true).unwrap().log_likelihood(),
        expected,
        epsilon = 1e-6
    );
}

#[test]
fn an_excluded_cell_leaves_the_sample_space() {
    for seed in 0..40 {
        let generator = &mut generator(seed);
        let all = cases::table(generator, &[3, 2, 2], 2, 200, 0.2);
        let pattern = CellPattern([(0, 2), (1, 1), (2, 0)][..2 + seed as usize % 2].to_vec());
        let kept: Vec<usize> =
            (0..200).filter(|&row| !pattern.matches(all.schema(), all.levels(row))).collect();
        let table = all.select_rows(&kept);
        let (graph, mut moments, mut cells) =
            (any_graph(generator, &table, 0.5), moments(&table), all_cells(table.schema()));
        cells.retain(|cell| !pattern.matches(table.schema(), cell));
        moments.excluded.push(pattern);
        let (fit, statistics) =
            (fit(&moments, &graph, false).unwrap(), of_graph(table.schema(), &graph, false));
        assert!(
            (fit.log_likelihood() - maximize(&table, &statistics, &cells)).abs() < 1e-4,
            "seed {seed}"
        );
        let rank_of = |columns: &[usize]| {
            rank(statistics.iter().filter(|statistic| statistic.columns == columns), &cells)
        };
        assert_eq!(fit.summary.parameters.counts, rank_of(&[]) - 1.0, "seed {seed}");
        assert_eq!(fit.summary.parameters.means, rank_of(&[0]) + rank_of(&[1]), "seed {seed}");
        let drawn = fit.model.sample(300, 1).unwrap();
        assert!(drawn.cells().iter().all(|cell| cells.contains(&cell.to_vec())));
    }
}

fn with_values(table: &Table, value: impl Fn(usize, usize) -> f64) -> Table {
    let levels: Vec<u32> = (0..table.rows()).flat_map(|row| table.levels(row).to_vec()).collect();
    let values = sepset_linalg::Matrix::from_fn(table.rows(), table.values().columns(), value);
    Table::new(table.schema().clone(), &levels, values).unwrap()
}

#[test]
fn location_and_scale_change_only_the_jacobian() {
    let table = cases::table(&mut generator(5), &[2, 3], 3, 200, 0.3);
    let graph = graph(&table, "a -- x0 -- x1 -- x2 -- b -- a");
    let moved =
        with_values(&table, |row, j| [1e-9, 1e9, 2.0][j] * (table.values()[(row, j)] + 1e6));
    for heterogeneous in [false, true] {
        let [plain, moved] =
            [&table, &moved].map(|table| fit(&moments(table), &graph, heterogeneous).unwrap());
        assert_abs_diff_eq!(
            plain.log_likelihood(),
            moved.log_likelihood() + 200.0 * 2f64.ln(),
            epsilon = 1e-5
        );
        assert_abs_diff_eq!(&plain.strengths[..], &moved.strengths[..], epsilon = 1e-5);
    }
}

#[test]
fn nearly_collinear_columns_converge() {
    let table = cases::table(&mut generator(8), &[2, 2], 4, 200, 0.3);
    let values = table.values();
    let table =
        with_values(&table, |row, j| values[(row, 0)] + 0.03 * f64::from(j > 0) * values[(row, j)]);
    let graph = graph(&table, "a -- x0 -- x1 -- x2 -- x3 -- x0; b -- x2");
    let fit = fit(&moments(&table), &graph, false).unwrap();
    assert_eq!(fit.status, Status::Converged);
    let expected =
        maximize(&table, &of_graph(table.schema(), &graph, false), &all_cells(table.schema()));
    assert_abs_diff_eq!(fit.log_likelihood(), expected, epsilon = 1e-4);
}

#[test]
fn a_cell_too_small_for_its_variance_is_named() {
    let table = typed(&[("site", "aaabbbc")], &[1.0, 2.0, 4.0, 3.0, 5.0, 9.0, 7.0]);
    let graph = graph(&table, "site -- x");
    let error = fit(&moments(&table), &graph, true).unwrap_err();
    assert!(matches!(error, Error::NoMle(_)));
    assert!(
        error.to_string().contains("site = c") && error.to_string().contains("has 1 row"),
        "{error}"
    );
    let smaller = fit(&moments(&table), table.schema().empty_graph(), true).unwrap();
    assert!(smaller.deviance.is_none() && smaller.notes[0].contains("site = c"));
    assert!(fit(&moments(&table), &graph, false).unwrap().deviance.is_some());
}

#[test]
fn an_unbounded_likelihood_is_found_although_every_margin_is_regular() {
    // x is exactly the sum of an effect of a and an effect of b.
    let table =
        typed(&[("a", "00110011"), ("b", "01010101")], &[0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0]);
    let formula = Formula::parse("ab/ax,bx/x", table.schema()).unwrap();
    let error = fit_formula(&moments(&table), &formula, FitOptions::default()).unwrap_err();
    assert!(matches!(&error, Error::NoMle(reason) if reason.contains("`x`")), "{error}");
}

#[test]
fn the_test_of_homogeneity_is_bartletts_likelihood_ratio() {
    let table = typed(&[("a", "000111")], &[-1.0, 0.0, 1.0, 2.0, 5.0, 8.0]);
    let test = test_homogeneity(&moments(&table), &graph(&table, "a -- x")).unwrap();
    let expected = 6.0 * (20.0f64 / 6.0).ln() - 3.0 * (2.0f64 / 3.0).ln() - 3.0 * 6f64.ln();
    assert_abs_diff_eq!(test.deviance, expected, epsilon = 1e-10);
    assert_eq!(test.df, 1.0);
    assert!(
        test_homogeneity(&Moments::of(&table, Scatter::Pooled), &graph(&table, "a -- x")).is_err()
    );
}

#[test]
fn graphs_outside_the_class_are_refused() {
    let table = cases::table(&mut generator(1), &[2, 2], 1, 30, 0.0);
    let decomposable = Interaction { decomposable: true, heterogeneous: false };
    let refusal = |text| {
        decomposable
            .fit(&moments(&table), &graph(&table, text), FitOptions::default())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("a -- x0 -- b").contains("not decomposable"));
    assert!(refusal("a --> x0").contains("a --> x0"));
}

#[test]
fn strengths_are_partial_correlations_or_match_the_deviance() {
    let numbers = |values: [f64; 4]| Column::Continuous(values.to_vec());
    let table = Table::from_columns([
        ("x", numbers([1.0, 2.0, 3.0, 4.0])),
        ("y", numbers([4.0, 2.0, 3.0, 1.0])),
    ])
    .unwrap();
    assert_abs_diff_eq!(
        fit(&moments(&table), &graph(&table, "x -- y"), false).unwrap().strengths[0],
        -0.8,
        epsilon = 1e-12
    );
    // Here it is the point-biserial correlation.
    let table = typed(&[("a", "0011")], &[1.0, 3.0, 2.0, 4.0]);
    assert_abs_diff_eq!(
        fit(&moments(&table), &graph(&table, "a -- x"), false).unwrap().strengths[0],
        0.2f64.sqrt(),
        epsilon = 1e-12
    );
}
