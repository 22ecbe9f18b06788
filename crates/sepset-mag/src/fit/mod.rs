//! Maximum likelihood in an ancestral graph, one component at a time.

mod coefficients;
mod component;
mod data;
mod diagnostics;
mod direct;
mod district;
mod icf;
mod information;
mod tableau;

use std::sync::Arc;

use rayon::prelude::*;
use sepset_core::{Blocks, Error, Fit, FitOptions, Result, Status};
use sepset_graph::{AncestralGraph, Graph, Mark};
use sepset_linalg::Cholesky;

pub(crate) use component::Component;
pub(crate) use data::Data;
pub use district::Maximizer;
use district::Mode;
pub(crate) use icf::{Icf, SINGULAR};
pub(crate) use information::Parameter;
pub(crate) use tableau::{Equation, Tableau};

use crate::AncestralModel;

/// Fits an ancestral graph, or a PAG through a member.
pub(crate) fn fit(
    data: &Data,
    given: &Graph,
    maximizer: Maximizer,
    options: FitOptions,
) -> Result<Fit> {
    let graph =
        AncestralGraph::from_graph_or_pag(given.on_vertices_of(data.schema.empty_graph())?)?;
    let components = Component::all(&graph);
    let fit_one = |part: &Component| part.fit(&data.correlation, maximizer, restarts(data, part));
    let modes: Vec<Option<Mode>> = components.par_iter().map(fit_one).collect();
    let modes =
        components.iter().zip(modes).map(|(part, mode)| mode.ok_or_else(|| no_mle(data, part)));
    let modes: Vec<Mode> = modes.collect::<Result<_>>()?;

    let cost: f64 = modes.iter().map(|mode| mode.cost).sum();
    let status = modes.iter().map(|mode| mode.status).max().unwrap_or(Status::Converged);
    let summary = data.summary(cost, graph.edge_count(), bidirected_edges(&graph));
    let equations = in_raw_units(data, &components, &modes);
    let model = Arc::new(AncestralModel::fitted(data, graph.clone(), equations)?);
    let maximal = graph.inducing_path().is_none();
    let description = describe(&graph, maximal);
    let mut fit =
        Fit::new(description, graph.graph().clone(), status, data.sample, summary, model.clone());

    let size = data.size();
    fit.df = Blocks::new(0.0, 0.0, (size * size.saturating_sub(1) / 2 - graph.edge_count()) as f64);
    let saturated = Cholesky::of(&data.correlation).ok().filter(|_| data.sample.n > size as f64);
    fit.deviance =
        saturated.map(|factor| (data.sample.n * (cost - factor.log_det() - size as f64)).max(0.0));
    fit.notes = notes(data, given, &graph, fit.deviance.is_some());
    let rivalled = components.iter().zip(&modes).filter(|(_, mode)| mode.has_rival);
    fit.notes.extend(rivalled.map(|(part, _)| {
        let names = names(data, &part.members);
        format!("The likelihood of {names} has several maxima; this is the highest that was found.")
    }));

    let implied = model.joint_covariance();
    fit.strengths = coefficients::strengths(&model, &implied);
    fit.strength_meaning = coefficients::STRENGTH_MEANING.into();
    if options.coefficients || options.standard_errors {
        coefficients::tabulate(&model, &implied, &components, options, &mut fit);
    }
    if options.diagnostics {
        fit.residuals = diagnostics::residuals(data, &implied);
        fit.independences = diagnostics::independences(data, graph);
    }
    Ok(fit)
}

/// The number of bidirected edges.
pub(crate) fn bidirected_edges(graph: &Graph) -> usize {
    (0..graph.len()).map(|vertex| graph.spouses(vertex).count()).sum::<usize>() / 2
}

/// The error for a component whose likelihood is unbounded.
pub(crate) fn no_mle(data: &Data, component: &Component) -> Error {
    Error::NoMle(format!(
        "with {} rows, the edges at {} let a variable be fitted without error; remove some of them",
        data.sample.n,
        names(data, &component.members)
    ))
}

/// Several maxima arise where rows are few for the variables (Drton and Richardson 2004), and in a
/// small district more starts cost nothing.
fn restarts(data: &Data, component: &Component) -> usize {
    let few_rows = data.sample.n < 10.0 * component.variables().len() as f64;
    if few_rows || component.members.len() <= 4 { 8 } else { 1 }
}

fn names(data: &Data, vertices: &[usize]) -> String {
    const LISTED: usize = 8;
    let listed: Vec<&str> = vertices.iter().take(LISTED).map(|&v| data.schema.name(v)).collect();
    format!("`{}`{}", listed.join("`, `"), if vertices.len() > LISTED { ", …" } else { "" })
}

/// The components' equations, on the vertices of the graph and in the units of the data.
fn in_raw_units(data: &Data, components: &[Component], modes: &[Mode]) -> Vec<Equation> {
    let mut equations = vec![Equation::default(); data.size()];
    for (component, mode) in components.iter().zip(modes) {
        let variables = component.variables();
        let power = if component.is_undirected() { -1 } else { 1 };
        for (&vertex, local) in variables.iter().zip(&mode.equations) {
            let own = data.scales[vertex];
            let slope = |&(at, value): &(usize, f64)| {
                (variables[at], value * own / data.scales[variables[at]])
            };
            let symmetric = |&(at, value): &(usize, f64)| {
                (variables[at], value * (own * data.scales[variables[at]]).powi(power))
            };
            equations[vertex] = Equation {
                parents: local.parents.iter().map(slope).collect(),
                spouses: local.spouses.iter().map(symmetric).collect(),
                variance: local.variance * (own * own).powi(power),
            };
        }
    }
    equations
}

fn describe(graph: &Graph, maximal: bool) -> &'static str {
    match graph.edges().all(|edge| (edge.at_from, edge.at_to) == (Mark::Tail, Mark::Arrow)) {
        true => "Gaussian directed acyclic graph model",
        false if maximal => "Gaussian maximal ancestral graph model",
        false => "Gaussian ancestral graph model",
    }
}

fn notes(data: &Data, given: &Graph, graph: &AncestralGraph, has_deviance: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if given.has_circles() {
        notes.push(
            "The graph is a PAG, fitted through the member shown. All members have the same \
             likelihood, but their coefficients differ."
                .into(),
        );
    }
    if let Some(path) = graph.inducing_path() {
        notes.push(format!(
            "The graph is not maximal: nothing separates the ends of {path}, though no edge joins \
             them. It was fitted as given, so that missing edge is a constraint on the covariance \
             but not an independence, and the model is smaller than the set of distributions with \
             the graph's independences."
        ));
    }
    if !has_deviance {
        notes.push(format!(
            "There is no deviance: the covariance of {} variables in {} rows is singular, so the \
             saturated model has no maximum likelihood estimate.",
            data.size(),
            data.sample.n
        ));
    }
    notes
}
