//! The simulations behind the robust estimators' factors.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> crate::Result {
    Ok(())
}
