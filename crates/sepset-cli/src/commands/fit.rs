//! `sepset fit`.

use std::path::PathBuf;

use sepset::analyze;
use sepset::report::Analysis;

use super::analysis::{OutputArgs, load};
use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;
use crate::files::read_graph;
use crate::options::ModelArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Only the columns that the graph or formula names are used, unless --columns lists more.

Examples:
  sepset fit data.csv --graph graph.txt --standard-errors
  sepset fit data.csv --model 'a:b / a:x + b:y / x:y'")]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// The graph; any arrowhead or circle makes it a Gaussian ancestral graph
    #[arg(long, value_name = "FILE")]
    graph: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    let settings = args.model.settings(context)?;
    let estimator = context.registry.estimators.make(&settings.estimator, &settings)?;
    let graph = context.read(|| read_graph(&args.graph))?;
    let family = context
        .registry
        .families
        .make(if graph.is_undirected() { "undirected" } else { "mag" }, &settings)?;
    let mut options = args.data.options();
    if options.columns.is_empty() {
        options.columns = graph.names().to_vec();
    }
    let accumulator = estimator.accumulator(family.scatter()).filter(|_| !args.output.needs_rows());
    let data = load(&args.data.path, &options, accumulator, context)?;
    let extras = args.output.extras(&args.model, &data.content, 1, context);
    let run = context
        .compute(|| analyze::fit_graph(&data.content, &*estimator, &*family, &graph, extras))?;
    args.output.deliver(&Analysis { data: data.summary, runs: vec![run] }, context)
}
