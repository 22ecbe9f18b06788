//! The exact solution in one dimension, where the best subset is a window of the sorted values.
//!
//! As a window slides through counted values its variance is concave until one of its ends meets
//! a new value, so only windows that start or end with a whole row are tried.

use crate::numeric::Panels;

/// How much of each row the window of weight `h` with the least variance holds. It needs 2h ≥ n.
pub(super) fn tightest_window(rows: &Panels, h: f64) -> Vec<f64> {
    let mut sorted: Vec<(f64, usize)> = rows.column(0).into_iter().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut starts = vec![0.0];
    sorted.iter().for_each(|&(_, row)| starts.push(starts[starts.len() - 1] + rows.weight(row)));

    // Every window holds the median. Sums that run outwards from it include nothing that lies
    // outside the window, so a gross outlier costs no digits.
    let last = sorted.len() - 1;
    let middle =
        starts.partition_point(|&start| start <= rows.total() / 2.0).clamp(1, last + 1) - 1;
    let advance = |[first, second]: [f64; 2], k: usize, weight: f64| {
        let value = sorted[k].0 - sorted[middle].0;
        [first + weight * value, second + weight * value * value]
    };
    let mut sums = vec![[0.0; 2]; starts.len()];
    (middle..=last).for_each(|k| sums[k + 1] = advance(sums[k], k, starts[k + 1] - starts[k]));
    (0..middle).rev().for_each(|k| sums[k] = advance(sums[k + 1], k, starts[k] - starts[k + 1]));
    let sums_at = |position: f64, cursor: &mut usize| {
        while *cursor < last && starts[*cursor + 1] <= position {
            *cursor += 1;
        }
        let inner = if *cursor < middle { *cursor + 1 } else { *cursor };
        advance(sums[inner], *cursor, position - starts[inner])
    };

    let mut best = (f64::INFINITY, 0.0);
    for offset in [0.0, h] {
        let (mut left, mut right) = (0, 0);
        let windows = starts.iter().map(|start| start - offset);
        for start in windows.filter(|start| (0.0..=rows.total() - h).contains(start)) {
            let (from, to) = (sums_at(start, &mut left), sums_at(start + h, &mut right));
            let scatter = to[1] - from[1] - (to[0] - from[0]).powi(2) / h;
            if scatter < best.0 * (1.0 - 1e-12) {
                best = (scatter, start);
            }
        }
    }
    let mut held = vec![0.0; rows.len()];
    for (k, &(_, row)) in sorted.iter().enumerate() {
        held[row] = (starts[k + 1].min(best.1 + h) - starts[k].max(best.1)).max(0.0);
    }
    held
}
