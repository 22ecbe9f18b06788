//! From verdicts on rows to moments. The weights are frozen, so deviances of nested models nest.

use sepset_core::{Blocks, Calibration, Error, Moments, Result, Scatter, Table};
use sepset_linalg::Matrix;

use super::{Assessment, Judgement};
use crate::suspect::{mark_excluded, suspect_cells};

/// From this share of flagged rows on, the model is more in doubt than the rows.
const VERY_MANY: f64 = 0.1;

impl Assessment {
    pub fn moments(&self, table: &Table, scatter: Scatter) -> Result<Moments> {
        let mut factors = self.factors(table);
        let set_aside: Vec<usize> = (0..table.rows())
            .filter(|&row| factors[row] == 0.0 && table.weight(row) > 0.0)
            .collect();
        let mut notes = self.notes.clone();
        notes.extend(very_many_note(table, &set_aside));
        let mut suspects = suspect_cells(table, &factors, &self.constant, &mut notes)?;
        if self.trim_cells {
            let excluded = mark_excluded(table, &mut suspects, &mut notes);
            for (factor, &cell) in factors.iter_mut().zip(table.cell_of_row()) {
                *factor *= f64::from(!excluded[cell as usize]);
            }
        }
        let mut moments = Moments::weighted(table, &factors, scatter)?;
        moments.set_aside = set_aside;
        self.rescale(table, &factors, &mut moments);
        if let Err(error) = moments.check() {
            moments = Moments::of(table, scatter);
            moments.check()?;
            let loss = match error {
                Error::Constant(column) => format!("`{column}` would be constant"),
                Error::Collinear { column, .. } => {
                    format!("`{column}` would be collinear with other columns")
                }
                _ => "too few would remain".to_owned(),
            };
            notes.push(format!(
                "The estimate keeps every row, because without those in doubt {loss}."
            ));
            suspects.iter_mut().for_each(|suspect| suspect.excluded = false);
        }
        self.shrink(&mut moments);
        let excluded = suspects.iter().filter(|suspect| suspect.excluded);
        moments.excluded = excluded.map(|suspect| suspect.pattern.clone()).collect();
        moments.calibration.has_limit = self.plain_calibration.has_limit;
        (moments.suspect_cells, moments.notes) = (suspects, notes);
        Ok(moments)
    }

    /// What each row's weight is multiplied by.
    fn factors(&self, table: &Table) -> Vec<f64> {
        let mut factors = vec![1.0; table.rows()];
        self.for_each_row(table, |row, part, position| {
            factors[row] = match &part.judgement.soft_weights {
                Some(weights) => weights[position],
                None => f64::from(!part.judgement.flagged[position]),
            };
        });
        self.gross.iter().for_each(|gross| factors[gross.row] = 0.0);
        factors
    }

    /// Restores the counts and the size of the scatter, and sets the calibration.
    fn rescale(&self, table: &Table, factors: &[f64], moments: &mut Moments) {
        let in_table: Vec<Option<usize>> =
            moments.cells.iter().map(|cell| table.cells().find(cell)).collect();
        if self.parts.iter().any(|part| part.judgement.soft_weights.is_some()) {
            let mut counts = vec![0.0; table.cells().len()];
            for (row, &cell) in table.cell_of_row().iter().enumerate() {
                counts[cell as usize] += f64::from(factors[row] > 0.0) * table.weight(row);
            }
            moments.counts = in_table.iter().flatten().map(|&cell| counts[cell]).collect();
        }
        let judgement =
            |cell: usize| Some(&self.parts[self.part_of_cell[in_table[cell]?]?].judgement);
        // Averaging the excess over 1 leaves exactly 1 where nothing was set aside.
        let average = |value: fn(&Judgement) -> f64| {
            let excess = |cell| judgement(cell).map_or(0.0, |judgement| value(judgement) - 1.0);
            let cells = moments.counts.iter().enumerate();
            1.0 + cells.map(|(cell, count)| count * excess(cell)).sum::<f64>() / moments.n()
        };
        let consistency = average(|judgement| judgement.consistency);
        moments.calibration = Calibration::scaled(Blocks::new(
            1.0,
            average(|judgement| judgement.calibration.factors.means),
            average(|judgement| judgement.calibration.factors.scatter),
        ));
        let Some(scatters) = &mut moments.cell_scatters else {
            return moments.scatter.scale(consistency);
        };
        moments.scatter.scale(0.0);
        for (cell, scatter) in scatters.iter_mut().enumerate() {
            scatter.scale(judgement(cell).map_or(1.0, |judgement| judgement.consistency));
            moments.scatter.add_scaled(1.0, scatter);
        }
    }

    /// Moves the scatters towards the pooled diagonal.
    fn shrink(&self, moments: &mut Moments) {
        let share = self.parts.iter().map(|part| part.judgement.shrinkage).fold(0.0, f64::max);
        if share == 0.0 {
            return;
        }
        let n = moments.n();
        let variances: Vec<f64> =
            (0..moments.scatter.rows()).map(|j| moments.scatter[(j, j)] / n).collect();
        let shrink = |scatter: &mut Matrix, count: f64| {
            scatter.scale(1.0 - share);
            variances
                .iter()
                .enumerate()
                .for_each(|(j, variance)| scatter[(j, j)] += share * count * variance);
        };
        shrink(&mut moments.scatter, n);
        let cells = moments.cell_scatters.iter_mut().flatten().zip(&moments.counts);
        cells.for_each(|(scatter, &count)| shrink(scatter, count));
    }
}

/// A warning if these are a large share of the observations.
pub(crate) fn very_many_note(table: &Table, flagged: &[usize]) -> Option<String> {
    let count: f64 = flagged.iter().map(|&row| table.weight(row)).sum();
    (count > VERY_MANY * table.n() && count >= 5.0).then(|| {
        format!(
            "{:.0}% of the rows are flagged. So many may be no errors: skewness or unequal covariances \
             may be the cause. Try a transformation such as the logarithm, or a heterogeneous model.",
            100.0 * count / table.n()
        )
    })
}
