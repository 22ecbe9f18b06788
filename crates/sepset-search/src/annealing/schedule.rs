//! Cooling and sampling the chains.
//!
//! A chain starts hot enough to melt the weakly supported part of its graph, cools, and takes samples
//! where it comes to rest. Chains that rest at a lower energy weigh more.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::RngExt;
use rayon::prelude::*;
use sepset_core::random::stream;
use sepset_core::{Aim, Scorer, Search};
use sepset_graph::Graph;

/// The work of a whole search at an effort of 1, in the units of `Chain::advance`.
const BUDGET: f64 = 1000.0;
/// Starts are used again until there are this many chains.
const FEWEST_CHAINS: usize = 4;
/// A chain's work comes in this many equal parts while it cools, and in this many at rest, each
/// followed by a sample.
const COOLING: usize = 48;
const RESTING: usize = 24;
/// About how many samples are kept in all.
const SAMPLES: usize = 96;
/// The edges for each vertex past which fewer are kept, and the fewest.
const SPARSE: f64 = 5.0;
const FEWEST_SAMPLES: usize = 8;
/// The first temperature.
const HOT: f64 = 6.0;
/// The temperature at which cooling ends.
const COOL: f64 = 0.8;
/// Chains with less than this weight, relative to the best, are dropped.
const LEAST_WEIGHT: f64 = 0.01;

/// Runs a chain from each start, and returns the sampled graphs with their weights.
pub(super) fn run(
    search: &Search<'_>,
    scorer: &dyn Scorer,
    starts: &[Graph],
    aim: Aim,
    effort: f64,
) -> Vec<(Graph, f64)> {
    let chains = starts.len().max(FEWEST_CHAINS);
    let (parts, done) = (chains * (COOLING + RESTING), AtomicUsize::new(0));
    let spacing = (chains * RESTING / SAMPLES).clamp(1, RESTING);
    let run_one = |task: usize| {
        let mut scorer = scorer.fork();
        scorer.reset(&starts[task % starts.len()]).ok()?;
        let mut chain =
            scorer.chain(search.criterion, aim, stream(search.seed, task as u64).random())?;
        let (mut graphs, mut energy) = (Vec::new(), 0.0);
        for part in 0..COOLING + RESTING {
            if search.control.is_cancelled() {
                return None;
            }
            chain.advance(BUDGET * effort / parts as f64, temperature(part, aim));
            search.control.report("stages", done.fetch_add(1, Ordering::Relaxed) + 1, Some(parts));
            if let Some(rested) = part.checked_sub(COOLING) {
                energy += chain.energy() / RESTING as f64;
                graphs
                    .extend((rested + 1).is_multiple_of(spacing).then(|| chain.sample()).flatten());
            }
        }
        energy.is_finite().then_some((graphs, energy))
    };
    let rests: Vec<(Vec<Graph>, f64)> = (0..chains).into_par_iter().filter_map(run_one).collect();
    let lowest = rests.iter().map(|rest| rest.1).fold(f64::INFINITY, f64::min);
    // An energy is a sum over all parts of the graph, so it says less about any one part as the
    // graph grows.
    let scale = scorer.graph().len().max(4) as f64;
    let weighted = |(graphs, energy): (Vec<Graph>, f64)| {
        graphs.into_iter().map(move |graph| (graph, ((lowest - energy) / scale).exp()))
    };
    let kept = |sample: &(Graph, f64)| aim == Aim::Score || sample.1 > LEAST_WEIGHT;
    thinned(rests.into_iter().flat_map(weighted).filter(kept).collect())
}

/// Every sample will be fitted exactly, at a cost that grows with the square of its degree, so dense
/// graphs get fewer samples.
fn thinned(samples: Vec<(Graph, f64)>) -> Vec<(Graph, f64)> {
    let density = |(graph, _): &(Graph, f64)| graph.edge_count() as f64 / graph.len() as f64;
    let density = samples.iter().map(density).sum::<f64>() / samples.len() as f64;
    let stride = ((density / SPARSE).powi(2) as usize).min(samples.len() / FEWEST_SAMPLES);
    samples.into_iter().rev().step_by(stride.max(1)).collect()
}

/// Geometric cooling. A search for the best score then freezes by degrees.
fn temperature(part: usize, aim: Aim) -> f64 {
    match part.checked_sub(COOLING) {
        None => HOT * (COOL / HOT).powf(part as f64 / COOLING as f64),
        Some(_) if aim == Aim::Structure => COOL,
        Some(rested) => COOL * (1.0 - 1.5 * rested as f64 / RESTING as f64).max(0.0),
    }
}
