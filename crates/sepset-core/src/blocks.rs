//! Numbers that differ between the three kinds of parameter.

use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

/// One number for each kind of parameter. They are floats because a wide table has more cells than
/// an integer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blocks {
    /// For the cell probabilities.
    pub counts: f64,
    /// For the means.
    pub means: f64,
    /// For the covariances.
    pub scatter: f64,
}

impl Blocks {
    /// Lists the three.
    pub const fn new(counts: f64, means: f64, scatter: f64) -> Self {
        Self { counts, means, scatter }
    }

    /// Their sum.
    #[inline]
    pub fn total(self) -> f64 {
        self.counts + self.means + self.scatter
    }

    /// Their products with another three.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self::new(
            self.counts * other.counts,
            self.means * other.means,
            self.scatter * other.scatter,
        )
    }

    /// Their absolute values.
    #[inline]
    pub fn abs(self) -> Self {
        Self::new(self.counts.abs(), self.means.abs(), self.scatter.abs())
    }
}

impl Add for Blocks {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(
            self.counts + other.counts,
            self.means + other.means,
            self.scatter + other.scatter,
        )
    }
}

impl AddAssign for Blocks {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Blocks {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(
            self.counts - other.counts,
            self.means - other.means,
            self.scatter - other.scatter,
        )
    }
}

/// How deviances from an estimator compare with χ²: one on d degrees of freedom of one kind tends to
/// σ·χ²(d), where σ is the factor of that kind (Vogel and Tyler 2014).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The factor σ of each kind.
    pub factors: Blocks,
    /// Whether deviances have such a limit. If not, there are no tests or standard errors.
    pub has_limit: bool,
}

impl Calibration {
    /// That of maximum likelihood.
    pub const EXACT: Self = Self::scaled(Blocks::new(1.0, 1.0, 1.0));

    /// Deviances tend to χ² times these factors.
    pub const fn scaled(factors: Blocks) -> Self {
        Self { factors, has_limit: true }
    }
}
