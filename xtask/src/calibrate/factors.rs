//! The MCD's small-sample factors, as ratios to their limits.
//!
//! Only the subsets are taken from the library, so the result does not depend on the factors that
//! it has now. The estimator is affine equivariant but for its starts, so standard normal data serve.

use rayon::prelude::*;
use sepset::distribution::chi_squared_quantile;
use sepset::linalg::{Cholesky, dot};
use sepset::random::stream;
use sepset::robust::{Mcd, McdFactors};
use sepset::{Moments, Scatter, Table};

use super::{pair_deviances, samples, standard_normal};
use crate::Result;

const COVERAGES: [f64; 3] = [0.5, 0.75, 1.0];

/// Each dimension with its number of samples. A sample of p variables has p(p − 1)/2 edges.
const DIMENSIONS: [(usize, usize); 7] =
    [(1, 2000), (2, 2000), (3, 1200), (5, 500), (10, 200), (20, 60), (40, 16)];

/// The values of n/(p + 1).
const RATIOS: [f64; 8] = [160.0, 60.0, 25.0, 12.0, 7.0, 4.0, 2.5, 1.5];

pub fn print(effort: f64) -> Result {
    println!("//! Written by `cargo xtask calibrate factors`.\n");
    println!(
        "/// The coverage, p and n, then the ratios of `raw`, `cutoff`, `reweighted` and `scatter` to their limits."
    );
    println!(
        "#[rustfmt::skip]\n#[allow(clippy::approx_constant)]\npub(super) const SIMULATED: &[[f64; 7]] = &["
    );
    for coverage in COVERAGES {
        for (dimension, usual) in DIMENSIONS {
            for ratio in RATIOS.into_iter().filter(|&ratio| ratio < 100.0 || dimension <= 10) {
                let n = ((ratio * (dimension + 1) as f64) as usize).max(dimension + 3);
                let count = samples(if ratio > 30.0 { usual / 2 } else { usual }, effort);
                let [raw, cutoff, reweighted, scatter] = simulate(coverage, dimension, n, count)?;
                println!(
                    "    [{coverage:.2}, {dimension}.0, {n}.0, {raw:.3}, {cutoff:.3}, {reweighted:.3}, {scatter:.3}],"
                );
            }
        }
    }
    println!("];");
    Ok(())
}

/// A sample, with the log determinant and the squared distances of its subset's covariance.
struct Raw {
    table: Table,
    h: f64,
    log_det: f64,
    squared: Vec<f64>,
}

impl Raw {
    fn draw(coverage: f64, dimension: usize, n: usize, sample: u64) -> Result<Option<Self>> {
        let data =
            standard_normal(n, dimension, &mut stream((1000 * n + dimension) as u64, sample));
        // With hardly more rows than variables, some subset can be singular to working precision.
        let Ok(fit) = (Mcd { coverage, seed: sample, ..Mcd::default() }).fit(&data) else {
            return Ok(None);
        };
        let table = Table::continuous((0..dimension).map(|j| j.to_string()), data)?;
        let (mut moments, h) =
            (Moments::of(&table.select_rows(&fit.subset.rows), Scatter::Pooled), fit.subset.h);
        moments.scatter.scale((h - 1.0).recip());
        let factor = Cholesky::of(&moments.scatter)?;
        let distance = |row| {
            let values = table.values().row(row).iter().zip(moments.means.row(0));
            let mut residual: Vec<f64> = values.map(|(value, mean)| value - mean).collect();
            factor.whiten(&mut residual);
            dot(&residual, &residual)
        };
        let squared = (0..n).map(distance).collect();
        Ok(Some(Self { table, h, log_det: factor.log_det(), squared }))
    }
}

fn simulate(coverage: f64, dimension: usize, n: usize, count: u64) -> Result<[f64; 4]> {
    let draws = (0..count).into_par_iter().map(|sample| Raw::draw(coverage, dimension, n, sample));
    let draws: Vec<Raw> = draws.filter_map(Result::transpose).collect::<Result<_>>()?;
    let entries = (draws.len() * dimension) as f64;
    let raw = (-draws.iter().map(|draw| draw.log_det).sum::<f64>() / entries).exp();
    let cutoff = quantile(draws.iter().flat_map(|draw| &draw.squared).copied().collect(), 0.975);
    let (mut variances, mut deviances) = (0.0, Vec::new());
    for Raw { table, squared, .. } in &draws {
        let kept: Vec<f64> = squared.iter().map(|&squared| f64::from(squared <= cutoff)).collect();
        let moments = Moments::weighted(table, &kept, Scatter::Pooled)?;
        variances +=
            (0..dimension).map(|j| moments.scatter[(j, j)]).sum::<f64>() / (moments.n() - 1.0);
        deviances.extend(pair_deviances(&moments.scatter, moments.n()).unwrap_or_default());
    }
    let limit = McdFactors::limit(dimension, draws[0].h / n as f64);
    let scatter = match dimension {
        1 => limit.scatter,
        _ => quantile(deviances, 0.95) / chi_squared_quantile(0.95, 1.0),
    };
    Ok([
        raw / limit.raw,
        cutoff / raw / limit.cutoff,
        entries / variances / limit.reweighted,
        scatter / limit.scatter,
    ])
}

fn quantile(mut values: Vec<f64>, level: f64) -> f64 {
    let index = (level * values.len() as f64) as usize;
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}
