//! Timing the binary: beside its peers, and by itself on growing inputs.

mod inputs;
pub mod peers;
mod process;
pub mod scale;

/// What to time.
#[derive(clap::Args)]
pub struct Args {
    /// Run only the rows of the table that contain this
    #[arg(default_value = "")]
    filter: String,
    /// The seed of the inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Time this binary, and build none
    #[arg(long)]
    binary: Option<std::path::PathBuf>,
}
