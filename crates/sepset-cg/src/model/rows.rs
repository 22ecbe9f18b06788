//! Evaluating a model on rows: densities, and each variable's distribution given the others.
//!
//! Given the rest, a continuous variable y is normal with variance 1/K_yy and mean
//! (h_y − Σ K_yz z)/K_yy, and a discrete one has probabilities proportional to the joint density.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sepset_core::{Error, Result, Table};
use sepset_linalg::Matrix;

use super::CgModel;
use crate::CgError;
use crate::data::slot;
use crate::grid::{ABSENT, Grid};
use crate::potential::{Kind, Term};
use crate::sets;

/// The distribution of one variable given the others, for each row. It is none for a row whose
/// other values have probability 0 under the model.
#[derive(Clone, Debug, PartialEq)]
pub enum Predictions {
    /// The probability of each level, in the model's order.
    Discrete(Vec<Option<Vec<f64>>>),
    /// The mean and the standard deviation.
    Continuous(Vec<Option<(f64, f64)>>),
}

/// A table in the model's variables, levels and units.
struct Rows<'a> {
    cells: Grid,
    cell_of_row: &'a [u32],
    values: Matrix,
}

impl CgModel {
    /// Predicts a variable from all the others. The table need not have that variable.
    ///
    /// # Errors
    /// If the model has no such variable, or the table lacks another or has an unknown level.
    pub fn predict(&self, table: &Table, variable: &str) -> Result<Predictions> {
        let target = self.schema.variable(variable)?;
        let mut rows = self.recode(table, Some(target))?;
        if !self.schema.is_discrete(target) {
            let (center, scale) = self.units(target);
            let raw = |(mean, deviation)| (center + scale * mean, scale * deviation);
            return Ok(Predictions::Continuous(
                self.conditional(&rows, target).into_iter().map(|row| row.map(raw)).collect(),
            ));
        }
        let mut by_level = Vec::new();
        for level in 0..self.schema.levels(target).len() as u32 {
            rows.cells.columns[slot(&self.schema, target)].fill(level);
            by_level.push(self.exponents(&rows, |scope| sets::contains(scope, target)));
        }
        let normalized = |row: usize| {
            let peak = by_level.iter().map(|level| level[row]).fold(f64::NEG_INFINITY, f64::max);
            let weights = by_level.iter().map(|level| (level[row] - peak).exp());
            let total: f64 = weights.clone().sum();
            peak.is_finite().then(|| weights.map(|weight| weight / total).collect())
        };
        Ok(Predictions::Discrete((0..table.rows()).map(normalized).collect()))
    }

    /// Each continuous value less its prediction from all other variables, in standard deviations.
    /// There is a row for each row, and a column for each of the model's continuous variables. A
    /// value with no prediction gives NaN.
    ///
    /// # Errors
    /// If the table lacks a variable or has an unknown level.
    pub fn residuals(&self, table: &Table) -> Result<Matrix> {
        let rows = self.recode(table, None)?;
        let predicted: Vec<_> =
            self.schema.continuous().iter().map(|&y| self.conditional(&rows, y)).collect();
        Ok(Matrix::from_fn(table.rows(), predicted.len(), |row, column| {
            predicted[column][row].map_or(f64::NAN, |(mean, deviation)| {
                (rows.values[(row, column)] - mean) / deviation
            })
        }))
    }

    pub(super) fn row_log_densities(&self, table: &Table) -> Result<Vec<f64>> {
        let constant = self.scaling.log_jacobian() - self.compiled()?.state.log_mass;
        Ok(self
            .exponents(&self.recode(table, None)?, |_| true)
            .into_iter()
            .map(|exponent| exponent + constant)
            .collect())
    }

    /// Matches variables and levels by name. The variable `unknown` is set to 0.
    fn recode<'a>(&self, table: &'a Table, unknown: Option<usize>) -> Result<Rows<'a>> {
        let (schema, theirs, cells) = (&*self.schema, &**table.schema(), table.cells());
        let mut rows = Rows {
            cells: Grid::from_fn(schema, schema.discrete(), cells.len(), |_, _| 0),
            cell_of_row: table.cell_of_row(),
            values: Matrix::zeros(table.rows(), schema.continuous().len()),
        };
        for variable in (0..schema.len()).filter(|&variable| Some(variable) != unknown) {
            let (name, discrete) = (schema.name(variable), schema.is_discrete(variable));
            let source = theirs.variable(name)?;
            if theirs.is_discrete(source) != discrete {
                return Err(Error::plugin(CgError::OtherKind { variable: name.into(), discrete }));
            }
            let (from, to) = (slot(theirs, source), slot(schema, variable));
            if !discrete {
                let (center, scale) = self.units(variable);
                (0..table.rows()).for_each(|row| {
                    rows.values[(row, to)] = (table.values()[(row, from)] - center) / scale
                });
                continue;
            }
            let codes: FxHashMap<&String, u32> = schema.levels(variable).iter().zip(0..).collect();
            let codes: Vec<_> =
                theirs.levels(source).iter().map(|level| codes.get(level).ok_or(level)).collect();
            for (cell, levels) in cells.iter().enumerate() {
                rows.cells.columns[to][cell] = *codes[levels[from] as usize].map_err(|level| {
                    let row = table
                        .cell_of_row()
                        .iter()
                        .position(|&own| own as usize == cell)
                        .unwrap_or(0);
                    Error::plugin(CgError::UnknownLevel {
                        row: table.row_number(row),
                        variable: name.into(),
                        level: level.clone(),
                    })
                })?;
            }
        }
        Ok(rows)
    }

    /// Passes on the value of each chosen term in each row, or none where it has no cell.
    fn visit_terms(
        &self,
        rows: &Rows<'_>,
        chosen: impl Fn(&Term) -> bool,
        mut visit: impl FnMut(Kind, usize, Option<f64>),
    ) {
        let mut located = FxHashMap::default();
        for term in self.potential.terms.iter().filter(|term| chosen(term)) {
            let cells = located
                .entry(Arc::as_ptr(&term.grid))
                .or_insert_with(|| term.grid.locate(&rows.cells));
            for (row, &cell) in rows.cell_of_row.iter().enumerate() {
                let cell = cells[cell as usize];
                visit(
                    term.kind,
                    row,
                    (cell != ABSENT).then(|| self.potential.values[term.offset + cell as usize]),
                );
            }
        }
    }

    /// The sum, for each row, of the terms and exclusions whose discrete variables are chosen.
    fn exponents(&self, rows: &Rows<'_>, chosen: impl Fn(&[usize]) -> bool) -> Vec<f64> {
        let mut exponents = vec![0.0; rows.cell_of_row.len()];
        self.visit_terms(
            rows,
            |term| chosen(&term.grid.variables),
            |kind, row, value| {
                let statistic = kind.statistic(|y| rows.values[(row, slot(&self.schema, y))]);
                exponents[row] += value.map_or(f64::NEG_INFINITY, |value| value * statistic);
            },
        );
        for (pattern, _) in self.space().patterns().filter(|(_, scope)| chosen(scope)) {
            let matching = exponents
                .iter_mut()
                .zip(rows.cell_of_row)
                .filter(|(_, cell)| rows.cells.matches(**cell as usize, pattern));
            matching.for_each(|(exponent, _)| *exponent = f64::NEG_INFINITY);
        }
        exponents
    }

    /// The mean and standard deviation of a continuous variable given the others, in standard units.
    fn conditional(&self, rows: &Rows<'_>, target: usize) -> Vec<Option<(f64, f64)>> {
        let mut sums = vec![(0.0, 0.0); rows.cell_of_row.len()];
        self.visit_terms(
            rows,
            |term| term.kind.continuous().any(|y| y == target),
            |kind, row, value| {
                let ((linear, precision), value) = (&mut sums[row], value.unwrap_or(f64::NAN));
                match kind {
                    Kind::Quadratic(y, z) if y == z => *precision += value,
                    Kind::Quadratic(y, z) => {
                        *linear -= value * rows.values[(row, slot(&self.schema, y + z - target))]
                    }
                    _ => *linear += value,
                }
            },
        );
        let normal = |(linear, precision): (f64, f64)| {
            (precision > 0.0 && linear.is_finite())
                .then(|| (linear / precision, precision.sqrt().recip()))
        };
        sums.into_iter().map(normal).collect()
    }
}
