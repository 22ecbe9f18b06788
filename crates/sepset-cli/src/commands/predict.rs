//! `sepset predict`.

use std::path::PathBuf;

use sepset::io::Content;
use sepset::predict::prediction_table;
use sepset::report::json;

use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;
use crate::files::read_model;
use crate::load::load;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sepset select train.csv --json > model.json
  sepset predict model.json new.csv --target species > predictions.csv
  sepset predict model.json train.csv > densities-and-residuals.csv")]
pub struct Args {
    /// The JSON that fit or select printed
    model: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    /// The variable to predict from the others; without it, each row's log-density and residuals
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    let registry = sepset::registry();
    let model = context.read(|| read_model(&args.model, &registry))?;
    let target = args.target.as_deref().map(|name| model.schema().variable(name)).transpose()?;
    let mut options = args.data.options();
    options.columns.clear();
    for (index, variable) in model.schema().variables().iter().enumerate() {
        if Some(index) != target {
            let kind = if variable.levels.is_some() {
                &mut options.discrete
            } else {
                &mut options.continuous
            };
            kind.push(variable.name.clone());
            options.columns.push(variable.name.clone());
        }
    }
    let Content::Rows(table) = load(&args.data.path, &options, None, context)?.content else {
        return Err(Failure::Input(
            "a covariance matrix has no rows to predict; give the data themselves".into(),
        ));
    };
    let grid = context.compute(|| prediction_table(&*model, &table, args.target.as_deref()))?;
    if context.global.json {
        return context
            .emit_text(|| Ok(serde_json::json!({ "rows": json::records(&grid) })), String::new);
    }
    // Written in one piece, so that a closed pipe is seen as one.
    let mut bytes = Vec::new();
    grid.write_csv(&mut bytes)?;
    context.stream(|out| Ok(out.write_all(&bytes)?))
}
