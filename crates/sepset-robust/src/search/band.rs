//! Steps on the rows near the subset's boundary, the only ones that change once it has settled.
//!
//! A step that may move only some rows still lowers the determinant. So one pass over all rows pays
//! for convergence within a band, which is treated in the same way in its turn.

use rayon::prelude::*;

use super::Subset;
use crate::numeric::CHUNK;
use crate::numeric::order::{spread_out, weighted_quantile};

/// The share of the rows that a band holds.
const SHARE: f64 = 0.125;

/// How the rows of one chunk lie to the band.
#[derive(Default)]
struct Split {
    inner_weight: f64,
    band: Vec<usize>,
    changes: Vec<(usize, f64)>,
}

impl Subset<'_> {
    /// Takes a step and converges in the band. Returns false, having done nothing, if no band helps.
    pub(super) fn step_in_band(&mut self, exchanges: bool) -> bool {
        // A row's own pull on the ellipsoid keeps about p^1.5 rows on their side of the boundary.
        let least = 100.0 + 2.0 * (self.rows.columns() as f64).powf(1.5);
        let share = SHARE.max(least / self.rows.len() as f64);
        if share > 0.3 {
            return false;
        }
        let splits = self.split(self.band_limits(share));
        let quota = self.quota - splits.iter().map(|split| split.inner_weight).sum::<f64>();
        let members: Vec<usize> = splits.iter().flat_map(|split| &split.band).copied().collect();
        let room: f64 = members.iter().map(|&row| self.rows.weight(row)).sum();
        if quota <= 0.0 || quota >= room || 2 * members.len() > self.rows.len() {
            return false;
        }
        let changes: Vec<&[(usize, f64)]> = splits.iter().map(|split| &split.changes[..]).collect();
        self.shift(&changes.concat());

        let rows = self.rows.select(&members);
        let mut band = Subset::new(&rows, quota, self.ridge);
        band.peaks.clear();
        band.held.iter_mut().zip(&members).for_each(|(held, &row)| *held = self.held[row]);
        band.sums.clone_from(&self.sums);
        band.start_from(&self.shape);
        band.descend(if exchanges { 200 } else { 3 }, exchanges);
        band.held.iter().zip(&members).for_each(|(&held, &row)| self.held[row] = held);
        self.sums = band.sums;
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

    fn split(&self, [low, high]: [f64; 2]) -> Vec<Split> {
        let of_chunk = |(index, (distances, held)): (usize, (&[f64], &[f64]))| {
            let mut split = Split { band: vec![0; distances.len()], ..Split::default() };
            let mut count = 0;
            for (row, (&distance, &held)) in (index * CHUNK..).zip(distances.iter().zip(held)) {
                let wanted = f64::from(distance < low) * self.rows.weight(row);
                let in_band = (distance >= low) & (distance <= high);
                split.inner_weight += wanted;
                split.band[count] = row;
                count += usize::from(in_band);
                if (wanted != held) & !in_band {
                    split.changes.push((row, wanted - held));
                }
            }
            split.band = split.band[..count].to_vec();
            split
        };
        let chunks = self.distances.par_chunks(CHUNK).zip(self.held.par_chunks(CHUNK));
        chunks.enumerate().map(of_chunk).collect()
    }
}
