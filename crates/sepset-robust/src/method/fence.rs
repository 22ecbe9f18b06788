//! Gross errors in a column that ties keep out of the distance.
//!
//! Its distinct values have no ties, so their median and spread still say what is far out.

use sepset_core::Table;

use super::Assessment;
use crate::numeric::order::center_and_spread;

/// In robust standard deviations. It is wide because such columns are usually skewed.
const FENCE: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct GrossValue {
    pub row: usize,
    pub column: usize,
    /// The median of the column's distinct values.
    pub expected: f64,
    /// How many spreads the value is from there.
    pub distance: f64,
}

/// The rows with such an error, ascending.
pub(super) fn gross_values(table: &Table, assessment: &Assessment) -> Vec<GrossValue> {
    let mut found = Vec::new();
    for column in 0..table.values().columns() {
        let lacks: Vec<bool> =
            assessment.parts.iter().map(|part| !part.group.columns.contains(&column)).collect();
        if !lacks.contains(&true) {
            continue;
        }
        let rows = || (0..table.rows()).filter(|&row| table.weight(row) > 0.0);
        let mut distinct: Vec<f64> = rows().map(|row| table.values()[(row, column)]).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let (expected, spread) = center_and_spread(distinct);
        let unseen = |&row: &usize| {
            assessment.part_of_cell[table.cell_of_row()[row] as usize]
                .is_some_and(|part| lacks[part])
        };
        let measured = rows().filter(unseen).map(|row| {
            let distance = ((table.values()[(row, column)] - expected) / spread).abs().min(1e100);
            GrossValue { row, column, expected, distance }
        });
        let mut far: Vec<GrossValue> = measured.filter(|value| value.distance > FENCE).collect();
        // The tied value itself may lie far from the others, as 0 does from salaries.
        let value = |gross: &GrossValue| table.values()[(gross.row, column)];
        far.sort_by(|a, b| value(a).total_cmp(&value(b)));
        let quarter = rows().filter(unseen).map(|row| table.weight(row)).sum::<f64>() / 4.0;
        let is_rare = |tied: &&[GrossValue]| {
            tied.iter().map(|gross| table.weight(gross.row)).sum::<f64>() < quarter
        };
        found.extend(far.chunk_by(|a, b| value(a) == value(b)).filter(is_rare).flatten());
    }
    found.sort_by(|a: &GrossValue, b| a.row.cmp(&b.row).then(b.distance.total_cmp(&a.distance)));
    found.dedup_by_key(|value| value.row);
    found
}
