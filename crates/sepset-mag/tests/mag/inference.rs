//! Standard errors, against lavaan and against simulation.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use sepset_core::{Blocks, Calibration, Coefficient, Family, Fit};
use sepset_mag::Ancestral;

use crate::support::*;

const GRAPH: &str = "a -> b; e -> d; b -> f; d -> f; b <-> c; c <-> d; c <-> f";

fn with_errors(fit: &Fit) -> Vec<&Coefficient> {
    let all = fit.coefficients.iter().flat_map(|table| &table.coefficients);
    all.filter(|coefficient| coefficient.standard_error.is_some()).collect()
}

#[test]
fn estimates_and_standard_errors_are_lavaans() {
    let lavaan = [
        ("a --> b", 0.988079, 0.091784),
        ("e --> d", 0.427951, 0.039364),
        ("b --> f", 0.243623, 0.209959),
        ("d --> f", 0.327799, 0.100224),
        ("b <-> c", 1.964550, 0.325390),
        ("c <-> d", 4.764308, 0.725946),
        ("c <-> f", 1.968390, 0.943390),
        ("variance of a", 1.194000, 0.119400),
        ("variance of b", 2.593589, 0.259359),
        ("variance of c", 8.676308, 0.831796),
        ("variance of d", 11.561698, 1.156170),
        ("variance of e", 27.000578, 2.700058),
        ("variance of f", 33.325009, 3.332501),
    ];
    let fit = fit_text(&reference_moments(), GRAPH);
    assert_abs_diff_eq!(fit.deviance.unwrap(), 118.1836, epsilon = 1e-4);
    for (label, estimate, error) in lavaan {
        let ours = *with_errors(&fit).iter().find(|ours| ours.label == label).unwrap();
        assert_relative_eq!(ours.estimate, estimate, max_relative = 1e-4);
        assert_relative_eq!(ours.standard_error.unwrap(), error, max_relative = 1e-4);
    }
}

#[test]
fn intervals_cover_and_tests_hold_their_level() {
    const SAMPLES: usize = 1000;
    let graph = "a -- b; b -- c; c -- d; d -- a; a -> e; c -> g; e <-> f; f <-> g; e -> h; f <-> h";
    let model = model_of(graph, 0.4, &[]);
    let truth = fit_text(&population(&model, 1e12), graph);
    let truth = with_errors(&truth);
    let (mut covered, mut rejected, mut rejected_pairs) = (vec![0; truth.len()], 0, 0);
    for seed in 0..SAMPLES {
        let fit = Ancestral::mag()
            .fit(&sample(&model, 500, seed as u64), model.full_graph(), EVERYTHING)
            .unwrap();
        for (at, coefficient) in with_errors(&fit).iter().enumerate() {
            let (low, high) = coefficient.interval().unwrap();
            covered[at] += usize::from((low..high).contains(&truth[at].estimate));
        }
        rejected += usize::from(fit.test().unwrap().p_value().unwrap() < 0.05);
        rejected_pairs +=
            fit.independences.iter().filter(|one| one.test.p_value().unwrap() < 0.05).count();
    }
    println!("covered {covered:?}, rejected {rejected}, pairs {rejected_pairs}");
    assert_eq!(covered.len(), 18);
    assert!(covered.iter().all(|count| (925..=975).contains(count)), "{covered:?}");
    assert!((30..=75).contains(&rejected), "{rejected}");
    assert!((40 * 18..=62 * 18).contains(&rejected_pairs), "{rejected_pairs}");
}

#[test]
fn standard_errors_follow_the_calibration() {
    let mut moments = reference_moments();
    let plain = fit_text(&moments, GRAPH);
    moments.calibration = Calibration::scaled(Blocks::new(1.0, 1.0, 4.0));
    for (plain, wide) in with_errors(&plain).iter().zip(with_errors(&fit_text(&moments, GRAPH))) {
        assert_relative_eq!(2.0 * plain.standard_error.unwrap(), wide.standard_error.unwrap());
    }
    moments.calibration.has_limit = false;
    assert!(with_errors(&fit_text(&moments, GRAPH)).is_empty());
}

#[test]
fn each_kind_of_edge_between_two_variables_has_their_correlation_as_its_strength() {
    let moments = reference_moments();
    let s = moments.covariance();
    for graph in ["a -> b", "b -> a", "a <-> b", "a -- b"] {
        let correlation = s[(0, 1)] / (s[(0, 0)] * s[(1, 1)]).sqrt();
        assert_abs_diff_eq!(fit_text(&moments, graph).strengths[0], correlation, epsilon = 1e-7);
    }
}
