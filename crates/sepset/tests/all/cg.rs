//! Searches over CG models.

use rand::RngExt;
use rand_distr::StandardNormal;
use sepset::graph::{Edge, Graph};
use sepset::{Column, FitOptions, Pipeline, Settings, Status, Table, random};

/// Each variable depends on the one before it, and with probability `density` on each earlier one.
fn table(seed: u64, discrete: &[bool], rows: usize, density: f64) -> Table {
    let (mut generator, mut numbers) = (random::stream(seed, 0), Vec::<Vec<f64>>::new());
    let mut columns = Vec::new();
    for (index, &is_discrete) in discrete.iter().enumerate() {
        let mut values: Vec<f64> = (0..rows).map(|_| generator.sample(StandardNormal)).collect();
        for (earlier, column) in numbers.iter().enumerate() {
            if earlier + 1 == index || generator.random_bool(density) {
                sepset::linalg::axpy(generator.random_range(0.4..0.7), column, &mut values);
            }
        }
        let column = if is_discrete {
            values.iter_mut().for_each(|value| *value = value.signum());
            Column::Discrete(values.iter().map(f64::to_string).collect())
        } else {
            Column::Continuous(values.clone())
        };
        columns.push((format!("v{index:02}"), column));
        numbers.push(values);
    }
    Table::from_columns(columns).unwrap()
}

fn pipeline(strategy: &str, heterogeneous: bool) -> Pipeline {
    let mut settings = Settings::default();
    (settings.strategy, settings.heterogeneous) = (Some(strategy.into()), heterogeneous);
    sepset::registry().pipeline(&settings).unwrap()
}

#[test]
fn backward_returns_the_graph_that_refitting_everything_would() {
    for seed in 0..14 {
        let discrete: Vec<bool> = (0..7).map(|index| index <= seed % 7).collect();
        let (table, pipeline) =
            (table(seed, &discrete, 600, 0.25), pipeline("backward", (7..10).contains(&seed)));
        let moments = pipeline.moments(&table).unwrap();
        let bic = |graph: &Graph| {
            pipeline.family.fit(&moments, graph, FitOptions::default()).unwrap().bic()
        };
        let mut graph = table.schema().empty_graph().completed();
        loop {
            let smaller = graph
                .edges()
                .map(|edge| graph.with_edges(graph.edges().filter(|&other| other != edge)));
            match smaller.map(|smaller| (bic(&smaller), smaller)).min_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((score, smaller)) if score < bic(&graph) => graph = smaller,
                _ => break,
            }
        }
        assert_eq!(pipeline.search(&moments).unwrap().graph, graph, "seed {seed}");
    }
}

#[test]
fn the_default_search_finds_the_optimum_of_small_problems() {
    for seed in 0..30 {
        let discrete: Vec<bool> = (0..5).map(|index| (seed + 1) >> index & 1 == 1).collect();
        let table = table(seed, &discrete, 150, 0.4);
        let [found, best] = ["default", "exhaustive"]
            .map(|strategy| pipeline(strategy, false).select(&table).unwrap().fit.bic());
        assert!((found - best).abs() < 1e-6, "seed {seed}: {found}, {best}");
    }
}

#[test]
fn the_default_search_finds_a_chain_of_forty_factors_and_twenty_numbers() {
    let discrete: Vec<bool> = (0..60).map(|index| index % 6 < 4).collect();
    let graph =
        pipeline("default", false).select(&table(1, &discrete, 3000, 0.0)).unwrap().fit.graph;
    let on_chain = graph.edges().filter(|&Edge { from, to, .. }| to == from + 1).count();
    assert_eq!(on_chain, 59);
    assert!(graph.edge_count() <= 59 + 10, "{}", graph.edge_count());
}

#[test]
fn bundled_moves_do_as_well_as_single_ones_and_leave_a_true_trace() {
    for (seed, factors) in [(1, 0), (2, 0), (3, 3)] {
        let discrete: Vec<bool> = (0..32).map(|index| index < factors).collect();
        let table = table(seed, &discrete, 500, 0.03);
        let [found, stepwise] =
            ["default", "both"].map(|strategy| pipeline(strategy, false).select(&table).unwrap());
        assert!(found.fit.bic() < stepwise.fit.bic() + 3.0, "seed {seed}");
        let steps = &found.outcome.steps;
        assert!(steps.iter().any(|step| step.added.len() + step.removed.len() > 2));
        assert!(steps.windows(2).all(|pair| pair[1].score < pair[0].score));
        assert!((steps.last().unwrap().score.unwrap() - found.fit.bic()).abs() < 1e-4);
    }
}

#[test]
fn the_effort_bounds_each_refit_and_the_moves_beyond_it_are_listed() {
    let table = table(1, &[true, false, true, false, false, true, false], 500, 0.4);
    let [(ample, none), (scant, some)] = [1.0, 1e-9].map(|effort| {
        let mut settings = Settings::default();
        settings.effort = effort;
        let found = sepset::registry().pipeline(&settings).unwrap().select(&table).unwrap();
        let skipped = found.outcome.skipped.iter().filter(|one| one.status == Status::TooLarge);
        (found.fit.bic(), skipped.count())
    });
    assert!(ample < scant && none == 0 && some > 0, "{ample} {scant} {none} {some}");
}
