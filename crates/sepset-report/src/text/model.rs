//! One fitted model: its estimator, its edges and its fit.

use sepset_core::{Moments, Test};

use crate::number::counted;
use crate::{Cell, Grid, RowName, Run, Section};

/// How many rows that were set aside are named.
const ROWS_NAMED: usize = 40;

/// What the estimator did, if it did more than use every row in full.
pub fn estimator_section(run: &Run) -> Option<Section> {
    let moments = &run.moments;
    if run.estimator == "ml" {
        return None;
    }
    let section = Section::new(format!("Estimator {}", run.estimator))
        .paragraph(rows_set_aside(&run.set_aside))
        .paragraphs(calibration(moments))
        .table(super::outliers::cell_table(&moments.suspect_cells).showing(20));
    Some(section.paragraphs(&moments.notes))
}

fn rows_set_aside(rows: &[RowName]) -> String {
    if rows.is_empty() {
        return "No row was set aside.".into();
    }
    let name = |row: &RowName| {
        row.label.as_ref().map_or(row.row.to_string(), |label| format!("{} ({label})", row.row))
    };
    let named: Vec<String> = rows.iter().take(ROWS_NAMED).map(name).collect();
    let rest = if rows.len() > ROWS_NAMED { ", …" } else { "." };
    format!(
        "Set aside {} as outlying: {}{rest} `sepset outliers` says why.",
        counted(rows.len(), "row"),
        named.join(", ")
    )
}

fn calibration(moments: &Moments) -> Option<String> {
    if !moments.calibration.has_limit {
        return Some("Its deviances have no χ² limit, so there are no p-values.".into());
    }
    let (factors, has_cells) = (moments.calibration.factors, moments.cells.width() > 0);
    let kinds = [
        (factors.counts, "cell probabilities", has_cells),
        (factors.means, "means", has_cells),
        (factors.scatter, "covariances", true),
    ];
    let inflated =
        kinds.into_iter().filter(|&(factor, _, tested)| tested && (factor - 1.0).abs() >= 0.005);
    let parts: Vec<String> =
        inflated.map(|(factor, kind, _)| format!("{factor:.2} for {kind}")).collect();
    (!parts.is_empty()).then(|| {
        format!(
            "Tests and penalties allow for deviances that run larger than χ², by a factor of {}.",
            parts.join(" and ")
        )
    })
}

/// The deviance, degrees of freedom and p-value of a test.
pub(crate) fn test_cells(test: Option<Test>) -> [Cell; 3] {
    let Some(test) = test else { return Default::default() };
    let untestable = (test.df == 0.0).then_some("not testable");
    [
        Cell::fixed(test.deviance, 2),
        Cell::count(test.df),
        test.p_value().map_or(untestable.into(), Cell::p_value),
    ]
}

/// The edges, with their strengths and tests.
pub fn edge_table(run: &Run) -> Grid {
    let graph = &run.fit.graph;
    let rows = graph.edges().enumerate().map(|(index, edge)| {
        let strength = run.fit.strengths.get(index).filter(|strength| strength.is_finite());
        let mut row = vec![
            graph.named(edge).to_string().into(),
            strength.map(|&strength| Cell::fixed(strength, 3)).into(),
        ];
        row.extend(test_cells(run.edge_tests.get(index).copied().flatten()));
        row
    });
    Grid::new(["edge", "strength", "deviance", "df", "p-value"], rows).without_empty_columns()
}

/// The edges, and how to read them.
pub fn edge_section(run: &Run) -> Section {
    let section = Section::new(format!("Graph: {}", counted(run.fit.graph.edge_count(), "edge")));
    if run.fit.graph.edge_count() == 0 {
        return section.paragraph("No variable depends on any other.");
    }
    let mut legend = strength_legend(run);
    if run.edge_tests.is_empty() {
        legend.push_str("--diagnostics tests each edge.");
    } else {
        legend.push_str("Each test is of deleting that edge alone.");
        if run.search.is_some() {
            legend.push_str(
                " The same data chose the edges, so the p-values overstate the evidence.",
            );
        }
    }
    section.table(edge_table(run)).paragraph(legend)
}

pub(crate) fn strength_legend(run: &Run) -> String {
    match run.fit.strength_meaning.trim_end_matches('.') {
        "" => String::new(),
        meaning => format!("Strength: {meaning}. "),
    }
}

/// A table with the fit of each run in a row.
pub(crate) fn fit_table<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Grid {
    let rows = runs.into_iter().map(|Run { estimator, fit, .. }| {
        let mut row = vec![
            estimator.as_str().into(),
            Cell::count(fit.sample.n),
            Cell::fixed(fit.log_likelihood(), 3),
            Cell::count(fit.parameters()),
        ];
        row.extend([fit.aic(), fit.bic()].map(|score| Cell::fixed(score, 2)));
        let [deviance, df, p_value] = test_cells(fit.test());
        row.extend([deviance, df, Some(p_value).filter(|cell| cell.value.is_some()).into()]);
        row
    });
    Grid::new(
        [
            "estimator",
            "n",
            "log-likelihood",
            "parameters",
            "AIC",
            "BIC",
            "deviance",
            "df",
            "p-value",
        ],
        rows,
    )
    .without_empty_columns()
}

/// The kind of model, to open a sentence.
pub(crate) fn description(run: &Run) -> String {
    let mut letters = run.fit.description.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// How well the model fits.
pub fn fit_section(run: &Run) -> Section {
    let fit = &run.fit;
    let against =
        if fit.deviance.is_some() { " The deviance is against the saturated model." } else { "" };
    Section::new("Fit")
        .paragraph(format!("{} ({}).{against}", description(run), fit.status))
        .table(fit_table([run]))
        .paragraphs(&fit.notes)
}
