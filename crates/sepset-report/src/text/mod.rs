//! Results in words and tables.

pub mod bootstrap;
pub mod comparison;
pub mod data;
pub mod influence;
pub mod model;
pub mod outliers;
pub mod parameters;
pub mod search;
pub mod study;
pub mod uncertainty;

use crate::{Analysis, Grid, Section};

/// The whole report of `fit`, `select` or `compare`.
pub fn sections(analysis: &Analysis) -> Vec<Section> {
    let mut sections = vec![data::section(&analysis.data)];
    let bootstraps: Vec<_> = analysis.runs.iter().flat_map(|run| &run.bootstrap).collect();
    if let [run] = &analysis.runs[..] {
        sections.extend(model::estimator_section(run));
        sections.push(model::edge_section(run));
        sections.extend(uncertainty::sections(run));
        sections.extend(bootstrap::section(&bootstraps));
        sections.push(model::fit_section(run));
        sections.extend(search::section(run));
        sections.extend(parameters::sections(&run.fit));
    } else {
        sections.extend(comparison::sections(analysis));
        sections.extend(bootstrap::section(&bootstraps));
    }
    sections
}

/// The edges of one run with their tests, or those of several side by side.
pub fn edge_table(analysis: &Analysis) -> Grid {
    match &analysis.runs[..] {
        [run] => model::edge_table(run),
        _ => comparison::edge_table(analysis),
    }
}
