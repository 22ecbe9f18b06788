//! Rows that can be changed, which those of a [`Table`] cannot.

use std::sync::Arc;

use sepset_core::{Result, Schema, Table};
use sepset_linalg::Matrix;

pub(crate) struct Rows {
    schema: Arc<Schema>,
    levels: Vec<u32>,
    pub values: Matrix,
    pub weights: Option<Vec<f64>>,
}

impl Rows {
    /// A copy of these rows, which may repeat.
    pub fn of(table: &Table, rows: &[usize]) -> Self {
        let mut values = Matrix::zeros(rows.len(), table.values().columns());
        for (copy, &row) in rows.iter().enumerate() {
            values.row_mut(copy).copy_from_slice(table.values().row(row));
        }
        Self {
            schema: table.schema().clone(),
            levels: rows.iter().flat_map(|&row| table.levels(row)).copied().collect(),
            values,
            weights: table.weights().map(|all| rows.iter().map(|&row| all[row]).collect()),
        }
    }

    pub fn levels_mut(&mut self, row: usize) -> &mut [u32] {
        let width = self.schema.discrete().len();
        &mut self.levels[row * width..][..width]
    }

    /// Forgets the levels that no row has, as reading these rows from a file would.
    pub fn without_unused_levels(mut self) -> Result<Self> {
        let (mut variables, width) =
            (self.schema.variables().to_vec(), self.schema.discrete().len());
        for (position, &variable) in self.schema.discrete().iter().enumerate() {
            let names = self.schema.levels(variable);
            let mut used = vec![false; names.len()];
            self.levels
                .iter()
                .skip(position)
                .step_by(width)
                .for_each(|&at| used[at as usize] = true);
            let kept: Vec<usize> = (0..names.len()).filter(|&level| used[level]).collect();
            if kept.len() < names.len() {
                for level in self.levels.iter_mut().skip(position).step_by(width) {
                    *level = kept.partition_point(|&other| other < *level as usize) as u32;
                }
                variables[variable].levels =
                    Some(kept.iter().map(|&at| names[at].clone()).collect());
            }
        }
        if variables != self.schema.variables() {
            self.schema = Arc::new(Schema::new(variables)?);
        }
        Ok(self)
    }

    pub fn into_table(self) -> Result<Table> {
        let table = Table::new(self.schema, &self.levels, self.values)?;
        match self.weights {
            Some(weights) => table.with_weights(weights),
            None => Ok(table),
        }
    }
}
