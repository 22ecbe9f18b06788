//! The page of an analysis.

use super::Page;
use crate::charts::{Axes, Point, Series, distance_chart, line_chart};
use crate::drawing::{self, Picture};
use crate::{Analysis, RowName, Run, Section, text};

/// The page of `fit`, `select` or `compare`: the graphs, the whole text report, and the charts.
pub fn page(analysis: &Analysis) -> String {
    let mut page = Page::new(&analysis.data.file);
    let caption = "Rest the pointer on an edge to see its value.";
    page.figure(drawing::svg(&Picture::of_analysis(analysis)), caption);
    text::sections(analysis).iter().for_each(|section| page.section(section));
    distances(&mut page, analysis);
    trace(&mut page, analysis);
    if analysis.runs.len() > 1 {
        analysis.runs.iter().for_each(|run| details(&mut page, run));
    }
    page.finish()
}

/// What a terminal leaves out of a comparison.
fn details(page: &mut Page, run: &Run) {
    let sections = text::uncertainty::sections(run).into_iter().chain(text::search::section(run));
    page.section(&Section::new(format!("Details of {}", run.estimator)));
    sections.chain(text::parameters::sections(&run.fit)).for_each(|section| page.folded(&section));
}

fn distances(page: &mut Page, analysis: &Analysis) {
    let runs: Vec<&Run> = analysis.runs.iter().filter(|run| !run.distances.is_empty()).collect();
    if !runs.is_empty() {
        page.section(&Section::new("Distances").paragraph(
            "Each point is a row. Clean rows lie along the dashed diagonal. Rows far above it are \
             outliers that have pulled the classical estimate towards themselves.",
        ));
    }
    for run in runs {
        let rows: Vec<_> = run.distances.iter().map(|&(_, distances)| distances).collect();
        let name = |index: usize| {
            let RowName { row, label } = &run.distances[index].0;
            label.clone().unwrap_or_else(|| format!("row {row}"))
        };
        page.figure(distance_chart(&rows, name), &format!("Estimator: {}.", run.estimator));
    }
}

/// How far each step of each search is from that search's last, since estimators' scores do not compare.
fn trace(page: &mut Page, analysis: &Analysis) {
    let searches = || analysis.runs.iter().filter_map(|run| run.search.as_ref());
    let Some(first) = searches().next() else { return };
    let has_scores =
        searches().flat_map(|search| &search.outcome.steps).all(|step| step.score.is_some());
    let series = |run: &Run| {
        let steps = &run.search.as_ref()?.outcome.steps;
        let values = steps
            .iter()
            .map(|step| step.score.filter(|_| has_scores).unwrap_or(step.log_likelihood));
        let last = values.clone().next_back()?;
        let points =
            (1..).zip(values).map(|(step, value)| Point::new(f64::from(step), value - last));
        Some(Series { name: run.estimator.clone(), points: points.collect() })
    };
    let series: Vec<Series> = analysis.runs.iter().filter_map(series).collect();
    if series.iter().any(|line| line.points.len() > 2) {
        let measure = if has_scores { &first.criterion } else { "log-likelihood" };
        page.section(&Section::new("Search trace"));
        let axes = Axes::new("step", format!("{measure}, less its last value"));
        page.figure(line_chart(&axes, &series), "Each point is the graph after one step.");
    }
}
