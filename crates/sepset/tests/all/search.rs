//! The strategies against their definitions, with every candidate refitted from scratch.

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;
use sepset::graph::undirected::{is_chordal, star};
use sepset::graph::{Edge, Graph};
use sepset::random::stream;
use sepset::{
    Column, Control, Fit, FitOptions, Moments, Pipeline, Scatter, Settings, Statement, Table,
};

/// Each variable is linear in about half of those before it, and a factor is the sign of that.
pub fn random_table(factors: usize, continuous: usize, rows: usize, seed: u64) -> Table {
    let mut generator = stream(seed, 0);
    let mut columns: Vec<Vec<f64>> = Vec::new();
    for variable in 0..factors + continuous {
        let mut values: Vec<f64> = (0..rows).map(|_| generator.sample(StandardNormal)).collect();
        for earlier in &columns {
            let slope = f64::from(generator.random_bool(0.5)) * generator.random_range(-0.7..0.7);
            sepset::linalg::axpy(slope, earlier, &mut values);
        }
        columns.push(
            values
                .into_iter()
                .map(|value| if variable < factors { value.signum() } else { value })
                .collect(),
        );
    }
    let column = |(variable, values): (usize, Vec<f64>)| {
        let column = if variable < factors {
            Column::Discrete(values.iter().map(f64::to_string).collect())
        } else {
            Column::Continuous(values)
        };
        (format!("v{variable}"), column)
    };
    Table::from_columns(columns.into_iter().enumerate().map(column)).unwrap()
}

fn pipeline(class: &str, strategy: &str, criterion: &str, coherent: bool) -> Pipeline {
    let mut settings = Settings::default();
    (settings.class, settings.criterion) = (class.into(), criterion.into());
    (settings.strategy, settings.coherent) = (Some(strategy.into()), coherent);
    sepset::registry().pipeline(&settings).unwrap()
}

fn refit(moments: &Moments, graph: &Graph) -> Fit {
    pipeline("undirected", "backward", "bic", false)
        .family
        .fit(moments, graph, FitOptions::default())
        .unwrap()
}

fn toggled(graph: &Graph, edge: Edge) -> Graph {
    let mut graph = graph.clone();
    if graph.remove_edge(edge.from, edge.to).is_none() {
        graph.set_edge(edge);
    }
    graph
}

/// One-way selection as the textbook has it. With `coherent` the criterion is the 5% test, else BIC.
fn by_definition(moments: &Moments, backward: bool, decomposable: bool, coherent: bool) -> Graph {
    let complete = moments.schema.empty_graph().completed();
    let mut graph = if backward { complete.clone() } else { complete.emptied() };
    let mut open: Vec<Edge> = complete.edges().collect();
    loop {
        let (current, mut best) = (refit(moments, &graph), None);
        for edge in open.clone() {
            let candidate = toggled(&graph, edge);
            if decomposable && !is_chordal(&star(&candidate, moments.schema.discrete())) {
                continue;
            }
            let fit = refit(moments, &candidate);
            let deviance = 2.0 * (fit.log_likelihood() - current.log_likelihood()).abs();
            let log_p = fit
                .sample
                .test(deviance, (fit.summary.parameters - current.summary.parameters).abs())
                .log_p
                .unwrap();
            let rank = if coherent {
                (log_p - 0.05f64.ln()) * if backward { -1.0 } else { 1.0 }
            } else {
                fit.bic() - current.bic()
            };
            if rank >= 0.0 && coherent {
                open.retain(|&other| other != edge);
            } else if rank < best.map_or(0.0, |(rank, _)| rank) {
                best = Some((rank, edge));
            }
        }
        let Some((_, edge)) = best else { return graph };
        graph = toggled(&graph, edge);
        open.retain(|&other| other != edge);
    }
}

#[test]
fn one_way_searches_return_what_refitting_everything_would() {
    for (seed, (factors, continuous)) in (0..6).zip([(0, 7), (2, 4), (4, 0)].into_iter().cycle()) {
        let moments = Moments::of(&random_table(factors, continuous, 800, seed), Scatter::Pooled);
        for case in 0..8 {
            let [backward, decomposable, coherent] = [1, 2, 4].map(|bit| case & bit > 0);
            let class = if decomposable { "decomposable" } else { "undirected" };
            let search = pipeline(
                class,
                if backward { "backward" } else { "forward" },
                if coherent { "test" } else { "bic" },
                coherent,
            );
            let expected = by_definition(&moments, backward, decomposable, coherent);
            assert_eq!(
                search.search(&moments).unwrap().graph.named_edges(),
                expected.named_edges(),
                "seed {seed}, case {case}"
            );
        }
    }
}

#[test]
fn both_and_headlong_end_where_no_move_of_theirs_is_a_gain() {
    for seed in 0..4 {
        let moments = Moments::of(&random_table(1, 5, 200, seed), Scatter::Pooled);
        for (strategy, adds) in [("both", true), ("headlong", false)] {
            let fit =
                pipeline("undirected", strategy, "bic", false).select_from(&moments).unwrap().fit;
            for edge in fit
                .graph
                .completed()
                .edges()
                .filter(|edge| adds || fit.graph.adjacent(edge.from, edge.to))
            {
                assert!(
                    refit(&moments, &toggled(&fit.graph, edge)).bic() > fit.bic(),
                    "{strategy}, seed {seed}"
                );
            }
        }
    }
}

#[test]
fn the_default_search_finds_the_best_of_all_graphs() {
    for (seed, (factors, continuous)) in (0..9).zip([(0, 5), (2, 3), (4, 0)].into_iter().cycle()) {
        let moments = Moments::of(&random_table(factors, continuous, 120, seed), Scatter::Pooled);
        let complete = moments.schema.empty_graph().completed();
        let subgraph = |mask: usize| {
            complete.with_edges(
                complete
                    .edges()
                    .enumerate()
                    .filter(|(bit, _)| mask >> bit & 1 == 1)
                    .map(|(_, edge)| edge),
            )
        };
        let best = (0..1 << complete.edge_count())
            .map(|mask| refit(&moments, &subgraph(mask)).bic())
            .fold(f64::INFINITY, f64::min);
        let found = pipeline("undirected", "default", "bic", false)
            .select_from(&moments)
            .unwrap()
            .fit
            .bic();
        assert!(found < best + 1e-5, "seed {seed}: {found} against {best}");
    }
}

#[test]
fn every_strategy_keeps_to_the_knowledge() {
    let table = random_table(1, 4, 300, 1);
    let free = pipeline("undirected", "default", "bic", false).select(&table).unwrap().fit.graph;
    let present = free.named_edges().remove(0);
    let absent = free
        .named(free.completed().edges().find(|edge| !free.adjacent(edge.from, edge.to)).unwrap());
    for class in ["undirected", "decomposable"] {
        for strategy in ["default", "backward", "forward", "both", "headlong", "exhaustive"] {
            let mut search = pipeline(class, strategy, "bic", false);
            search.knowledge.statements = vec![
                (1, Statement::ForbidAdjacent(present.from.clone(), present.to.clone())),
                (2, Statement::RequireAdjacent(absent.from.clone(), absent.to.clone())),
            ];
            let edges = search.select(&table).unwrap().fit.graph.named_edges();
            assert!(edges.contains(&absent) && !edges.contains(&present), "{class}, {strategy}");
        }
    }
}

#[test]
fn the_order_of_rows_and_columns_changes_nothing() {
    let table = random_table(2, 5, 150, 3);
    let shuffled = table
        .select_variables(&[4, 1, 6, 2, 0, 5, 3])
        .unwrap()
        .select_rows(&(0..150).rev().collect::<Vec<_>>());
    for strategy in ["default", "backward", "headlong"] {
        let [first, second] = [&table, &shuffled].map(|table| {
            pipeline("undirected", strategy, "bic", false).select(table).unwrap().fit.graph
        });
        assert_eq!(second.on_vertices_of(&first).unwrap(), first, "{strategy}");
    }
}

#[test]
fn a_cancelled_search_returns_its_graph_so_far() {
    let mut search = pipeline("undirected", "forward", "bic", false);
    let control = Control::default();
    let handle = control.quiet();
    search.control = control.observed_by(move |progress| {
        if progress.done == 2 {
            handle.cancel();
        }
    });
    let outcome = search.select(&random_table(0, 8, 500, 1)).unwrap().outcome;
    assert_eq!((outcome.finished, outcome.graph.edge_count()), (false, 2));
}

#[test]
fn the_extended_bic_adds_its_prior_for_each_edge() {
    let mut search = pipeline("undirected", "forward", "bic", false);
    search.criterion = Arc::new(sepset::search::ExtendedBic::new(0.5).unwrap());
    let selection = search.select(&random_table(0, 6, 200, 2)).unwrap();
    let expected = selection.fit.bic() + 2.0 * selection.fit.graph.edge_count() as f64 * 6f64.ln();
    approx::assert_abs_diff_eq!(
        selection.outcome.steps.last().unwrap().score.unwrap(),
        expected,
        epsilon = 1e-6
    );
}
