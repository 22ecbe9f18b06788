//! Running a program, and measuring its time and memory.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

use crate::{Result, run, workspace};

pub struct Finished {
    pub code: Option<i32>,
    pub output: String,
    pub seconds: f64,
    pub megabytes: f64,
}

/// The release binary, and a folder for inputs.
pub struct Bench {
    binary: PathBuf,
    folder: TempDir,
}

impl Bench {
    /// Uses the given binary, or builds one.
    pub fn new(binary: Option<PathBuf>) -> Result<Self> {
        if binary.is_none() {
            run(Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(workspace()))?;
        }
        let binary =
            binary.unwrap_or_else(|| workspace().join("target/release/sepset")).canonicalize()?;
        Ok(Self { binary, folder: TempDir::new()? })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn measure(&self, command: &mut Command) -> std::io::Result<Finished> {
        let path = self.folder().join("output");
        let began = Instant::now();
        let usage =
            command.current_dir(self.folder()).stdout(File::create(&path)?).spawn()?.wait4()?;
        let (seconds, megabytes) =
            (began.elapsed().as_secs_f64(), usage.rusage.maxrss as f64 / 1e6);
        Ok(Finished {
            code: usage.status.code(),
            output: std::fs::read_to_string(path)?,
            seconds,
            megabytes,
        })
    }

    /// Runs sepset with these arguments, which have no spaces in them.
    pub fn sepset(&self, arguments: &str, threads: usize) -> Result<Finished> {
        let mut command = Command::new(&self.binary);
        let finished = self.measure(
            command.args(arguments.split(' ')).args(["--threads", &threads.to_string()]),
        )?;
        if finished.code != Some(0) {
            return Err(format!("sepset {arguments} failed").into());
        }
        Ok(finished)
    }

    /// The JSON and memory of the run that computes fastest, of up to five on one thread.
    pub fn fastest(&self, arguments: &str) -> Result<(Value, f64)> {
        let (mut runs, mut spent) = (Vec::new(), 0.0);
        while runs.len() < 5 && spent < 3.0 {
            let finished = self.sepset(&format!("{arguments} --json --timings"), 1)?;
            spent += finished.seconds;
            let answer: Value = serde_json::from_str(&finished.output)?;
            runs.push((number(&answer["seconds"], "compute")?, answer, finished.megabytes));
        }
        runs.sort_by(|a, b| b.0.total_cmp(&a.0));
        runs.pop().map(|(_, answer, megabytes)| (answer, megabytes)).ok_or_else(|| "no run".into())
    }
}

pub fn number(answer: &Value, field: &str) -> Result<f64> {
    answer[field].as_f64().ok_or_else(|| format!("the answer has no number `{field}`").into())
}
