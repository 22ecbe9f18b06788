//! Edge frequencies over resamples.

use std::collections::BTreeMap;

use sepset_study::{Bootstrap, EdgeShare, Frequencies, Share};

use crate::number::{counted, fixed};
use crate::{Cell, Grid, Section};

/// A terminal shows this many pairs besides those that a selected graph joins.
const OTHER_PAIRS: usize = 15;

/// The bootstraps of one selection, or of several estimators side by side; none if there are none.
pub fn section(bootstraps: &[&Bootstrap]) -> Option<Section> {
    let first = bootstraps.first()?;
    let searches = first.frequencies.searches;
    let drawn = match first.parametric {
        true => "Gaussian samples with this covariance matrix",
        false => "resamples of the rows",
    };
    let introduction = format!(
        "The whole selection was repeated on {searches} {drawn}. The table gives the percentage in which each pair is joined, with a Monte Carlo error of at most {} points. Resampling adds noise of its own, so absent edges appear more often than they would in new data.",
        fixed(50.0 / (searches.max(1) as f64).sqrt(), 1)
    );
    let summary = |bootstrap: &&Bootstrap| {
        let frequencies = &bootstrap.frequencies;
        let cut_short =
            format!(" UNFINISHED: stopped after {}.", counted(frequencies.searches, "resample"));
        format!(
            "{}: the selected graph returned in {}%, among {}.{}{}",
            bootstrap.estimator,
            percent(bootstrap.same_graph).text,
            counted(frequencies.distinct_graphs, "different graph"),
            failures(frequencies).map(|text| format!(" {text}")).unwrap_or_default(),
            if bootstrap.finished { "" } else { &cut_short }
        )
    };
    let section = Section::new("Bootstrap").paragraph(introduction);
    Some(section.paragraphs(bootstraps.iter().map(summary)).table(table(bootstraps)))
}

/// Each pair that was ever joined: first those that a selected graph joins, and then by frequency.
pub fn table(bootstraps: &[&Bootstrap]) -> Grid {
    let mut pairs: BTreeMap<(&str, &str), Vec<Option<&EdgeShare>>> = BTreeMap::new();
    let mut header = vec!["from".to_owned(), "to".to_owned()];
    for (at, bootstrap) in bootstraps.iter().enumerate() {
        for edge in &bootstrap.frequencies.edges {
            pairs.entry((&edge.from, &edge.to)).or_insert_with(|| vec![None; bootstraps.len()])
                [at] = Some(edge);
        }
        let selected = if bootstraps.len() > 1 { &bootstrap.estimator } else { "selected" };
        header.extend([selected, "joined %", "of which"].map(String::from));
    }
    let is_selected =
        |edges: &[Option<&EdgeShare>]| edges.iter().flatten().any(|edge| edge.reference.is_some());
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_by_key(|(_, edges)| {
        let count: usize = edges.iter().flatten().map(|edge| edge.joined.count).sum();
        std::cmp::Reverse((is_selected(edges), count))
    });
    let row = |((from, to), edges): &((&str, &str), Vec<Option<&EdgeShare>>)| {
        let cells = edges.iter().flat_map(|edge| match edge {
            Some(edge) => {
                [edge.reference.unwrap_or("no").into(), percent(edge.joined), types(edge).into()]
            }
            None => ["no".into(), Cell::fixed(0.0, 0), Cell::default()],
        });
        [Cell::from(*from), Cell::from(*to)].into_iter().chain(cells).collect()
    };
    let selected = pairs.iter().filter(|(_, edges)| is_selected(edges)).count();
    Grid::new(header, pairs.iter().map(row)).without_empty_columns().showing(selected + OTHER_PAIRS)
}

/// The commonest types of an edge, unless it is always undirected.
fn types(edge: &EdgeShare) -> String {
    let mut types: Vec<_> = edge.types.iter().collect();
    if types.iter().all(|(symbol, _)| **symbol == "---") {
        return String::new();
    }
    types.sort_by_key(|(_, share)| std::cmp::Reverse(share.count));
    let shown =
        types.iter().take(3).map(|(symbol, share)| format!("{symbol} {}", percent(**share).text));
    shown.collect::<Vec<_>>().join(", ")
}

/// A percentage that reads 0 or 100 only if it is.
pub(super) fn percent(share: Share) -> Cell {
    let value = 100.0 * share.share;
    let is_near_an_end = value.fract() != 0.0 && !(1.0..=99.0).contains(&value);
    Cell::fixed(value, usize::from(is_near_an_end))
}

pub(super) fn failures(frequencies: &Frequencies) -> Option<String> {
    let (failures, searches) = (frequencies.failures, frequencies.searches);
    let first = frequencies.first_failure.as_ref()?;
    Some(format!(
        "{failures} of {searches} gave no graph, and count as selecting nothing; the first: {first}."
    ))
}
