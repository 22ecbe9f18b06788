//! The parameters of a component as one vector, and their Fisher information for one observation
//! (Drton, Eichler and Richardson 2009). With K = Ω⁻¹ and Φ = (I − B)⁻¹,
//!
//! ```text
//! I(β_vu, β_wx) = K_vw Σ_ux    I(β_vu, ω_st) = K_vs Φ_ut + K_vt Φ_us    I(ω_st, ω_ab) = K_sa K_tb + K_sb K_ta
//! ```
//!
//! halved for each diagonal entry of Ω. The entries of Λ follow the last formula, with Σ for K.

use sepset_graph::Edge;
use sepset_linalg::{Cholesky, LinalgError};

use super::tableau::Equation;

/// The most parameters of one component whose information is factorised, in 8 q² bytes.
pub(crate) const MOST_PARAMETERS: usize = 6000;

/// One free parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parameter {
    /// An entry of B: a vertex and its parent.
    Slope(usize, usize),
    /// An entry of Ω or Λ, the higher index first.
    Symmetric(usize, usize),
}

impl Parameter {
    /// The parameter of an edge in canonical form.
    pub fn of(edge: Edge) -> Self {
        if edge.at_from == edge.at_to {
            Self::Symmetric(edge.to, edge.from)
        } else {
            Self::Slope(edge.to, edge.from)
        }
    }
}

/// The free parameters of some equations, with their values.
pub(crate) fn parameters(equations: &[Equation]) -> Vec<(Parameter, f64)> {
    let mut list = Vec::new();
    for (v, equation) in equations.iter().enumerate() {
        list.extend(equation.parents.iter().map(|&(u, slope)| (Parameter::Slope(v, u), slope)));
        let earlier = equation.spouses.iter().filter(|term| term.0 < v);
        list.extend(earlier.map(|&(u, covariance)| (Parameter::Symmetric(v, u), covariance)));
        list.push((Parameter::Symmetric(v, v), equation.variance));
    }
    list
}

/// The Cholesky factor of the information, given the entries of K, Σ and Φ.
pub(crate) fn information(
    parameters: &[Parameter],
    precision: impl Fn(usize, usize) -> f64,
    covariance: impl Fn(usize, usize) -> f64,
    effect: impl Fn(usize, usize) -> f64,
) -> Result<Cholesky, LinalgError> {
    use Parameter::{Slope, Symmetric};
    let half = |s, t| if s == t { 0.5 } else { 1.0 };
    let mut factor = Cholesky::with_tolerance(1e-14);
    factor.factor_fn(parameters.len(), |i, j| match (parameters[i], parameters[j]) {
        (Slope(v, u), Slope(w, x)) => precision(v, w) * covariance(u, x),
        (Slope(v, u), Symmetric(s, t)) | (Symmetric(s, t), Slope(v, u)) => {
            half(s, t) * (precision(v, s) * effect(u, t) + precision(v, t) * effect(u, s))
        }
        (Symmetric(s, t), Symmetric(a, b)) => {
            let products = precision(s, a) * precision(t, b) + precision(s, b) * precision(t, a);
            half(s, t) * half(a, b) * products
        }
    })?;
    Ok(factor)
}
