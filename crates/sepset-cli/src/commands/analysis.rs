//! What `fit`, `select` and `compare` share: loading the data and delivering the result.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use sepset::analyze::Extras;
use sepset::io::{Content, Data, ReadOptions};
use sepset::report::{Analysis, Grid, json, text};
use sepset::{Accumulator, FitOptions, Moments, Table};

use crate::context::{Context, timed};
use crate::failure::Failure;
use crate::files::write_whole;
use crate::options::ModelArgs;

/// Up to this many variables, a report shows parameters and diagnostics unasked.
const SMALL_MODEL: usize = 8;

/// Up to this many variables, a report tests the edges unasked.
const TESTED_MODEL: usize = 40;

/// Reads the data, into the accumulator if there is one.
pub fn load(
    path: &Path,
    options: &ReadOptions,
    accumulator: Option<Box<dyn Accumulator>>,
    context: &mut Context,
) -> Result<Data, Failure> {
    let Some(inner) = accumulator else {
        return Ok(context.read(|| sepset::io::read(path, options))?);
    };
    let (report, spent) = mpsc::channel();
    let accumulator = Box::new(TimedAccumulator { inner, spent: Duration::ZERO, report });
    let data = context.read(|| sepset::io::read_streaming(path, options, accumulator))?;
    let spent = spent.try_recv().unwrap_or_default();
    context.reading = context.reading.saturating_sub(spent);
    context.computing += spent;
    Ok(data)
}

/// Summing moments counts as computing, even where it is interleaved with reading.
struct TimedAccumulator {
    inner: Box<dyn Accumulator>,
    spent: Duration,
    report: mpsc::Sender<Duration>,
}

impl Accumulator for TimedAccumulator {
    fn add(&mut self, batch: &Table) -> sepset::Result<()> {
        timed(&mut self.spent, || self.inner.add(batch))
    }

    fn finish(self: Box<Self>) -> sepset::Result<Moments> {
        _ = self.report.send(self.spent);
        self.inner.finish()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Save the table of edges, as .csv or .tex
    #[arg(long, value_name = "FILE", value_parser = table_path)]
    save_edges: Option<PathBuf>,
    /// Save the table of parameters, as .csv or .tex
    #[arg(long, value_name = "FILE", value_parser = table_path)]
    save_parameters: Option<PathBuf>,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn table_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if has_extension(&path, "csv") || has_extension(&path, "tex") {
        Ok(path)
    } else {
        Err("the name must end in .csv or .tex")
    }
}

impl OutputArgs {
    pub fn needs_rows(&self) -> bool {
        false
    }

    /// What was asked for, and what a reader of a small model's report would expect.
    pub fn extras(
        &self,
        model: &ModelArgs,
        content: &Content,
        runs: usize,
        context: &Context,
    ) -> Extras {
        let variables = match content {
            Content::Rows(table) => table.schema().len(),
            Content::Moments(moments) => moments.schema.len(),
        };
        let for_reader = !context.global.json;
        let unasked = for_reader && runs == 1 && variables <= SMALL_MODEL;
        let standard_errors = model.standard_errors || self.save_parameters.is_some() || unasked;
        Extras {
            fit: FitOptions {
                coefficients: standard_errors,
                standard_errors,
                diagnostics: model.diagnostics || unasked,
            },
            edge_tests: model.diagnostics
                || self.save_edges.is_some()
                || (for_reader && variables <= TESTED_MODEL),
        }
    }

    pub fn deliver(&self, analysis: &Analysis, context: &Context) -> Result<(), Failure> {
        if let Some(path) = &self.save_edges {
            save_table(path, &text::edge_table(analysis))?;
        }
        if let Some(path) = &self.save_parameters {
            save_table(path, &text::parameters::parameter_table(analysis))?;
        }
        context.emit(|| Ok(json::report(analysis)?), || text::sections(analysis))
    }
}

fn save_table(path: &Path, grid: &Grid) -> Result<(), Failure> {
    if has_extension(path, "tex") {
        return write_whole(path, grid.to_latex().as_bytes());
    }
    let mut bytes = Vec::new();
    grid.write_csv(&mut bytes)?;
    write_whole(path, &bytes)
}
