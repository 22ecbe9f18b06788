//! Local scores against whole fits, and moves against the definition of the class.

use approx::assert_abs_diff_eq;
use rand::seq::IndexedRandom;
use sepset_core::random::stream;
use sepset_core::{Aim, Constraints, Family, FitOptions, Move, MoveKind, Needs};
use sepset_graph::{Edge, Mag};
use sepset_mag::Ancestral;
use sepset_search::Bic;

use crate::support::*;

#[test]
fn every_move_scores_as_a_fresh_fit_does() {
    let (family, free) = (Ancestral::mag_with_selection_bias(), Constraints::default());
    for seed in 0..4 {
        let model = random_model(7, 3, seed as usize % 2, seed);
        let (moments, mut random) = (sample(&model, 2000, seed), stream(seed, 0));
        let mut scorer = family.scorer(&moments, &free, &model.to_mag().unwrap()).unwrap();
        for kind in [MoveKind::Add, MoveKind::Rearrange, MoveKind::Delete].repeat(8) {
            let Some(step) = scorer.moves(kind).choose(&mut random).cloned() else { continue };
            let change = scorer.evaluate(&step, Needs::default()).unwrap();
            scorer.apply(&step).unwrap();
            let fit = family.fit(
                &moments,
                &Mag::new(scorer.graph().clone()).unwrap(),
                FitOptions::default(),
            );
            let whole = fit.unwrap().summary;
            assert_abs_diff_eq!(change.after.log_likelihood, whole.log_likelihood, epsilon = 1e-6);
            assert_eq!(
                (change.after.parameters, change.after.bidirected_edges),
                (whole.parameters, whole.bidirected_edges)
            );
        }
    }
}

#[test]
fn a_deletion_that_would_leave_an_inducing_path_is_not_offered() {
    let (moments, free) = (reference_moments(), Constraints::default());
    let graph = "a <-> b; b <-> c; c <-> d; b -> d; c -> a; a <-> d"
        .parse::<sepset_graph::Graph>()
        .unwrap();
    let graph = graph.on_vertices_of(moments.schema.empty_graph()).unwrap();
    let deletions =
        Ancestral::mag().scorer(&moments, &free, &graph).unwrap().moves(MoveKind::Delete);
    assert!(!deletions.contains(&Move::delete(0, 3)) && deletions.contains(&Move::delete(0, 1)));
    let tests = Ancestral::mag().test_edges(&moments, &graph, Needs::TEST).unwrap();
    assert!(tests.iter().all(|change| change.is_some_and(|change| change.df.total() == 1.0)));
}

#[test]
fn each_class_adds_its_own_kinds_of_edge() {
    let (moments, free) = (reference_moments(), Constraints::default());
    let families = [Ancestral::dag(), Ancestral::mag(), Ancestral::mag_with_selection_bias()];
    for (family, kinds) in families.into_iter().zip([2, 3, 4]) {
        let scorer = family.scorer(&moments, &free, moments.schema.empty_graph()).unwrap();
        assert_eq!(scorer.moves(MoveKind::Add).len(), 15 * kinds);
    }
    let undirected = moments.schema.empty_graph().with_edges([Edge::undirected(0, 1)]);
    let refusal = Ancestral::mag().scorer(&moments, &free, &undirected).err().unwrap();
    assert!(refusal.to_string().contains("--selection-bias"));
}

#[test]
fn the_small_sample_test_of_a_parent_is_the_t_test() {
    // With 3 rows, t has 1 degree of freedom and r = 1/2 has the two-sided p-value 2/3.
    let model = model_of("a <-> b", 0.5, &[]);
    let graph = model.full_graph().with_edges([Edge::directed(0, 1)]);
    let tests =
        Ancestral::dag().test_edges(&population(&model, 3.0), &graph, Needs::exact(0)).unwrap();
    assert_abs_diff_eq!(tests[0].unwrap().exact_log_p.unwrap().exp(), 2.0 / 3.0, epsilon = 1e-9);
}

/// The chain never refits a district, so this checks all its updates at once.
#[test]
fn a_cold_chain_has_the_exact_score_of_its_graph() {
    let free = Constraints::default();
    for seed in 0..5 {
        let moments = sample(&random_model(12, 5, 0, seed), 2000, seed);
        let start = Ancestral::mag().scorer(&moments, &free, moments.schema.empty_graph()).unwrap();
        let bic =
            |graph| Ancestral::mag().fit(&moments, &graph, FitOptions::default()).unwrap().bic();
        let mut chain = start.chain(&Bic, Aim::Score, seed).unwrap();
        let offset = bic(start.graph().clone()) - chain.energy();
        chain.advance(300.0, 2.0);
        chain.advance(300.0, 0.0);
        chain.sample();
        let excess =
            chain.energy() + offset - bic(Mag::new(chain.sample().unwrap()).unwrap().into_graph());
        assert!((-1e-6..1.5).contains(&excess), "seed {seed}: {excess}");
    }
}
