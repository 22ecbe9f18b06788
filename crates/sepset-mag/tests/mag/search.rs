//! Whole searches.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use sepset_core::{
    Error, Knowledge, Ml, Moments, Pipeline, Registry, Selection, Settings, Statement,
};
use sepset_graph::{Graph, Mag};
use sepset_search::annealing;

use crate::support::*;

fn pipeline(class: &str, strategy: &str) -> Pipeline {
    let mut registry = Registry::default();
    registry.estimators.add("ml", |_| Ok(Arc::new(Ml)));
    sepset_mag::register(&mut registry);
    sepset_search::register(&mut registry);
    registry.strategies.add("default", annealing::default_strategy);
    registry.strategies.add("best-score", annealing::best_score_strategy);
    let mut settings = Settings::default();
    settings.selection_bias = class == "selection";
    settings.class = if class == "dag" { "dag" } else { "mag" }.into();
    settings.strategy = Some(strategy.into());
    registry.pipeline(&settings).unwrap()
}

fn select(class: &str, strategy: &str, moments: &Moments) -> Selection {
    pipeline(class, strategy).select_from(moments).unwrap()
}

fn edges(graph: &Graph) -> Vec<String> {
    let mut edges: Vec<String> = graph.named_edges().iter().map(ToString::to_string).collect();
    edges.sort();
    edges
}

fn knowing(strategy: &str, statements: Vec<Statement>) -> Pipeline {
    let mut pipeline = pipeline("mag", strategy);
    pipeline.knowledge = Knowledge { statements: (1..).zip(statements).collect() };
    pipeline
}

#[test]
fn every_strategy_finds_a_hidden_confounder() {
    let moments = population(&model_of("a -> b; h -> b; h -> c; d -> c", 0.8, &["h"]), 2000.0);
    for strategy in ["default", "best-score", "exhaustive"] {
        let class = select("mag", strategy, &moments).equivalence_class.unwrap();
        assert_eq!(edges(&class), ["a o-> b", "b <-> c", "d o-> c"], "{strategy}");
    }
    assert_eq!(select("dag", "default", &moments).fit.graph.edge_count(), 4);
}

#[test]
fn a_class_with_a_dag_in_it_is_shown_as_that_dag() {
    let moments = population(&model_of("a -> c; b -> c; c -> d; e -> d; f -> g", 0.7, &[]), 500.0);
    for (seed, strategy) in (0..6).zip(["default", "best-score"].into_iter().cycle()) {
        let mut pipeline = pipeline("mag", strategy);
        pipeline.seed = seed;
        let summary = pipeline.select_from(&moments).unwrap().fit.summary;
        assert_eq!((summary.edges, summary.bidirected_edges), (5, 0));
    }
}

#[test]
fn the_default_makes_far_fewer_errors_than_the_best_dag() {
    let (mut of_mags, mut of_dags) = (0, 0);
    for seed in 0..8 {
        let model = random_model(20, 5, 0, seed);
        let (truth, moments) = (model.to_mag().unwrap().to_pag(), sample(&model, 2000, seed));
        let errors = |class, strategy| {
            let found = Mag::new(select(class, strategy, &moments).fit.graph).unwrap();
            mark_errors(&found.to_pag(), &truth)
        };
        of_mags += errors("mag", "default");
        of_dags += errors("dag", "best-score");
    }
    assert!(3 * of_mags < 2 * of_dags, "{of_mags} against {of_dags}");
}

#[test]
fn best_score_reaches_the_exhaustive_optimum() {
    for (class, variables, seeds) in
        [("mag", 4, 12), ("dag", 4, 6), ("selection", 4, 6), ("mag", 5, 1)]
    {
        for seed in 0..seeds {
            let moments = sample(
                &random_model(variables, 2, usize::from(class == "selection"), seed),
                500,
                seed,
            );
            let [found, best] =
                ["best-score", "exhaustive"].map(|strategy| select(class, strategy, &moments));
            assert_abs_diff_eq!(found.fit.bic(), best.fit.bic(), epsilon = 1e-6);
        }
    }
}

/// With no penalty and no signal every class is near the best, so all of them are listed.
#[test]
fn the_exhaustive_search_visits_the_known_numbers_of_classes() {
    let covariance = sepset_linalg::Matrix::identity(4);
    let moments = Moments::from_covariance(["a", "b", "c", "d"], covariance, 10.0).unwrap();
    assert_eq!(select("dag", "exhaustive", &moments).outcome.alternatives.len(), 185);
    assert_eq!(select("mag", "exhaustive", &moments).outcome.alternatives.len(), 248);
    let refusal = pipeline("mag", "exhaustive").select_from(&reference_moments());
    assert!(matches!(refusal, Err(Error::TooLarge(_))));
}

#[test]
fn undirected_edges_appear_only_with_selection_bias() {
    let graph = "a -- b; b -- c; c -- d; d -- e; a -- e; a -> f; g -> f";
    let moments = population(&model_of(graph, 0.4, &[]), 3000.0);
    for strategy in ["default", "best-score"] {
        let found = edges(&select("selection", strategy, &moments).fit.graph);
        assert_eq!(
            found,
            ["a --- b", "a --- e", "a --> f", "b --- c", "c --- d", "e --- d", "g --> f"]
        );
        assert!(
            edges(&select("mag", strategy, &moments).fit.graph)
                .iter()
                .all(|edge| !edge.contains("---"))
        );
    }
}

#[test]
fn the_alternatives_hold_the_chosen_class_with_its_score() {
    let moments = sample(&random_model(10, 3, 0, 1), 300, 1);
    for strategy in ["default", "best-score"] {
        let Selection { fit, equivalence_class, outcome, .. } = select("mag", strategy, &moments);
        assert_abs_diff_eq!(
            outcome.alternatives.iter().map(|one| one.weight).sum::<f64>(),
            1.0,
            epsilon = 1e-9
        );
        let chosen =
            outcome.alternatives.iter().find(|one| Some(&one.graph) == equivalence_class.as_ref());
        assert_abs_diff_eq!(chosen.unwrap().score, fit.bic(), epsilon = 1e-4);
        assert!(outcome.alternatives.len() > 1);
    }
}

#[test]
fn the_result_depends_on_neither_threads_nor_column_order() {
    let moments = sample(&random_model(14, 4, 0, 2), 500, 2);
    let run = |threads, moments: &Moments| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let outcome = pool.install(|| select("mag", "default", moments)).outcome;
        (outcome.graph, outcome.alternatives.iter().map(|one| one.weight).collect::<Vec<_>>())
    };
    let (graph, weights) = run(1, &moments);
    let (other, other_weights) =
        run(3, &moments.margin(&(0..14).rev().collect::<Vec<_>>()).unwrap());
    assert_eq!((other.on_vertices_of(&graph).unwrap(), other_weights), (graph, weights));
}

#[test]
fn knowledge_is_obeyed_even_against_the_data() {
    for seed in 0..6 {
        let moments = sample(&random_model(9, 3, 0, seed), 1000, seed);
        let name = |vertex: usize| moments.schema.name(vertex).to_owned();
        let mut statements = vec![
            Statement::Tier(1, vec![name(8), name(7)]),
            Statement::Tier(2, vec![name(0), name(1), name(2)]),
            Statement::RequireDirected(name(6), name(3)),
            Statement::RequireAdjacent(name(4), name(8)),
            Statement::ForbidAdjacent(name(5), name(6)),
            Statement::ForbidDirected(name(3), name(4)),
        ];
        statements.truncate(2 + 2 * (seed as usize % 3));
        for strategy in ["default", "best-score", "both"] {
            let pipeline = knowing(strategy, statements.clone());
            let graph = Mag::new(pipeline.select_from(&moments).unwrap().fit.graph).unwrap();
            pipeline.knowledge.resolve(&moments.schema).unwrap().check_graph(&graph).unwrap();
            assert!(graph.edge_count() > 4);
        }
    }
}

#[test]
fn forbidding_both_arrows_leaves_the_bidirected_edge() {
    let moments = population(&model_of("a -> b", 0.8, &[]), 500.0);
    let forbid = |from: &str, to: &str| Statement::ForbidDirected(from.into(), to.into());
    for strategy in ["default", "best-score", "exhaustive", "forward"] {
        let found =
            knowing(strategy, vec![forbid("a", "b"), forbid("b", "a")]).select_from(&moments);
        assert_eq!(edges(&found.unwrap().fit.graph), ["a <-> b"], "{strategy}");
    }
}

#[test]
fn a_backward_search_starts_from_a_graph_or_from_tiers() {
    let moments = population(&model_of("a -> b; d -> c; b <-> c", 0.6, &[]), 2000.0);
    assert!(
        pipeline("mag", "backward")
            .select_from(&moments)
            .unwrap_err()
            .to_string()
            .contains("--start")
    );
    let tier = |tier, names: [&str; 2]| Statement::Tier(tier, names.map(String::from).into());
    let mut started = pipeline("mag", "backward");
    started.start = Some("a -> b; a -> c; d -> b; d -> c; b <-> c; a -> d".parse().unwrap());
    for pipeline in [started, knowing("backward", vec![tier(1, ["a", "d"]), tier(2, ["b", "c"])])] {
        assert_eq!(
            edges(&pipeline.select_from(&moments).unwrap().fit.graph),
            ["a --> b", "b <-> c", "d --> c"]
        );
    }
}

#[test]
fn tiny_and_wide_data_give_legal_graphs() {
    for (variables, rows) in [(1, 10), (2, 3), (5, 2), (5, 4), (6, 7), (20, 12)] {
        let moments = sample(&random_model(variables, 1, 0, 5), rows, 5);
        for strategy in ["default", "best-score"] {
            let fit = select("mag", strategy, &moments).fit;
            assert!(fit.status.is_maximum() && Mag::new(fit.graph).is_ok());
        }
    }
}

#[test]
fn a_cancelled_search_returns_a_legal_graph() {
    let pipeline = pipeline("mag", "default");
    pipeline.control.cancel();
    let outcome = pipeline.search(&reference_moments()).unwrap();
    assert!(!outcome.finished && Mag::new(outcome.graph).is_ok());
}
