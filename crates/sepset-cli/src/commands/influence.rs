//! `sepset influence`.

use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &mut Context) -> Result<(), Failure> {
    Err(Failure::Usage("this command is not built yet".into()))
}
