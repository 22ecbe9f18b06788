//! The `sepset` binary: arguments in, one library call, a report out.

mod commands;
mod context;
mod data;
mod failure;
mod files;
mod load;
mod options;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::context::{Context, GlobalArgs};
use crate::failure::Failure;

/// A search makes millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds which variables depend directly on which, and whether the answer survives bad data.
#[derive(Parser)]
#[command(name = "sepset", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

const EXAMPLES: &str = "\
Examples:
  sepset compare data.csv                     the graph, with and without outliers
  sepset select data.csv --report out.html    one graph, as a web page too
  sepset select data.csv --class mag          allowing for hidden common causes
  sepset fit data.csv --graph graph.txt       a model that you specify";

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            if let Some(message) = failure.message() {
                // With standard error closed too, there is nobody left to tell.
                _ = writeln!(std::io::stderr(), "error: {message}");
            }
            failure.exit_code()
        }
    }
}

fn run(Cli { command, global }: Cli) -> Result<(), Failure> {
    let threads = global.threads.map_or(0, |threads| threads.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    pool.install(|| command.run(&mut Context::new(global)))
}
