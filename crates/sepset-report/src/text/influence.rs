//! The rows and cells on which edges rest.

use std::collections::BTreeMap;

use sepset_core::Test;
use sepset_study::Influence;
use sepset_study::influence::{GraphChange, PairInfluence, RowId};

use super::data::listed;
use crate::number::{self, counted, fixed};
use crate::{Cell, Grid, Section};

/// The rows of each table that a terminal shows.
const SHOWN: usize = 30;

/// The whole report of `influence`, after the section on the data.
pub fn sections(influence: &Influence) -> Vec<Section> {
    let pairs = fragile_first(influence);
    let mut sections =
        vec![edge_section(influence, &pairs), row_section(influence), value_section(influence)];
    let moved = "The deviance of each pair's test without the one observation, or the one cell, that moves it most. Pairs are in the order above.";
    let rows = |pair: &PairInfluence| {
        let effect = |effect: &sepset_study::influence::RowEffect| {
            format!("{}: {}", row_name(&effect.row), fixed(effect.test.deviance, 1))
        };
        pair.rows.iter().map(effect).collect::<Vec<_>>().join(", ")
    };
    let row_effects =
        pairs.iter().map(|pair| vec![pair_name(pair), deviance(pair.test), rows(pair).into()]);
    let cell_effects = pairs.iter().filter_map(|pair| {
        let cell = pair.cells.first()?;
        Some(vec![
            pair_name(pair),
            deviance(pair.test),
            cell.cell.clone().into(),
            Cell::count(cell.count),
            deviance(Some(cell.test)),
        ])
    });
    sections.push(
        Section::new("What moves each test most")
            .paragraph(moved)
            .table(Grid::new(["pair", "deviance", "without row"], row_effects).showing(SHOWN))
            .table(
                Grid::new(["pair", "deviance", "cell", "count", "without it"], cell_effects)
                    .showing(SHOWN),
            ),
    );
    sections
}

fn fragile_first(influence: &Influence) -> Vec<&PairInfluence> {
    let key = |pair: &PairInfluence| {
        let gap = pair
            .test
            .zip(pair.critical_deviance)
            .map(|(test, critical)| (test.deviance.sqrt() - critical.sqrt()).abs());
        (
            pair.flip.as_ref().map_or(f64::INFINITY, |flip| flip.observations),
            gap.unwrap_or(f64::INFINITY),
        )
    };
    let mut pairs: Vec<_> = influence.pairs.iter().collect();
    pairs.sort_by(|a, b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
    pairs
}

fn pair_name(pair: &PairInfluence) -> Cell {
    format!("{}, {}", pair.from, pair.to).into()
}

fn deviance(test: Option<Test>) -> Cell {
    test.map(|test| Cell::fixed(test.deviance, 1)).into()
}

fn row_name(row: &RowId) -> String {
    match &row.label {
        Some(label) if *label != row.row.to_string() => format!("{} ({label})", row.row),
        _ => row.row.to_string(),
    }
}

fn change(change: &GraphChange) -> String {
    let parts = [("loses", &change.lost), ("gains", &change.gained)]
        .into_iter()
        .filter(|(_, edges)| !edges.is_empty());
    let parts = parts.map(|(verb, edges)| {
        format!("{verb} {}", listed(edges.iter().map(ToString::to_string).collect(), 2))
    });
    parts.collect::<Vec<_>>().join("; ")
}

fn edge_section(influence: &Influence, pairs: &[&PairInfluence]) -> Section {
    let unfinished = "UNFINISHED: what is listed is true, but more may have been missed.";
    let introduction = format!(
        "Under {} and {}, the selected graph has {}. For each pair of variables: the deviance of its edge in that graph, the deviance that the criterion demands of it, and the fewest observations found whose removal makes the search decide the other way. Each removal was confirmed by a new search. At most {} were tried; fewer than are shown may suffice.",
        influence.estimator,
        influence.criterion,
        counted(influence.edges.len(), "edge"),
        number::count(influence.most_removed)
    );
    let row = |pair: &&PairInfluence| {
        let (count, rows) = match &pair.flip {
            Some(flip) => (
                Cell::count(flip.observations),
                listed(flip.rows.iter().map(usize::to_string).collect(), 3),
            ),
            None if pair.searched => ("none found".into(), String::new()),
            None => ("not tried".into(), String::new()),
        };
        let critical = pair.critical_deviance.map(|critical| Cell::fixed(critical, 1));
        vec![
            pair_name(pair),
            if pair.present { "yes" } else { "no" }.into(),
            deviance(pair.test),
            critical.into(),
            count,
            rows.into(),
        ]
    };
    let header = ["pair", "edge", "deviance", "needs", "flips without", "rows"];
    Section::new("What each edge rests on")
        .paragraphs((!influence.finished).then_some(unfinished))
        .paragraph(introduction)
        .table(Grid::new(header, pairs.iter().map(row)).without_empty_columns().showing(SHOWN))
}

fn row_section(influence: &Influence) -> Section {
    let mut by_change: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for flip in &influence.rows {
        by_change.entry(change(&flip.change)).or_default().push(row_name(&flip.row));
    }
    let mut by_change: Vec<_> = by_change.into_iter().collect();
    by_change.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
    let tried = match influence.every_row {
        true => "Every distinct row was left out of a search in turn",
        false => "The rows that move some test most were left out of a search in turn",
    };
    let found = match influence.rows.len() {
        0 => "none changes the graph".to_owned(),
        1 => "one changes the graph".to_owned(),
        count => format!("{count} change the graph"),
    };
    let rows =
        by_change.into_iter().map(|(change, rows)| vec![listed(rows, 4).into(), change.into()]);
    Section::new("Single rows")
        .paragraph(format!("{tried}; {found}."))
        .table(Grid::new(["without row", "the graph"], rows).showing(SHOWN))
}

fn value_section(influence: &Influence) -> Section {
    let text = match influence.values.len() {
        0 => {
            "No single value was found that changes the graph when it is replaced by another from its column."
        }
        _ => {
            "Each of these changes, to one value and within its column's range, changes the selected graph."
        }
    };
    let rows = influence.values.iter().map(|flip| {
        let (observed, replacement) = (flip.observed.to_string(), flip.replacement.to_string());
        [row_name(&flip.row), flip.column.clone(), observed, replacement, change(&flip.change)]
            .map(Cell::from)
            .into()
    });
    let grid = Grid::new(["row", "column", "from", "to", "the graph"], rows);
    Section::new("Single values").paragraph(text).table(grid.showing(SHOWN / 3))
}

/// One row for each pair of variables.
pub fn table(influence: &Influence) -> Grid {
    let header = [
        "from",
        "to",
        "present",
        "deviance",
        "df",
        "p_value",
        "critical_deviance",
        "row",
        "deviance_without_row",
        "cell",
        "deviance_without_cell",
        "searched",
        "flip_observations",
        "flip_rows",
    ];
    let row = |pair: &PairInfluence| {
        let (row, cell, flip) = (pair.rows.first(), pair.cells.first(), pair.flip.as_ref());
        vec![
            pair.from.clone().into(),
            pair.to.clone().into(),
            pair.present.to_string().into(),
            deviance(pair.test),
            pair.test.map(|test| Cell::count(test.df)).into(),
            pair.test.and_then(|test| test.p_value()).map(Cell::p_value).into(),
            pair.critical_deviance.map(|critical| Cell::fixed(critical, 1)).into(),
            row.map(|effect| effect.row.row).into(),
            deviance(row.map(|effect| effect.test)),
            cell.map(|effect| effect.cell.clone()).into(),
            deviance(cell.map(|effect| effect.test)),
            pair.searched.to_string().into(),
            flip.map(|flip| Cell::count(flip.observations)).into(),
            flip.map(|flip| flip.rows.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))
                .into(),
        ]
    };
    Grid::new(header, influence.pairs.iter().map(row))
}
