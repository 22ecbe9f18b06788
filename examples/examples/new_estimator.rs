//! An estimator from outside the workspace: it drops the rows that are far from their cell's mean in
//! any one variable.

use std::sync::Arc;

use sepset::{Estimator, Moments, Scatter, Settings, Table};
use sepset_examples::{Result, penguins, show};

struct FourSigma;

impl Estimator for FourSigma {
    fn name(&self) -> &str {
        "four-sigma"
    }

    fn estimate(&self, table: &Table, scatter: Scatter) -> sepset::Result<Moments> {
        let all = Moments::of(table, Scatter::Pooled);
        let is_near = |row: usize, cell: usize| {
            let residuals = table
                .values()
                .row(row)
                .iter()
                .zip(all.means.row(cell))
                .map(|(value, mean)| value - mean);
            residuals
                .enumerate()
                .all(|(j, residual)| residual.powi(2) <= 16.0 * all.scatter[(j, j)] / all.n())
        };
        let keep = |row| all.cells.find(table.levels(row)).is_some_and(|cell| is_near(row, cell));
        let factors: Vec<f64> = (0..table.rows()).map(|row| f64::from(keep(row))).collect();
        Moments::weighted(table, &factors, scatter)
    }
}

fn main() -> Result {
    let pipeline =
        sepset::registry().pipeline(&Settings::default())?.with_estimator(Arc::new(FourSigma));
    let selection = pipeline.select(&penguins()?)?;
    show(&format!("four-sigma, on {} rows", selection.fit.sample.n), &selection.fit.graph);
    Ok(())
}
