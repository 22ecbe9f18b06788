//! Numbers as a reader wants to see them.

/// With this many decimals, and no minus sign on zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    let rounds_to_zero = value.abs() < 0.5 * 0.1f64.powi(decimals as i32);
    format!("{:.decimals$}", if rounds_to_zero { 0.0 } else { value })
}

/// With four significant digits, and an exponent only if it is very large or small.
pub fn significant(value: f64) -> String {
    if value == 0.0 {
        "0".into()
    } else if (1e-4..1e7).contains(&value.abs()) {
        fixed(value, (3.0 - value.abs().log10().floor()).max(0.0) as usize)
    } else {
        format!("{value:.3e}")
    }
}

/// As a whole number if it is one.
pub fn count(value: f64) -> String {
    if value.abs() >= 1e15 {
        significant(value)
    } else {
        fixed(value, if (value - value.round()).abs() < 1e-6 { 0 } else { 1 })
    }
}

/// To four decimals, or as `<0.0001`.
pub fn p_value(value: f64) -> String {
    if value < 1e-4 { "<0.0001".into() } else { fixed(value, 4) }
}

/// A count with its noun, such as `1 edge` or `2 edges`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
