//! `sepset outliers`.

use std::path::PathBuf;

use sepset::io::Content;
use sepset::report::text;
use sepset::{Scatter, Settings};
use serde_json::json;

use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;
use crate::files::write_whole;
use crate::load::load;
use crate::options::names;

const EXAMPLES: &str = "\
Examples:
  sepset outliers data.csv
  sepset outliers data.csv --estimator mcd --coverage 0.75 --save-rows distances.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// How rows are judged
    #[arg(long, default_value = "robust", value_name = "NAME", value_parser = names(&sepset::registry().estimators))]
    estimator: String,
    /// The share of rows that the estimate starts from, between 0.5 and 1 [default: 0.5, and 0.75 for mrcd]
    #[arg(long, value_name = "SHARE")]
    coverage: Option<f64>,
    /// Judge each row against its own cell's covariance matrix
    #[arg(long)]
    heterogeneous: bool,
    /// List every row, and not only the outliers
    #[arg(long)]
    all: bool,
    /// Save the table of every row, as CSV
    #[arg(long, value_name = "FILE")]
    save_rows: Option<PathBuf>,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    let mut settings = Settings::default();
    (settings.estimator, settings.coverage, settings.seed) =
        (args.estimator, args.coverage, context.seed());
    let detector = sepset::robust::detector(&settings)?;
    let data = load(&args.data.path, &args.data.options(), None, context)?;
    let Content::Rows(table) = &data.content else {
        return Err(Failure::Input(
            "a covariance matrix has no rows to judge; give the data themselves".into(),
        ));
    };
    let scatter = if args.heterogeneous { Scatter::PerCell } else { Scatter::Pooled };
    let outliers = context.compute(|| detector.outliers(table, scatter))?;
    if let Some(path) = &args.save_rows {
        let mut bytes = Vec::new();
        text::outliers::every_row_table(&outliers, table).write_csv(&mut bytes)?;
        write_whole(path, &bytes)?;
    }
    let as_json = || {
        let mut report = text::outliers::json(&outliers, table);
        report["data"] = json!(data.summary);
        Ok(report)
    };
    context.emit(as_json, || {
        [
            vec![text::data::section(&data.summary)],
            text::outliers::sections(&outliers, table, args.all),
        ]
        .concat()
    })
}
