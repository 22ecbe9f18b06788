//! What `fit`, `select` and `compare` share: how much to compute, and where to deliver it.

use std::path::{Path, PathBuf};

use sepset::analyze::{self, Extras};
use sepset::graph::formats::{self, Format};
use sepset::io::Content;
use sepset::report::drawing::{Picture, svg};
use sepset::report::{Analysis, Grid, Run, html, json, text};
use sepset::{FitOptions, Settings};

use crate::context::Context;
use crate::failure::Failure;
use crate::files::write_whole;
use crate::options::ModelArgs;

/// Up to this many variables, a report shows parameters and diagnostics unasked.
const SMALL_MODEL: usize = 8;

/// Up to this many variables, a report tests the edges unasked.
const TESTED_MODEL: usize = 40;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Also write the report, with pictures, as one self-contained web page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Save the graph, as .svg, .dot, or .txt in Tetrad's format
    #[arg(long, value_name = "FILE", value_parser = ending_in(&["svg", "dot", "txt"]))]
    save_graph: Vec<PathBuf>,
    /// Save the table of edges, as .csv or .tex
    #[arg(long, value_name = "FILE", value_parser = ending_in(&["csv", "tex"]))]
    save_edges: Option<PathBuf>,
    /// Save the table of parameters, as .csv or .tex
    #[arg(long, value_name = "FILE", value_parser = ending_in(&["csv", "tex"]))]
    save_parameters: Option<PathBuf>,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn ending_in(
    extensions: &'static [&'static str],
) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let known = extensions.iter().any(|extension| has_extension(Path::new(text), extension));
        known
            .then(|| text.into())
            .ok_or_else(|| format!("the name must end in .{}", extensions.join(" or .")))
    }
}

impl OutputArgs {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.report
            .iter()
            .chain(&self.save_graph)
            .chain(&self.save_edges)
            .chain(&self.save_parameters)
    }

    /// Refuses, before any work is done, what would lose an input or could not be saved.
    pub fn check<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        runs: usize,
    ) -> Result<(), Failure> {
        if runs > 1 && self.save_graph.iter().any(|path| !has_extension(path, "svg")) {
            return Err(Failure::Usage(
                "only .svg holds several graphs; use `select` to save one estimator's graph".into(),
            ));
        }
        let inputs: Vec<PathBuf> =
            inputs.into_iter().filter_map(|path| path.canonicalize().ok()).collect();
        match self.paths().find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path)))
        {
            Some(path) => Err(Failure::Usage(format!(
                "{} is an input and would be overwritten; choose another name",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// What was asked for, and what a reader of a small model's report would expect.
    pub fn extras(
        &self,
        model: &ModelArgs,
        content: &Content,
        runs: usize,
        context: &Context,
    ) -> Extras {
        let variables = analyze::schema(content).len();
        let for_reader = !context.global.json || self.report.is_some();
        let unasked =
            for_reader && variables <= SMALL_MODEL && (runs == 1 || self.report.is_some());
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
            resamples: None,
        }
    }

    /// The web page plots each row's distances, which nothing else needs.
    pub fn add_distances(
        &self,
        run: &mut Run,
        content: &Content,
        settings: &Settings,
    ) -> Result<(), Failure> {
        if let (Some(_), Content::Rows(table)) = (&self.report, content) {
            run.distances = analyze::distances(table, run, settings)?;
        }
        Ok(())
    }

    /// Saves the files, and prints the report even if one of them cannot be saved.
    pub fn deliver(&self, analysis: &Analysis, context: &Context) -> Result<(), Failure> {
        let saved = self.save(analysis);
        let printed = context.emit(|| Ok(json::report(analysis)?), || text::sections(analysis));
        saved.and(printed)
    }

    fn save(&self, analysis: &Analysis) -> Result<(), Failure> {
        if let Some(path) = &self.report {
            write_whole(path, html::page(analysis).as_bytes())?;
        }
        for path in &self.save_graph {
            let pictures = Picture::of_analysis(analysis);
            let text = match &pictures[..] {
                [picture] if has_extension(path, "dot") => picture.dot(),
                [picture] if has_extension(path, "txt") => {
                    formats::write(&picture.graph.clone().into(), Format::Tetrad)?
                }
                _ => svg(&pictures)?,
            };
            write_whole(path, text.as_bytes())?;
        }
        if let Some(path) = &self.save_edges {
            save_table(path, &text::edge_table(analysis))?;
        }
        if let Some(path) = &self.save_parameters {
            save_table(path, &text::parameters::parameter_table(analysis))?;
        }
        Ok(())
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
