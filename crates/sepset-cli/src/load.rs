//! Reading the data, streamed where the estimator allows it.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use sepset::io::{Data, ReadOptions};
use sepset::{Accumulator, Moments, Table};

use crate::context::{Context, timed};
use crate::failure::Failure;

/// Reads the data, into the accumulator if there is one.
pub fn load(
    path: &Path,
    options: &ReadOptions,
    accumulator: Option<Box<dyn Accumulator>>,
    context: &mut Context,
) -> Result<Data, Failure> {
    let Some(inner) = accumulator else {
        return Ok(context.read(|| sepset::io::read(path, options))?);
    };
    let (report, spent) = mpsc::channel();
    let accumulator = Box::new(TimedAccumulator { inner, spent: Duration::ZERO, report });
    let data = context.read(|| sepset::io::read_streaming(path, options, accumulator))?;
    let spent = spent.try_recv().unwrap_or_default();
    context.reading = context.reading.saturating_sub(spent);
    context.computing += spent;
    Ok(data)
}

/// Summing moments counts as computing, even where it is interleaved with reading.
struct TimedAccumulator {
    inner: Box<dyn Accumulator>,
    spent: Duration,
    report: mpsc::Sender<Duration>,
}

impl Accumulator for TimedAccumulator {
    fn add(&mut self, batch: &Table) -> sepset::Result<()> {
        timed(&mut self.spent, || self.inner.add(batch))
    }

    fn finish(self: Box<Self>) -> sepset::Result<Moments> {
        _ = self.report.send(self.spent);
        self.inner.finish()
    }
}
