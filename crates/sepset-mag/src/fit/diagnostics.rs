//! Where a model misses the data: residual correlations, and a test of each implied independence.

use rayon::prelude::*;
use sepset_core::{Blocks, IndependenceTest, Residual};
use sepset_graph::{AncestralGraph, Independence, Mag};
use sepset_linalg::{Cholesky, Matrix};

use super::Data;

/// The observed correlation less the fitted one, for every pair.
pub(super) fn residuals(data: &Data, implied: &Matrix) -> Vec<Residual> {
    let deviations: Vec<f64> = (0..data.size()).map(|j| implied[(j, j)].sqrt()).collect();
    let pairs = (0..data.size()).flat_map(|a| (a + 1..data.size()).map(move |b| (a, b)));
    let residual = |(a, b): (usize, usize)| Residual {
        from: data.schema.name(a).to_owned(),
        to: data.schema.name(b).to_owned(),
        residual: data.correlation[(a, b)] - implied[(a, b)] / deviations[a] / deviations[b],
    };
    pairs.map(residual).collect()
}

/// Tests each independence of a basis by its deviance, −n log(1 − r²).
pub(super) fn independences(data: &Data, graph: AncestralGraph) -> Vec<IndependenceTest> {
    let basis: Vec<Independence> = Mag::completing(graph).independences().collect();
    let name = |&vertex: &usize| data.schema.name(vertex).to_owned();
    let test = |factor: &mut Cholesky, Independence { x, y, given }: &Independence| {
        let r = partial_correlation(factor, &data.correlation, *x, *y, given);
        let deviance = r.map_or(0.0, |r| -data.sample.n * (-r * r).ln_1p());
        IndependenceTest {
            x: name(x),
            y: name(y),
            given: given.iter().map(name).collect(),
            partial_correlation: r,
            test: data.sample.test(deviance, Blocks::new(0.0, 0.0, f64::from(r.is_some()))),
        }
    };
    basis.par_iter().map_init(Cholesky::default, test).collect()
}

/// The correlation of `x` and `y` given some variables; none if their covariance is singular.
pub(super) fn partial_correlation(
    factor: &mut Cholesky,
    covariance: &Matrix,
    x: usize,
    y: usize,
    given: &[usize],
) -> Option<f64> {
    factor.factor_selection(covariance, &[given, &[x, y]].concat()).ok()?;
    let last = &factor.row(given.len() + 1)[given.len()..];
    Some(last[0] / last[0].hypot(last[1]))
}
