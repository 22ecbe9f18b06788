//! The estimates as users read them: strengths, and the tables of B, Ω, Λ and Σ.
//!
//! A standard error is the root of σ/n times a diagonal entry of the inverse expected information,
//! where σ is the estimator's factor for the scatter (Vogel and Tyler 2014).

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sepset_core::{Coefficient, CoefficientTable, Fit, FitOptions};
use sepset_graph::{Edge, Mark};
use sepset_linalg::{Cholesky, Matrix};

use super::Component;
use super::diagnostics::partial_correlation;
use super::information::{MOST_PARAMETERS, Parameter, information};
use crate::AncestralModel;

pub(super) const STRENGTH_MEANING: &str = "partial correlation given the other parents for -->, \
    correlation of the errors for <->, partial correlation within the undirected part for ---";

/// Σ has p²/2 entries, so past this many variables it is listed only with the diagnostics.
const SMALL: usize = 50;

/// The strength of each edge, as [`STRENGTH_MEANING`] says.
pub(super) fn strengths(model: &AncestralModel, implied: &Matrix) -> Vec<f64> {
    let (graph, mut factor) = (model.full_graph(), Cholesky::default());
    let strength = |edge: Edge| {
        if edge.at_from == edge.at_to {
            let entry = |a, b| model.value(Parameter::Symmetric(a, b));
            let scale = entry(edge.from, edge.from).sqrt() * entry(edge.to, edge.to).sqrt();
            return entry(edge.from, edge.to)
                / if edge.at_to == Mark::Arrow { scale } else { -scale };
        }
        let others: Vec<usize> = graph.parents(edge.to).filter(|&u| u != edge.from).collect();
        let limit = model.value(Parameter::Slope(edge.to, edge.from)).signum();
        partial_correlation(&mut factor, implied, edge.from, edge.to, &others).unwrap_or(limit)
    };
    graph.edges().map(strength).collect()
}

/// Fills in the fit's tables.
pub(super) fn tabulate(
    model: &AncestralModel,
    implied: &Matrix,
    components: &[Component],
    options: FitOptions,
    fit: &mut Fit,
) {
    let graph = model.full_graph();
    let mut deviations = FxHashMap::default();
    if options.standard_errors && fit.sample.calibration.has_limit {
        let effects = model.total_effects();
        let of_one = |component| asymptotic_deviations(model, component, implied, &effects);
        let each: Vec<_> = components.par_iter().map(of_one).collect();
        if each.contains(&None) {
            fit.notes.push(format!(
                "Some standard errors are missing: their district has a singular information \
                 matrix, or more than {MOST_PARAMETERS} parameters."
            ));
        }
        deviations.extend(each.into_iter().flatten().flatten());
    }
    let factor = fit.sample.calibration.factors.scatter / fit.sample.n;
    let coefficient = |label: String, parameter: Parameter| Coefficient {
        label,
        estimate: model.value(parameter),
        standard_error: deviations.get(&parameter).map(|deviation| factor.sqrt() * deviation),
    };
    let edges = |symbol: &'static str| {
        let of_kind = graph.edges().filter(move |edge| edge.symbol() == symbol);
        of_kind.map(|edge| coefficient(graph.named(edge).to_string(), Parameter::of(edge)))
    };
    let diagonal = |undirected: bool, word: &'static str| {
        let vertices = (0..graph.len()).filter(move |&v| model.is_undirected(v) == undirected);
        vertices.map(move |v| {
            coefficient(format!("{word} {}", graph.name(v)), Parameter::Symmetric(v, v))
        })
    };
    let listed = if graph.len() <= SMALL || options.diagnostics { graph.len() } else { 0 };
    let pairs = (0..listed).flat_map(|a| (a..listed).map(move |b| (a, b)));
    let sigma = pairs.map(|(a, b)| Coefficient {
        label: format!("{}, {}", graph.name(a), graph.name(b)),
        estimate: implied[(a, b)],
        standard_error: None,
    });
    let tables: [(&str, Vec<Coefficient>); 4] = [
        ("Regression coefficients (B)", edges("-->").collect()),
        ("Error covariances (Ω)", edges("<->").chain(diagonal(false, "variance of")).collect()),
        ("Precisions (Λ)", edges("---").chain(diagonal(true, "precision of")).collect()),
        ("Implied covariances (Σ)", sigma.collect()),
    ];
    let filled = tables.into_iter().filter(|table| !table.1.is_empty());
    let table =
        |(title, coefficients): (&str, _)| CoefficientTable { title: title.into(), coefficients };
    fit.coefficients = filled.map(table).collect();
}

/// The root of the diagonal of the inverse information, which is zero between components.
fn asymptotic_deviations(
    model: &AncestralModel,
    component: &Component,
    implied: &Matrix,
    effects: &Matrix,
) -> Option<Vec<(Parameter, f64)>> {
    let members = &component.members;
    let once = component.edges.iter().filter(|edge| edge.canonical() == **edge);
    let diagonal = members.iter().map(|&v| Parameter::Symmetric(v, v));
    let parameters: Vec<Parameter> =
        once.map(|&edge| Parameter::of(edge)).chain(diagonal).collect();
    if parameters.len() > MOST_PARAMETERS {
        return None;
    }
    let inverse = Cholesky::of(&model.block(members)).ok()?.inverse();
    let position = |vertex| members.partition_point(|&member| member < vertex);
    // In standard units, since the information has the fourth powers of the data's.
    let power = if component.is_undirected() { -1 } else { 1 };
    let scale = |vertex: usize| implied[(vertex, vertex)].sqrt();
    let factor = information(
        &parameters,
        |a, b| inverse[(position(a), position(b))] * (scale(a) * scale(b)).powi(power),
        |a, b| implied[(a, b)] / (scale(a) * scale(b)),
        |a, b| effects[(a, b)] * scale(b) / scale(a),
    );
    let covariance = factor.ok()?.inverse();
    let unit = |parameter| match parameter {
        Parameter::Slope(v, u) => scale(v) / scale(u),
        Parameter::Symmetric(a, b) => (scale(a) * scale(b)).powi(power),
    };
    let deviation = |(i, one)| (one, unit(one) * f64::sqrt(covariance[(i, i)]));
    Some(parameters.into_iter().enumerate().map(deviation).collect())
}
