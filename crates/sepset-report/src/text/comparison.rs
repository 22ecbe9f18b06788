//! The graphs of several estimators, side by side.

use super::model::{description, estimator_section, fit_table, strength_legend, test_cells};
use super::search::{method, warnings};
use crate::number::counted;
use crate::{Analysis, Cell, Difference, Grid, Run, Section};

/// Every edge that some estimator selected, the disputed ones first.
pub fn edge_table(analysis: &Analysis) -> Grid {
    let mut differences = analysis.differences();
    differences.sort_by_key(|difference| !difference.is_disputed());
    let rows = differences.iter().map(|difference| {
        let mut row =
            vec![edge_name(analysis, difference).into(), holders(analysis, difference).into()];
        row.extend(analysis.runs.iter().flat_map(|run| strength_and_p_value(run, difference.pair)));
        row
    });
    let headings = analysis
        .runs
        .iter()
        .flat_map(|run| ["strength", "p-value"].map(|what| format!("{} {what}", run.estimator)));
    Grid::new(["edge".to_owned(), "selected by".to_owned()].into_iter().chain(headings), rows)
        .without_empty_columns()
}

/// The edge as the first run that has it writes it.
fn edge_name(analysis: &Analysis, difference: &Difference) -> Option<String> {
    let edge = difference.edges.iter().flatten().next()?;
    Some(analysis.runs.first()?.fit.graph.named(edge.canonical()).to_string())
}

fn holders(analysis: &Analysis, difference: &Difference) -> String {
    if !difference.is_disputed() {
        return if analysis.runs.len() == 2 { "both" } else { "all" }.into();
    }
    let first = difference.edges.iter().flatten().next().copied();
    let holders = analysis.runs.iter().zip(&difference.edges).filter_map(|(run, &edge)| {
        let named = run.fit.graph.named(edge?.canonical());
        Some(if edge == first {
            run.estimator.clone()
        } else {
            format!("{} as {named}", run.estimator)
        })
    });
    let holders: Vec<String> = holders.collect();
    format!(
        "{}{}",
        holders.join(", "),
        if holders.len() < analysis.runs.len() { " only" } else { "" }
    )
}

fn strength_and_p_value(run: &Run, pair: (usize, usize)) -> [Cell; 2] {
    let Some(index) = run.fit.graph.edges().position(|edge| edge.pair() == pair) else {
        return Default::default();
    };
    let [_, _, p_value] = test_cells(run.edge_tests.get(index).copied().flatten());
    [run.fit.strengths.get(index).map(|&strength| Cell::fixed(strength, 3)).into(), p_value]
}

fn verdict(analysis: &Analysis) -> String {
    let differences = analysis.differences();
    let disputed = differences.iter().filter(|difference| difference.is_disputed()).count();
    let agreed = counted(differences.len() - disputed, "edge");
    if disputed == 0 {
        return format!(
            "The estimators select the same graph, with {agreed}: it does not rest on outlying rows."
        );
    }
    format!(
        "The estimators agree on {agreed} and differ on {disputed}. An edge on which they differ is weak, or rests on a few outlying rows."
    )
}

/// The comparison, what each estimator set aside, and the fits.
pub fn sections(analysis: &Analysis) -> Vec<Section> {
    let Some(first) = analysis.runs.first() else { return Vec::new() };
    let named_warnings = analysis.runs.iter().flat_map(|run| {
        run.search.iter().flat_map(warnings).map(|warning| format!("{}: {warning}", run.estimator))
    });
    let legend = format!(
        "An edge joins variables that depend on each other directly. {}A p-value is of deleting that edge alone, on the data that chose it.",
        strength_legend(first)
    );
    let graphs = Section::new("Graphs")
        .paragraph(verdict(analysis))
        .paragraphs(named_warnings)
        .table(edge_table(analysis))
        .paragraph(legend);

    let method = first.search.as_ref().map(method).unwrap_or_default();
    let notes = analysis
        .runs
        .iter()
        .flat_map(|run| run.fit.notes.iter().map(|note| (note, &run.estimator)));
    let mut said = Vec::new();
    for (note, estimator) in notes {
        let shared = analysis.runs.iter().all(|run| run.fit.notes.contains(note));
        let text = if shared { note.clone() } else { format!("{estimator}: {note}") };
        if !said.contains(&text) {
            said.push(text);
        }
    }
    let fits = Section::new("Fit")
        .paragraph(format!("{}. {method} Each estimator weighs the rows differently, so compare their graphs, not their scores.", description(first)))
        .table(fit_table(&analysis.runs))
        .paragraphs(said);
    [graphs]
        .into_iter()
        .chain(analysis.runs.iter().filter_map(estimator_section))
        .chain([fits])
        .collect()
}
