//! How a graph was found.

use sepset_core::Status;
use sepset_graph::NamedEdge;

use super::model::test_cells;
use crate::number::counted;
use crate::{Cell, Grid, Run, SearchRecord, Section};

/// The moves that led to the selected graph.
pub fn trace_table(search: &SearchRecord) -> Grid {
    let list = |edges: &[NamedEdge]| {
        Cell::from(edges.iter().map(NamedEdge::to_string).collect::<Vec<_>>().join(", "))
    };
    let rows = search.outcome.steps.iter().enumerate().map(|(index, step)| {
        let score = step.score.map(|score| Cell::fixed(score, 2));
        let mut row =
            vec![(index + 1).into(), list(&step.removed), list(&step.added), score.into()];
        row.extend(test_cells(step.test));
        row
    });
    Grid::new(["step", "removed", "added", &search.criterion, "deviance", "df", "p-value"], rows)
        .without_empty_columns()
}

/// The parts of the search, in one sentence.
pub(crate) fn method(search: &SearchRecord) -> String {
    format!("Class {}, strategy {}, criterion {}.", search.class, search.strategy, search.criterion)
}

/// What a reader must know before trusting the graph.
pub(crate) fn warnings(search: &SearchRecord) -> Vec<String> {
    let outcome = &search.outcome;
    let unfinished = (!outcome.finished).then(|| {
        "UNFINISHED: the search was interrupted, and this is the best graph so far.".to_owned()
    });
    let skipped = outcome.skipped.first().map(|first| {
        let count = counted(outcome.skipped.len(), "candidate");
        format!(
            "Skipped {count} that could not be fitted, such as {} ({}); --json lists them.",
            first.candidate, first.status
        )
    });
    let too_large = outcome.skipped.iter().any(|skipped| skipped.status == Status::TooLarge);
    let remedy = (too_large && search.strategy == "default").then(|| {
        "Edges that would make the model too large may be missing. A higher --effort admits larger \
         models, and fewer factors or levels need smaller ones."
            .to_owned()
    });
    unfinished
        .into_iter()
        .chain(skipped)
        .chain(remedy)
        .chain(outcome.notes.iter().cloned())
        .collect()
}

/// The search, if there was one.
pub fn section(run: &Run) -> Option<Section> {
    let search = run.search.as_ref()?;
    let steps = &search.outcome.steps;
    let first_count = steps.iter().rev().fold(run.fit.graph.edge_count(), |count, step| {
        (count + step.removed.len()).saturating_sub(step.added.len())
    });
    let origin = if steps.is_empty() {
        String::new()
    } else {
        format!(
            " These steps lead to the result from a graph with {}.",
            counted(first_count, "edge")
        )
    };
    Some(
        Section::new("Search")
            .paragraph(method(search) + &origin)
            .paragraphs(warnings(search))
            .table(trace_table(search).showing(30)),
    )
}
