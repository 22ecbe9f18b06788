//! `sepset influence`.

use sepset::io::Content;
use sepset::report::text;
use sepset::study::{InfluenceOptions, influence};

use crate::context::Context;
use crate::data::DataArgs;
use crate::failure::Failure;
use crate::files::in_file;
use crate::options::{ModelArgs, SearchArgs};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sepset influence data.csv
  sepset influence data.csv --class decomposable --criterion test --coherent --focus outcome")]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    search: SearchArgs,
    /// Examine only the pairs that have one of these variables
    #[arg(long, value_delimiter = ',', value_name = "A,B", help_heading = "Influence")]
    focus: Vec<String>,
    /// The rows and cells to list for each pair
    #[arg(long, value_name = "N", default_value_t = InfluenceOptions::default().listed, help_heading = "Influence")]
    top: usize,
    /// The largest share of the rows to remove in flipping an edge
    #[arg(long, value_name = "SHARE", default_value_t = InfluenceOptions::default().largest_share, help_heading = "Influence")]
    max_share: f64,
    /// Search without each row in turn if there are at most N, and scale the other work [default: 20 to 2000, by the size of the model]
    #[arg(long, value_name = "N", help_heading = "Influence")]
    searches: Option<usize>,
    /// Print one line of CSV for each pair
    #[arg(long, conflicts_with = "json", help_heading = "Influence")]
    csv: bool,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    if args.search.bootstrap.is_some() {
        return Err(Failure::Usage("--bootstrap is for select and compare".into()));
    }
    let mut settings = args.model.settings(context)?;
    let mut pipeline = args.search.pipeline(&mut settings, context)?;
    let data = context.read(|| sepset::io::read(&args.data.path, &args.data.options()))?;
    let Content::Rows(table) = &data.content else {
        let remedy = "a covariance matrix has no rows to leave out; try `select --bootstrap N`";
        return Err(in_file(&args.data.path, remedy));
    };
    let mut options = InfluenceOptions::default();
    (options.listed, options.largest_share) = (args.top, args.max_share);
    (options.searches, options.focus) = (args.searches, args.focus);
    if settings.class == "decomposable" {
        options.test_family = Some(context.registry.families.make("undirected", &settings)?);
    }
    pipeline.control = context.control()?;
    let found = context.compute(|| influence(&pipeline, table, &options))?;

    if args.csv {
        return context.stream(|out| Ok(text::influence::table(&found).write_csv(out)?));
    }
    let json = || {
        let mut json = serde_json::to_value(&found)?;
        json["data"] = serde_json::to_value(&data.summary)?;
        Ok(json)
    };
    context.emit(json, || {
        [vec![text::data::section(&data.summary)], text::influence::sections(&found)].concat()
    })
}
