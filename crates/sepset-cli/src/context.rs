//! What every command shares: the global options, the clock, progress, and standard output.

use std::io::{BufWriter, Write};
use std::num::NonZeroU16;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::ProgressBar;
use sepset::report::{Section, plain_text};
use sepset::{Control, Progress, Registry};
use serde_json::{Value, json};

use crate::failure::Failure;

/// Work that ends sooner than this shows no progress.
const QUIET_START: Duration = Duration::from_millis(500);

/// Signals this close count as one, since programs such as `timeout` send theirs twice.
const ONE_INTERRUPT: Duration = Duration::from_millis(250);

#[derive(Args)]
#[command(next_help_heading = "All commands")]
pub struct GlobalArgs {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The seed of all random choices [default: 1]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// The number of threads, which changes no result [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// Report the seconds spent reading and computing
    #[arg(long, global = true)]
    pub timings: bool,
}

pub struct Context {
    pub global: GlobalArgs,
    pub registry: Registry,
    pub reading: Duration,
    pub computing: Duration,
    progress: ProgressBar,
}

impl Context {
    pub fn new(global: GlobalArgs) -> Self {
        let (reading, computing) = (Duration::ZERO, Duration::ZERO);
        Self {
            global,
            registry: sepset::registry(),
            reading,
            computing,
            progress: ProgressBar::new_spinner(),
        }
    }

    pub fn seed(&self) -> u64 {
        self.global.seed.unwrap_or(sepset::Settings::default().seed)
    }

    /// Runs `work` on the clock for reading.
    pub fn read<T>(&mut self, work: impl FnOnce() -> T) -> T {
        timed(&mut self.reading, work)
    }

    /// Runs `work` on the clock for computing.
    pub fn compute<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let result = timed(&mut self.computing, work);
        self.progress.finish_and_clear();
        result
    }

    /// A handle that shows progress on a terminal. The first Ctrl-C cancels it, and the second quits.
    /// Call it once, after reading.
    pub fn control(&self) -> Result<Control, Failure> {
        let (bar, began) = (self.progress.clone(), Instant::now());
        let control = Control::default().observed_by(move |Progress { unit, done, total }| {
            if !bar.is_hidden() && began.elapsed() > QUIET_START {
                let total = total.map(|total| format!(" of {total}")).unwrap_or_default();
                bar.set_message(format!("{done}{total} {unit}"));
                bar.tick();
            }
        });
        let (handle, mut first) = (control.quiet(), None);
        ctrlc::set_handler(move || {
            if first.get_or_insert_with(Instant::now).elapsed() > ONE_INTERRUPT {
                std::process::exit(130);
            }
            handle.cancel();
        })?;
        Ok(control)
    }

    /// Prints the result as a JSON object or as a report.
    pub fn emit(
        &self,
        json: impl FnOnce() -> Result<Value, Failure>,
        report: impl FnOnce() -> Vec<Section>,
    ) -> Result<(), Failure> {
        self.emit_text(json, || plain_text(&report()))
    }

    /// Prints the result as a JSON object or as this very text.
    pub fn emit_text(
        &self,
        json: impl FnOnce() -> Result<Value, Failure>,
        text: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        if !self.global.json {
            return self.stream(|out| Ok(out.write_all(text().as_bytes())?));
        }
        let mut value = json()?;
        if self.global.timings {
            value["seconds"] = json!({ "read": self.reading.as_secs_f64(), "compute": self.computing.as_secs_f64() });
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        serde_json::to_writer_pretty(&mut out, &value).map_err(std::io::Error::from)?;
        writeln!(out)?;
        Ok(out.flush()?)
    }

    /// Writes something other than JSON to standard output.
    pub fn stream(
        &self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        write(&mut out)?;
        out.flush()?;
        if self.global.timings {
            let (read, compute) = (self.reading.as_secs_f64(), self.computing.as_secs_f64());
            writeln!(std::io::stderr(), "seconds: read {read:.6}, compute {compute:.6}")?;
        }
        Ok(())
    }
}

pub fn timed<T>(clock: &mut Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    *clock += began.elapsed();
    result
}
