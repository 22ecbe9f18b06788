//! The moment and canonical parameters of a fit, in the units of the data.

use std::collections::{BTreeMap, BTreeSet};

use sepset_core::{Coefficient, CoefficientTable, Fit, Model, Result, Sample, Schema};

use super::uncertainty::{Gradient, Uncertainty};
use crate::engine::{Block, Gaussians, Layout, Placed, State};
use crate::grid::{Grid, sums};
use crate::model::CgModel;
use crate::potential::{Kind, multiplicity};
use crate::sets;

/// The most parameters that one table lists.
const LISTED: usize = 1000;

/// Up to this many possible cells, p and g are listed cell by cell.
const CELLS: f64 = 500.0;

struct Lister<'a> {
    model: &'a CgModel,
    schema: &'a Schema,
    layout: &'a Layout,
    state: &'a State,
    sample: Sample,
    uncertainty: Option<Uncertainty>,
}

/// Fills in the coefficients of a fit, with notes on what is left out.
pub(super) fn list(fit: &mut Fit, model: &CgModel, standard_errors: bool) -> Result<()> {
    let (compiled, sample) = (model.compiled()?, fit.sample);
    let wanted = standard_errors && sample.calibration.has_limit;
    let uncertainty =
        wanted.then(|| Uncertainty::new(model, compiled, sample.calibration)).flatten();
    if wanted && uncertainty.is_none() {
        fit.notes.push("There are no standard errors: the information matrix is singular, or too large to form.".into());
    }
    let lister = Lister {
        model,
        schema: model.schema(),
        layout: &compiled.layout,
        state: &compiled.state,
        sample,
        uncertainty,
    };
    let (probabilities, discrete) = if lister.layout.tree.count() <= CELLS {
        lister.by_cell()?
    } else {
        fit.notes.push("There are too many cells to list, so probabilities are given by margin, and g is left out.".into());
        (lister.margins(wanted), Vec::new())
    };
    let tables = [
        (
            "Cell probabilities (p)",
            if lister.schema.discrete().is_empty() { Vec::new() } else { probabilities },
        ),
        ("Means (μ)", lister.by_block(Lister::means)),
        ("Covariances (Σ)", lister.by_block(Lister::covariances)),
        ("Discrete canonical parameters (g)", discrete),
        ("Linear canonical parameters (h)", lister.by_block(Lister::linear)),
        ("Precisions (K)", lister.by_block(Lister::precisions)),
    ];
    for (title, mut coefficients) in tables.into_iter().filter(|table| !table.1.is_empty()) {
        if coefficients.len() > LISTED {
            coefficients.truncate(LISTED);
            fit.notes.push(format!("{title}: only the first {LISTED} are listed."));
        }
        fit.coefficients.push(CoefficientTable { title: title.into(), coefficients });
    }
    Ok(())
}

type Coefficients<'a> = Box<dyn Iterator<Item = Coefficient> + 'a>;

/// One state of a block for each cell of some of its discrete variables, in the order of the levels.
fn representatives(states: &Grid, variables: &[usize]) -> Vec<usize> {
    let levels = |state: usize| {
        variables.iter().map(|&variable| states.column(variable)[state]).collect::<Vec<_>>()
    };
    (0..states.len())
        .map(|state| (levels(state), state))
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
}

impl<'a> Lister<'a> {
    fn label(
        &self,
        continuous: &[usize],
        states: &Grid,
        state: usize,
        variables: &[usize],
    ) -> String {
        let names = continuous
            .iter()
            .map(|&variable| self.schema.name(variable))
            .collect::<Vec<_>>()
            .join(", ");
        let cell = self.schema.describe_levels(
            variables.iter().map(|&variable| (variable, states.column(variable)[state])),
        );
        match (names.is_empty(), cell.is_empty()) {
            (true, true) => "constant".into(),
            (false, false) => format!("{names} | {cell}"),
            _ => names + &cell,
        }
    }

    /// `gradient` is that of the estimate divided by `unit`.
    fn coefficient(
        &self,
        label: String,
        estimate: f64,
        unit: f64,
        gradient: impl FnOnce() -> Gradient,
    ) -> Coefficient {
        let error = |uncertainty: &Uncertainty| {
            unit * (uncertainty.variance(&gradient()) / self.sample.n).sqrt()
        };
        Coefficient { label, estimate, standard_error: self.uncertainty.as_ref().map(error) }
    }

    /// The value, in standard units, that stands for 0 in the data.
    fn origin(&self, variable: usize) -> f64 {
        let (center, scale) = self.model.units(variable);
        -center / scale
    }

    fn value(&self, gradient: &Gradient) -> f64 {
        gradient
            .iter()
            .map(|&(parameter, slope)| slope * self.model.potential.values[parameter])
            .sum()
    }

    /// p(i), and g(i), which is the log-density at y = 0.
    fn by_cell(&self) -> Result<(Vec<Coefficient>, Vec<Coefficient>)> {
        let (layout, potential) = (self.layout, &self.model.potential);
        let nodes: Vec<usize> = (0..layout.tree.nodes.len()).collect();
        let (cells, joint) = layout.tree.joint(self.schema, &self.state.tables, &nodes)?;
        let paths: Vec<Vec<u32>> =
            layout.tree.nodes.iter().map(|node| node.states.locate(&cells)).collect();
        let mut less_mean = vec![0.0; potential.values.len()];
        self.state.subtract_expected(layout, &mut less_mean);
        let centered =
            |gradient: Gradient| less_mean.iter().copied().enumerate().chain(gradient).collect();
        let (mut probabilities, mut discrete) = (Vec::new(), Vec::new());
        for cell in representatives(&cells, &cells.variables) {
            let own = layout
                .terms(&layout.discrete)
                .map(|term| (term.parameter(paths[term.home][cell] as usize), 1.0));
            let (mut expected, mut at_origin): (Gradient, Gradient) =
                (own.clone().collect(), own.collect());
            for (index, block) in layout.blocks.iter().enumerate() {
                let state = block.state_of[paths[block.node][cell] as usize] as usize;
                self.state.block_statistics(layout, index, state, |parameter, mean| {
                    expected.push((parameter, mean))
                });
                at_origin.extend(self.acting(block, state).map(|(term, at)| {
                    (at, term.kind.statistic(|y| self.origin(block.variables[y])))
                }));
            }
            let label = self.label(&[], &cells, cell, &cells.variables);
            let log_density =
                self.value(&at_origin) - self.state.log_mass + self.model.scaling.log_jacobian();
            probabilities.push(
                self.coefficient(label.clone(), joint[cell], joint[cell], || centered(expected)),
            );
            discrete.push(self.coefficient(label, log_density, 1.0, || centered(at_origin)));
        }
        Ok((probabilities, discrete))
    }

    /// The probabilities of the generators' cells. They are sample proportions, with binomial errors.
    fn margins(&self, standard_errors: bool) -> Vec<Coefficient> {
        let (terms, mut listed) = (&self.model.potential.terms, Vec::new());
        let generators = self.layout.discrete.iter().map(|&index| &terms[index]);
        let generators = generators.filter(|term| self.model.potential.acts(term));
        for scope in sets::maximal(generators.map(|term| term.grid.variables.clone()).collect()) {
            let node = self.layout.tree.home(&scope);
            let (cells, falls_in) = self.layout.tree.nodes[node].states.margin(&scope);
            let shares = sums(&falls_in, &self.state.tables[node], cells.len());
            for cell in representatives(&cells, &scope)
                .into_iter()
                .take((LISTED + 1).saturating_sub(listed.len()))
            {
                let variance =
                    self.sample.calibration.factors.counts * shares[cell] * (1.0 - shares[cell])
                        / self.sample.n;
                let standard_error = standard_errors.then(|| variance.max(0.0).sqrt());
                listed.push(Coefficient {
                    label: self.label(&[], &cells, cell, &scope),
                    estimate: shares[cell],
                    standard_error,
                });
            }
        }
        listed
    }

    fn by_block<'s>(
        &'s self,
        of_block: fn(&'s Self, &'s Block, &'s Gaussians) -> Coefficients<'s>,
    ) -> Vec<Coefficient> {
        let blocks = self.layout.blocks.iter().zip(&self.state.blocks);
        blocks
            .flat_map(|(block, gaussians)| of_block(self, block, gaussians))
            .take(LISTED + 1)
            .collect()
    }

    /// The terms of h and K, each with its parameter in a state of their block.
    fn acting(
        &self,
        block: &'a Block,
        state: usize,
    ) -> impl Iterator<Item = (&'a Placed, usize)> + use<'a> {
        let group = block.group_of[state] as usize;
        let linear =
            self.layout.terms(&block.linear).map(move |term| (term, term.parameter(state)));
        linear.chain(
            self.layout.terms(&block.quadratic).map(move |term| (term, term.parameter(group))),
        )
    }

    fn means<'s>(&'s self, block: &'s Block, gaussians: &'s Gaussians) -> Coefficients<'s> {
        let scope = &block.states.variables;
        let entries = representatives(&block.states, scope)
            .into_iter()
            .flat_map(|state| (0..block.variables.len()).map(move |y| (state, y)));
        Box::new(entries.map(move |(state, y)| {
            let (mean, with) = (
                gaussians.means.row(state),
                gaussians.covariances[block.group_of[state] as usize].row(y),
            );
            let slope = |kind| match kind {
                Kind::Quadratic(u, v) => {
                    -multiplicity(u, v) * (with[u] * mean[v] + with[v] * mean[u])
                }
                other => other.statistic(|u| with[u]),
            };
            let ((center, scale), label) = (
                self.model.units(block.variables[y]),
                self.label(&[block.variables[y]], &block.states, state, scope),
            );
            self.coefficient(label, center + scale * mean[y], scale, || {
                self.acting(block, state).map(|(term, at)| (at, slope(term.kind))).collect()
            })
        }))
    }

    fn covariances<'s>(&'s self, block: &'s Block, gaussians: &'s Gaussians) -> Coefficients<'s> {
        let (scope, size) = (&block.groups.variables, block.variables.len());
        let pairs = move |state| (0..size).flat_map(move |y| (y..size).map(move |z| (state, y, z)));
        Box::new(representatives(&block.states, scope).into_iter().flat_map(pairs).map(
            move |(state, y, z)| {
                let (sigma, pair) = (
                    &gaussians.covariances[block.group_of[state] as usize],
                    [y, z].map(|at| block.variables[at]),
                );
                let slope = |kind| match kind {
                    Kind::Quadratic(u, v) => {
                        -multiplicity(u, v)
                            * (sigma[(y, u)] * sigma[(z, v)] + sigma[(y, v)] * sigma[(z, u)])
                    }
                    _ => 0.0,
                };
                let (unit, label) = (
                    self.model.units(pair[0]).1 * self.model.units(pair[1]).1,
                    self.label(&pair, &block.states, state, scope),
                );
                self.coefficient(label, unit * sigma[(y, z)], unit, || {
                    self.acting(block, state).map(|(term, at)| (at, slope(term.kind))).collect()
                })
            },
        ))
    }

    /// A sum of terms, each with its weight, for each cell of the variables that they depend on.
    fn sums_of_terms<'s>(
        &'s self,
        block: &'s Block,
        seats: &[usize],
        weight: impl Fn(Kind) -> Option<f64> + 's,
    ) -> Coefficients<'s> {
        let continuous: Vec<usize> = seats.iter().map(|&seat| block.variables[seat]).collect();
        let unit: f64 =
            continuous.iter().map(|&variable| self.model.units(variable).1.recip()).product();
        let chosen = block
            .linear
            .iter()
            .chain(&block.quadratic)
            .filter(|&&index| weight(self.layout.placed[index].kind).is_some());
        let scope =
            sets::collect(chosen.flat_map(|&index| {
                self.model.potential.terms[index].grid.variables.iter().copied()
            }));
        Box::new(representatives(&block.states, &scope).into_iter().map(move |state| {
            let gradient: Gradient = self
                .acting(block, state)
                .filter_map(|(term, at)| Some((at, weight(term.kind)?)))
                .collect();
            self.coefficient(
                self.label(&continuous, &block.states, state, &scope),
                unit * self.value(&gradient),
                unit,
                || gradient,
            )
        }))
    }

    /// h is the slope of the log-density at y = 0.
    fn linear<'s>(&'s self, block: &'s Block, _: &'s Gaussians) -> Coefficients<'s> {
        Box::new((0..block.variables.len()).flat_map(move |y| {
            self.sums_of_terms(block, &[y], move |kind| match kind {
                Kind::Quadratic(u, v) if u == y || v == y => {
                    Some(-self.origin(block.variables[u + v - y]))
                }
                _ => (kind == Kind::Linear(y)).then_some(1.0),
            })
        }))
    }

    fn precisions<'s>(&'s self, block: &'s Block, _: &'s Gaussians) -> Coefficients<'s> {
        let kinds: BTreeSet<Kind> =
            self.layout.terms(&block.quadratic).map(|term| term.kind).collect();
        Box::new(kinds.into_iter().flat_map(move |own| {
            self.sums_of_terms(block, &own.continuous().collect::<Vec<_>>(), move |kind| {
                (kind == own).then_some(1.0)
            })
        }))
    }
}
