//! Contamination studies.

use sepset_graph::NamedEdge;
use sepset_study::study::{Curve, Outcome, Sweep};
use sepset_study::{Share, StudyResults};

use super::bootstrap::{failures, percent};
use super::data::listed;
use crate::charts::{Axes, Point, Series, line_chart};
use crate::drawing::DrawingError;
use crate::html::Page;
use crate::number::{self, counted, fixed};
use crate::{Cell, Grid, Section};

/// The edges that a terminal shows for each method, and the situations that get a column there.
const EDGES: usize = 20;
const EDGE_COLUMNS: usize = 8;

/// The whole report of a study.
pub fn sections(results: &StudyResults) -> Vec<Section> {
    let same_method = |a: &Outcome, b: &Outcome| {
        (a.size, &a.search, &a.estimator) == (b.size, &b.search, &b.estimator)
    };
    let mut sections = vec![introduction(results)];
    for outcomes in results.outcomes.chunk_by(same_method) {
        let is_swept = |outcome: &&Outcome| {
            results.sweeps.iter().any(|sweep| sweep.contamination == outcome.contamination)
        };
        let single: Vec<&Outcome> = outcomes.iter().filter(|outcome| !is_swept(outcome)).collect();
        let failed = outcomes.iter().filter_map(|outcome| {
            Some(format!("{}: {}", label(outcome), failures(&outcome.frequencies)?))
        });
        let first = &outcomes[0];
        let section = Section::new(format!(
            "Estimator {}; search {}; n = {}",
            first.estimator, first.search, first.size
        ))
        .table(graph_table(&single))
        .table(edge_table(&single))
        .paragraphs(failed);
        sections.extend(Some(section).filter(|section| !section.blocks.is_empty()));
    }
    sections.extend(results.sweeps.iter().map(sweep_section));
    sections
}

fn introduction(results: &StudyResults) -> Section {
    let title = if results.title.is_empty() { "Contamination study" } else { &results.title };
    let truth = results.true_edges.as_ref().map(|edges| {
        format!(
            "The true graph: {}.",
            if edges.is_empty() { "no edges".into() } else { edge_list(edges, 30) }
        )
    });
    let done =
        results.outcomes.iter().map(|outcome| outcome.frequencies.searches).min().unwrap_or(0);
    let unfinished = (!results.finished)
        .then(|| format!("UNFINISHED: stopped after {done} of {} samples.", results.replicates));
    let named = results.outcomes.iter().flat_map(|outcome| &outcome.named_graphs);
    let has_published = named.clone().any(|graph| graph.published_percent.is_some());
    let meaning = format!(
        "Figures are percentages of {}, ± their Monte Carlo standard errors{}.{}",
        counted(done, "sample"),
        if has_published { ", with published figures in brackets" } else { "" },
        if named.count() > 0 {
            ""
        } else {
            " A graph is unchanged if it is the one selected from the same sample before that was spoiled."
        }
    );
    Section::new(title)
        .paragraphs(unfinished)
        .paragraphs(truth)
        .paragraph(meaning)
        .paragraphs(&results.notes)
}

fn edge_list(edges: &[NamedEdge], shown: usize) -> String {
    listed(edges.iter().map(NamedEdge::to_string).collect(), shown)
}

fn label(outcome: &Outcome) -> String {
    match outcome.situation == outcome.contamination {
        true => outcome.situation.clone(),
        false => format!("{}: {}", outcome.contamination, outcome.situation),
    }
}

fn with_error(share: Share) -> Cell {
    let mut cell = percent(share);
    cell.text += &format!(" ±{}", fixed(100.0 * share.standard_error, 1));
    cell
}

fn graph_table(outcomes: &[&Outcome]) -> Grid {
    let names: Vec<&str> = outcomes
        .iter()
        .take(1)
        .flat_map(|first| &first.named_graphs)
        .map(|graph| &*graph.name)
        .collect();
    let usual = ["true graph", "unchanged", "edges missing", "edges extra", "graphs"];
    let header = ["situation"].iter().chain(if names.is_empty() { &usual[..] } else { &names });
    let row = |outcome: &&Outcome| {
        let mut row = vec![Cell::from(label(outcome))];
        for graph in &outcome.named_graphs {
            let mut cell = with_error(graph.selected);
            cell.text.extend(
                graph
                    .published_percent
                    .map(|published| format!(" {:>5}", format!("({published})"))),
            );
            row.push(cell);
        }
        if names.is_empty() {
            let errors = outcome.missing_and_extra();
            row.extend([
                outcome.true_graph.map(with_error).into(),
                with_error(outcome.unchanged),
                errors.map(|(missing, _)| Cell::fixed(missing, 2)).into(),
                errors.map(|(_, extra)| Cell::fixed(extra, 2)).into(),
                outcome.frequencies.distinct_graphs.into(),
            ]);
        }
        row
    };
    Grid::new(header.copied(), outcomes.iter().map(row)).without_empty_columns()
}

/// How often each pair is joined in each situation; the pairs that go wrong most come first.
fn edge_table(outcomes: &[&Outcome]) -> Grid {
    let outcomes = &outcomes[..outcomes.len().min(EDGE_COLUMNS)];
    let mut pairs = std::collections::BTreeMap::new();
    for (at, outcome) in outcomes.iter().enumerate() {
        for edge in &outcome.frequencies.edges {
            let blank = || (edge.reference, vec![Cell::fixed(0.0, 0); outcomes.len()]);
            pairs.entry((&edge.from, &edge.to)).or_insert_with(blank).1[at] = percent(edge.joined);
        }
    }
    let wrong = |(reference, cells): &(Option<&str>, Vec<Cell>)| {
        let right = if reference.is_some() { 100.0 } else { 0.0 };
        cells.iter().filter_map(|cell| cell.value).map(|value| (value - right).abs()).sum::<f64>()
    };
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    if pairs.len() > EDGES {
        pairs.sort_by(|a, b| wrong(&b.1).total_cmp(&wrong(&a.1)));
    }
    let header = ["pair joined", "in truth"]
        .into_iter()
        .chain(outcomes.iter().map(|outcome| &*outcome.contamination));
    let rows = pairs.into_iter().map(|((from, to), (reference, cells))| {
        [format!("{from}, {to}").into(), reference.into()].into_iter().chain(cells).collect()
    });
    Grid::new(header, rows).without_empty_columns().showing(EDGES)
}

/// What tells a curve from the others of its sweep.
fn curve_name(sweep: &Sweep, curve: &Curve) -> String {
    let parts = |curve: &Curve| {
        [
            curve.search.clone(),
            format!("n = {}", curve.size),
            curve.amount.clone().unwrap_or_default(),
        ]
    };
    let varies = |&(at, ref part): &(usize, String)| {
        sweep.curves.iter().any(|other| parts(other)[at] != *part)
    };
    let varying = parts(curve).into_iter().enumerate().filter(varies).map(|(_, part)| part);
    [curve.estimator.clone()].into_iter().chain(varying).collect::<Vec<_>>().join("; ")
}

fn sweep_section(sweep: &Sweep) -> Section {
    let names = || sweep.curves.iter().map(|curve| curve_name(sweep, curve));
    let row = |(at, value): (usize, &f64)| {
        let shares = sweep.curves.iter().map(|curve| with_error(curve.unchanged[at]));
        [Cell::shown_as(*value, value.to_string())].into_iter().chain(shares).collect()
    };
    let grid = Grid::new(
        [sweep.setting.to_owned()].into_iter().chain(names()),
        sweep.values.iter().enumerate().map(row),
    );
    let verdict = |(name, curve): (String, &Curve)| match curve.change_point {
        Some(point) => format!(
            "{name}: the change point is near {} = {}, between {} and {}.{}",
            sweep.setting,
            number::significant(point.value),
            point.between.0,
            point.between.1,
            if curve.unchanged.last().is_some_and(|last| last.share >= 0.5) {
                " At the last value most graphs are unchanged."
            } else {
                ""
            }
        ),
        None if curve.unchanged[0].share >= 0.5 => {
            format!("{name}: most graphs are unchanged throughout.")
        }
        None => format!("{name}: most graphs change throughout."),
    };
    Section::new(format!("Sweep: {}", sweep.contamination))
        .paragraph(
            "The percentage of graphs that are unchanged. The change point is where it passes 50.",
        )
        .table(grid)
        .paragraphs(names().zip(&sweep.curves).map(verdict))
}

/// The curves of a sweep as SVG, with bands of two standard errors.
///
/// # Errors
/// If the chart cannot be laid out.
pub fn chart(sweep: &Sweep) -> Result<String, DrawingError> {
    let is_logarithmic = sweep.is_logarithmic();
    let point = |(&value, unchanged): (&f64, &Share)| {
        let (percent, margin) = (100.0 * unchanged.share, 200.0 * unchanged.standard_error);
        Point::new(if is_logarithmic { value.log10() } else { value }, percent)
            .within((percent - margin).max(0.0), (percent + margin).min(100.0))
    };
    let series = |curve: &Curve| Series {
        name: curve_name(sweep, curve),
        points: sweep.values.iter().zip(&curve.unchanged).map(point).collect(),
    };
    let x =
        if is_logarithmic { format!("log₁₀ {}", sweep.setting) } else { sweep.setting.into() };
    let axes = Axes {
        title: sweep.contamination.clone(),
        y_includes: vec![0.0, 100.0],
        ..Axes::new(x, "graphs unchanged, %")
    };
    line_chart(&axes, &sweep.curves.iter().map(series).collect::<Vec<_>>())
}

/// The charts of all sweeps in one SVG, one below the other.
///
/// # Errors
/// As [`chart`].
pub fn plot(results: &StudyResults) -> Result<String, DrawingError> {
    let (mut width, mut height, mut body) = (0, 0, String::new());
    for sweep in &results.sweeps {
        let svg = chart(sweep)?;
        let size = |name: &str| svg.split_once(name)?.1.split('"').next()?.parse::<u32>().ok();
        body += &format!("<g transform=\"translate(0 {height})\">\n{svg}</g>\n");
        width = width.max(size(" width=\"").unwrap_or(0));
        height += size(" height=\"").unwrap_or(0);
    }
    Ok(format!(
        "<svg width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" xmlns=\"http://www.w3.org/2000/svg\">\n{body}</svg>\n"
    ))
}

/// The whole report as a web page, with the charts.
pub fn page(results: &StudyResults) -> String {
    let sections = sections(results);
    let (plain, swept) = sections.split_at(sections.len() - results.sweeps.len());
    let mut page = Page::new(&sections[0].title);
    plain.iter().for_each(|section| page.section(section));
    for (section, sweep) in swept.iter().zip(&results.sweeps) {
        page.section(section);
        page.figure(chart(sweep), "Each share is shown with two Monte Carlo standard errors.");
    }
    page.finish()
}

/// Every figure of a study, one in each row.
pub fn table(results: &StudyResults) -> Grid {
    const SETTINGS: [&str; 5] = ["rows", "share", "value", "size", "df"];
    let header = ["n", "search", "estimator", "contamination"].into_iter().chain(SETTINGS);
    let header = header.chain([
        "event",
        "item",
        "count",
        "samples",
        "frequency",
        "standard_error",
        "published_percent",
    ]);
    let mut rows = Vec::new();
    for outcome in &results.outcomes {
        let frequencies = &outcome.frequencies;
        let mut push = |event: &str, item: String, share: Share, published: Option<f64>| {
            let mut row = vec![outcome.size.into()];
            row.extend(
                [&outcome.search, &outcome.estimator, &outcome.contamination]
                    .map(|name| Cell::from(&**name)),
            );
            row.extend(
                SETTINGS
                    .map(|name| outcome.settings.get(name).copied().map(Cell::significant).into()),
            );
            row.extend([
                event.into(),
                item.into(),
                share.count.into(),
                frequencies.searches.into(),
            ]);
            row.extend([
                Cell::fixed(share.share, 3),
                Cell::fixed(share.standard_error, 3),
                published.map(Cell::count).into(),
            ]);
            rows.push(row);
        };
        outcome
            .true_graph
            .into_iter()
            .for_each(|share| push("true graph", String::new(), share, None));
        push("unchanged", String::new(), outcome.unchanged, None);
        push(
            "failure",
            frequencies.first_failure.clone().unwrap_or_default(),
            Share::of(frequencies.failures, frequencies.searches),
            None,
        );
        for graph in &outcome.named_graphs {
            push("named graph", graph.name.clone(), graph.selected, graph.published_percent);
        }
        for graph in &frequencies.graphs {
            push("graph", edge_list(&graph.edges, usize::MAX), graph.selected, None);
        }
        for edge in &frequencies.edges {
            push("adjacency", format!("{} --- {}", edge.from, edge.to), edge.joined, None);
            for (symbol, share) in
                edge.types.iter().filter(|_| edge.types.keys().any(|&symbol| symbol != "---"))
            {
                push("edge", format!("{} {symbol} {}", edge.from, edge.to), *share, None);
            }
        }
    }
    Grid::new(header, rows)
}
