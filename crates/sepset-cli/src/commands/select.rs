//! `sepset select` and `sepset compare`.

use std::io::Write;

use rayon::prelude::*;
use sepset::report::Analysis;
use sepset::{Settings, analyze};

use super::analysis::OutputArgs;
use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;
use crate::load::load;
use crate::options::{ModelArgs, SearchArgs};

pub const SELECT_EXAMPLES: &str = "\
Examples:
  sepset select data.csv --estimator robust --save-graph graph.svg
  sepset select data.csv --class decomposable --criterion test --alpha 0.01 --coherent
  sepset select cov.csv --covariance --n 500 --class mag --knowledge tiers.txt";

pub const COMPARE_EXAMPLES: &str = "\
Examples:
  sepset compare data.csv --report out.html
  sepset compare data.csv --estimator ml,mcd,student --bootstrap 200";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn select(args: Args, context: &mut Context) -> Result<(), Failure> {
    let settings = args.model.settings(context)?;
    run(&args, &[&settings.estimator.clone()], settings, context)
}

pub fn compare(args: Args, context: &mut Context) -> Result<(), Failure> {
    let mut estimators: Vec<&str> = Vec::new();
    for name in &args.model.estimator {
        if !estimators.contains(&name.as_str()) {
            estimators.push(name);
        }
    }
    match estimators[..] {
        [] | ["ml"] => estimators = vec!["ml", "robust"],
        [_] => estimators.insert(0, "ml"),
        _ => {}
    }
    run(&args, &estimators, args.model.settings_with(&estimators, context)?, context)
}

fn run(
    args: &Args,
    estimators: &[&str],
    mut settings: Settings,
    context: &mut Context,
) -> Result<(), Failure> {
    let inputs =
        [&args.data.path].into_iter().chain(&args.search.start).chain(&args.search.knowledge);
    args.output.check(inputs, estimators.len())?;
    let mut pipeline = args.search.pipeline(&mut settings, context)?;
    let needs_rows = estimators.len() > 1 || args.search.bootstrap.is_some();
    let accumulator =
        pipeline.estimator.accumulator(pipeline.family.scatter()).filter(|_| !needs_rows);
    let data = load(&args.data.path, &args.data.options(), accumulator, context)?;
    let mut extras = args.output.extras(&args.model, &data.content, estimators.len(), context);
    extras.resamples = args.search.bootstrap;

    let variables = analyze::schema(&data.content).len();
    if data.summary.n <= variables as f64 && matches!(pipeline.criterion.name(), "bic" | "aic") {
        // Said before the search, which then goes on adding edges for a long time.
        writeln!(
            std::io::stderr(),
            "note: with no more rows than variables, this criterion admits many false edges; \
             `--criterion ebic` is made for such data, and is much faster on them"
        )?;
    }

    pipeline.control = context.control()?;
    let make = |name: &&str| {
        Ok(pipeline.with_estimator(context.registry.estimators.make(name, &settings)?))
    };
    let pipelines: Vec<_> = estimators.iter().map(make).collect::<sepset::Result<_>>()?;
    let runs: Vec<_> = context.compute(|| {
        pipelines
            .par_iter()
            .map(|pipeline| analyze::select(&data.content, pipeline, extras))
            .collect()
    });
    let mut runs: Vec<_> = runs.into_iter().collect::<sepset::Result<_>>()?;
    for run in &mut runs {
        args.output.add_distances(run, &data.content, &settings)?;
    }
    args.output.deliver(&Analysis { data: data.summary, runs }, context)
}
