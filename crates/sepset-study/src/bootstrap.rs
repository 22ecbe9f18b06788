//! The bootstrap: the whole selection, estimator included, repeated on resamples.

use rand::RngExt;
use rand_distr::{Binomial, ChiSquared, Distribution, StandardNormal};
use sepset_core::random::{ChaCha8Rng, stream};
use sepset_core::{Error, Moments, Pipeline, Result, Table};
use sepset_graph::Graph;
use sepset_linalg::{Cholesky, Matrix, add_gram};
use serde::Serialize;

use crate::rows::Rows;
use crate::tally::{self, EdgeShare, Frequencies, Share, Tally};

/// Keeps the resamples apart from the streams that a search draws under the same seed.
const FIRST_STREAM: u64 = 1 << 48;

/// How often edges and graphs return on resamples.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bootstrap {
    /// The estimator that was rerun on each.
    pub estimator: String,
    /// Whether they were drawn from a Gaussian distribution, for want of rows.
    pub parametric: bool,
    /// How often the selected graph itself, or one equivalent to it, returned.
    pub same_graph: Share,
    /// What the resamples selected, beside the selected graph.
    #[serde(flatten)]
    pub frequencies: Frequencies,
    /// False if it was cancelled, and has fewer resamples than were asked for.
    pub finished: bool,
}

impl Bootstrap {
    /// How often two variables were joined; none if they never were.
    pub fn edge(&self, a: &str, b: &str) -> Option<&EdgeShare> {
        let joins = |edge: &&EdgeShare| [(a, b), (b, a)].contains(&(&edge.from, &edge.to));
        self.frequencies.edges.iter().find(joins)
    }
}

/// Repeats a selection on resamples of the rows, and compares the results with `selected`.
///
/// Rows with counts are resampled as the observations that they stand for. The resamples depend only
/// on the pipeline's seed, so estimators are compared on the same ones.
///
/// ```no_run
/// # fn run(pipeline: &sepset_core::Pipeline, table: &sepset_core::Table) -> sepset_core::Result<()> {
/// let selected = pipeline.select(table)?.fit.graph;
/// let bootstrap = sepset_study::bootstrap(pipeline, table, &selected, 200)?;
/// println!("the same graph in {:.0}%", 100.0 * bootstrap.same_graph.share);
/// # Ok(()) }
/// ```
///
/// # Errors
/// If the number of resamples is out of range, or `selected` is on other variables. A resample that
/// cannot be analysed is counted as a failure.
pub fn bootstrap(
    pipeline: &Pipeline,
    table: &Table,
    selected: &Graph,
    resamples: usize,
) -> Result<Bootstrap> {
    let selected = selected.on_vertices_of(table.schema().empty_graph())?;
    repeat(pipeline, &selected, resamples, |random| pipeline.moments(&resample(table, random)?))
}

/// As [`bootstrap`] for a covariance matrix: each resample is that of as many Gaussian rows.
///
/// # Errors
/// As [`bootstrap`], and if a variable is discrete or the matrix is singular.
pub fn bootstrap_covariance(
    pipeline: &Pipeline,
    moments: &Moments,
    selected: &Graph,
    resamples: usize,
) -> Result<Bootstrap> {
    let (vertices, n) = (moments.schema.empty_graph(), moments.n());
    let factor = Cholesky::of(&moments.covariance()).ok();
    let Some(factor) =
        factor.filter(|factor| factor.size() == vertices.len() && n > factor.size() as f64)
    else {
        return Err(Error::incompatible(
            "the bootstrap",
            "moments that are singular or have discrete variables",
            "give the rows",
        ));
    };
    let draw = |random: &mut ChaCha8Rng| {
        Moments::from_covariance(vertices.names(), wishart(&factor, n - 1.0, random)?, n)
    };
    let found = repeat(pipeline, &selected.on_vertices_of(vertices)?, resamples, draw)?;
    Ok(Bootstrap { parametric: true, ..found })
}

fn repeat(
    pipeline: &Pipeline,
    selected: &Graph,
    resamples: usize,
    draw: impl Fn(&mut ChaCha8Rng) -> Result<Moments> + Sync,
) -> Result<Bootstrap> {
    tally::check_replicates("the number of resamples", resamples)?;
    let (inner, mut counts) = (tally::quiet(pipeline), Tally::default());
    let run = |task: usize| {
        let moments = draw(&mut stream(pipeline.seed, FIRST_STREAM + task as u64));
        tally::select(&inner, &moments.map_err(|error| error.to_string())?)
    };
    tally::run_in_order(&pipeline.control, "resamples", resamples, run, |_, found| {
        counts.add(found)
    });
    let reference = tally::identified(pipeline, selected);
    Ok(Bootstrap {
        estimator: pipeline.estimator.name().to_owned(),
        parametric: false,
        same_graph: counts.share(&reference),
        frequencies: counts.frequencies(selected, &reference),
        finished: counts.searches == resamples,
    })
}

fn resample(table: &Table, random: &mut ChaCha8Rng) -> Result<Table> {
    let rows = table.rows();
    let mut counts = vec![0; rows];
    let Some(weights) = table.weights() else {
        (0..rows).for_each(|_| counts[random.random_range(0..rows)] += 1);
        let drawn = (0..rows).flat_map(|row| std::iter::repeat_n(row, counts[row] as usize));
        return Rows::of(table, &drawn.collect::<Vec<_>>()).into_table();
    };
    // A multinomial draw, as one binomial for each row.
    let (mut left, mut weight_left) = (table.n().round() as u64, table.n());
    for row in (0..rows).filter(|&row| weights[row] > 0.0) {
        let chance = if weight_left > weights[row] { weights[row] / weight_left } else { 1.0 };
        counts[row] = Binomial::new(left, chance).map_err(Error::plugin)?.sample(random);
        (left, weight_left) = (left - counts[row], weight_left - weights[row]);
    }
    let drawn: Vec<usize> = (0..rows).filter(|&row| counts[row] > 0).collect();
    let mut resample = Rows::of(table, &drawn);
    resample.weights = Some(drawn.iter().map(|&row| counts[row] as f64).collect());
    resample.into_table()
}

/// A sample covariance on `df` degrees of freedom, by Bartlett's decomposition.
fn wishart(factor: &Cholesky, df: f64, random: &mut ChaCha8Rng) -> Result<Matrix> {
    let size = factor.size();
    let mut root = Matrix::zeros(size, size);
    for i in 0..size {
        let row = root.row_mut(i);
        row[i] = ChiSquared::new(df - i as f64).map_err(Error::plugin)?.sample(random).sqrt();
        row[i + 1..].fill_with(|| StandardNormal.sample(random));
        factor.color(row);
    }
    let mut covariance = Matrix::zeros(size, size);
    add_gram(df.recip(), root.view(), &mut covariance);
    Ok(covariance)
}
