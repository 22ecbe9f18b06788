//! Steps on the rows near the subset's boundary, the only ones that change once it has settled.
//!
//! A step that may move only some rows still lowers the determinant. So one pass over all rows pays
//! for convergence within a band, which is treated in the same way in its turn.

use super::Subset;
use super::subset::Plan;
use crate::numeric::order::{spread_out, weighted_quantile};
use crate::numeric::{CHUNK, map_chunks};

/// The share of the rows that a band holds.
const SHARE: f64 = 0.125;

impl Subset<'_> {
    /// Takes a step and converges in the band. Returns false, having done nothing, if no band helps.
    pub(super) fn step_in_band(&mut self, exchanges: bool) -> bool {
        // A row's own pull on the ellipsoid keeps about p^1.5 rows on their side of the boundary.
        let least = 100.0 + 2.0 * (self.rows.columns() as f64).powf(1.5);
        let share = SHARE.max(least / self.rows.len() as f64);
        if share > 0.3 {
            return false;
        }
        let (limits, length) = (self.band_limits(share), self.rows.len());
        let plan_chunk = |first: usize| {
            let mut plan = Plan::default();
            self.plan_for(first..length.min(first + CHUNK), limits, &mut plan);
            plan
        };
        let plans: Vec<Plan> = map_chunks(length, plan_chunk);
        let quota = self.quota - self.inside - plans.iter().map(|plan| plan.gain).sum::<f64>();
        let members: Vec<usize> = plans.iter().flat_map(|plan| &plan.undecided).copied().collect();
        let room: f64 = members.iter().map(|&row| self.rows.weight(row)).sum();
        if quota <= 0.0 || quota >= room || 2 * members.len() > self.rows.len() {
            return false;
        }
        let changes: Vec<&[(usize, f64)]> = plans.iter().map(|plan| &plan.changes[..]).collect();
        self.shift_chunks(&changes);

        let rows = self.rows.select(&members);
        let mut band = Subset::new(&rows, quota, self.ridge);
        band.peaks.clear();
        band.held.iter_mut().zip(&members).for_each(|(held, &row)| *held = self.held[row]);
        band.inside = band.held.iter().sum();
        band.sums.clone_from(&self.sums);
        band.start_from(&self.shape);
        band.descend(if exchanges { 200 } else { 3 }, exchanges);
        band.held.iter().zip(&members).for_each(|(&held, &row)| self.held[row] = held);
        (self.sums, self.inside) = (band.sums, self.quota);
        self.refit();
        true
    }

    /// The squared distances between which about `share` of the weight lies, around the boundary.
    fn band_limits(&self, share: f64) -> [f64; 2] {
        let sample = spread_out(self.rows.len(), (self.rows.len() / 5).min(2000));
        let mut pairs: Vec<_> =
            sample.map(|row| (self.distances[row], self.rows.weight(row))).collect();
        let total: f64 = pairs.iter().map(|pair| pair.1).sum();
        let middle = self.quota / self.rows.total();
        [middle - share / 2.0, middle + share / 2.0].map(|level| match level {
            ..=0.0 => 0.0,
            1.0.. => f64::INFINITY,
            _ => weighted_quantile(&mut pairs, level * total),
        })
    }
}
