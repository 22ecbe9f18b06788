//! Models whose full table could never be stored.

use approx::assert_abs_diff_eq;
use rand::RngExt;
use rand_distr::StandardNormal;
use sepset_cg::{CELL_LIMIT, CgModel, Formula, fit_formula};
use sepset_core::{Column, Error, Family, FitOptions, Model, Moments, Scatter, Status, Table};
use sepset_graph::{Edge, Graph};

use crate::cases::{family, fit, generator};

/// A Markov chain in which every third variable is continuous, and the others binary.
fn chain(variables: usize, rows: usize) -> (Table, Graph) {
    let (generator, mut last) = (&mut generator(1), vec![0.0; rows]);
    let columns = (0..variables).map(|index| {
        last.iter_mut()
            .for_each(|value| *value = 0.7 * *value + generator.sample::<f64, _>(StandardNormal));
        if index % 3 == 2 {
            return (format!("v{index}"), Column::Continuous(last.clone()));
        }
        last.iter_mut().for_each(|value| *value = value.signum());
        (format!("v{index}"), Column::Discrete(last.iter().map(f64::to_string).collect()))
    });
    let table = Table::from_columns(columns).unwrap();
    let graph =
        table.schema().empty_graph().with_edges((1..variables).map(|b| Edge::undirected(b - 1, b)));
    (table, graph)
}

#[test]
fn a_cycle_through_eighty_factors_fits_samples_and_saves() {
    let (table, mut graph) = chain(120, 1000);
    graph.set_edge(Edge::undirected(0, 119));
    let options = FitOptions { coefficients: true, standard_errors: true, diagnostics: false };
    let fit = family(false).fit(&Moments::of(&table, Scatter::Pooled), &graph, options).unwrap();
    assert_eq!(
        (fit.status, fit.parameters(), fit.deviance),
        (Status::Converged, 80.0 + 2.0 * 40.0 + 120.0, None)
    );
    assert!(
        fit.coefficients
            .iter()
            .flat_map(|table| &table.coefficients)
            .all(|one| one.standard_error.is_some())
    );
    let saved = fit.model.save().unwrap();
    assert!(saved.to_string().len() < 50_000);
    let model = CgModel::load(&saved).unwrap();
    assert_abs_diff_eq!(
        model.log_densities(&table).unwrap().iter().sum::<f64>(),
        fit.log_likelihood(),
        epsilon = 1e-6
    );
    // The likelihood equations: the edge that closes the cycle has its observed margin.
    let [observed, drawn] = [table, model.sample(40_000, 1).unwrap()].map(|rows| {
        let rows = rows.select_variables(&[0, 119]).unwrap();
        (0..rows.rows())
            .map(|row| (f64::from(rows.levels(row)[0]) - 0.5) * rows.values()[(row, 0)])
            .sum::<f64>()
            / rows.n()
    });
    assert_abs_diff_eq!(observed, drawn, epsilon = 0.012);
}

#[test]
fn a_complete_graph_needs_only_the_occupied_cells() {
    let (table, _) = chain(105, 200);
    let table = table.select_variables(table.schema().discrete()).unwrap();
    let fit = fit(
        &Moments::of(&table, Scatter::Pooled),
        &table.schema().empty_graph().completed(),
        false,
    )
    .unwrap();
    assert_abs_diff_eq!(fit.log_likelihood(), -200.0 * 200f64.ln(), epsilon = 1e-8);
    assert_eq!((fit.status, fit.df.total()), (Status::Boundary, 0.0));
}

#[test]
fn a_model_that_needs_too_large_a_table_is_refused_with_the_limit() {
    let (table, graph) = chain(60, 500);
    let star = graph
        .with_edges(table.schema().discrete().iter().map(|&factor| Edge::undirected(factor, 2)));
    let error = fit(&Moments::of(&table, Scatter::Pooled), &star, false).unwrap_err();
    assert!(
        matches!(&error, Error::TooLarge(reason) if reason.contains(&CELL_LIMIT.to_string())),
        "{error}"
    );
}

#[test]
fn a_slow_model_with_thousands_of_parameters_converges() {
    // Nearly determined by each other, the three factors make plain IPS crawl.
    let (generator, levels, rows) = (&mut generator(2), 32, 32 * 32 * 32);
    let factor = |stride: usize| {
        Column::Discrete((0..rows).map(|row| format!("{:02}", row / stride % levels)).collect())
    };
    let table = Table::from_columns([
        ("a", factor(1)),
        ("b", factor(levels)),
        ("c", factor(levels * levels)),
    ])
    .unwrap();
    let weight = |row| {
        let [a, b, c] = [0, 1, 2].map(|at| table.levels(row)[at]);
        let agreements = [a == b, b == c, a == c].into_iter().filter(|&same| same).count();
        (4.0 * agreements as f64).exp()
    };
    let noise: Vec<f64> = (0..levels * levels).map(|_| generator.random_range(0.5..2.0)).collect();
    let weights = (0..rows).map(|row| weight(row) * noise[row % noise.len()]).collect();
    let moments = Moments::of(&table.clone().with_weights(weights).unwrap(), Scatter::Pooled);
    let fit = fit_formula(
        &moments,
        &Formula::parse("ab,bc,ac", table.schema()).unwrap(),
        FitOptions::default(),
    )
    .unwrap();
    // The weights have no three-way interaction, so the fit is perfect.
    assert_eq!(fit.status, Status::Converged);
    assert_abs_diff_eq!(fit.deviance.unwrap(), 0.0, epsilon = 1e-4);
}
