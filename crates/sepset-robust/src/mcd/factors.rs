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

use super::simulated::SIMULATED;
use super::subset_size;
use crate::numeric::Truncation;

/// The share of clean rows that reweighting keeps.
pub(super) const KEPT: f64 = 0.975;

/// The factors of the minimum covariance determinant on clean Gaussian data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct McdFactors {
    /// For the subset's covariance with divisor h − 1; it makes the log determinant unbiased.
    pub raw: f64,
    /// The squared distance under the raw covariance that 97.5% of the rows are within.
    pub cutoff: f64,
    /// For the covariance of those rows; it makes the variances unbiased.
    pub reweighted: f64,
    /// The σ of deviances about covariances, whose n is the number of those rows.
    pub scatter: f64,
    /// The σ of deviances about means.
    pub means: f64,
}

impl McdFactors {
    /// The factors for `n` rows of `dimension` variables, where n > `dimension` > 0.
    pub fn new(n: f64, dimension: usize, coverage: f64) -> Self {
        let limit = Self::limit(dimension, subset_size(n, dimension, coverage) / n);
        let [raw, cutoff, reweighted, scatter] = small_sample(n, dimension as f64, coverage);
        Self {
            raw: limit.raw * raw,
            cutoff: limit.cutoff * cutoff,
            reweighted: limit.reweighted * reweighted,
            scatter: limit.scatter * scatter,
            means: limit.means,
        }
    }

    /// Their limits for a subset that holds the share `held` of ever more rows.
    pub fn limit(dimension: usize, held: f64) -> Self {
        let (subset, kept) = (Truncation::new(dimension, held), Truncation::new(dimension, KEPT));
        let variance = |lower: f64, upper: f64, start: f64| {
            let pull = 1.0 - upper / lower;
            let overlap = (upper / start).min(1.0);
            KEPT * (pull * pull / start + 2.0 * pull * overlap / lower + upper / (lower * lower))
        };
        Self {
            raw: subset.consistency(),
            cutoff: kept.radius,
            reweighted: kept.consistency(),
            scatter: variance(kept.second, kept.fourth, subset.fourth),
            means: variance(kept.kept, kept.second, subset.second),
        }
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
