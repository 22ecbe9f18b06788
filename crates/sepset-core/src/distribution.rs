//! Tail probabilities on the log scale, which can still be ranked where they underflow.

use statrs::distribution::{ChiSquared, ContinuousCDF};
use statrs::function::beta::{checked_beta_reg, ln_beta};
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur, ln_gamma};

/// P(χ²(df) ≤ x).
pub fn chi_squared_cdf(x: f64, df: f64) -> f64 {
    if x == f64::INFINITY {
        return 1.0;
    }
    checked_gamma_lr(df / 2.0, x / 2.0).unwrap_or(0.0)
}

/// The x at which [`chi_squared_cdf`] is `probability`; NaN if there is none.
pub fn chi_squared_quantile(probability: f64, df: f64) -> f64 {
    match ChiSquared::new(df) {
        Ok(law) if (0.0..=1.0).contains(&probability) => law.inverse_cdf(probability),
        _ => f64::NAN,
    }
}

/// log P(χ²(df) > x).
pub fn chi_squared_log_sf(x: f64, df: f64) -> f64 {
    let (shape, half) = (df / 2.0, x / 2.0);
    if half < shape {
        return (-chi_squared_cdf(x, df)).ln_1p();
    }
    match checked_gamma_ur(shape, half) {
        Ok(tail) if tail > 1e-280 => tail.ln(),
        // Two terms of the continued fraction for Γ(a, x), which is all that matters this far out.
        Ok(_) => {
            let denominator = half + 1.0 - shape + (shape - 1.0) / (half + 3.0 - shape);
            shape * half.ln() - half - ln_gamma(shape) - denominator.ln()
        }
        Err(_) if x > 0.0 => f64::NEG_INFINITY,
        Err(_) => 0.0,
    }
}

/// log P(F(numerator_df, denominator_df) > x).
pub fn f_log_sf(x: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    let (a, b) = (denominator_df / 2.0, numerator_df / 2.0);
    let point = denominator_df / (denominator_df + numerator_df * x.max(0.0));
    match checked_beta_reg(a, b, point) {
        Ok(tail) if tail > 1e-280 => tail.ln(),
        // The first term of the continued fraction for the incomplete beta function.
        Ok(_) => {
            a * point.ln() + b * (-point).ln_1p()
                - ln_beta(a, b)
                - (a * (1.0 - point * (a + b) / (a + 1.0))).ln()
        }
        Err(_) => 0.0,
    }
}
