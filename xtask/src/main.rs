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
    Peers(speed::peers::Args),
    /// Time every command on growing inputs, and on two threads
    Scale(speed::scale::Args),
    /// Simulate the robust estimators' factors, sizes and power
    Calibrate(calibrate::Args),
    /// Install from git and from the packaged crates, and use single crates in new projects
    Packaging,
}

fn main() -> Result {
    match Chore::parse() {
        Chore::Peers(args) => speed::peers::run_all(args),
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
