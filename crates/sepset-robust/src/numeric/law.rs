//! The distribution of a Gaussian row's squared distance, and what cutting off its tail does.

use sepset_core::distribution::{
    chi_squared_cdf, chi_squared_log_sf, chi_squared_quantile, f_log_sf,
};

/// The point between `low` and `high`, both positive, at which `below` turns false.
pub(crate) fn bisect(mut low: f64, mut high: f64, below: impl Fn(f64) -> bool) -> f64 {
    while high > low * (1.0 + 1e-9) {
        let middle = (low * high).sqrt();
        *if below(middle) { &mut low } else { &mut high } = middle;
    }
    high
}

/// Hotelling's T²(p, ν) = pν / (ν − p + 1) · F(p, ν − p + 1): the law of a squared distance under
/// an independent covariance estimate with ν degrees of freedom.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hotelling {
    pub dimension: f64,
    pub df: f64,
}

impl Hotelling {
    /// From here on the law is χ² to five digits.
    const ENDLESS: f64 = 1e7;

    pub fn new(dimension: usize, df: f64) -> Self {
        Self { dimension: dimension as f64, df: df.max(dimension as f64) }
    }

    /// The law that exceeds `squared` with probability `tail`, or χ² if even that does so more often.
    pub fn through(dimension: usize, squared: f64, tail: f64) -> Self {
        let too_heavy = |df| Self::new(dimension, df).log_tail(squared) > tail.ln();
        Self::new(dimension, bisect(dimension as f64, Self::ENDLESS, too_heavy))
    }

    pub fn log_tail(self, squared: f64) -> f64 {
        if self.df >= Self::ENDLESS {
            return chi_squared_log_sf(squared, self.dimension);
        }
        let denominator = self.df - self.dimension + 1.0;
        f_log_sf(squared * denominator / (self.df * self.dimension), self.dimension, denominator)
    }

    /// The squared distance that is exceeded with probability `tail`.
    pub fn cutoff(self, tail: f64) -> f64 {
        bisect(1e-3, 1e30, |squared| self.log_tail(squared) > tail.ln())
    }
}

/// A p-variate normal distribution, cut to the central ellipsoid of a given probability.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truncation {
    /// That probability, F_p(r).
    pub kept: f64,
    /// The squared radius r.
    pub radius: f64,
    /// F_{p+2}(r), the share of the second moments that is kept.
    pub second: f64,
    /// F_{p+4}(r), the share of the fourth moments.
    pub fourth: f64,
}

impl Truncation {
    pub fn new(dimension: usize, kept: f64) -> Self {
        if kept >= 1.0 - 1e-9 {
            return Self { kept: 1.0, radius: f64::INFINITY, second: 1.0, fourth: 1.0 };
        }
        let p = dimension as f64;
        let radius = chi_squared_quantile(kept, p);
        let share = |extra| chi_squared_cdf(radius, p + extra);
        Self { kept, radius, second: share(2.0), fourth: share(4.0) }
    }

    /// The factor that restores the covariance.
    pub fn consistency(self) -> f64 {
        self.kept / self.second
    }
}

/// Chernoff's bound on the log probability of at least `hits` in `trials`, each with chance `rate`.
pub(crate) fn binomial_log_tail(hits: f64, trials: f64, rate: f64) -> f64 {
    if hits <= rate * trials {
        return 0.0;
    }
    let term = |count: f64, rate: f64| {
        if count > 0.0 { count * (rate * trials / count).ln() } else { 0.0 }
    };
    term(hits, rate) + term(trials - hits, 1.0 - rate)
}
