//! The robust estimators inside searches.

use sepset::graph::{Edge, Graph};
use sepset::linalg::{Cholesky, Matrix};
use sepset::study::Study;
use sepset::{Control, Error, FitOptions, Moments, Settings, Table};

/// Rows from a Gaussian cycle whose partial correlations are 0.4.
fn cycle(size: usize, rows: usize, seed: u64) -> Table {
    let precision = Matrix::from_fn(size, size, |i, j| match i.abs_diff(j) {
        0 => 1.0,
        gap if gap == 1 || gap == size - 1 => -0.4,
        _ => 0.0,
    });
    let names: Vec<String> = (0..size).map(|j| format!("x{j}")).collect();
    let moments =
        Moments::from_covariance(&names, Cholesky::of(&precision).unwrap().inverse(), 1e6).unwrap();
    let edges = (0..size).map(|j| Edge::undirected(j, (j + 1) % size));
    let graph = Graph::new(&names).unwrap().with_edges(edges);
    let family = sepset::registry().families.make("undirected", &Settings::default()).unwrap();
    family.fit(&moments, &graph, FitOptions::default()).unwrap().model.sample(rows, seed).unwrap()
}

fn complete_dag(table: &Table) -> Graph {
    let pairs = (0..table.schema().len()).flat_map(|to| (0..to).map(move |from| (from, to)));
    table.schema().empty_graph().with_edges(pairs.map(|(from, to)| Edge::directed(from, to)))
}

fn paper_study() -> Study {
    Study::built_in("kuhnt-becker").unwrap().parse().unwrap()
}

#[test]
fn gross_outliers_change_the_graph_under_ml_but_not_under_mcd_or_robust() {
    let select = |estimator: &str, table: &Table| {
        let mut settings = Settings::default();
        (settings.estimator, settings.strategy) = (estimator.into(), Some("backward".into()));
        sepset::registry().pipeline(&settings).unwrap().select(table).unwrap().fit.graph
    };
    let errors_in = |seed| {
        let clean = cycle(8, 2000, seed);
        let shift = |i: usize, j: usize| {
            if i.is_multiple_of(20) { 10.0 * ((j * j + 1) as f64).sin() } else { 0.0 }
        };
        let values = Matrix::from_fn(2000, 8, |i, j| clean.values()[(i, j)] + shift(i, j));
        let (spoiled, truth) =
            (Table::new(clean.schema().clone(), &[], values).unwrap(), select("ml", &clean));
        let errors = |estimator| {
            let found = select(estimator, &spoiled);
            let lacks = |a: &Graph, b: &Graph| {
                a.edges().filter(|edge| !b.adjacent(edge.from, edge.to)).count()
            };
            lacks(&found, &truth) + lacks(&truth, &found)
        };
        ["mcd", "robust", "ml"].map(errors)
    };
    let errors: Vec<[usize; 3]> = (0..10).map(errors_in).collect();
    // BIC admits a false edge in about one clean sample in nine, and not the same one for each estimator.
    let close = |estimator: usize| errors.iter().filter(|errors| errors[estimator] <= 1).count();
    assert!(close(0) >= 9 && close(1) == 10 && close(2) == 0, "{errors:?}");
}

#[test]
fn robust_finds_the_true_graph_in_every_situation_of_the_paper() {
    let mut study = paper_study();
    study.replicates = 30;
    study.estimators.retain(|method| method.settings.contains_key("trim_cells"));
    let outcomes = study.run(&sepset::registry(), &Control::default()).unwrap().outcomes;
    assert_eq!(outcomes.len(), 5);
    for outcome in outcomes {
        assert!(outcome.true_graph.unwrap().count >= 27, "{outcome:?}");
    }
}

/// The part that a refusal must name, if these settings have no meaning.
fn meaningless(settings: &Settings, mixed: bool) -> Vec<&str> {
    let is_test = ["test", "exact"].contains(&settings.criterion.as_str());
    let strategy = settings.strategy.as_deref().unwrap_or_default();
    let directed = ["dag", "mag"].contains(&settings.class.as_str());
    let reasons = [
        (is_test && settings.estimator == "mrcd", "`mrcd`"),
        (is_test && !["backward", "forward", "headlong"].contains(&strategy), "criterion"),
        (directed && mixed, "I1"),
    ];
    reasons.into_iter().filter(|reason| reason.0).map(|reason| reason.1).collect()
}

#[test]
fn every_estimator_works_with_every_class_criterion_and_strategy() {
    let registry = sepset::registry();
    let mixed = registry.load_model(&paper_study().model).unwrap().sample(400, 1).unwrap();
    let mixed = mixed.select_variables(&[0, 2, 3]).unwrap();
    let (mut faults, mut searches) = (Vec::new(), 0);
    for (table, heterogeneous) in [(&cycle(4, 200, 1), false), (&mixed, false), (&mixed, true)] {
        for estimator in registry.estimators.names() {
            let mut settings = Settings::default();
            (settings.estimator, settings.heterogeneous, settings.effort) =
                (estimator.into(), heterogeneous, 0.05);
            let moments = registry.pipeline(&settings).unwrap().moments(table).unwrap();
            let methods = registry.criteria.names().flat_map(|criterion| {
                registry.strategies.names().map(move |strategy| (criterion, strategy))
            });
            for (class, (criterion, strategy)) in methods
                .flat_map(|method| registry.families.names().map(move |class| (class, method)))
            {
                (settings.class, settings.criterion, settings.strategy) =
                    (class.into(), criterion.into(), Some(strategy.into()));
                let reasons = meaningless(&settings, table.cells().width() > 0);
                let result = registry.pipeline(&settings).and_then(|mut pipeline| {
                    let needs_start = ["dag", "mag"].contains(&class)
                        && ["backward", "headlong"].contains(&strategy);
                    pipeline.start = needs_start.then(|| complete_dag(table));
                    pipeline.select_from(&moments)
                });
                let fault = match result {
                    Ok(found)
                        if reasons.is_empty()
                            && found.fit.bic().is_finite()
                            && found.fit.graph.edge_count() >= 2 =>
                    {
                        searches += 1;
                        continue;
                    }
                    Err(error) if reasons.iter().any(|name| error.to_string().contains(name)) => {
                        continue;
                    }
                    Err(Error::Incompatible { .. }) if !reasons.is_empty() => continue,
                    Ok(found) => format!("selected {:?}", found.fit.graph.named_edges()),
                    Err(error) => error.to_string(),
                };
                faults.push(format!("{estimator}, {class}, {criterion}, {strategy}, heterogeneous {heterogeneous}: {fault}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(searches > 800, "{searches}");
}
