//! The fit of a graph from the fits of its atoms.
//!
//! The fitted density is the product of the atoms' over that of the separators' (Frydenberg and
//! Lauritzen 1989), in homogeneous and heterogeneous models alike.

use std::f64::consts::TAU;
use std::sync::Arc;

use sepset_core::Status;
use sepset_ggm::GgmError;
use sepset_graph::Edge;

use super::Data;
use crate::failure::{Failure, Fallible, listed};
use crate::potential::{Kind, Potential};
use crate::structure::Structure;
use crate::{sets, solve};

/// A fitted model, in standard units.
#[derive(Clone)]
pub(crate) struct Piece {
    pub log_likelihood: f64,
    pub status: Status,
    /// Its log-density.
    pub potential: Potential,
}

impl Data {
    /// The maximised log-likelihood of the subgraph on some variables.
    pub fn log_likelihood(&self, structure: &Structure, variables: &[usize]) -> Fallible<f64> {
        self.regions
            .get(&structure.key(variables)[..], || (self.sum_atoms(structure, variables), 0))
    }

    fn sum_atoms(&self, structure: &Structure, variables: &[usize]) -> Fallible<f64> {
        let mut total = 0.0;
        for atom in structure.atoms(self.space(), variables) {
            total += if structure.is_complete(&atom.variables) {
                self.saturated(&atom.variables)?
            } else {
                let piece = self.piece(structure, &atom.variables)?;
                if !piece.status.is_maximum() {
                    return Err(Failure::new(piece.status, listed(self.schema(), &atom.variables)));
                }
                piece.log_likelihood
            };
            total -= self.saturated(&atom.separator)?;
        }
        Ok(total)
    }

    /// The fit of a whole graph, converged or not.
    pub fn assemble(&self, structure: &Structure) -> Fallible<Piece> {
        let mut whole = Piece {
            log_likelihood: 0.0,
            status: Status::Converged,
            potential: Potential::default(),
        };
        for atom in structure.atoms(self.space(), &self.variables()) {
            if structure.is_complete(&atom.variables) {
                self.add_saturated(&mut whole.potential, 1.0, &atom.variables)?;
                whole.log_likelihood += self.saturated(&atom.variables)?;
            } else {
                let piece = self.piece(structure, &atom.variables)?;
                whole.potential.add(1.0, &piece.potential);
                whole.log_likelihood += piece.log_likelihood;
                whole.status = whole.status.max(piece.status);
            }
            self.add_saturated(&mut whole.potential, -1.0, &atom.separator)?;
            whole.log_likelihood -= self.saturated(&atom.separator)?;
        }
        Ok(whole)
    }

    /// The fit of an atom that is not complete.
    fn piece(&self, structure: &Structure, variables: &[usize]) -> Fallible<Arc<Piece>> {
        self.pieces.get(&structure.key(variables)[..], || {
            let piece = if variables.iter().any(|&variable| structure.is_discrete(variable)) {
                structure.cliques(variables).and_then(|cliques| {
                    solve::fit(
                        self,
                        &cliques.iter().map(|clique| self.generator(clique)).collect::<Vec<_>>(),
                    )
                })
            } else {
                self.covariance_selection(structure, variables)
            };
            let words = piece
                .as_ref()
                .map_or(0, |piece| piece.potential.values.len() + 12 * piece.potential.terms.len());
            (piece.map(Arc::new), words)
        })
    }

    fn covariance_selection(&self, structure: &Structure, variables: &[usize]) -> Fallible<Piece> {
        let (schema, columns) = (self.schema(), self.columns(variables));
        let mut covariance = self.spread(&self.overall).scatter.select(&columns, &columns);
        covariance.scale(self.n.recip());
        let mut graph =
            schema.empty_graph().induced(variables).map_err(|_| self.unbounded(variables))?;
        for (j, &b) in variables.iter().enumerate() {
            (0..j)
                .filter(|&i| structure.adjacent(variables[i], b))
                .for_each(|i| graph.set_edge(Edge::undirected(i, j)));
        }
        let fit = sepset_ggm::fit(&covariance, &graph).map_err(|error| match error {
            GgmError::NoMle(names) => {
                self.unbounded(&sets::collect(names.iter().flat_map(|name| schema.variable(name))))
            }
            _ => self.unbounded(variables),
        })?;
        let (mut potential, unit, size) =
            (Potential::default(), &self.overall.grid, variables.len());
        let constant = -0.5 * (fit.log_det_covariance + size as f64 * TAU.ln());
        potential.table(Kind::Discrete, unit)[0] = constant;
        let mut trace = 0.0;
        for (j, k) in (0..size).map(|j| (j, j)).chain(graph.edges().map(Edge::pair)) {
            potential.table(Kind::Linear(variables[j]), unit);
            potential.table(Kind::Quadratic(variables[j], variables[k]), unit)[0] =
                fit.precision[(j, k)];
            trace +=
                crate::potential::multiplicity(j, k) * fit.precision[(j, k)] * covariance[(j, k)];
        }
        Ok(Piece { log_likelihood: self.n * (constant - trace), status: fit.status, potential })
    }
}
