//! Drawing rows, or the moments of a whole sample at once.

use rand::RngExt;
use rand_distr::{Binomial, ChiSquared, Distribution, StandardNormal};
use sepset_core::random::{self, ChaCha8Rng};
use sepset_core::{Cells, Error, Moments, Result, Table};
use sepset_linalg::{Cholesky, Matrix, axpy};

use super::{CgModel, Compiled};
use crate::data::{Data, slot};
use crate::grid::Groups;

/// A cell is given by its path: the state of each clique.
pub(crate) struct Sampler<'a> {
    model: &'a CgModel,
    compiled: &'a Compiled,
    /// For each clique and separator cell, the states and their cumulative probabilities.
    choices: Vec<Vec<(Vec<u32>, Vec<f64>)>>,
    /// For each block, its columns and the factors of its covariances.
    factors: Vec<(Vec<usize>, Vec<Cholesky>)>,
}

impl CgModel {
    pub(crate) fn sampler(&self) -> Result<Sampler<'_>> {
        let compiled = self.compiled()?;
        let Compiled { layout, state } = compiled;
        let choices = layout.tree.nodes.iter().zip(&state.tables).map(|(node, table)| {
            let groups = Groups::new(&node.own, node.separator_cells);
            let of_cell = |cell| {
                let states = groups.members(cell);
                let cumulative = states.iter().scan(0.0, |sum, &state| {
                    *sum += table[state as usize];
                    Some(*sum)
                });
                (states.to_vec(), cumulative.collect())
            };
            (0..node.separator_cells as u32).map(of_cell).collect()
        });
        let mut factors = Vec::new();
        for (block, gaussians) in layout.blocks.iter().zip(&state.blocks) {
            let each: std::result::Result<_, _> =
                gaussians.covariances.iter().map(Cholesky::of).collect();
            let columns =
                block.variables.iter().map(|&variable| slot(&self.schema, variable)).collect();
            factors.push((
                columns,
                each.map_err(|_| Error::BadModel("a covariance matrix is singular".into()))?,
            ));
        }
        Ok(Sampler { model: self, compiled, choices: choices.collect(), factors })
    }
}

impl Sampler<'_> {
    /// The states that the next clique can take after these.
    fn next_choices(&self, path: &[u32]) -> &(Vec<u32>, Vec<f64>) {
        let node = &self.compiled.layout.tree.nodes[path.len()];
        let cell = path.get(node.parent).map_or(0, |&state| node.parents[state as usize]);
        &self.choices[path.len()][cell as usize]
    }

    fn write_levels(&self, path: &[u32], levels: &mut [u32]) {
        for (node, &state) in self.compiled.layout.tree.nodes.iter().zip(path) {
            node.states
                .levels(state as usize)
                .for_each(|(variable, level)| levels[slot(&self.model.schema, variable)] = level);
        }
    }

    /// Gives independent standard normals a cell's covariance, and adds its mean times `mean_weight`.
    fn color(&self, path: &[u32], mean_weight: f64, values: &mut [f64], scratch: &mut Vec<f64>) {
        let Compiled { layout, state } = self.compiled;
        for ((block, gaussians), (columns, factors)) in
            layout.blocks.iter().zip(&state.blocks).zip(&self.factors)
        {
            let state = block.state_of[path[block.node] as usize] as usize;
            scratch.clear();
            scratch.extend(columns.iter().map(|&column| values[column]));
            factors[block.group_of[state] as usize].color(scratch);
            axpy(mean_weight, gaussians.means.row(state), scratch);
            columns.iter().zip(&*scratch).for_each(|(&column, &value)| values[column] = value);
        }
    }

    pub fn rows(&self, rows: usize, seed: u64) -> Result<Table> {
        let (schema, scaling, mut generator) =
            (&self.model.schema, &self.model.scaling, random::stream(seed, 0));
        let width = schema.discrete().len();
        let (mut levels, mut values) =
            (vec![0; rows * width], Matrix::zeros(rows, schema.continuous().len()));
        let (mut path, mut scratch) = (Vec::new(), Vec::new());
        for row in 0..rows {
            path.clear();
            while path.len() < self.choices.len() {
                let (states, cumulative) = self.next_choices(&path);
                let (last, draw) = (states.len() - 1, generator.random::<f64>());
                path.push(
                    states
                        [cumulative[..last].partition_point(|&sum| sum <= draw * cumulative[last])],
                );
            }
            self.write_levels(&path, &mut levels[row * width..]);
            let values = values.row_mut(row);
            values.fill_with(|| generator.sample(StandardNormal));
            self.color(&path, 1.0, values, &mut scratch);
            (0..values.len())
                .for_each(|j| values[j] = scaling.center[j] + scaling.scale[j] * values[j]);
        }
        Table::new(schema.clone(), &levels, values)
    }

    /// The occupied cells of a multinomial sample, by splitting the counts at one clique after another.
    fn counts(&self, n: u64, generator: &mut ChaCha8Rng) -> Vec<(Vec<u32>, u64)> {
        let mut cells = vec![(Vec::new(), n)];
        for _ in &self.choices {
            for (path, mut left) in std::mem::take(&mut cells) {
                let (states, cumulative) = self.next_choices(&path);
                for at in (0..states.len()).rev() {
                    let share =
                        if at == 0 { 1.0 } else { 1.0 - cumulative[at - 1] / cumulative[at] };
                    let count = Binomial::new(left, share).map_or(0, |law| law.sample(generator));
                    cells.extend((count > 0).then(|| ([&path[..], &[states[at]]].concat(), count)));
                    left -= count;
                }
            }
        }
        cells
    }

    /// The moments, in standard units, of a sample as large as the one that the model was fitted
    /// to. Its cost does not grow with the rows: scatters come from Bartlett's decomposition.
    pub fn moments_like(
        &self,
        data: &Data,
        keep_counts: bool,
        generator: &mut ChaCha8Rng,
    ) -> Moments {
        let cells = if keep_counts {
            let nodes = self.compiled.layout.tree.nodes.iter();
            let states: Vec<Vec<u32>> = nodes.map(|node| node.states.locate(&data.cells)).collect();
            let cell = |(cell, count): (usize, &f64)| {
                (states.iter().map(|of| of[cell]).collect(), count.round().max(1.0) as u64)
            };
            data.moments.counts.iter().enumerate().map(cell).collect()
        } else {
            self.counts(data.n.round() as u64, generator)
        };
        let (size, mut moments) = (data.moments.means.columns(), data.moments.clone());
        let (mut levels, mut vector, mut scratch) =
            (vec![0; moments.cells.width()], vec![0.0; size], Vec::new());
        moments.cells = Cells::new(levels.len());
        moments.counts = cells.iter().map(|cell| cell.1 as f64).collect();
        moments.means.reset(cells.len(), size);
        moments.scatter.reset(size, size);
        let mut scatters = Vec::new();
        for (path, count) in &cells {
            self.write_levels(path, &mut levels);
            let mean = moments.means.row_mut(moments.cells.intern(&levels));
            mean.fill_with(|| generator.sample::<f64, _>(StandardNormal) / (*count as f64).sqrt());
            self.color(path, 1.0, mean, &mut scratch);
            let mut scatter = Matrix::zeros(size, size);
            for j in 0..size.min(*count as usize - 1) {
                vector[..j].fill(0.0);
                vector[j] = ChiSquared::new((*count as usize - 1 - j) as f64)
                    .map_or(0.0, |law| law.sample(generator).sqrt());
                vector[j + 1..].fill_with(|| generator.sample(StandardNormal));
                self.color(path, 0.0, &mut vector, &mut scratch);
                scatter.add_outer(1.0, &vector, &vector);
            }
            moments.scatter.add_scaled(1.0, &scatter);
            scatters.push(scatter);
        }
        moments.cell_scatters = data.heterogeneous.then_some(scatters);
        moments
    }
}
