//! `sepset study`.

use std::path::{Path, PathBuf};

use sepset::io::read_text;
use sepset::report::text;
use sepset::study::Study;
use sepset::study::study::Method;

use crate::context::Context;
use crate::failure::Failure;
use crate::files::{in_file, write_whole};
use crate::options::names;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sepset study kuhnt-becker --replicates 1000 --estimator ml --alpha 0.05
  sepset study kuhnt-becker-sweep --plot change-point.svg
  sepset study kuhnt-becker --template > mine.toml
  sepset study mine.toml --csv > results.csv")]
pub struct Args {
    /// A TOML file, or one of the built-in studies kuhnt-becker and kuhnt-becker-sweep
    study: PathBuf,
    /// The samples of each size [default: the study's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=sepset::study::MAX_REPLICATES as i64))]
    replicates: Option<u32>,
    /// Use these estimators instead of the study's
    #[arg(long, value_delimiter = ',', value_name = "NAME", value_parser = names(&sepset::registry().estimators))]
    estimator: Vec<String>,
    /// Use this level in the study's tests
    #[arg(long)]
    alpha: Option<f64>,
    /// Save the charts of the study's sweeps, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Save the report and its charts as a web page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print every figure as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print the study's TOML, to copy and change, instead of running it
    #[arg(long, conflicts_with_all = ["json", "csv", "plot", "report"])]
    template: bool,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    let path = &args.study;
    let source = match path.to_str().and_then(Study::built_in) {
        Some(source) => source,
        None => context.read(|| read_text(path))?,
    };
    if args.template {
        return context.stream(|out| Ok(out.write_all(source.as_bytes())?));
    }
    let mut study = context.read(|| load(&source, path))?;
    args.amend(&mut study, context)?;
    let (registry, control) = (sepset::registry(), context.control()?);
    let results =
        context.compute(|| study.run(&registry, &control)).map_err(|error| in_file(path, error))?;
    if let Some(file) = &args.plot {
        write_whole(file, text::study::plot(&results)?.as_bytes())?;
    }
    if let Some(file) = &args.report {
        write_whole(file, text::study::page(&results).as_bytes())?;
    }
    if args.csv {
        return context.stream(|out| Ok(text::study::table(&results).write_csv(out)?));
    }
    context.emit(|| Ok(serde_json::to_value(&results)?), || text::study::sections(&results))
}

/// Parses a study, and reads any model that it names, from beside it.
fn load(source: &str, path: &Path) -> Result<Study, Failure> {
    let mut study: Study = source.parse().map_err(|error| in_file(path, error))?;
    if let Some(name) = study.model_file() {
        let file = path.with_file_name(name);
        study.model =
            serde_json::from_str(&read_text(&file)?).map_err(|error| in_file(&file, error))?;
    }
    Ok(study)
}

impl Args {
    fn amend(&self, study: &mut Study, context: &Context) -> Result<(), Failure> {
        if self.plot.is_some() && !study.has_sweep() {
            let remedy = "--plot needs a sweep: give a contamination a list of values, sizes, rows or shares";
            return Err(Failure::Usage(remedy.into()));
        }
        study.replicates = self.replicates.map_or(study.replicates, |count| count as usize);
        study.seed = context.global.seed.unwrap_or(study.seed);
        if !self.estimator.is_empty() {
            study.estimators = self.estimator.iter().map(|name| Method::estimator(name)).collect();
        }
        if let Some(alpha) = self.alpha {
            let is_test = |search: &&mut Method| {
                search
                    .settings
                    .get("criterion")
                    .is_some_and(|name| name == "test" || name == "exact")
            };
            let tests = study.searches.iter_mut().filter(is_test);
            if tests.map(|search| search.settings.insert("alpha".into(), alpha.into())).count() == 0
            {
                return Err(Failure::Usage(
                    "--alpha needs a study with the criterion test or exact".into(),
                ));
            }
        }
        Ok(())
    }
}
