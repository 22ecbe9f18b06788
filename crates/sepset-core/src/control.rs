//! Watching and stopping long work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How far some work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being counted, such as "steps" or "replicates".
    pub unit: &'static str,
    /// How many are done.
    pub done: usize,
    /// How many there will be, if that is known.
    pub total: Option<usize>,
}

type Observer = dyn Fn(Progress) + Send + Sync;

/// A handle on running work. Clones share one cancellation flag.
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    observer: Option<Arc<Observer>>,
}

impl Control {
    /// Sends progress to `observer`, which may be called from any thread.
    pub fn observed_by(self, observer: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// The same flag with no observer, for the inner searches of a study.
    pub fn quiet(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), observer: None }
    }

    /// Asks the work to stop and return what it has.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether the work should stop.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Tells the observer how far the work has come.
    pub fn report(&self, unit: &'static str, done: usize, total: Option<usize>) {
        if let Some(observer) = &self.observer {
            observer(Progress { unit, done, total });
        }
    }
}
