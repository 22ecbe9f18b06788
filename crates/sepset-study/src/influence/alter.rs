//! Moments after removing observations or changing one.
//!
//! Adding weight w at x to a cell with count c and mean m adds wc/(c + w) · (x − m)(x − m)ᵀ to the
//! scatter. A negative w removes it.

use sepset_core::{Cells, Moments, Pipeline, Result, Table};
use sepset_linalg::{Matrix, axpy};

use crate::rows::Rows;

/// A scatter that shrinks by more than this has lost too many digits to be trusted.
const CANCELLATION: f64 = 1e-6;

/// A new entry for a row, by its position among the columns of its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Entry {
    Number(usize, f64),
    Level(usize, u32),
}

impl Entry {
    pub fn write(self, rows: &mut Rows, row: usize) {
        match self {
            Self::Number(column, value) => rows.values[(row, column)] = value,
            Self::Level(position, level) => rows.levels_mut(row)[position] = level,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Alteration {
    /// Rows, and the weight taken from each.
    pub removed: Vec<(usize, f64)>,
    /// The first of those comes back with this entry.
    pub replacement: Option<Entry>,
}

pub(super) struct Data<'a> {
    pub pipeline: &'a Pipeline,
    pub table: &'a Table,
    pub estimate: Moments,
    /// Whether the estimate is the plain moments of all rows, so that downdating it is exact.
    pub is_additive: bool,
    /// The plain moments of the rows that the estimator kept.
    kept: Moments,
    pub is_kept: Vec<bool>,
}

impl<'a> Data<'a> {
    pub fn new(pipeline: &'a Pipeline, table: &'a Table) -> Result<Self> {
        let (estimate, scatter) = (pipeline.moments(table)?, pipeline.family.scatter());
        let in_estimate =
            |row| table.weight(row) > 0.0 && estimate.cells.find(table.levels(row)).is_some();
        let mut is_kept: Vec<bool> = (0..table.rows()).map(in_estimate).collect();
        estimate.set_aside.iter().for_each(|&row| is_kept[row] = false);
        let factors: Vec<f64> = is_kept.iter().map(|&kept| f64::from(u8::from(kept))).collect();
        let mut kept = Moments::weighted(table, &factors, scatter)?;
        let is_additive = pipeline.estimator.accumulator(scatter).is_some() && kept == estimate;
        kept.set_aside.clear();
        kept.excluded.clone_from(&estimate.excluded);
        kept.calibration = estimate.calibration;
        Ok(Self { pipeline, table, estimate, is_additive, kept, is_kept })
    }

    /// Removes one observation of a row.
    pub fn without(&self, row: usize) -> Alteration {
        Alteration { removed: vec![(row, self.table.weight(row).min(1.0))], replacement: None }
    }

    /// What the estimator gives on the altered rows, by downdating where that is the same.
    pub fn exact(&self, alteration: &Alteration) -> Result<Moments> {
        if self.is_additive { self.quick(alteration) } else { self.rerun(alteration) }
    }

    /// The same, if the estimator were to keep the rows that it kept.
    pub fn quick(&self, alteration: &Alteration) -> Result<Moments> {
        self.downdated(alteration).map_or_else(|| self.rerun(alteration), Ok)
    }

    /// Runs the estimator on the altered rows.
    pub fn rerun(&self, alteration: &Alteration) -> Result<Moments> {
        let table = self.table;
        let mut weights: Vec<f64> = (0..table.rows()).map(|row| table.weight(row)).collect();
        alteration.removed.iter().for_each(|&(row, weight)| weights[row] -= weight);
        let is_left = |row: usize| weights[row] > 0.0 || table.weight(row) == 0.0;
        let mut left: Vec<_> =
            (0..table.rows()).filter(|&row| is_left(row)).map(|row| (row, weights[row])).collect();
        // A changed row keeps its place, since an estimator's random draws go by position.
        let replaced = alteration.replacement.map(|entry| {
            let at = left.partition_point(|&(row, _)| row < alteration.removed[0].0);
            left.insert(at, alteration.removed[0]);
            (at, entry)
        });
        let (order, weights): (Vec<usize>, Vec<f64>) = left.into_iter().unzip();
        let mut rows = Rows::of(table, &order);
        rows.weights = table.weights().map(|_| weights);
        if let Some((at, entry)) = replaced {
            entry.write(&mut rows, at);
        }
        self.pipeline.moments(&rows.without_unused_levels()?.into_table()?)
    }

    /// None if digits or a level would be lost.
    fn downdated(&self, alteration: &Alteration) -> Option<Moments> {
        let (table, mut moments) = (self.table, self.kept.clone());
        if let Some(entry) = alteration.replacement {
            let (row, weight) = alteration.removed[0];
            let mut changed = Rows::of(table, &[row]);
            entry.write(&mut changed, 0);
            let levels = changed.levels_mut(0).to_vec();
            add(&mut moments, &levels, changed.values.row(0), weight);
        }
        for &(row, weight) in alteration.removed.iter().filter(|&&(row, _)| self.is_kept[row]) {
            add(&mut moments, table.levels(row), table.values().row(row), -weight);
        }
        let keeps_digits =
            |j: usize| moments.scatter[(j, j)] >= CANCELLATION * self.kept.scatter[(j, j)];
        if !(0..moments.scatter.rows()).all(keeps_digits) {
            return None;
        }
        if moments.counts.contains(&0.0) { without_empty_cells(moments) } else { Some(moments) }
    }
}

fn add(moments: &mut Moments, levels: &[u32], values: &[f64], weight: f64) {
    let (cell, size) = (moments.cells.intern(levels), values.len());
    if cell == moments.counts.len() {
        moments.counts.push(0.0);
        moments.means.resize_rows(cell + 1);
        moments.cell_scatters.iter_mut().for_each(|each| each.push(Matrix::zeros(size, size)));
    }
    let (before, after) = (moments.counts[cell], moments.counts[cell] + weight);
    if after <= 1e-12 * before {
        moments.counts[cell] = 0.0;
        return;
    }
    let difference: Vec<f64> =
        values.iter().zip(moments.means.row(cell)).map(|(x, mean)| x - mean).collect();
    moments.counts[cell] = after;
    axpy(weight / after, &difference, moments.means.row_mut(cell));
    let own = moments.cell_scatters.iter_mut().map(|each| &mut each[cell]);
    for scatter in own.chain([&mut moments.scatter]) {
        scatter.add_outer(weight * before / after, &difference, &difference);
    }
}

/// None if that leaves a level with no observation.
fn without_empty_cells(mut moments: Moments) -> Option<Moments> {
    let (occupied, emptied): (Vec<usize>, Vec<usize>) =
        (0..moments.counts.len()).partition(|&cell| moments.counts[cell] > 0.0);
    let mut cells = Cells::new(moments.cells.width());
    occupied.iter().for_each(|&cell| _ = cells.intern(moments.cells.get(cell)));
    let mut levels = emptied.iter().flat_map(|&cell| moments.cells.get(cell).iter().enumerate());
    if cells.is_empty()
        || !levels.all(|(position, &level)| cells.iter().any(|cell| cell[position] == level))
    {
        return None;
    }
    moments.cells = cells;
    moments.counts.retain(|&count| count > 0.0);
    moments.means =
        moments.means.select(&occupied, &(0..moments.means.columns()).collect::<Vec<_>>());
    if let Some(each) = &mut moments.cell_scatters {
        *each = occupied.iter().map(|&cell| std::mem::take(&mut each[cell])).collect();
    }
    Some(moments)
}
