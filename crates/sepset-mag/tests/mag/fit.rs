//! The maximum, against its definition and against ggm.

use approx::assert_abs_diff_eq;
use sepset_core::{
    Column, Error, Estimator, Family, FitOptions, Ml, Model, Moments, Scatter, Status, Table,
};
use sepset_graph::{Graph, Mag};
use sepset_linalg::{Cholesky, Matrix};
use sepset_mag::{Ancestral, AncestralModel, Maximizer};

use crate::support::*;

#[test]
fn all_three_edge_types_give_the_deviance_of_ggm() {
    let fit =
        fit_text(&reference_moments(), "a -- b; b -- c; c -- d; d -- a; a -> e; c -> f; e <-> f");
    assert_abs_diff_eq!(fit.deviance.unwrap(), 111.563_764_2, epsilon = 1e-6);
    assert_eq!((fit.df.total(), fit.parameters()), (8.0, 19.0));
}

#[test]
fn the_mag_of_a_hidden_variable_model_reproduces_its_covariance() {
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 0..60 {
        let model = random_model(8, 3, seed as usize % 3, seed);
        let (mag, moments) = (model.to_mag().unwrap(), population(&model, 1000.0));
        let fit = Ancestral::mag().fit(&moments, &mag, EVERYTHING).unwrap();
        assert!(fit.deviance.unwrap() < 1e-6, "seed {seed}: {:?}", fit.deviance);
        assert!(fit.residuals.iter().all(|pair| pair.residual.abs() < 1e-5));
        assert_eq!(fit.independences.len() as f64, fit.df.total());
        assert!(fit.independences.iter().all(|one| one.partial_correlation.unwrap().abs() < 1e-9));
        kinds.extend(mag.edges().map(|edge| edge.symbol()));
    }
    assert_eq!(kinds.len(), 3);
}

#[test]
fn the_likelihood_is_the_sum_of_the_densities_and_no_parameter_improves_it() {
    for seed in 0..6 {
        // Another model's graph, so that the fit is poor.
        let graph = random_model(6, 3, 1, seed).to_mag().unwrap();
        let table = random_model(6, 3, 1, seed + 100).sample(60, seed).unwrap();
        let moments = Ml.estimate(&table, Scatter::Pooled).unwrap();
        let fit = Ancestral::mag().fit(&moments, &graph, FitOptions::default()).unwrap();
        let likelihood =
            |model: &dyn Model| model.log_densities(&table).unwrap().iter().sum::<f64>();
        assert_abs_diff_eq!(likelihood(&*fit.model), fit.log_likelihood(), epsilon = 1e-6);
        for (edge, step) in (0..graph.edge_count()).flat_map(|edge| [(edge, 1e-3), (edge, -1e-3)]) {
            let mut saved = fit.model.save().unwrap();
            let value = &mut saved["edges"][edge]["value"];
            *value = (value.as_f64().unwrap() + step).into();
            assert!(likelihood(&AncestralModel::load(&saved).unwrap()) < fit.log_likelihood());
        }
    }
}

#[test]
fn the_maximizers_agree() {
    for seed in 0..20 {
        let model = random_model(12, 5, 0, seed);
        let (mag, moments) = (model.to_mag().unwrap(), sample(&model, 300, seed));
        let [icf, direct] = [Maximizer::Icf, Maximizer::Direct].map(|maximizer| {
            Ancestral::mag()
                .with_maximizer(maximizer)
                .fit(&moments, &mag, FitOptions::default())
                .unwrap()
        });
        assert_eq!((icf.status, direct.status), (Status::Converged, Status::Converged));
        assert_abs_diff_eq!(icf.log_likelihood(), direct.log_likelihood(), epsilon = 1e-7);
    }
}

/// Two regressions with errors that are almost equal, on which ICF takes tiny steps.
#[test]
fn the_direct_maximizer_takes_over_where_icf_stalls() {
    let graph = "x -> a; y -> b; a <-> b";
    let mut saved = model_of(&format!("{graph}; u -> x; u -> y"), 0.99999, &[]).save().unwrap();
    for variable in saved["variables"].as_array_mut().unwrap() {
        if variable["name"] == "y" || variable["name"] == "x" {
            variable["variance"] = 1e-5.into();
        }
    }
    let moments = sample(&AncestralModel::load(&saved).unwrap(), 200, 1);
    let [icf, auto] = [Maximizer::Icf, Maximizer::Auto].map(|maximizer| {
        let family = Ancestral::mag().with_maximizer(maximizer);
        family.fit(&moments, &graph.parse().unwrap(), FitOptions::default()).unwrap()
    });
    assert_eq!((icf.status, auto.status), (Status::OutOfIterations, Status::Converged));
    assert!(auto.log_likelihood() > icf.log_likelihood());
}

/// In seemingly unrelated regressions the profile likelihood of the slopes is −n/2 log det of the
/// residuals' covariance, which a grid can search.
#[test]
fn the_highest_of_several_maxima_is_found() {
    let mut rivalled = 0;
    for seed in 0..150 {
        let moments = sample(&model_of("x -> b; y -> a; a <-> b; x <-> y", 0.7, &[]), 6, seed);
        let fit = fit_text(&moments, "x -> a; y -> b; a <-> b");
        if !fit.notes.iter().any(|note| note.contains("several maxima")) {
            continue;
        }
        rivalled += 1;
        let [x, y, a, b] = ["x", "y", "a", "b"].map(|name| moments.schema.variable(name).unwrap());
        let s = moments.covariance();
        let determinant = |u: f64, v: f64| {
            let first = s[(a, a)] - 2.0 * u * s[(a, x)] + u * u * s[(x, x)];
            let second = s[(b, b)] - 2.0 * v * s[(b, y)] + v * v * s[(y, y)];
            first * second - (s[(a, b)] - u * s[(x, b)] - v * s[(a, y)] + u * v * s[(x, y)]).powi(2)
        };
        let slopes = fit.model_as::<AncestralModel>().unwrap().coefficients();
        let grid = || (-200..200).map(|step| f64::from(step) / 40.0);
        let lowest =
            grid().flat_map(|u| grid().map(move |v| (u, v))).map(|(u, v)| determinant(u, v));
        assert!(
            determinant(slopes[(a, x)], slopes[(b, y)]) <= lowest.fold(f64::MAX, f64::min),
            "seed {seed}"
        );
    }
    assert!(rivalled >= 5, "{rivalled}");
}

#[test]
fn units_do_not_matter() {
    let (moments, graph) = (reference_moments(), "a -- b; b -> c; c <-> d; d <-> e; a -> f");
    let scale = |j: usize| 10f64.powi(40 * j as i32 - 100);
    let covariance = Matrix::from_fn(6, 6, |i, j| moments.scatter[(i, j)] * scale(i) * scale(j));
    let scaled =
        Moments::from_covariance(moments.schema.empty_graph().names(), covariance, 200.0).unwrap();
    let (plain, scaled) = (fit_text(&moments, graph), fit_text(&scaled, graph));
    assert_abs_diff_eq!(plain.deviance.unwrap(), scaled.deviance.unwrap(), epsilon = 1e-7);
    assert_abs_diff_eq!(plain.strengths[..], scaled.strengths[..], epsilon = 1e-6);
    let pairs = plain.coefficients.iter().zip(&scaled.coefficients).take(3);
    for (one, other) in pairs.flat_map(|(a, b)| a.coefficients.iter().zip(&b.coefficients)) {
        let z = [one, other].map(|c| c.estimate / c.standard_error.unwrap());
        assert_abs_diff_eq!(z[0], z[1], epsilon = 1e-4);
    }
}

#[test]
fn a_pag_is_fitted_through_a_member() {
    for seed in 0..20 {
        let model = random_model(8, 3, seed as usize % 2, seed);
        let (mag, moments) = (model.to_mag().unwrap(), sample(&model, 200, seed));
        let fit =
            |graph: &Graph| Ancestral::dag().fit(&moments, graph, FitOptions::default()).unwrap();
        let (of_mag, of_pag) = (fit(&mag), fit(&mag.to_pag()));
        assert_abs_diff_eq!(of_mag.log_likelihood(), of_pag.log_likelihood(), epsilon = 1e-6);
        assert!(Mag::new(of_pag.graph).unwrap().is_equivalent_to(&mag).unwrap());
    }
}

#[test]
fn a_graph_that_is_not_maximal_is_fitted_as_given() {
    let graph = "a <-> b; b <-> c; c <-> d; b -> d; c -> a";
    let given = fit_text(&reference_moments(), graph);
    let completed = fit_text(&reference_moments(), &format!("{graph}; a <-> d"));
    assert!(given.notes[0].contains("not maximal") && completed.notes.is_empty());
    assert!(given.log_likelihood() < completed.log_likelihood() - 1e-3);
    assert_eq!(given.df.total(), completed.df.total() + 1.0);
}

#[test]
fn a_sparse_graph_is_fitted_to_fewer_rows_than_variables() {
    let edges: Vec<String> = (0..15).map(|k| format!("x{k} -> y{k}; y{k} <-> z{k}")).collect();
    let moments = sample(&model_of(&edges.join(";"), 0.5, &[]), 20, 1);
    let fit = fit_text(&moments, &edges.join(";"));
    assert_eq!((fit.status, fit.deviance), (Status::Converged, None));
    assert!(Cholesky::of(&fit.model_as::<AncestralModel>().unwrap().covariance()).is_ok());

    let crowded: Vec<String> = (0..15).map(|k| format!("x{k} -> z0; y{k} -> z0")).collect();
    let refused = Ancestral::mag().fit(&moments, &crowded.join(";").parse().unwrap(), EVERYTHING);
    assert!(matches!(refused, Err(Error::NoMle(reason)) if reason.contains("`z0`")));
}

#[test]
fn bad_graphs_and_discrete_columns_are_refused_by_name() {
    let message = |moments: &Moments, graph: &str| {
        Ancestral::mag().fit(moments, &graph.parse().unwrap(), EVERYTHING).unwrap_err().to_string()
    };
    assert!(message(&reference_moments(), "a -> b; b -> c; a <-> c").contains("a --> b --> c"));
    let sex = Column::Discrete(["f", "m", "m", "f"].map(String::from).into());
    let table =
        Table::from_columns([("sex", sex), ("size", Column::Continuous(vec![1.0, 2.0, 4.0, 3.0]))]);
    let refusal = message(&Ml.estimate(&table.unwrap(), Scatter::Pooled).unwrap(), "sex -> size");
    assert!(refusal.contains("`sex`") && refusal.contains("--class undirected"));
}
