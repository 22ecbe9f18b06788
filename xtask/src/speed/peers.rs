//! Each workload in sepset and in its fastest peer, on one input and one thread.

use std::process::Command;

use sepset::graph::{Edge, Graph};
use sepset::report::number::{fixed, significant};
use serde_json::Value;

use super::Args;
use super::inputs::{Inputs, vertices};
use super::process::{Bench, number};
use crate::{Result, workspace};

/// The exit status with which a peer's script says that the peer is not installed.
const MISSING: i32 = 3;

#[derive(Clone, Copy)]
enum Work {
    Backward { factors: usize, continuous: usize, decomposable: bool },
    Ancestral(usize),
    MixedCycle { factors: usize, continuous: usize },
    RandomSelection { size: usize, degree: f64 },
    GridSelection { width: usize, height: usize },
    Mcd { rows: usize, columns: usize },
    Reading,
}

impl Work {
    fn all() -> Vec<Self> {
        let shapes = [(0, 8), (0, 15), (3, 5), (3, 7), (8, 0), (10, 0)].into_iter();
        let searches = shapes.flat_map(|(factors, continuous)| {
            [true, false].map(|decomposable| Self::Backward { factors, continuous, decomposable })
        });
        // A child's peak memory is never below its parent's, so reading comes while this one is small.
        std::iter::once(Self::Reading)
            .chain(searches)
            .chain([50, 100, 200, 500].map(Self::Ancestral))
            .chain(
                [(2, 4), (4, 8)]
                    .map(|(factors, continuous)| Self::MixedCycle { factors, continuous }),
            )
            .chain(
                [(100, 30.0), (1000, 5.0)]
                    .map(|(size, degree)| Self::RandomSelection { size, degree }),
            )
            .chain([Self::GridSelection { width: 25, height: 20 }])
            .chain(
                [(1000, 5), (10_000, 40), (100_000, 10), (1_000_000, 10)]
                    .map(|(rows, columns)| Self::Mcd { rows, columns }),
            )
            .collect()
    }

    fn name(self) -> String {
        match self {
            Self::Backward { factors, continuous, decomposable } => {
                let class = if decomposable { "decomposable" } else { "unrestricted" };
                format!("Backward BIC, {}, {class}", variables(factors, continuous))
            }
            Self::Ancestral(size) => format!("Ancestral fit, p = {size}"),
            Self::MixedCycle { factors, continuous } => {
                format!("CG fit, cycle of {}", variables(factors, continuous))
            }
            Self::RandomSelection { size, degree } => {
                format!("Covariance selection, p = {size}, degree {degree}")
            }
            Self::GridSelection { width, height } => {
                format!("Covariance selection, {width} × {height} grid")
            }
            Self::Mcd { rows, columns } => format!("MCD, {rows} × {columns}"),
            Self::Reading => "Reading a 1 GB CSV into moments".into(),
        }
    }
}

fn variables(factors: usize, continuous: usize) -> String {
    let kinds = [(factors, "binary"), (continuous, "continuous")].into_iter();
    let present =
        kinds.filter(|&(count, _)| count > 0).map(|(count, kind)| format!("{count} {kind}"));
    present.collect::<Vec<_>>().join(" + ")
}

/// A tool's time, and the value that it minimised; no value if it ran out of time.
struct Timing {
    tool: String,
    seconds: f64,
    value: Option<f64>,
    megabytes: f64,
}

struct Race<'a> {
    bench: &'a Bench,
    inputs: Inputs<'a>,
    limit: f64,
}

impl Race<'_> {
    /// Our timing, and those of the peers or the names of the missing ones.
    fn run(&mut self, work: Work) -> Result<(Timing, Vec<Result<Timing, String>>)> {
        match work {
            Work::Backward { factors, continuous, decomposable } => {
                let graph =
                    self.inputs.random_graph(&vertices(factors, continuous)?, 3.0, Edge::directed);
                // gRim's tests need every cell of the table to be occupied.
                self.inputs.write_rows(
                    &graph,
                    if continuous == 0 { 100_000 } else { 1000 },
                    0.0,
                )?;
                let (ours, theirs) = if decomposable {
                    ("decomposable", "decomposable")
                } else {
                    ("undirected", "unrestricted")
                };
                let mut peer = self
                    .r("gRim stepwise", &format!("stepwise_search rows.csv {theirs} theirs.txt"))?;
                if let Ok(Timing { value: Some(value), .. }) = &mut peer {
                    *value =
                        number(&self.bench.fastest("fit rows.csv --graph theirs.txt")?.0, "bic")?;
                }
                Ok((
                    self.ours(
                        &format!("select rows.csv --strategy backward --class {ours}"),
                        "bic",
                    )?,
                    vec![peer],
                ))
            }
            Work::Ancestral(size) => {
                let graph = self.inputs.ancestral_graph(size)?;
                Ok((
                    self.fit_covariance(&graph)?,
                    vec![self.r("ggm", "ancestral_fit covariance.csv graph.txt 2000")?],
                ))
            }
            Work::MixedCycle { factors, continuous } => {
                let size = factors + continuous;
                let graph = vertices(factors, continuous)?
                    .with_edges((0..size).map(|at| Edge::undirected(at, (at + 1) % size)));
                self.inputs.write_rows(&graph, 1000, 0.0)?;
                self.inputs.write_graph("graph.txt", &graph)?;
                let mut ours = self.ours("fit rows.csv --graph graph.txt", "log_likelihood")?;
                ours.value = ours.value.map(|log_likelihood| -2.0 * log_likelihood);
                Ok((ours, vec![self.r("gRim mmod", "mixed_fit rows.csv graph.txt")?]))
            }
            Work::RandomSelection { size, degree } => {
                let graph = self.inputs.random_graph(&vertices(0, size)?, degree, Edge::undirected);
                self.covariance_selection(&graph)
            }
            Work::GridSelection { width, height } => {
                let across = (0..width * height)
                    .filter(|at| at % width > 0)
                    .map(|at| Edge::undirected(at - 1, at));
                let down = (width..width * height).map(|at| Edge::undirected(at - width, at));
                self.covariance_selection(
                    &vertices(0, width * height)?.with_edges(across.chain(down)),
                )
            }
            Work::Mcd { rows, columns } => {
                let graph = self.inputs.random_graph(&vertices(0, columns)?, 2.0, Edge::directed);
                self.inputs.write_rows(&graph, rows, 0.1)?;
                let fast = self.r("robustbase FAST-MCD", "minimum_determinant rows.csv fast")?;
                let deterministic =
                    self.r("robustbase DetMCD", "minimum_determinant rows.csv deterministic")?;
                Ok((
                    self.ours("outliers rows.csv --estimator mcd", "log_det")?,
                    vec![fast, deterministic],
                ))
            }
            Work::Reading => {
                let graph = self.inputs.random_graph(&vertices(0, 10)?, 2.0, Edge::directed);
                self.inputs.write_rows(&graph, 10_500_000, 0.0)?;
                self.inputs.write_graph("graph.txt", &graph.emptied())?;
                let (answer, megabytes) = self.bench.fastest("fit rows.csv --graph graph.txt")?;
                let mut ours = our_timing(&answer, "deviance", megabytes)?;
                ours.seconds += number(&answer["seconds"], "read")?;
                let mut python = Command::new("python3");
                python.arg(workspace().join("xtask/peers/polars_moments.py")).arg("rows.csv");
                Ok((ours, vec![self.peer("polars", &mut python)?]))
            }
        }
    }

    fn covariance_selection(
        &mut self,
        graph: &Graph,
    ) -> Result<(Timing, Vec<Result<Timing, String>>)> {
        let ours = self.fit_covariance(graph)?;
        let peer = |method| {
            self.r(
                &format!("gRim {method}"),
                &format!("covariance_selection covariance.csv graph.txt 2000 {method}"),
            )
        };
        Ok((ours, vec![peer("ncd")?, peer("covips")?]))
    }

    fn fit_covariance(&mut self, graph: &Graph) -> Result<Timing> {
        self.inputs.write_covariance(graph, 2000)?;
        self.inputs.write_graph("graph.txt", graph)?;
        self.ours("fit covariance.csv --covariance --n 2000 --graph graph.txt", "deviance")
    }

    fn ours(&self, arguments: &str, field: &str) -> Result<Timing> {
        let (answer, megabytes) = self.bench.fastest(arguments)?;
        our_timing(&answer, field, megabytes)
    }

    fn r(&self, tool: &str, arguments: &str) -> Result<Result<Timing, String>> {
        let mut command = Command::new("Rscript");
        command
            .arg(workspace().join("xtask/peers/peers.R"))
            .arg(self.limit.to_string())
            .args(arguments.split(' '));
        self.peer(tool, &mut command)
    }

    fn peer(&self, tool: &str, command: &mut Command) -> Result<Result<Timing, String>> {
        command.envs(
            ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS"]
                .map(|name| (name, "1")),
        );
        let Some(finished) =
            self.bench.measure(command).ok().filter(|finished| finished.code != Some(MISSING))
        else {
            return Ok(Err(tool.to_owned()));
        };
        let (seconds, value) = match finished
            .output
            .lines()
            .last()
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()[..]
        {
            ["over"] => (self.limit, None),
            [seconds, value] => (seconds.parse()?, Some(value.parse()?)),
            _ => return Err(format!("{tool} failed").into()),
        };
        Ok(Ok(Timing { tool: tool.to_owned(), seconds, value, megabytes: finished.megabytes }))
    }
}

fn our_timing(answer: &Value, field: &str, megabytes: f64) -> Result<Timing> {
    Ok(Timing {
        tool: "sepset".into(),
        seconds: number(&answer["seconds"], "compute")?,
        value: Some(number(answer, field)?),
        megabytes,
    })
}

pub fn run_all(args: Args, limit: f64) -> Result {
    let bench = Bench::new(args.binary)?;
    let mut worse = Vec::new();
    println!(
        "| Work | Fastest peer | Peer, s | sepset, s | Ratio | Answer |\n|---|---|--:|--:|--:|---|"
    );
    for work in Work::all().into_iter().filter(|work| work.name().contains(&args.filter)) {
        let mut race =
            Race { bench: &bench, inputs: Inputs::new(bench.folder(), args.seed), limit };
        let (ours, peers) = race.run(work)?;
        let missing: Vec<&str> =
            peers.iter().filter_map(|peer| peer.as_ref().err()).map(String::as_str).collect();
        let Some(peer) = peers.iter().flatten().min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        else {
            println!(
                "| {} | not installed: {} | | {} | | |",
                work.name(),
                missing.join(", "),
                significant(ours.seconds)
            );
            continue;
        };
        let mut answer = match ours.value.zip(peer.value) {
            None => "the peer was stopped".to_owned(),
            Some((ours, theirs)) if (ours - theirs).abs() <= 1e-6 + 1e-8 * theirs.abs() => {
                "same".to_owned()
            }
            Some((ours, theirs)) if ours < theirs => {
                format!("better by {}", significant(theirs - ours))
            }
            Some((ours, theirs)) => {
                worse.push(work.name());
                format!("worse by {}", significant(ours - theirs))
            }
        };
        if matches!(work, Work::Reading) {
            answer += &format!(", in {:.0} MB against {:.0} MB", ours.megabytes, peer.megabytes);
        }
        let (over, ratio) =
            (if peer.value.is_none() { "over " } else { "" }, peer.seconds / ours.seconds);
        let [peer_seconds, our_seconds] = [peer.seconds, ours.seconds].map(significant);
        let ratio = fixed(ratio, usize::from(ratio < 20.0));
        println!(
            "| {} | {} | {over}{peer_seconds} | {our_seconds} | {over}{ratio} | {answer} |",
            work.name(),
            peer.tool
        );
    }
    if worse.is_empty() {
        Ok(())
    } else {
        Err(format!("a peer's answer is better on: {}", worse.join("; ")).into())
    }
}
