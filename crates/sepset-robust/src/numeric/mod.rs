//! The kernels that every estimator here is made of.

mod law;
pub(crate) mod order;
mod panels;
mod sums;

use rayon::prelude::*;

pub(crate) use law::{Hotelling, Truncation, binomial_log_tail, bisect};
pub(crate) use panels::Panels;
pub(crate) use sums::Sums;

/// The rows of one parallel task. It is fixed, so that no sum depends on the number of threads.
pub(crate) const CHUNK: usize = 8192;

/// Runs `task` on the index of each chunk's first row, in parallel if there are several.
pub(crate) fn map_chunks<T: Send>(rows: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if rows <= CHUNK {
        return vec![task(0)];
    }
    map_tasks(rows.div_ceil(CHUNK), |chunk| task(chunk * CHUNK))
}

/// Runs numbered tasks in parallel. They are few and large, so a dynamic call costs nothing and
/// keeps the crate quick to compile.
pub(crate) fn map_tasks<T: Send>(count: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    fn run<T: Send>(count: usize, task: &(dyn Fn(usize) -> T + Sync)) -> Vec<T> {
        (0..count).into_par_iter().map(task).collect()
    }
    run(count, &task)
}

/// Runs `task` on each chunk's number and values, in parallel if there are several.
pub(crate) fn for_chunks(values: &mut [f64], task: &(dyn Fn(usize, &mut [f64]) + Sync)) {
    if values.len() <= CHUNK {
        return task(0, values);
    }
    values.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, values)| task(chunk, values));
}

pub(crate) fn scale_all(values: &mut [f64], factor: f64) {
    for_chunks(values, &|_, values| values.iter_mut().for_each(|value| *value *= factor));
}
