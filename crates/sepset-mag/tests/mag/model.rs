//! Simulating, saving and loading.

use approx::assert_abs_diff_eq;
use sepset_core::Registry;
use sepset_mag::AncestralModel;
use serde_json::json;

use crate::support::*;

#[test]
fn selecting_on_a_common_effect_makes_its_causes_dependent() {
    let model = AncestralModel::load(&json!({
        "variables": [{"name": "a", "mean": 10}],
        "edges": [{"from": "a", "to": "s", "value": 1}, {"from": "b", "to": "s", "value": 1}],
        "selection": ["s"],
    }))
    .unwrap();
    let expected = [2.0 / 3.0, -1.0 / 3.0, -1.0 / 3.0, 2.0 / 3.0];
    assert_abs_diff_eq!(model.covariance().as_slice(), &expected[..], epsilon = 1e-12);
    assert_eq!(model.to_mag().unwrap().named_edges()[0].to_string(), "a --- b");
    assert_abs_diff_eq!(sample(&model, 20_000, 1).mean()[..], [10.0, 0.0], epsilon = 0.03);
}

#[test]
fn rows_have_the_implied_covariance() {
    let typed = model_of("a -- b; b -- c; c -> d; d <-> e; a -> e", 0.5, &[]);
    for model in [typed, random_model(6, 2, 2, 3), random_model(6, 3, 0, 4)] {
        let (implied, seen) = (model.covariance(), sample(&model, 100_000, 2).covariance());
        for (i, j) in (0..implied.rows()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let scale = (implied[(i, i)] * implied[(j, j)]).sqrt();
            assert_abs_diff_eq!(seen[(i, j)], implied[(i, j)], epsilon = 0.02 * scale);
        }
    }
}

#[test]
fn a_saved_fit_loads_through_the_registry_unchanged() {
    let mut registry = Registry::default();
    sepset_mag::register(&mut registry);
    let fit = fit_text(&reference_moments(), "a -- b; b -> c; c <-> d; d -> e");
    let saved = fit.model.save().unwrap();
    let loaded = registry.load_model(&json!({"model": saved})).unwrap();
    assert_eq!(loaded.save().unwrap(), saved);
    assert_eq!(loaded.sample(5, 1).unwrap().values(), fit.model.sample(5, 1).unwrap().values());
}

#[test]
fn faulty_models_are_refused_with_the_reason() {
    let edge =
        |from, symbol, to, value| json!({"from": from, "to": to, "type": symbol, "value": value});
    let arrow = edge("a", "-->", "b", 1.0);
    for (saved, reason) in [
        (json!({"version": 2, "edges": [arrow]}), "version 2"),
        (json!({"edge": []}), "unknown field `edge`"),
        (json!({}), "no observed variable"),
        (json!({"edges": [{"from": "a", "to": "b"}]}), "`value`"),
        (json!({"edges": [edge("a", "o->", "b", 1.0)]}), "type `o->`"),
        (json!({"edges": [edge("a", "-->", "a", 1.0)]}), "to itself"),
        (json!({"edges": [arrow, arrow]}), "earlier edge"),
        (
            json!({"edges": [arrow, edge("b", "-->", "c", 1.0), edge("c", "-->", "a", 1.0)]}),
            "cycle",
        ),
        (json!({"edges": [edge("a", "<->", "b", 1.5)]}), "`a`, `b` are not positive definite"),
        (json!({"variables": [{"name": "a", "variance": 0}]}), "not positive definite"),
        (json!({"variables": [{"name": "a", "precision": 2}]}), "give its `variance`"),
        (json!({"edges": [arrow], "latent": ["c"]}), "no variable `c`"),
        (json!({"edges": [arrow], "latent": ["a"], "selection": ["a"]}), "twice"),
        (json!({"edges": [edge("a", "-->", "b", 1e200)]}), "too large"),
    ] {
        let message = AncestralModel::load(&saved).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}
