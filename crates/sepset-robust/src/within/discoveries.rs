//! Where to cut the distances.
//!
//! With p₍ₖ₎ the kth least of n p-values, the Benjamini–Hochberg rule flags up to the last k with
//! p₍ₖ₎ ≤ qk/n. Once there are many gross outliers it also takes a slice of the good rows, whose
//! number is qk by design. So among the cuts that it allows we take the one that maximises
//! k − n·p₍ₖ₎/λ, where at most a share λ of the rows just beyond the cut are good ones.

use sepset_core::distribution::chi_squared_quantile;

use crate::numeric::{Hotelling, Panels};

/// The rate q, which on clean data is the chance that any row is flagged.
pub(crate) const FALSE_DISCOVERY_RATE: f64 = 0.05;

/// The share λ.
const LOCAL_RATE: f64 = 0.25;

pub(crate) struct Discoveries {
    /// The least squared distance that is flagged; infinite if none is.
    pub least: f64,
    /// Its p-value.
    pub tail: f64,
}

impl Discoveries {
    /// Flags at most half of the rows. Those whose distance is NaN are not judged.
    pub fn among(rows: &Panels, squared: &[f64], law: Hotelling, rate: f64) -> Self {
        let judged = || (0..rows.len()).filter(|&row| !squared[row].is_nan());
        let n: f64 = judged().map(|row| rows.weight(row)).sum();
        let floor = chi_squared_quantile(1.0 - rate / 2.0, law.dimension);
        let mut far: Vec<usize> = judged().filter(|&row| squared[row] > floor).collect();
        far.sort_unstable_by(|&a, &b| squared[b].total_cmp(&squared[a]));
        let most = far.iter().map(|&row| rows.weight(row)).sum::<f64>().min(n / 2.0);

        let (mut count, mut best_gain, mut best) =
            (0.0, 0.0, Self { least: f64::INFINITY, tail: 0.0 });
        for tied in far.chunk_by(|&a, &b| squared[a] == squared[b]) {
            count += tied.iter().map(|&row| rows.weight(row)).sum::<f64>();
            let (least, tail) = (squared[tied[0]], law.log_tail(squared[tied[0]]).exp());
            if count > most || tail > rate * most / n {
                break;
            }
            let gain = count - n * tail / LOCAL_RATE;
            if tail <= rate * count / n && gain > best_gain {
                (best_gain, best) = (gain, Self { least, tail });
            }
        }
        best
    }

    /// The cut-off to show: no row beyond it is kept, and none within it is flagged.
    pub fn cutoff(&self, rows: &Panels, law: Hotelling, rate: f64) -> f64 {
        self.least.min(law.cutoff(rate / rows.total()))
    }
}
