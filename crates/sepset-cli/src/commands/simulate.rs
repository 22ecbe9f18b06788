//! `sepset simulate`.

use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Failure;
use crate::files::read_model;

/// The rows are held in memory before they are written.
const MOST_VALUES: usize = 500_000_000;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sepset select data.csv --json > model.json\n  sepset simulate model.json --n 1000 > rows.csv"
)]
pub struct Args {
    /// The JSON that fit or select printed
    model: PathBuf,
    /// The number of rows
    #[arg(long)]
    n: usize,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    let (registry, seed) = (sepset::registry(), context.seed());
    let model = context.read(|| read_model(&args.model, &registry))?;
    if args.n.saturating_mul(model.schema().len()) > MOST_VALUES {
        return Err(Failure::Input(format!(
            "at most {MOST_VALUES} values are drawn at once; draw the rows in parts, with different seeds"
        )));
    }
    let table = context.compute(|| model.sample(args.n, seed))?;
    context.stream(|out| Ok(sepset::io::write_csv(&table, out)?))
}
