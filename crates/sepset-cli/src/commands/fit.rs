//! `sepset fit`.

use std::path::{Path, PathBuf};

use sepset::cg::Formula;
use sepset::io::ColumnChooser;
use sepset::report::Analysis;
use sepset::{Scatter, Settings, analyze};

use super::analysis::OutputArgs;
use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;
use crate::files::read_graph;
use crate::load::load;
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
    #[arg(long, value_name = "FILE", required_unless_present = "formula")]
    graph: Option<PathBuf>,
    /// A hierarchical model, as discrete / linear / quadratic generators
    #[arg(long = "model", value_name = "FORMULA", conflicts_with_all = ["graph", "heterogeneous"])]
    formula: Option<String>,
    /// How an ancestral graph is fitted; auto starts with icf and turns to direct where that is slow
    #[arg(long, default_value = "auto", value_parser = ["auto", "icf", "direct"])]
    maximizer: String,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    args.output.check([&args.data.path].into_iter().chain(&args.graph), 1)?;
    let mut settings = args.model.settings(context)?;
    settings.maximizer.clone_from(&args.maximizer);
    let analysis = match &args.graph {
        Some(path) => fit_graph(&args, path, &settings, context)?,
        None => {
            fit_formula(&args, args.formula.as_deref().unwrap_or_default(), &settings, context)?
        }
    };
    args.output.deliver(&analysis, context)
}

fn fit_graph(
    args: &Args,
    path: &Path,
    settings: &Settings,
    context: &mut Context,
) -> Result<Analysis, Failure> {
    let estimator = context.registry.estimators.make(&settings.estimator, settings)?;
    let graph = context.read(|| read_graph(path))?;
    let family = context
        .registry
        .families
        .make(if graph.is_undirected() { "undirected" } else { "mag" }, settings)?;
    let mut options = args.data.options();
    if options.columns.is_empty() {
        options.columns = graph.names().to_vec();
    }
    let data = load(&args.data.path, &options, estimator.accumulator(family.scatter()), context)?;
    let extras = args.output.extras(&args.model, &data.content, 1, context);
    let mut run = context
        .compute(|| analyze::fit_graph(&data.content, &*estimator, &*family, &graph, extras))?;
    args.output.add_distances(&mut run, &data.content, settings)?;
    Ok(Analysis { data: data.summary, runs: vec![run] })
}

fn fit_formula(
    args: &Args,
    formula: &str,
    settings: &Settings,
    context: &mut Context,
) -> Result<Analysis, Failure> {
    let estimator = context.registry.estimators.make(&settings.estimator, settings)?;
    let (mut options, text) = (args.data.options(), formula.to_owned());
    // A formula that cannot be read chooses nothing here, and is refused when it is parsed.
    options.choose = Some(ColumnChooser::new(move |header| {
        Formula::mentioned(&text, header).unwrap_or_default()
    }));
    // Whether the formula needs each cell's scatter is known only once the columns are typed.
    let data = load(&args.data.path, &options, estimator.accumulator(Scatter::PerCell), context)?;
    let extras = args.output.extras(&args.model, &data.content, 1, context);
    let mut run =
        context.compute(|| analyze::fit_formula(&data.content, &*estimator, formula, extras))?;
    args.output.add_distances(&mut run, &data.content, settings)?;
    Ok(Analysis { data: data.summary, runs: vec![run] })
}
