//! The commands, one in each file.

mod analysis;
mod describe;
mod fit;
mod graph;
mod influence;
mod outliers;
mod predict;
mod select;
mod simulate;
mod study;

use clap::{CommandFactory, Subcommand};

use crate::context::Context;
use crate::failure::Failure;

#[derive(Subcommand)]
pub enum Command {
    /// Find a graph
    #[command(after_help = select::SELECT_EXAMPLES)]
    Select(select::Args),
    /// Find a graph under several estimators, side by side
    #[command(after_help = select::COMPARE_EXAMPLES)]
    Compare(select::Args),
    /// Fit a graph or a formula
    Fit(fit::Args),
    /// List the outlying rows and cells
    Outliers(outliers::Args),
    /// Find the rows and cells on which each edge rests
    Influence(influence::Args),
    /// Show how a file is understood
    Describe(describe::Args),
    /// Draw rows from a saved model, as CSV
    Simulate(simulate::Args),
    /// Predict a variable, or score rows, with a saved model
    Predict(predict::Args),
    /// Simulate how contamination changes the selected graph
    Study(study::Args),
    /// Check, query, convert and draw graphs
    Graph(graph::Args),
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, context: &mut Context) -> Result<(), Failure> {
        match self {
            Self::Select(args) => select::select(args, context),
            Self::Compare(args) => select::compare(args, context),
            Self::Fit(args) => fit::run(args, context),
            Self::Outliers(args) => outliers::run(args, context),
            Self::Influence(args) => influence::run(args, context),
            Self::Describe(args) => describe::run(args, context),
            Self::Simulate(args) => simulate::run(args, context),
            Self::Predict(args) => predict::run(args, context),
            Self::Study(args) => study::run(args, context),
            Self::Graph(args) => graph::run(args, context),
            Self::Completions { shell } => {
                // The generator panics if its writer fails, so it gets one that cannot.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Cli::command(), "sepset", &mut script);
                context.stream(|out| Ok(out.write_all(&script)?))
            }
        }
    }
}
