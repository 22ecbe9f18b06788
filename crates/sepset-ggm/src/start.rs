//! A start for Newton's method, by coordinate descent on Σ (Højsgaard and Lauritzen's NCD).
//!
//! Each variable in turn is regressed on its neighbours under the current Σ, and its other covariances
//! are set to what that regression implies. The coefficients are a row of K. Sweeps are cheap, and on
//! a dense graph often all that is needed, so they go on for as long as they converge quickly.

use sepset_linalg::{Cholesky, Matrix, axpy};

use crate::pattern::Pattern;

/// Newton's method takes over once a sweep leaves more than this share of the last squared change.
const SLOW: f64 = 0.3;

/// A matrix on the pattern that is near the maximum, but not always positive definite.
pub(crate) fn coordinate_descent(
    pattern: &Pattern,
    correlation: &Matrix,
    tolerance: f64,
) -> Vec<f64> {
    let mut covariance = correlation.select(&pattern.vertices, &pattern.vertices);
    let (mut factor, mut implied) = (Cholesky::default(), vec![0.0; pattern.size()]);
    let (mut precision, mut neighbors, mut slopes) = (Vec::new(), Vec::new(), Vec::new());
    let mut previous_change = f64::INFINITY;
    loop {
        precision.clear();
        let mut change = 0.0;
        for row in 0..pattern.size() {
            neighbors.clear();
            neighbors.extend(pattern.columns(row).iter().filter(|&&column| column != row));
            slopes.clear();
            slopes.extend(neighbors.iter().map(|&column| covariance[(row, column)]));
            match factor.factor_selection(&covariance, &neighbors) {
                Ok(()) => factor.solve(&mut slopes),
                Err(_) => slopes.fill(0.0),
            }
            implied.fill(0.0);
            neighbors
                .iter()
                .zip(&slopes)
                .for_each(|(&column, &slope)| axpy(slope, covariance.row(column), &mut implied));
            let weight = (1.0 - implied[row]).max(f64::EPSILON).recip();
            let first = precision.len();
            precision.extend(slopes.iter().map(|slope| -slope * weight));
            precision.insert(first + neighbors.partition_point(|&column| column < row), weight);

            pattern
                .columns(row)
                .iter()
                .for_each(|&column| implied[column] = covariance[(row, column)]);
            for (column, &entry) in implied.iter().enumerate() {
                change += (weight * (entry - covariance[(row, column)])).powi(2);
                covariance[(column, row)] = entry;
            }
            covariance.row_mut(row).copy_from_slice(&implied);
        }
        if !(change > tolerance && change < SLOW * previous_change) {
            pattern.symmetrize(&mut precision);
            return precision;
        }
        previous_change = change;
    }
}
