//! `sepset graph`: the commands that need no data.

mod input;
mod questions;
mod transform;

use std::path::PathBuf;

use clap::Subcommand;

use crate::context::Context;
use crate::failure::Failure;
use input::{Reading, Source};
use transform::Target;

const EXAMPLES: &str = "\
A graph file is Tetrad's text, dagitty, DOT, JSON, or lines such as `a -> b`; `-` is standard input.

Examples:
  sepset graph check graph.txt
  sepset graph separated graph.txt --x a --y b --given c,d
  sepset graph to-mag dag.txt --latent u --selection s | sepset graph to-pag -
  sepset graph convert amat.csv --from pcalg --to dagitty
  sepset graph draw graph.txt > graph.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say whether a graph is ancestral and maximal, and if not, why
    Check(Source),
    /// Say whether two sets are m-separated, and if not, by which path they are connected
    Separated {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        sides: Sides,
        /// The vertices to condition on
        #[arg(long, value_name = "A,B")]
        given: Vec<String>,
    },
    /// Find a minimal set that m-separates two sets
    Separator {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        sides: Sides,
    },
    /// List the ancestors, descendants, anterior set and district of some vertices
    Relatives {
        #[command(flatten)]
        source: Source,
        /// The vertices
        #[arg(long, value_name = "A,B", required = true)]
        of: Vec<String>,
    },
    /// List a basis of the implied independences, one for each missing edge
    Independences(Source),
    /// Say whether two graphs imply the same independences
    Equivalent {
        /// The first graph
        first: PathBuf,
        /// The second graph
        second: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// The MAG over the observed vertices; for a PAG, a member of its class
    ToMag(Target),
    /// The PAG: the marks that all equivalent MAGs share
    ToPag(Target),
    /// The canonical DAG, with a latent variable for each <-> and a selection variable for each ---
    ToDag(Target),
    /// The CPDAG of a DAG: the directions that all equivalent DAGs share
    ToCpdag(Target),
    /// Write a graph in another format
    #[command(mut_arg("to", |to| to.required(true).help("The format to write")))]
    Convert(Target),
    /// Draw a graph as SVG, or several side by side with their differences marked
    Draw(transform::Drawing),
}

#[derive(clap::Args)]
struct Sides {
    /// The first set
    #[arg(long, value_name = "A,B", required = true)]
    x: Vec<String>,
    /// The second set
    #[arg(long, value_name = "A,B", required = true)]
    y: Vec<String>,
}

pub fn run(args: Args, context: &mut Context) -> Result<(), Failure> {
    match args.command {
        Command::Check(source) => questions::check(&source, context),
        Command::Separated { source, sides, given } => {
            questions::separated(&source, &sides, &given, context)
        }
        Command::Separator { source, sides } => questions::separator(&source, &sides, context),
        Command::Relatives { source, of } => questions::relatives(&source, &of, context),
        Command::Independences(source) => questions::independences(&source, context),
        Command::Equivalent { first, second, reading } => {
            questions::equivalent([&first, &second], &reading, context)
        }
        Command::ToMag(target) => {
            target.write(context, |given| Ok(given.to_mag()?.into_graph().into()))
        }
        Command::ToPag(target) => {
            target.write(context, |given| Ok(given.to_mag()?.to_pag().into()))
        }
        Command::ToDag(target) => {
            target.write(context, |given| Ok(given.to_mag()?.canonical_dag()))
        }
        Command::ToCpdag(target) => target.write(context, |mut given| {
            given.graph = given.graph.to_cpdag()?;
            Ok(given)
        }),
        Command::Convert(target) => target.write(context, Ok),
        Command::Draw(drawing) => drawing.write(context),
    }
}
