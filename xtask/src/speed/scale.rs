//! Every command on a usual input, on ten times the rows, and on ten times the variables.

use sepset::graph::Edge;
use sepset::report::number::fixed;

use super::Args;
use super::inputs::{Inputs, vertices};
use super::process::Bench;
use crate::Result;

/// Rows, and the multiple of 2 factors and 8 continuous variables, or of 10 continuous ones.
const SIZES: [(usize, usize); 3] = [(2000, 1), (20_000, 1), (2000, 10)];

/// Commands, and whether their data are mixed.
const COMMANDS: [(&str, bool); 21] = [
    ("describe rows.csv", true),
    ("select rows.csv", false),
    ("select rows.csv", true),
    ("select rows.csv --class decomposable", true),
    ("select rows.csv --heterogeneous", true),
    ("select rows.csv --strategy forward --criterion test", false),
    ("select rows.csv --class dag", false),
    ("select rows.csv --class mag", false),
    ("compare rows.csv --report report.html", true),
    ("fit rows.csv --graph skeleton.txt --standard-errors", true),
    ("fit rows.csv --graph dag.txt --diagnostics", false),
    ("outliers rows.csv", false),
    ("outliers rows.csv", true),
    ("outliers rows.csv --estimator mcd", false),
    ("outliers rows.csv --estimator mrcd", false),
    ("outliers rows.csv --estimator student", false),
    ("influence rows.csv --class decomposable", false),
    ("select rows.csv --class decomposable --bootstrap 100", false),
    ("graph to-pag dag.txt", false),
    ("graph independences dag.txt", false),
    ("graph draw dag.txt", false),
];

/// Commands that are timed on one and two threads, with the rows, factors and continuous variables
/// of their data.
const LARGE: [(&str, usize, usize, usize); 9] = [
    ("select rows.csv", 2000, 0, 200),
    ("select rows.csv", 2000, 4, 16),
    ("select rows.csv --class decomposable", 2000, 0, 1000),
    ("select rows.csv --strategy backward", 2000, 0, 40),
    ("select rows.csv --strategy forward", 2000, 6, 24),
    ("select rows.csv --class mag", 2000, 0, 50),
    ("outliers rows.csv --estimator mcd", 1_000_000, 0, 20),
    ("select rows.csv --bootstrap 200", 2000, 0, 10),
    ("study kuhnt-becker", 2, 0, 10),
];

fn write_inputs(
    bench: &Bench,
    seed: u64,
    rows: usize,
    factors: usize,
    continuous: usize,
) -> Result {
    let mut inputs = Inputs::new(bench.folder(), seed);
    let dag = inputs.random_graph(&vertices(factors, continuous)?, 2.0, Edge::directed);
    inputs.write_graph("dag.txt", &dag)?;
    inputs.write_graph(
        "skeleton.txt",
        &dag.with_edges(dag.edges().map(|edge| Edge::undirected(edge.from, edge.to))),
    )?;
    inputs.write_rows(&dag, rows, 0.0)
}

pub fn run_all(args: Args) -> Result {
    let bench = Bench::new(args.binary)?;
    println!("| Command | Data | 2,000 × 10 | 20,000 × 10 | 2,000 × 100 |\n|---|---|--:|--:|--:|");
    for (command, mixed) in
        COMMANDS.into_iter().filter(|(command, _)| command.contains(&args.filter))
    {
        let mut line = format!("| `{command}` | {} |", if mixed { "mixed" } else { "Gaussian" });
        for (rows, multiple) in SIZES {
            let factors = if mixed { 2 * multiple } else { 0 };
            write_inputs(&bench, args.seed, rows, factors, 10 * multiple - factors)?;
            line += &match bench.sepset(command, 1) {
                Ok(finished) => {
                    format!(" {} s, {:.0} MB |", fixed(finished.seconds, 3), finished.megabytes)
                }
                Err(_) => " refused |".into(),
            };
        }
        println!("{line}");
    }
    println!("\n| Command | Data | One thread, s | Two, s | Gain |\n|---|---|--:|--:|--:|");
    for (command, rows, factors, continuous) in
        LARGE.into_iter().filter(|(command, ..)| command.contains(&args.filter))
    {
        write_inputs(&bench, args.seed, rows, factors, continuous)?;
        let compute = |threads| {
            let answer: serde_json::Value = serde_json::from_str(
                &bench.sepset(&format!("{command} --json --timings"), threads)?.output,
            )?;
            super::process::number(&answer["seconds"], "compute")
        };
        let best = |threads| {
            (0..3).try_fold(f64::INFINITY, |best, _| {
                compute(threads).map(|seconds| best.min(seconds))
            })
        };
        let (one, two) = (best(1)?, best(2)?);
        let data = match (command.contains("rows.csv"), factors) {
            (false, _) => String::new(),
            (true, 0) => format!("{rows} × {continuous}"),
            (true, _) => format!("{rows} × {}, mixed", factors + continuous),
        };
        println!("| `{command}` | {data} | {one:.3} | {two:.3} | {:.2} |", one / two);
    }
    Ok(())
}
