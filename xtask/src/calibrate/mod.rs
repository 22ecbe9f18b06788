//! The simulations behind the robust estimators' factors and documented figures.

mod edges;
mod factors;
mod paper;

use rand_distr::{Distribution, StandardNormal};
use sepset::linalg::{Cholesky, Matrix};
use sepset::random::ChaCha8Rng;

use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    simulation: Simulation,
    /// Multiply the numbers of samples
    #[arg(long, default_value_t = 1.0)]
    effort: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Simulation {
    /// Print the MCD's small-sample factors, as crates/sepset-robust/src/mcd/simulated.rs
    Factors,
    /// How often a 5% edge test rejects a true null on clean data
    Size,
    /// How often it finds a weak edge, beside maximum likelihood
    Power,
    /// Kuhnt and Becker's study: the graphs found, the cells named, and the cost of trimming them
    Paper,
}

pub fn run(Args { simulation, effort }: Args) -> Result {
    match simulation {
        Simulation::Factors => factors::print(effort),
        Simulation::Size => edges::print_sizes(effort),
        Simulation::Power => edges::print_power(effort),
        Simulation::Paper => paper::print(effort),
    }
}

fn samples(usual: usize, effort: f64) -> u64 {
    (usual as f64 * effort).ceil().max(2.0) as u64
}

fn standard_normal(rows: usize, columns: usize, random: &mut ChaCha8Rng) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| StandardNormal.sample(random))
}

/// The deviance of deleting each edge from the complete graph, the first two variables' first.
fn pair_deviances(scatter: &Matrix, n: f64) -> Result<Vec<f64>> {
    let precision = Cholesky::of(scatter)?.inverse();
    let pairs = (0..scatter.rows()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let squared =
        |(i, j)| precision[(i, j)] * precision[(i, j)] / (precision[(i, i)] * precision[(j, j)]);
    Ok(pairs.map(|pair| -n * f64::ln_1p(-squared(pair))).collect())
}
