//! From data as they were read to a result that is ready to report.

use sepset_cg::Formula;
use sepset_core::{
    Error, Estimator, Family, Fit, FitOptions, Moments, Needs, Pipeline, Result, Scatter, Schema,
    Settings, Table, Test,
};
use sepset_graph::Graph;
use sepset_io::Content;
use sepset_report::charts::Distances;
use sepset_report::{RowName, Run, SearchRecord};
use sepset_study::{bootstrap, bootstrap_covariance};

/// What to compute besides the fit. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// Parameters and diagnostics.
    pub fit: FitOptions,
    /// The test of each edge, which costs a refit.
    pub edge_tests: bool,
    /// The number of bootstrap resamples on which a search is repeated.
    pub resamples: Option<usize>,
}

/// The variables of rows or moments.
pub fn schema(content: &Content) -> &Schema {
    match content {
        Content::Rows(table) => table.schema(),
        Content::Moments(moments) => &moments.schema,
    }
}

/// Estimates and checks the moments. Moments that were read or streamed are used as they are.
///
/// # Errors
/// If the estimator needs rows and there are none, or a column is constant or collinear.
pub fn moments(content: &Content, estimator: &dyn Estimator, scatter: Scatter) -> Result<Moments> {
    match content {
        Content::Rows(table) => estimator.estimate(table, scatter),
        Content::Moments(moments) if estimator.accumulator(scatter).is_some() => {
            Ok(moments.clone())
        }
        Content::Moments(_) => Err(Error::incompatible(
            format!("the estimator `{}`", estimator.name()),
            "a covariance matrix",
            "outliers can only be found in rows, so give the data themselves",
        )),
    }
}

/// Selects a graph.
///
/// # Errors
/// As [`moments`] and [`Pipeline::select`].
pub fn select(content: &Content, pipeline: &Pipeline, extras: Extras) -> Result<Run> {
    let mut pipeline = pipeline.clone();
    pipeline.fit_options = extras.fit;
    let moments = moments(content, &*pipeline.estimator, pipeline.family.scatter())?;
    let selection = pipeline.select_from(&moments)?;
    let mut run = run(content, &*pipeline.estimator, moments, selection.fit);
    if extras.edge_tests && selection.outcome.finished {
        run.edge_tests = test_edges(&*pipeline.family, &run, pipeline.criterion.needs())?;
    }
    if let Some(resamples) = extras.resamples.filter(|_| selection.outcome.finished) {
        run.bootstrap = Some(match content {
            Content::Rows(table) => bootstrap(&pipeline, table, &run.fit.graph, resamples),
            Content::Moments(moments) => {
                bootstrap_covariance(&pipeline, moments, &run.fit.graph, resamples)
            }
        }?);
    }
    run.search = Some(SearchRecord {
        class: pipeline.family.name().to_owned(),
        criterion: pipeline.criterion.name().to_owned(),
        strategy: pipeline.strategy.name().to_owned(),
        outcome: selection.outcome,
        equivalence_class: selection.equivalence_class,
    });
    Ok(run)
}

/// Fits a graph. Variables that it does not name have no edges.
///
/// # Errors
/// As [`moments`] and [`Family::fit`], and if the graph names a variable that the data lack.
pub fn fit_graph(
    content: &Content,
    estimator: &dyn Estimator,
    family: &dyn Family,
    graph: &Graph,
    extras: Extras,
) -> Result<Run> {
    let moments = moments(content, estimator, family.scatter())?;
    moments.check()?;
    let fit =
        family.fit(&moments, &graph.on_vertices_of(moments.schema.empty_graph())?, extras.fit)?;
    let mut run = run(content, estimator, moments, fit);
    if family.scatter() == Scatter::PerCell {
        run.homogeneity = sepset_cg::test_homogeneity(&run.moments, &run.fit.graph).ok();
    }
    if extras.edge_tests {
        run.edge_tests = test_edges(family, &run, Needs::TEST)?;
    }
    Ok(run)
}

/// Fits a hierarchical model. Variables that it does not name are independent of all others.
///
/// # Errors
/// As [`moments`], and if the formula breaks a rule or its model has no MLE.
pub fn fit_formula(
    content: &Content,
    estimator: &dyn Estimator,
    formula: &str,
    extras: Extras,
) -> Result<Run> {
    let formula = Formula::parse(formula, schema(content))?;
    let moments = moments(content, estimator, formula.scatter())?;
    moments.check()?;
    let fit = sepset_cg::fit_formula(&moments, &formula, extras.fit)?;
    Ok(run(content, estimator, moments, fit))
}

/// Each row's distance under a run's estimator beside its classical one; none under `ml`.
///
/// # Errors
/// If the estimator fails.
pub fn distances(
    table: &Table,
    run: &Run,
    settings: &Settings,
) -> Result<Vec<(RowName, Distances)>> {
    if run.estimator == "ml" {
        return Ok(Vec::new());
    }
    let mut settings = settings.clone();
    settings.estimator.clone_from(&run.estimator);
    let scatter =
        if run.moments.cell_scatters.is_some() { Scatter::PerCell } else { Scatter::Pooled };
    let outliers = sepset_robust::detector(&settings)?.outliers(table, scatter)?;
    let distances = |row| {
        let (robust, classical) = outliers.distances(table, row);
        let is_outlier = outliers.flagged.binary_search(&row).is_ok();
        Some((
            row_name(table, row),
            Distances { classical: classical?, robust: robust?, is_outlier },
        ))
    };
    Ok((0..table.rows()).filter_map(distances).collect())
}

fn row_name(table: &Table, row: usize) -> RowName {
    RowName { row: table.row_number(row), label: table.label(row).map(str::to_owned) }
}

fn run(content: &Content, estimator: &dyn Estimator, moments: Moments, fit: Fit) -> Run {
    let set_aside = match content {
        Content::Rows(table) => moments.set_aside.iter().map(|&row| row_name(table, row)).collect(),
        Content::Moments(_) => Vec::new(),
    };
    Run {
        estimator: estimator.name().to_owned(),
        moments,
        set_aside,
        fit,
        edge_tests: Vec::new(),
        homogeneity: None,
        search: None,
        bootstrap: None,
        distances: Vec::new(),
    }
}

/// Small-sample tests if the search used them, and χ² tests otherwise.
fn test_edges(family: &dyn Family, run: &Run, needs: Needs) -> Result<Vec<Option<Test>>> {
    if !run.fit.status.is_maximum() {
        return Ok(Vec::new());
    }
    let changes = family.test_edges(
        &run.moments,
        &run.fit.graph,
        needs.exact.map_or(Needs::TEST, Needs::exact),
    )?;
    let test = |change: sepset_core::Change| Test {
        log_p: change.exact_log_p.or(change.test().log_p),
        ..change.test()
    };
    Ok(changes.into_iter().map(|change| change.map(test)).collect())
}
