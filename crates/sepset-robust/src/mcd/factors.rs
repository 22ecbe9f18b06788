//! The factors that make the estimate consistent and its deviances χ².
//!
//! Write F_k for the χ² distribution function, q for the subset's squared radius and r for that of
//! the reweighting. A covariance of the share a of a normal sample needs the factor a/F_{p+2}.
//! With b = 1 − F_{p+4}(r)/F_{p+2}(r), a deviance about the reweighted covariance tends to σχ², where
//!
//! σ = b²/F_{p+4}(q) + 2b/F_{p+2}(r) + F_{p+4}(r)/F_{p+2}(r)²,
//!
//! and the same with p − 2 for p holds for the means. Small samples need further factors, which
//! are interpolated between simulated ones.

use sepset_core::{Blocks, Calibration};

use super::simulated::SIMULATED;
use crate::numeric::Truncation;

/// The share of clean rows that reweighting keeps.
pub(super) const KEPT: f64 = 0.975;

pub(crate) struct Factors {
    /// For the subset's covariance with divisor h − 1.
    pub raw: f64,
    /// The squared distance under the raw covariance that keeps the share [`KEPT`].
    pub cutoff: f64,
    /// For the covariance of the kept rows.
    pub reweighted: f64,
    /// How much small samples inflate σ.
    inflation: f64,
    subset: Truncation,
    kept: Truncation,
}

impl Factors {
    /// For `n` observations, of which the subset holds the share `held`.
    pub fn new(n: f64, dimension: usize, coverage: f64, held: f64) -> Self {
        let (subset, kept) = (Truncation::new(dimension, held), Truncation::new(dimension, KEPT));
        let [raw, cutoff, reweighted, inflation] = small_sample(n, dimension as f64, coverage);
        Self {
            raw: subset.consistency() * raw,
            cutoff: kept.radius * cutoff,
            reweighted: kept.consistency() * reweighted,
            inflation,
            subset,
            kept,
        }
    }

    /// The factors for deviances whose n is the number of rows kept.
    pub fn calibration(&self, within_cells: bool) -> Calibration {
        let (subset, kept) = (self.subset, self.kept);
        // A step from a start with this variance, and this covariance with the step's own sum.
        let variance = |lower: f64, upper: f64, start: f64, covariance: f64| {
            let pull = 1.0 - upper / lower;
            pull * pull * start + 2.0 * pull * covariance / lower + upper / (lower * lower)
        };
        let scatter = variance(
            kept.second,
            kept.fourth,
            subset.fourth.recip(),
            (kept.fourth / subset.fourth).min(1.0),
        );
        // Cell means start from plain means, not from the subset's.
        let start = if within_cells { 1.0 } else { subset.second };
        let means = variance(kept.kept, kept.second, start.recip(), (kept.second / start).min(1.0));
        Calibration::scaled(Blocks::new(1.0, KEPT * means, KEPT * scatter * self.inflation))
    }
}

/// The simulated factors, interpolated on the log scale in the coverage, log p and (p + 1)/n.
fn small_sample(n: f64, dimension: f64, coverage: f64) -> [f64; 4] {
    let of_dimension = |rows: &[[f64; 7]]| {
        let points =
            rows.iter().map(|row| ((row[1] + 1.0) / row[2], [3, 4, 5, 6].map(|k| row[k].ln())));
        let points = [(0.0, [0.0; 4])].into_iter().chain(points);
        (rows[0][1].ln(), interpolate(points, (dimension + 1.0) / n))
    };
    let of_coverage = |rows: &[[f64; 7]]| {
        let points = rows.chunk_by(|a, b| a[1] == b[1]).map(of_dimension);
        (rows[0][0], interpolate(points, dimension.ln()))
    };
    interpolate(SIMULATED.chunk_by(|a, b| a[0] == b[0]).map(of_coverage), coverage).map(f64::exp)
}

/// Linear between ascending points, and constant beyond them.
fn interpolate(points: impl Iterator<Item = (f64, [f64; 4])>, at: f64) -> [f64; 4] {
    let mut before: Option<(f64, [f64; 4])> = None;
    for (position, values) in points {
        if at <= position {
            let Some((start, from)) = before else { return values };
            let share = (at - start) / (position - start);
            return std::array::from_fn(|k| from[k] + share * (values[k] - from[k]));
        }
        before = Some((position, values));
    }
    before.unwrap_or_default().1
}
