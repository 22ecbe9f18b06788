//! Pooling cells, which gives both margins and the merger of two samples.
//!
//! Two groups with counts m, n and a difference d of means have the scatter S₁ + S₂ + mn/(m + n) · ddᵀ.

use std::sync::Arc;

use sepset_linalg::{Matrix, axpy};

use crate::{CellPattern, Cells, Error, Moments, Result, Schema};

impl Moments {
    /// The moments of these variables, in this order, summed over the other discrete variables.
    ///
    /// An excluded or suspect cell is kept if all of its variables are.
    ///
    /// # Errors
    /// If a variable is repeated or does not exist.
    pub fn margin(&self, variables: &[usize]) -> Result<Self> {
        let (schema, discrete, continuous) = self.schema.select(variables)?;
        let (cells, falls_in) = self.cells.margin(&discrete);
        let mut margin = Self::blank(Arc::new(schema), cells, self.cell_scatters.is_some());
        margin.absorb(self, &falls_in, &continuous);
        let renumber = |pattern: &CellPattern| {
            let pair =
                |&(old, level)| Some((variables.iter().position(|&kept| kept == old)?, level));
            let mut pairs: Vec<_> = pattern.0.iter().map(pair).collect::<Option<_>>()?;
            pairs.sort_unstable();
            Some(CellPattern(pairs))
        };
        margin.excluded = self.excluded.iter().filter_map(renumber).collect();
        for suspect in &self.suspect_cells {
            let kept = renumber(&suspect.pattern);
            margin
                .suspect_cells
                .extend(kept.map(|pattern| crate::SuspectCell { pattern, ..suspect.clone() }));
        }
        margin.set_aside.clone_from(&self.set_aside);
        margin.notes.clone_from(&self.notes);
        margin.calibration = self.calibration;
        Ok(margin)
    }

    /// Adds the observations of another sample. Levels are matched by name, and new ones appended.
    ///
    /// # Errors
    /// If the two differ in their variables, or in whether they keep each cell's scatter.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let alike = |(a, b): (&crate::Variable, &crate::Variable)| {
            a.name == b.name && a.levels.is_some() == b.levels.is_some()
        };
        if self.schema.len() != other.schema.len()
            || !self.schema.variables().iter().zip(other.schema.variables()).all(alike)
            || self.cell_scatters.is_some() != other.cell_scatters.is_some()
        {
            return Err(Error::Shape(
                "only moments of the same variables and kind can be merged".into(),
            ));
        }
        let mut variables = self.schema.variables().to_vec();
        let mut recodings = Vec::new();
        for &variable in other.schema.discrete() {
            let levels = variables[variable].levels.get_or_insert_default();
            let recode = |name: &String| {
                levels.iter().position(|level| level == name).unwrap_or_else(|| {
                    levels.push(name.clone());
                    levels.len() - 1
                }) as u32
            };
            recodings.push(other.schema.levels(variable).iter().map(recode).collect::<Vec<_>>());
        }
        if variables != self.schema.variables() {
            self.schema = Arc::new(Schema::new(variables)?);
        }
        let mut levels = Vec::new();
        let falls_in = other.cells.iter().map(|cell| {
            levels.clear();
            levels.extend(
                cell.iter().zip(&recodings).map(|(&level, recoding)| recoding[level as usize]),
            );
            self.cells.intern(&levels)
        });
        let falls_in: Vec<usize> = falls_in.collect();
        self.absorb(other, &falls_in, &(0..other.means.columns()).collect::<Vec<_>>());
        Ok(())
    }

    fn blank(schema: Arc<Schema>, cells: Cells, per_cell: bool) -> Self {
        let size = schema.continuous().len();
        let blank =
            Self::new(schema, cells, Vec::new(), Matrix::zeros(0, size), Matrix::zeros(size, size));
        Self { cell_scatters: per_cell.then(Vec::new), ..blank }
    }

    /// Adds the given columns of each cell of `other` to the cell here that it falls in.
    fn absorb(&mut self, other: &Self, falls_in: &[usize], columns: &[usize]) {
        let (cells, size) = (self.cells.len(), columns.len());
        self.counts.resize(cells, 0.0);
        self.means.resize_rows(cells);
        if let Some(scatters) = &mut self.cell_scatters {
            scatters.resize_with(cells, || Matrix::zeros(size, size));
        }
        self.scatter.add_scaled(1.0, &other.scatter.select(columns, columns));
        let mut difference = vec![0.0; size];
        for (source, &cell) in falls_in.iter().enumerate() {
            let (present, added) = (self.counts[cell], other.counts[source]);
            for (j, &column) in columns.iter().enumerate() {
                difference[j] = other.means[(source, column)] - self.means[(cell, j)];
            }
            self.counts[cell] += added;
            axpy(added / (present + added), &difference, self.means.row_mut(cell));
            let between = present * added / (present + added);
            if between > 0.0 {
                self.scatter.add_outer(between, &difference, &difference);
            }
            if let (Some(ours), Some(theirs)) = (&mut self.cell_scatters, &other.cell_scatters) {
                ours[cell].add_scaled(1.0, &theirs[source].select(columns, columns));
                ours[cell].add_outer(between, &difference, &difference);
            }
        }
    }
}
