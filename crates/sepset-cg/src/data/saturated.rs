//! Closed forms: the saturated model of a set of variables, and the local tests built from it.
//!
//! With k continuous variables and a covariance S(i) in each cell, or one pooled covariance,
//!
//! ```text
//! T = Σ n(i) log(n(i)/n) − ½ Σ n(i) {k(1 + log 2π) + log det S(i)}.
//! ```
//!
//! Joining a and b across a complete separator C gains T(Cab) + T(C) − T(Ca) − T(Cb) (Frydenberg
//! and Lauritzen 1989).

use std::cell::RefCell;
use std::f64::consts::TAU;
use std::sync::Arc;

use sepset_core::Status;
use sepset_linalg::{Cholesky, Matrix};

use super::margin::multinomial;
use super::{Data, Margin, slot};
use crate::failure::{Failure, Fallible, listed};
use crate::potential::{Canonical, Generator, Potential};
use crate::sets;

/// A covariance is singular if some 1 − R² in it is below this.
const COLLINEAR: f64 = 1e-11;

/// A variance this small, in standard units, is the rounding error of a constant.
const CONSTANT: f64 = 1e-26;

/// From this size on, a clique's inverse is kept, since its edges are all tested in turn.
const KEPT_INVERSE: usize = 5;

thread_local! {
    /// Scratch space, which carries nothing from one use to the next.
    static FACTOR: RefCell<Cholesky> = RefCell::new(Cholesky::with_tolerance(COLLINEAR));
}

impl Data {
    /// T for the complete graph on some variables.
    pub fn saturated(&self, variables: &[usize]) -> Fallible<f64> {
        if variables.is_empty() {
            return Ok(0.0);
        }
        let compute = || match variables.iter().all(|&variable| self.schema().is_discrete(variable))
        {
            true => Ok(multinomial(&self.cells.totals(variables, &self.moments.counts), self.n)),
            false => self.closed_form(&self.generator(variables)),
        };
        self.saturated.get(variables, || (compute(), 0))
    }

    /// T for a generator. If it has none, no model that holds the generator has an MLE.
    pub fn closed_form(&self, generator: &Generator) -> Fallible<f64> {
        let (margin, continuous) = (self.margin(&generator.discrete), &generator.continuous);
        if continuous.is_empty() {
            return Ok(margin.log_likelihood);
        }
        let size = continuous.len() as f64;
        let part = |cell: Option<usize>| {
            let count = cell.map_or(self.n, |cell| margin.counts[cell]);
            self.factorize(&margin, cell, continuous, |factor| {
                -0.5 * count * (factor.log_det() + size * (1.0 + (TAU / count).ln()))
            })
        };
        let gaussian = if generator.per_cell {
            (0..margin.counts.len()).map(Some).map(part).sum::<Fallible<f64>>()?
        } else {
            part(None)?
        };
        Ok(margin.log_likelihood + gaussian)
    }

    /// Adds `factor` times the canonical parameters of the complete graph on some variables.
    pub fn add_saturated(
        &self,
        potential: &mut Potential,
        factor: f64,
        variables: &[usize],
    ) -> Fallible<()> {
        self.saturated(variables)?;
        let (generator, mut canonical) = (self.generator(variables), Canonical::default());
        let (grid, observed) = self.observed(&generator);
        canonical.assign(&observed).map_err(|_| self.unbounded(variables))?;
        potential.add_saturated(
            factor,
            (&grid, &self.overall.grid),
            &generator.continuous,
            &canonical,
        );
        Ok(())
    }

    /// The gain in log-likelihood from joining `a` and `b` across a complete separator.
    pub fn local_gain(&self, a: usize, b: usize, separator: &[usize]) -> Fallible<f64> {
        let schema = self.schema();
        let is_continuous = |variable: &usize| !schema.is_discrete(*variable);
        if [a, b].iter().all(is_continuous)
            && (!self.heterogeneous || separator.iter().all(is_continuous))
        {
            return Ok(-0.5
                * self.n
                * (-self.partial_correlation(a, b, separator)?.powi(2)).ln_1p());
        }
        let mut set = Vec::with_capacity(separator.len() + 2);
        let mut with = |ends: &[usize]| {
            set.clear();
            set.extend_from_slice(separator);
            ends.iter().for_each(|&end| set.insert(sets::position(&set, end), end));
            self.saturated(&set)
        };
        Ok((with(&[a, b])? - with(&[a])?) - (with(&[b])? - with(&[])?))
    }

    /// The pooled partial correlation of two continuous variables.
    pub fn partial_correlation(&self, a: usize, b: usize, given: &[usize]) -> Fallible<f64> {
        if given.len() + 2 >= KEPT_INVERSE {
            let clique = sets::union(given, &[a, b]);
            let precision = self.precisions.get(&clique[..], || {
                let Generator { discrete, continuous, .. } = self.generator(&clique);
                let inverse =
                    self.factorize(&self.margin(&discrete), None, &continuous, Cholesky::inverse);
                (inverse.map(Arc::new), continuous.len().pow(2))
            })?;
            let before =
                |end| clique.iter().filter(|&&v| v < end && !self.schema().is_discrete(v)).count();
            let (j, k) = (before(a), before(b));
            return Ok(-precision[(j, k)] / (precision[(j, j)] * precision[(k, k)]).sqrt());
        }
        let Generator { discrete, mut continuous, .. } = self.generator(given);
        continuous.extend([a, b]);
        let owned = (!discrete.is_empty()).then(|| self.margin(&discrete));
        self.factorize(owned.as_ref().unwrap_or(&self.overall), None, &continuous, |factor| {
            let last = &factor.row(continuous.len() - 1)[continuous.len() - 2..];
            last[0] / (last[0] * last[0] + last[1] * last[1]).sqrt()
        })
    }

    /// Reads the Cholesky factor of the scatter in a cell, or of the pooled one.
    fn factorize<T>(
        &self,
        margin: &Margin,
        cell: Option<usize>,
        continuous: &[usize],
        read: impl FnOnce(&Cholesky) -> T,
    ) -> Fallible<T> {
        let (scatter, count, means): (&Matrix, _, _) = match cell {
            Some(cell) => (&self.cell_scatters(margin)[cell], margin.counts[cell], 1),
            None => (&self.spread(margin).scatter, self.n, margin.counts.len()),
        };
        let fault = |reason: String| self.singular(margin, cell, &reason);
        let (schema, needed) = (self.schema(), means + continuous.len());
        if self.whole_counts && count < needed as f64 {
            let (names, rows) =
                (listed(schema, continuous), if count == 1.0 { "row" } else { "rows" });
            let what = if continuous.len() == 1 { "variance" } else { "covariance" };
            return Err(fault(format!(
                "the {what} of {names} needs {needed} rows, and has {count} {rows}"
            )));
        }
        let entry = |j: usize, k: usize| {
            scatter[(slot(schema, continuous[j]), slot(schema, continuous[k]))]
        };
        if let Some(j) = (0..continuous.len()).find(|&j| entry(j, j) <= CONSTANT * count) {
            return Err(fault(format!("`{}` is constant", schema.name(continuous[j]))));
        }
        FACTOR.with_borrow_mut(|factor| match factor.factor_fn(continuous.len(), entry) {
            Ok(()) => Ok(read(factor)),
            Err(_) => Err(fault(format!("{} are collinear", listed(schema, continuous)))),
        })
    }

    fn singular(&self, margin: &Margin, cell: Option<usize>, reason: &str) -> Failure {
        let (schema, grid) = (self.schema(), &margin.grid);
        let text = match cell {
            Some(cell) => format!(
                "in the cell {}, {reason}; use a homogeneous model, merge levels or remove an edge",
                schema.describe_levels(grid.levels(cell))
            ),
            None if grid.variables.is_empty() => format!("{reason}; use a graph with fewer edges"),
            None => format!(
                "within the {} occupied cells of {}, {reason}; use a graph with fewer edges",
                grid.len(),
                listed(schema, &grid.variables)
            ),
        };
        Failure::new(Status::NoMle, text)
    }

    /// The failure of an iteration that drives the precision of some variables to infinity.
    pub fn unbounded(&self, variables: &[usize]) -> Failure {
        let names = listed(self.schema(), variables);
        let text = format!(
            "the likelihood grows without bound as the fitted covariance of {names} becomes \
             singular; there are too few rows for this model, so remove edges at these variables"
        );
        Failure::new(Status::NoMle, text)
    }
}
