//! Small-sample tests of one edge.
//!
//! Where the edge is a coefficient in a regression with one variance, the deviance is
//! n log(RSS₀/RSS₁), which gives an F test. Otherwise the deviance is simulated under the smaller
//! model, stopping early once it has been exceeded often enough (Besag and Clifford 1991).

use sepset_core::distribution::{chi_squared_log_sf, f_log_sf};
use sepset_core::{Change, random};

use crate::data::Data;
use crate::model::CgModel;
use crate::sets;
use crate::structure::Structure;

/// The simulation stops at this many exceedances, which fixes the relative error of the p-value.
const EXCEEDANCES: usize = 40;

/// It stops at the latest after this many replicates with an MLE, or four times as many in all.
const REPLICATES: usize = 999;

/// With fewer replicates than this there is no test, and with this many a p-value that the fitted
/// tail puts below `FAR_OUT` is settled.
const PILOT: usize = 99;
const FAR_OUT: f64 = 1e-7;

/// With this many observations for each mean and variable, χ² is closer than a simulation gets.
const LARGE_SAMPLE: f64 = 200.0;

/// The log p-value of the edge that a change adds or deletes; none if it is not testable.
pub(super) fn log_p(
    data: &Data,
    structure: &Structure,
    (a, b): (usize, usize),
    change: &Change,
    seed: u64,
) -> Option<f64> {
    let (asymptotic, df) = (change.test().log_p?, change.df.total());
    let calibrated = change.df.times(change.sample.calibration.factors).total();
    let deviance = change.deviance().max(0.0) * df / calibrated;
    if let Some(separator) = structure.local_separator(data.space(), a, b) {
        let generator = data.generator(&sets::union(&separator, &[a, b]));
        if !generator.continuous.is_empty() && !generator.per_cell {
            let regressors =
                data.margin(&generator.discrete).counts.len() + generator.continuous.len() - 1;
            let residual_df = data.n - regressors as f64;
            let ratio = (deviance / data.n).exp_m1() * residual_df / df;
            return (residual_df > 0.0).then(|| f_log_sf(ratio, df, residual_df));
        }
    }
    let mut larger = structure.clone();
    larger.complete(&[a, b]);
    let variables = larger.around_edge(data.space(), &data.variables(), a, b);
    if is_large_sample(data, &larger, &variables, (a, b)) {
        return Some(asymptotic);
    }
    let key = [larger.key(&variables), vec![a as u64, b as u64, seed]].concat();
    data.simulated_tests
        .get(&key[..], || (simulate(data, &larger, &variables, (a, b), seed, df / calibrated), 0))
}

fn is_large_sample(
    data: &Data,
    larger: &Structure,
    variables: &[usize],
    (a, b): (usize, usize),
) -> bool {
    let counts_matter = data.heterogeneous || (larger.is_discrete(a) && larger.is_discrete(b));
    let is_large = |clique: &Vec<usize>| {
        let generator = data.generator(clique);
        let (margin, size) = (data.margin(&generator.discrete), generator.continuous.len());
        let filled = |&count: &f64| count >= LARGE_SAMPLE * (1 + size) as f64;
        data.n >= LARGE_SAMPLE * (margin.counts.len() + size) as f64
            && (!counts_matter || margin.grid.is_full() && margin.counts.iter().all(filled))
    };
    larger.cliques(variables).is_ok_and(|cliques| cliques.iter().all(is_large))
}

/// The log of the bootstrap p-value. The observed deviance is multiplied by `calibration`.
fn simulate(
    data: &Data,
    whole: &Structure,
    variables: &[usize],
    (a, b): (usize, usize),
    seed: u64,
    calibration: f64,
) -> Option<f64> {
    let mut generator = random::stream(seed, (a as u64) << 32 | b as u64);
    let observed = Data::new(&data.moments.margin(variables).ok()?, data.heterogeneous).ok()?;
    let (all, mut larger) = (observed.variables(), Structure::empty(observed.schema()));
    for j in 0..variables.len() {
        (0..j)
            .filter(|&i| whole.adjacent(variables[i], variables[j]))
            .for_each(|i| larger.toggle(i, j));
    }
    let smaller = larger.toggled(sets::position(variables, a), sets::position(variables, b));
    let deviance = |data: &Data| {
        Some(
            2.0 * (data.log_likelihood(&larger, &all).ok()?
                - data.log_likelihood(&smaller, &all).ok()?),
        )
    };
    // Tables tie often, and rounding must not decide whether a tie counts.
    let threshold = calibration * deviance(&observed)? - 1e-7;
    let null = CgModel::fitted(&observed, observed.assemble(&smaller).ok()?.potential);
    let sampler = null.sampler().ok()?;
    // Counts that both models leave free say nothing about the edge, so they are held fixed.
    let keep_counts = smaller.is_complete(observed.schema().discrete());

    let (mut simulated, mut exceedances) = (Vec::new(), 0);
    for _ in 0..4 * REPLICATES {
        let moments = sampler.moments_like(&observed, keep_counts, &mut generator);
        let Some(value) =
            Data::new(&moments, data.heterogeneous).ok().and_then(|data| deviance(&data))
        else {
            continue;
        };
        simulated.push(value);
        exceedances += usize::from(value >= threshold);
        if exceedances == EXCEEDANCES {
            return Some((exceedances as f64 / simulated.len() as f64).ln());
        }
        let settled = simulated.len() == PILOT
            && exceedances == 0
            && fitted_tail(&simulated, threshold) < FAR_OUT.ln();
        if settled || simulated.len() == REPLICATES {
            break;
        }
    }
    let counted = ((exceedances + 1) as f64 / (simulated.len() + 1) as f64).ln();
    // Beyond the last replicate a count cannot rank edges, but a fitted tail can.
    let log_p =
        if exceedances == 0 { counted.min(fitted_tail(&simulated, threshold)) } else { counted };
    (simulated.len() >= PILOT).then_some(log_p)
}

/// The log tail probability of the scaled χ² that has the mean and variance of some deviances.
fn fitted_tail(deviances: &[f64], threshold: f64) -> f64 {
    let count = deviances.len() as f64;
    let mean = deviances.iter().sum::<f64>() / count;
    let scale = deviances.iter().map(|deviance| (deviance - mean).powi(2)).sum::<f64>()
        / count
        / (2.0 * mean);
    if scale > 0.0 { chi_squared_log_sf(threshold / scale, mean / scale) } else { 0.0 }
}
