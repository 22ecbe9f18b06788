//! Reports on outlying rows and cells.

mod blame;
mod classical;

use rayon::prelude::*;
use sepset_core::{Result, Scatter, SuspectCell, Table};
use sepset_linalg::Matrix;
use serde::Serialize;

pub use blame::Blame;
pub use classical::Classical;

use crate::McdSubset;
use crate::method::{Assessment, Method, Part, very_many_note};
use crate::within::Fit;

/// An estimator that can report on each row.
pub trait Detector: Send + Sync {
    /// Judges each row within its cell, against a pooled covariance or its cell's own.
    ///
    /// ```
    /// use sepset_robust::{Detector, Matrix, Robust, Scatter, Table};
    ///
    /// let mut data = Matrix::from_fn(50, 2, |i, j| ((i * (7 + 4 * j)) % 23) as f64);
    /// data[(8, 1)] = 500.0;
    /// let table = Table::continuous(["width", "depth"], data)?;
    /// let outliers = Robust::default().outliers(&table, Scatter::Pooled)?;
    /// let row = outliers.row(&table, outliers.flagged[0]);
    /// assert_eq!((row.row, row.blame[0].variable.as_str()), (9, "depth"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of range, a column is constant or collinear, or the estimate does not
    /// exist, which is a [`RobustError`](crate::RobustError).
    fn outliers(&self, table: &Table, scatter: Scatter) -> Result<Outliers>;
}

/// The outlying rows and cells of a table. [`row`](Self::row) has the details of any row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outliers {
    /// The estimator's name.
    pub estimator: &'static str,
    /// The indices of the table's outlying rows, ascending.
    pub flagged: Vec<usize>,
    /// The distance from which rows are flagged. Where cells have their own covariances, and so
    /// their own cut-offs, it is that of the most rows. None if no row could be judged.
    pub cutoff: Option<f64>,
    /// Cells that are in doubt as a whole.
    pub suspect_cells: Vec<SuspectCell>,
    /// For `mcd` with one covariance for all rows, its subset.
    pub subset: Option<McdSubset>,
    /// What the estimator has to tell the user.
    pub notes: Vec<String>,
    assessment: Assessment,
    /// For each part, the squared classical distances and the robust precision matrix.
    details: Vec<(Option<Vec<f64>>, Option<Matrix>)>,
}

/// What is known of one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RowReport {
    /// Its number in its file, counted from 1.
    pub row: usize,
    /// Its name, if the rows have names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its cell in words, if there are discrete variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
    /// How many observations it stands for.
    pub count: f64,
    /// Its robust distance within its cell; none if there was nothing to compare it with.
    pub distance: Option<f64>,
    /// Its distance under the ordinary means and covariance, which outliers can hide from.
    pub classical_distance: Option<f64>,
    /// The chance that a good row is at least as distant; none if the estimator knows no such law.
    pub p_value: Option<f64>,
    /// Whether it is an outlier.
    pub flagged: bool,
    /// For an outlier, the variables most to blame, worst first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blame: Vec<Blame>,
}

impl Outliers {
    pub(crate) fn of(
        estimator: &'static str,
        method: &dyn Method,
        table: &Table,
        scatter: Scatter,
    ) -> Result<Self> {
        let mut assessment = Assessment::of(method, table, scatter)?;
        let list_flagged = || {
            let mut flagged: Vec<usize> = assessment.gross.iter().map(|gross| gross.row).collect();
            assessment.for_each_row(table, |row, part, position| {
                if part.judgement.flagged[position] {
                    flagged.push(row);
                }
            });
            flagged.sort_unstable();
            flagged.dedup();
            flagged
        };
        let details_of = |Part { group, judgement }: &Part| {
            let fit = (group.df() > group.dimension() as f64 && group.dimension() > 0)
                .then(|| Fit::of(group, |_| 1.0).ok());
            let classical = fit.flatten().map(|fit| fit.distances(group, fit.df()));
            (classical, judgement.shape.as_ref().map(|shape| shape.inverse()))
        };
        let (flagged, details) =
            rayon::join(list_flagged, || assessment.parts.par_iter().map(details_of).collect());

        // A covariance of all columns proves that none is constant or collinear, and then only cells need the moments.
        let complete = |part: &Part| {
            part.judgement.shape.is_some() && part.group.dimension() == table.schema().len()
        };
        let (suspect_cells, mut notes) = if assessment.parts.first().is_some_and(complete) {
            (Vec::new(), assessment.notes.clone())
        } else {
            let moments = assessment.moments(table, Scatter::Pooled)?;
            (moments.suspect_cells, moments.notes)
        };
        notes.extend(very_many_note(table, &flagged).filter(|note| !notes.contains(note)));
        let largest = assessment
            .parts
            .iter()
            .enumerate()
            .filter(|(index, _)| assessment.part_of_cell.contains(&Some(*index)));
        let largest = largest.map(|(_, part)| part).max_by_key(|part| part.group.len());
        let cutoff =
            largest.map(|part| part.judgement.cutoff.sqrt()).filter(|cutoff| cutoff.is_finite());
        let subset = match &mut assessment.parts[..] {
            [only] => only.judgement.subset.take(),
            _ => None,
        };
        Ok(Self { estimator, flagged, cutoff, suspect_cells, subset, notes, assessment, details })
    }

    /// The report on the row with this index in `table`, which is the table that was judged.
    pub fn row(&self, table: &Table, row: usize) -> RowReport {
        let levels = table.levels(row);
        let mut report = RowReport {
            row: table.row_number(row),
            label: table.label(row).map(str::to_owned),
            cell: (!levels.is_empty()).then(|| table.schema().describe_cell(levels)),
            count: table.weight(row),
            distance: None,
            classical_distance: None,
            p_value: None,
            flagged: self.flagged.binary_search(&row).is_ok(),
            blame: Vec::new(),
        };
        if let Some((index, position)) = self.locate(table, row) {
            let (part, (_, precision)) = (&self.assessment.parts[index], &self.details[index]);
            (report.distance, report.classical_distance) = self.distances(table, row);
            let tail =
                |distance: f64| Some(part.judgement.law?.log_tail(distance * distance).exp());
            report.p_value = report.distance.and_then(tail);
            if part.judgement.flagged[position] {
                report.blame = blame::within_cell(table, part, position, precision.as_ref());
            }
        }
        let gross = &self.assessment.gross;
        if let Ok(index) = gross.binary_search_by_key(&row, |gross| gross.row)
            && report.blame.is_empty()
        {
            (report.distance, report.p_value) = (Some(gross[index].distance), None);
            report.blame =
                vec![Blame::new(table, row, gross[index].column, gross[index].expected, 1.0)];
        }
        report
    }

    /// A row's robust and classical distances, without the cost of a full [`row`](Self::row).
    pub fn distances(&self, table: &Table, row: usize) -> (Option<f64>, Option<f64>) {
        let Some((index, position)) = self.locate(table, row) else { return (None, None) };
        let root =
            |squared: &Vec<f64>| Some(squared[position].sqrt()).filter(|root| !root.is_nan());
        (
            root(&self.assessment.parts[index].judgement.squared),
            self.details[index].0.as_ref().and_then(root),
        )
    }

    /// The reports on all rows, in their order.
    pub fn every_row(&self, table: &Table) -> Vec<RowReport> {
        (0..table.rows()).into_par_iter().map(|row| self.row(table, row)).collect()
    }

    /// The reports on the outliers, the most distant first.
    pub fn worst_first(&self, table: &Table) -> Vec<RowReport> {
        let mut reports: Vec<_> =
            self.flagged.par_iter().map(|&row| self.row(table, row)).collect();
        reports.sort_by(|a, b| b.distance.unwrap_or(0.0).total_cmp(&a.distance.unwrap_or(0.0)));
        reports
    }

    /// The part that judged a row, and the row's index there.
    fn locate(&self, table: &Table, row: usize) -> Option<(usize, usize)> {
        let index = (*self.assessment.part_of_cell.get(table.cell_of_row()[row] as usize)?)?;
        let rows = &self.assessment.parts[index].group.rows;
        Some((
            index,
            if rows.get(row) == Some(&row) { row } else { rows.binary_search(&row).ok()? },
        ))
    }
}
