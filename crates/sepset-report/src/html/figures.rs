//! The drawings and charts of an analysis, with their captions.

use super::Page;
use crate::charts::{Axes, Point, Series, line_chart};
use crate::drawing::{self, Picture};
use crate::{Analysis, Run, Section};

pub(super) fn graphs(page: &mut Page, analysis: &Analysis) {
    let caption = "Rest the pointer on an edge to see its value.";
    page.figure(drawing::svg(&Picture::of_analysis(analysis)), caption);
}

/// How far each step of each search is from that search's last, since estimators' scores do not compare.
pub(super) fn trace(page: &mut Page, analysis: &Analysis) {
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
