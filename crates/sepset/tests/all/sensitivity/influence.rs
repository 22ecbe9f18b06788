//! Influence against brute force: editing the file, reading it again, and fitting or searching anew.

use approx::assert_abs_diff_eq;
use sepset::graph::{Edge, Graph, NamedEdge};
use sepset::io::ReadOptions;
use sepset::study::influence::GraphChange;
use sepset::study::{Influence, InfluenceOptions, influence};
use sepset::{FitOptions, Pipeline, Table};

use super::{PENGUINS, backward, counts, table};

/// The penguins after an edit of each data row, which is counted from 1.
fn edited(options: &ReadOptions, edit: impl Fn(usize, &str) -> Option<String>) -> Table {
    let lines = PENGUINS.lines().enumerate();
    let lines =
        lines.filter_map(|(row, line)| if row == 0 { Some(line.into()) } else { edit(row, line) });
    table(&lines.collect::<Vec<_>>().join("\n"), options)
}

fn without(rows: &[usize], options: &ReadOptions) -> Table {
    edited(options, |row, line| (!rows.contains(&row)).then(|| line.into()))
}

fn select(pipeline: &Pipeline, table: &Table) -> Graph {
    pipeline.search(&pipeline.moments(table).unwrap()).unwrap().graph
}

fn change(before: &Graph, after: &Graph) -> GraphChange {
    let only = |these: &Graph, others: &Graph| -> Vec<NamedEdge> {
        these
            .named_edges()
            .into_iter()
            .filter(|edge| !others.named_edges().contains(edge))
            .collect()
    };
    GraphChange { lost: only(before, after), gained: only(after, before) }
}

/// The deviance of a pair, from two whole fits.
fn deviance(estimator: &str, table: &Table, graph: &Graph, (from, to): (&str, &str)) -> f64 {
    let pipeline = backward("undirected", "bic", estimator);
    let (moments, mut other) = (pipeline.moments(table).unwrap(), graph.clone());
    let (a, b) = (graph.vertex(from).unwrap(), graph.vertex(to).unwrap());
    if other.remove_edge(a, b).is_none() {
        other.set_edge(Edge::undirected(a, b));
    }
    let fit = |graph| {
        pipeline.family.fit(&moments, graph, FitOptions::default()).unwrap().log_likelihood()
    };
    2.0 * (fit(graph) - fit(&other)).abs()
}

fn five_columns() -> ReadOptions {
    ReadOptions { exclude: vec!["island".into(), "sex".into()], ..Default::default() }
}

fn run(pipeline: &Pipeline, table: &Table, searches: Option<usize>) -> Influence {
    let mut options = InfluenceOptions::default();
    options.searches = searches;
    options.test_family = Some(backward("undirected", "bic", "ml").family);
    influence(pipeline, table, &options).unwrap()
}

#[test]
fn the_rows_that_move_each_test_most_are_those_of_leave_one_out() {
    let (pipeline, options) = (backward("decomposable", "bic", "ml"), five_columns());
    let whole = without(&[], &options);
    let graph = select(&pipeline, &whole);
    let rows: Vec<usize> = (0..whole.rows()).map(|row| whole.row_number(row)).collect();
    let tables: Vec<Table> = rows.iter().map(|&row| without(&[row], &options)).collect();
    let (every, screened) = (run(&pipeline, &whole, None), run(&pipeline, &whole, Some(20)));
    assert_eq!((every.every_row, screened.every_row, every.pairs.len()), (true, false, 10));
    for (pair, screened) in every.pairs.iter().zip(&screened.pairs) {
        let deviance = |table| deviance("ml", table, &graph, (&pair.from, &pair.to));
        let observed = deviance(&whole);
        assert_abs_diff_eq!(pair.test.unwrap().deviance, observed, epsilon = 1e-4);
        let mut brute: Vec<(usize, f64)> =
            rows.iter().copied().zip(tables.iter().map(deviance)).collect();
        brute.sort_by(|a, b| (b.1 - observed).abs().total_cmp(&(a.1 - observed).abs()));
        for found in [&pair.rows, &screened.rows] {
            assert_eq!(found.len(), 3);
            for (effect, &(row, expected)) in found.iter().zip(&brute) {
                assert_eq!(effect.row.row, row);
                assert_abs_diff_eq!(effect.test.deviance, expected, epsilon = 1e-4);
            }
        }
        let cell = pair.cells[0].cell.trim_start_matches("species = ");
        let rest = edited(&options, |_, line| (!line.starts_with(cell)).then(|| line.into()));
        assert_abs_diff_eq!(pair.cells[0].test.deviance, deviance(&rest), epsilon = 1e-4);
    }
}

#[test]
fn every_reported_change_happens_and_no_single_row_is_missed() {
    let (pipeline, options) = (backward("decomposable", "test", "ml"), ReadOptions::default());
    let whole = without(&[], &options);
    let (graph, found) = (select(&pipeline, &whole), run(&pipeline, &whole, None));
    let change_on = |table: &Table| change(&graph, &select(&pipeline, table));

    let each_row = (1..=344).map(|row| (row, change_on(&without(&[row], &options))));
    let brute: Vec<_> = each_row.filter(|(_, each)| *each != change(&graph, &graph)).collect();
    let reported: Vec<_> =
        found.rows.iter().map(|flip| (flip.row.row, flip.change.clone())).collect();
    assert_eq!(reported, brute);

    let flips: Vec<_> =
        found.pairs.iter().filter_map(|pair| Some((pair, pair.flip.as_ref()?))).collect();
    assert!(flips.len() > 5 && found.values.len() > 2);
    for (pair, flip) in flips {
        assert_eq!(flip.change, change_on(&without(&flip.rows, &options)));
        let flipped = if pair.present { &flip.change.lost } else { &flip.change.gained };
        assert!(flipped.iter().any(|edge| (&edge.from, &edge.to) == (&pair.from, &pair.to)));
    }
    for flip in &found.values {
        let (column, value) = (graph.vertex(&flip.column).unwrap(), flip.replacement.to_string());
        assert!(PENGUINS.lines().any(|line| line.split(',').nth(column) == Some(&value)));
        let changed = edited(&options, |row, line| {
            let fields = line.split(',').enumerate();
            let fields =
                fields.map(
                    |(at, field)| if (row, at) == (flip.row.row, column) { &*value } else { field },
                );
            Some(fields.collect::<Vec<_>>().join(","))
        });
        assert_eq!(flip.change, change_on(&changed));
    }
}

#[test]
fn a_robust_estimator_is_run_again_for_each_figure() {
    let (pipeline, options) = (backward("decomposable", "bic", "student"), five_columns());
    let whole = without(&[], &options);
    let graph = select(&pipeline, &whole);
    for pair in run(&pipeline, &whole, Some(5)).pairs {
        let rest = without(&[pair.rows[0].row.row], &options);
        let expected = deviance("student", &rest, &graph, (&pair.from, &pair.to));
        assert_abs_diff_eq!(pair.rows[0].test.deviance, expected, epsilon = 1e-4);
    }
}

#[test]
fn in_a_small_table_of_counts_the_fewest_observations_are_found() {
    let text = |cells: [usize; 4]| {
        format!(
            "a,b,count\ny,y,{}\ny,n,{}\nn,y,{}\nn,n,{}\n",
            cells[0], cells[1], cells[2], cells[3]
        )
    };
    let (pipeline, cells) = (backward("undirected", "bic", "ml"), [60, 25, 18, 22]);
    let removals = (0..7usize.pow(4)).map(|code| [0, 1, 2, 3].map(|at| code / 7usize.pow(at) % 7));
    let flips = |removed: &[usize; 4]| {
        select(&pipeline, &counts(&text([0, 1, 2, 3].map(|at| cells[at] - removed[at]))))
            .edge_count()
            == 0
    };
    let small = removals.filter(|removed| removed.iter().sum::<usize>() < 7);
    let fewest = small.filter(flips).map(|removed| removed.iter().sum::<usize>()).min().unwrap();
    let found = run(&pipeline, &counts(&text(cells)), None);
    assert!(fewest > 1);
    assert_eq!(found.pairs[0].flip.as_ref().unwrap().observations, fewest as f64);
    assert_abs_diff_eq!(found.pairs[0].critical_deviance.unwrap(), 125f64.ln(), epsilon = 1e-6);
}

#[test]
fn a_gross_outlier_costs_no_digits() {
    let options = five_columns();
    let spoiled = edited(&options, |row, line| {
        Some(if row == 1 { line.replace("3750", "3e12") } else { line.into() })
    });
    let pipeline = backward("decomposable", "bic", "ml");
    let (graph, found) = (select(&pipeline, &spoiled), run(&pipeline, &spoiled, Some(5)));
    let pair = found
        .pairs
        .iter()
        .find(|pair| (&*pair.from, &*pair.to) == ("flipper_length_mm", "body_mass_g"))
        .unwrap();
    let expected = deviance("ml", &without(&[1], &options), &graph, (&pair.from, &pair.to));
    assert_eq!((pair.rows[0].row.row, &pair.flip.as_ref().unwrap().rows), (1, &vec![1]));
    assert_abs_diff_eq!(pair.rows[0].test.deviance, expected, epsilon = 1e-4);
}
