//! Chores of the workspace: `cargo xtask --help`.

mod calibrate;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
enum Chore {
    /// Simulate the robust estimators' factors, sizes and power
    Calibrate(calibrate::Args),
}

fn main() -> Result {
    match Chore::parse() {
        Chore::Calibrate(args) => calibrate::run(args),
    }
}
