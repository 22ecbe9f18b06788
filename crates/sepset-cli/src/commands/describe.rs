//! `sepset describe`.

use sepset::report::text;

use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sepset describe data.csv
  sepset describe survey.xlsx --sheet wave2 --discrete region --missing NA,-99")]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    let summary = context.read(|| sepset::io::describe(&args.data.path, &args.data.options()))?;
    context.emit(|| Ok(serde_json::to_value(&summary)?), || text::data::description(&summary))
}
