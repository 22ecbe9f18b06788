//! Drawing rows from a model, and their densities.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use sepset_core::random::stream;
use sepset_core::{Error, Result, Slot, Table};
use sepset_linalg::{Cholesky, Matrix, axpy, dot};

use super::AncestralModel;
use crate::MagError;

/// Rows for each random stream, and for each block of densities.
const BLOCK: usize = 1024;

impl AncestralModel {
    /// Draws by the equations, then takes out what the selection variables explain.
    pub(super) fn draw(&self, rows: usize, seed: u64) -> Matrix {
        let width = self.observed.len();
        let selected = !self.selection.is_empty();
        let slopes = selected.then(|| self.slopes_on_selection(&self.joint_covariance()));
        let mut values = Matrix::zeros(rows, width);
        values.as_mut_slice().par_chunks_mut(BLOCK * width).enumerate().for_each(
            |(task, block)| {
                let mut random = stream(seed, task as u64);
                let (mut all, mut errors) = (vec![0.0; self.graph.len()], Vec::new());
                for row in block.chunks_exact_mut(width) {
                    for (members, factor) in &self.errors {
                        errors.clear();
                        errors.extend(
                            members.iter().map(|_| random.sample::<f64, _>(StandardNormal)),
                        );
                        factor.color(&mut errors);
                        members
                            .iter()
                            .zip(&errors)
                            .for_each(|(&member, &error)| all[member] = error);
                    }
                    for &vertex in self.graph.order() {
                        let parents = self.equations[vertex].parents.iter();
                        all[vertex] +=
                            parents.map(|&(parent, slope)| slope * all[parent]).sum::<f64>();
                    }
                    row.iter_mut()
                        .zip(&self.observed)
                        .for_each(|(x, &v)| *x = self.means[v] + all[v]);
                    if let Some(slopes) = &slopes {
                        for (at, &vertex) in self.selection.iter().enumerate() {
                            axpy(-all[vertex], slopes.row(at), row);
                        }
                    }
                }
            },
        );
        values
    }

    /// The log-density of each row.
    pub(super) fn evaluate(&self, table: &Table) -> Result<Vec<f64>> {
        let column = |&vertex: &usize| -> Result<usize> {
            let name = self.graph.name(vertex);
            match table.schema().slot(table.schema().variable(name)?) {
                Slot::Continuous(column) => Ok(column),
                Slot::Discrete(_) => Err(MagError::Discrete(vec![name.to_owned()]).into()),
            }
        };
        let columns: Vec<usize> = self.observed.iter().map(column).collect::<Result<_>>()?;
        let factor = Cholesky::of(&self.covariance()).map_err(|_| {
            Error::BadModel("its covariance is singular, so it has no density".into())
        })?;
        let constant = columns.len() as f64 * TAU.ln() + factor.log_det();
        let mut densities = vec![0.0; table.rows()];
        densities.par_chunks_mut(BLOCK).enumerate().for_each(|(task, block)| {
            let mut centred = Matrix::from_fn(block.len(), columns.len(), |i, j| {
                table.values()[(task * BLOCK + i, columns[j])] - self.means[self.observed[j]]
            });
            factor.whiten_rows(&mut centred);
            for (i, density) in block.iter_mut().enumerate() {
                *density = -0.5 * (constant + dot(centred.row(i), centred.row(i)));
            }
        });
        Ok(densities)
    }
}
