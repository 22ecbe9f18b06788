//! Chores of the workspace: `cargo xtask --help`.

mod calibrate;
mod packaging;
mod speed;

use std::path::Path;
use std::process::Command;

use clap::Parser;

type Result<T = (), E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

#[derive(Parser)]
enum Chore {
    /// Time each workload in sepset and in the peers that are installed
    Peers {
        #[command(flatten)]
        args: speed::Args,
        /// Stop a peer after this many seconds
        #[arg(long, default_value_t = 120.0)]
        limit: f64,
    },
    /// Time every command on growing inputs, and on two threads
    Scale(speed::Args),
    /// Simulate the robust estimators' factors, sizes and power
    Calibrate(calibrate::Args),
    /// Install from git and from the packaged crates, and use single crates in new projects
    Packaging,
}

fn main() -> Result {
    match Chore::parse() {
        Chore::Peers { args, limit } => speed::peers::run_all(args, limit),
        Chore::Scale(args) => speed::scale::run_all(args),
        Chore::Calibrate(args) => calibrate::run(args),
        Chore::Packaging => packaging::check(),
    }
}

fn workspace() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

fn run(command: &mut Command) -> Result {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
