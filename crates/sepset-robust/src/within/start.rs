//! The rows that reweighting starts from: those near their cell's median, in the metric of the
//! minimum covariance determinant of the largest cells' residuals.

use sepset_linalg::Matrix;

use super::{Group, LARGE_CELL};
use crate::RobustError;
use crate::mcd::{McdFactors, subset_size};
use crate::numeric::{Hotelling, binomial_log_tail};
use crate::search::{Ellipsoid, Search};

pub(super) struct Start {
    pub kept: Vec<bool>,
    /// Each row's squared distance from the large cells' rows, taken together.
    pub overall: Vec<f64>,
}

impl Start {
    pub fn of(group: &Group, coverage: f64, seed: u64) -> Result<Self, RobustError> {
        let (mut centers, (core, df)) = (group.medians(), group.core());
        let dimension = group.dimension();
        if df < dimension as f64 + 1.0 {
            return Err(RobustError::TooFewRows { rows: df + 1.0, variables: dimension });
        }
        let within = group.has_cells().then(|| group.residuals(&core, &centers, |_| 1.0));
        let residuals = within.as_ref().unwrap_or(&group.values);
        let h = subset_size(residuals.total(), dimension, coverage);
        let raw = Search::quick(seed).run(residuals, h);
        if let Some(column) = raw.shape.singular {
            return Err(group.degeneracy(residuals, &raw.sums, column));
        }
        let factors = McdFactors::new(df + 1.0, dimension, coverage);
        // Reweighting takes good rows back, but not outliers out. So in small samples the cut-off is
        // only half way, on the log scale, from its limit to the one that keeps 97.5% of clean rows.
        let limit = McdFactors::limit(dimension, 1.0).cutoff;
        let cutoff = (limit * factors.cutoff).sqrt() * factors.raw * h / (h - 1.0);
        centers.add_outer(1.0, &vec![1.0; centers.rows()], &raw.shape.center);
        let mut distances = group.distances(&centers, &raw.shape.factor);
        if !group.has_cells() {
            let kept = distances.iter().map(|&distance| distance <= cutoff).collect();
            return Ok(Self { kept, overall: Vec::new() });
        }

        let mut overall = Vec::new();
        let central = core.iter().copied().filter(|&row| distances[row] <= cutoff);
        let weighted: Vec<_> = central.map(|row| (row, group.values.weight(row))).collect();
        Ellipsoid::of_weighted(&group.values, &weighted).distances(&group.values, &mut overall);
        let fence = 2.0 * Hotelling::new(dimension, df).cutoff(0.001);
        let eligible = screen(group, &core, |row| overall[row] > fence, &mut centers);
        distances = group.distances(&centers, &raw.shape.factor);
        let mut kept: Vec<bool> =
            (0..group.len()).map(|row| eligible[row] && distances[row] <= cutoff).collect();
        keep_one_in_each_cell(group, &eligible, &mut kept, |row| distances[row] + overall[row]);
        Ok(Self { kept, overall })
    }
}

/// A small cell can hold a majority of outliers. So its rows that are `far` from all the large cells
/// do not count towards its centre, unless they are too many to be chance at the rate of such rows
/// in the large cells: then it is the cell that is unusual. Returns the rows that count.
fn screen(
    group: &Group,
    core: &[usize],
    far: impl Fn(usize) -> bool,
    centers: &mut Matrix,
) -> Vec<bool> {
    let weight = |rows: &[usize]| rows.iter().map(|&row| group.values.weight(row)).sum::<f64>();
    let split = |rows: &[usize]| rows.iter().partition::<Vec<usize>, _>(|&&row| far(row));
    let rate = (weight(&split(core).0) + 1.0) / (weight(core) + 2.0);
    let mut eligible = vec![true; group.len()];
    for (cell, rows) in group.members.iter().enumerate() {
        let count = group.counts[cell];
        if count >= LARGE_CELL {
            continue;
        }
        let (distant, near) = split(rows);
        let chance = binomial_log_tail(weight(&distant), count, rate).exp();
        if !distant.is_empty() && (weight(&distant) <= 1.0 || chance > 1e-3) {
            distant.iter().for_each(|&row| eligible[row] = false);
            group.median_of(&near, centers.row_mut(cell));
        }
    }
    eligible
}

/// Rows that disagree in a tiny cell would all go. The eligible one of least `rank` stays.
pub(super) fn keep_one_in_each_cell(
    group: &Group,
    eligible: &[bool],
    kept: &mut [bool],
    rank: impl Fn(usize) -> f64,
) {
    for rows in &group.members {
        if !rows.iter().any(|&row| kept[row]) {
            let candidates = rows.iter().copied().filter(|&row| eligible[row]);
            if let Some(row) = candidates.min_by(|&a, &b| rank(a).total_cmp(&rank(b))) {
                kept[row] = true;
            }
        }
    }
}
