//! Sampling, predicting, saving and loading.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use sepset_cg::{CgModel, Predictions};
use sepset_core::{Error, Model, Registry, Table};
use serde_json::{Value, json};

use crate::brute_force::all_cells;
use crate::cases::{self, fit, generator, graph, moments, typed};

fn two_doses() -> Value {
    json!({
        "format": "cg",
        "variables": [{"name": "a", "levels": ["0", "1", "2"]}, {"name": "x"}],
        "covariance": [[4.0]],
        "cells": [
            {"levels": ["0"], "probability": 0.25, "mean": [10.0]},
            {"levels": ["1"], "probability": 0.75, "mean": [14.0], "covariance": [[1.0]]},
        ],
    })
}

fn normal(x: f64, mean: f64, variance: f64) -> f64 {
    (-0.5 * (x - mean).powi(2) / variance).exp() / (std::f64::consts::TAU * variance).sqrt()
}

fn fitted_cycle() -> (Table, sepset_core::Fit) {
    let table = cases::table(&mut generator(6), &[2, 3, 2, 3, 2], 2, 500, 0.3);
    let fit = fit(&moments(&table), &graph(&table, "a -- b -- c -- d -- e -- x0 -- x1 -- a"), true)
        .unwrap();
    (table, fit)
}

#[test]
fn a_typed_model_has_the_densities_and_predictions_of_bayes_rule() {
    let (model, table) =
        (CgModel::load(&two_doses()).unwrap(), typed(&[("a", "012")], &[11.0, 13.0, 12.0]));
    let densities = model.log_densities(&table).unwrap();
    assert_abs_diff_eq!(densities[0], (0.25 * normal(11.0, 10.0, 4.0)).ln(), epsilon = 1e-12);
    assert_eq!(densities[2], f64::NEG_INFINITY);

    let Predictions::Discrete(classes) = model.predict(&typed(&[], &[12.0]), "a").unwrap() else {
        panic!()
    };
    let (low, high) = (0.25 * normal(12.0, 10.0, 4.0), 0.75 * normal(12.0, 14.0, 1.0));
    assert_abs_diff_eq!(
        &classes[0].as_ref().unwrap()[..],
        &[low / (low + high), high / (low + high), 0.0][..],
        epsilon = 1e-12
    );
    assert_eq!(
        model.predict(&table, "x").unwrap(),
        Predictions::Continuous(vec![Some((10.0, 2.0)), Some((14.0, 1.0)), None])
    );
    assert_abs_diff_eq!(
        &model.residuals(&table).unwrap().as_slice()[..2],
        &[0.5, -1.0][..],
        epsilon = 1e-12
    );

    let unknown = model.log_densities(&typed(&[("a", "07")], &[1.0, 2.0])).unwrap_err().to_string();
    assert!(unknown.contains("row 2") && unknown.contains("`7`"), "{unknown}");
}

#[test]
fn a_continuous_prediction_is_the_regression_in_its_cell() {
    let (table, fit) = fitted_cycle();
    let model = fit.model_as::<CgModel>().unwrap();
    let Predictions::Continuous(predicted) = model.predict(&table, "x1").unwrap() else { panic!() };
    for row in 0..20 {
        let cell = model.cell(table.levels(row)).unwrap().unwrap();
        let slope = cell.covariance[(0, 1)] / cell.covariance[(0, 0)];
        let (mean, deviation) = predicted[row].unwrap();
        assert_abs_diff_eq!(
            mean,
            cell.mean[1] + slope * (table.values()[(row, 0)] - cell.mean[0]),
            epsilon = 1e-9
        );
        assert_abs_diff_eq!(
            deviation.powi(2),
            cell.covariance[(1, 1)] - slope * cell.covariance[(0, 1)],
            epsilon = 1e-9
        );
        let back = cell.to_canonical().unwrap().to_moments().unwrap();
        assert_relative_eq!(back.probability, cell.probability, max_relative = 1e-10);
        assert_abs_diff_eq!(&back.mean[..], &cell.mean[..], epsilon = 1e-10);
    }
}

#[test]
fn samples_have_the_models_moments() {
    let (table, fit) = fitted_cycle();
    let (model, rows) = (fit.model_as::<CgModel>().unwrap(), 100_000);
    let drawn = moments(&model.sample(rows, 3).unwrap());
    let mut total = 0.0;
    for levels in all_cells(table.schema()) {
        let Some(cell) = model.cell(&levels).unwrap() else { continue };
        total += cell.probability;
        let (expected, Some(at)) = (cell.probability * rows as f64, drawn.cells.find(&levels))
        else {
            continue;
        };
        let (count, variance) = (drawn.counts[at], cell.covariance[(1, 1)]);
        assert!((count - expected).abs() < 4.5 * expected.sqrt() + 2.0);
        assert!((drawn.means[(at, 1)] - cell.mean[1]).abs() < 4.5 * (variance / count).sqrt());
        let scatter = drawn.cell_scatters.as_ref().unwrap()[at][(1, 1)];
        assert!(
            count < 100.0 || (scatter / count / variance - 1.0).abs() < 4.5 * (2.0 / count).sqrt()
        );
    }
    assert_abs_diff_eq!(total, 1.0, epsilon = 1e-10);
}

#[test]
fn a_saved_model_loads_as_the_same_model() {
    let ((table, fit), mut registry) = (fitted_cycle(), Registry::default());
    sepset_cg::register(&mut registry);
    let text = fit.model.save().unwrap().to_string();
    let loaded = registry.load_model(&serde_json::from_str(&text).unwrap()).unwrap();
    assert_eq!(loaded.graph(), Some(fit.graph.clone()));
    assert_abs_diff_eq!(
        &loaded.log_densities(&table).unwrap()[..],
        &fit.model.log_densities(&table).unwrap()[..],
        epsilon = 1e-10
    );
    assert_eq!(
        loaded.save().unwrap().to_string(),
        CgModel::load(&loaded.save().unwrap()).unwrap().save().unwrap().to_string()
    );
}

#[test]
fn a_faulty_model_is_refused_with_the_reason() {
    for (pointer, value, expected) in [
        ("/cells/0/probability", json!(0.5), "sum to 1.25"),
        ("/cells/1/levels/0", json!("0"), "cell 2 repeats"),
        ("/cells/1/levels/0", json!("9"), "`9` is no level of `a`"),
        ("/cells/0/mean", json!([]), "cell 1 needs a `mean`"),
        ("/covariance", json!([[-1.0]]), "positive definite"),
    ] {
        let mut model = two_doses();
        *model.pointer_mut(pointer).unwrap() = value;
        let error = CgModel::load(&model).unwrap_err();
        assert!(matches!(&error, Error::BadModel(reason) if reason.contains(expected)), "{error}");
    }
    let mut later = CgModel::load(&two_doses()).unwrap().save().unwrap();
    later["version"] = json!(2);
    assert!(CgModel::load(&later).unwrap_err().to_string().contains("version 2"));
}

fn pointers(value: &Value, prefix: &str, found: &mut Vec<String>) {
    found.push(prefix.to_owned());
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, item)| pointers(item, &format!("{prefix}/{at}"), found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, &format!("{prefix}/{key}"), found))
        }
        _ => {}
    }
}

#[test]
fn a_damaged_model_is_refused_or_still_a_distribution() {
    for saved in [fitted_cycle().1.model.save().unwrap(), two_doses()] {
        let mut places = Vec::new();
        pointers(&saved, "", &mut places);
        for place in &places {
            for damage in [json!(0), json!(2), json!(6), json!(-1e300), json!([]), json!(null)] {
                let mut damaged = saved.clone();
                *damaged.pointer_mut(place).unwrap() = damage;
                if let Ok(rows) = CgModel::load(&damaged)
                    .and_then(|model| model.log_densities(&model.sample(3, 1)?))
                {
                    assert!(rows.iter().all(|density| !density.is_nan()), "{place}");
                }
            }
        }
    }
}
