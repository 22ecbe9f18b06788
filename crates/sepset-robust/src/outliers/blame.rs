//! The variables that make a row an outlier.
//!
//! With the precision K and the residual r, leaving variable j out lowers the squared distance by
//! (Kr)ⱼ²/Kⱼⱼ. Variables are left out greedily until the rest of the row is ordinary.

use sepset_core::Table;
use sepset_linalg::{Matrix, axpy, dot};
use serde::Serialize;

use crate::method::Part;

const MOST_BLAMED: usize = 3;

/// One variable's part in a row's distance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Blame {
    /// The variable.
    pub variable: String,
    /// The row's value.
    pub value: f64,
    /// The value that its cell and the variables not blamed predict.
    pub expected: f64,
    /// The share of the squared distance that goes with it, once those before it are left out.
    pub share: f64,
}

impl Blame {
    pub(super) fn new(table: &Table, row: usize, column: usize, expected: f64, share: f64) -> Self {
        let schema = table.schema();
        let variable = schema.name(schema.continuous()[column]).to_owned();
        Self { variable, value: table.values()[(row, column)], expected, share }
    }
}

/// No precision stands for the identity.
pub(super) fn within_cell(
    table: &Table,
    part: &Part,
    position: usize,
    precision: Option<&Matrix>,
) -> Vec<Blame> {
    let Part { group, judgement } = part;
    let size = group.dimension();
    let mut residual: Vec<f64> = group.residual(position, &judgement.centers).collect();
    let precision_row = |j: usize| {
        precision.map_or_else(
            || (0..size).map(|i| f64::from(i == j)).collect(),
            |all| all.row(j).to_vec(),
        )
    };
    let times = |residual: &[f64]| {
        precision.map_or_else(|| residual.to_vec(), |all| all.times_vector(residual))
    };
    let mut diagonal: Vec<f64> =
        (0..size).map(|j| precision.map_or(1.0, |all| all[(j, j)])).collect();
    let total = dot(&residual, &times(&residual));
    // For each variable blamed: its column, its share, the move that corrects it, and K times that.
    let mut blamed: Vec<(usize, f64, Vec<f64>, Vec<f64>)> = Vec::new();
    while blamed.len() < size.min(MOST_BLAMED) {
        let gradient = times(&residual);
        let left = dot(&residual, &gradient) / total;
        if !blamed.is_empty() && left * judgement.squared[position] < judgement.cutoff {
            break;
        }
        let gain = |j: usize| gradient[j].powi(2) / diagonal[j];
        let open = (0..size).filter(|j| blamed.iter().all(|earlier| earlier.0 != *j));
        let Some(column) = open.max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else { break };
        let share = (gain(column) / total).min(1.0);
        // Variables blamed earlier move along, to stay at what the others predict.
        let mut direction: Vec<f64> = (0..size).map(|j| f64::from(j == column)).collect();
        let mut image = precision_row(column);
        for (earlier, _, earlier_direction, earlier_image) in &blamed {
            let overlap = earlier_image[column] / earlier_image[*earlier];
            axpy(-overlap, earlier_direction, &mut direction);
            axpy(-overlap, earlier_image, &mut image);
        }
        // Zeroing the value first keeps a gross one from costing the prediction its digits.
        residual[column] = 0.0;
        blamed.push((column, share, direction, image));
        for (column, _, direction, image) in &blamed {
            axpy(-dot(direction, &times(&residual)) / image[*column], direction, &mut residual);
        }
        let image = &blamed[blamed.len() - 1].3;
        diagonal.iter_mut().zip(image).for_each(|(entry, x)| *entry -= x * x / image[column]);
    }
    let centers = judgement.centers.row(group.cell(position));
    let describe = |&(j, share, ..): &(usize, f64, _, _)| {
        let expected = group.restore(j, centers[j] + residual[j]);
        Blame::new(table, group.rows[position], group.columns[j], expected, share)
    };
    blamed.iter().map(describe).collect()
}
