//! Streamed moments against their definition.

use std::collections::BTreeMap;

use approx::assert_relative_eq;
use sepset_core::{Estimator, Ml, Moments, Scatter};
use sepset_io::{ReadOptions, describe, read_streaming};

use crate::{lines, moments, rows};

const ROWS: usize = 60_000;

/// The level `a` sorts first and appears last.
fn row(at: usize) -> (&'static str, f64, f64) {
    let level = if at > 55_000 { "a" } else { ["m", "z"][at % 2] };
    let x = (at * 7919 % 1009) as f64 / 64.0;
    (level, x, x + (at * 31 % 127) as f64 / 8.0)
}

fn stream(text: &str) -> Moments {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let accumulator = Ml.accumulator(Scatter::PerCell).unwrap();
    let data = read_streaming(file.path(), &ReadOptions::default(), accumulator).unwrap();
    assert_eq!(data.summary, describe(file.path(), &ReadOptions::default()).unwrap());
    moments(data.content)
}

#[test]
fn streamed_moments_are_those_of_the_rows_at_any_location_and_scale() {
    let mut groups: BTreeMap<&str, Vec<(f64, f64)>> = BTreeMap::new();
    (0..ROWS).map(row).for_each(|(level, x, y)| groups.entry(level).or_default().push((x, y)));
    for (offset, scale) in [(0.0, 1.0), (1e9, 1e-8), (-1e9, 1e8)] {
        let text = lines("x,g,y", ROWS, |at| {
            format!("{},{},{:e}", row(at).1 + offset, row(at).0, row(at).2 * scale)
        });
        let found = stream(&text);
        assert_eq!(found.schema, *rows(&text).0.schema());
        for (level, members) in groups.values().enumerate() {
            let (cell, count) = (found.cells.find(&[level as u32]).unwrap(), members.len() as f64);
            let mean = members
                .iter()
                .fold((0.0, 0.0), |sum, (x, y)| (sum.0 + x / count, sum.1 + y / count));
            let product: f64 = members.iter().map(|(x, y)| (x - mean.0) * (y - mean.1)).sum();
            assert_eq!(found.counts[cell], count);
            assert_relative_eq!(found.means[(cell, 0)] - offset, mean.0, max_relative = 1e-7);
            let scatter = &found.cell_scatters.as_ref().unwrap()[cell];
            assert_relative_eq!(scatter[(0, 1)] / scale, product, max_relative = 1e-8);
        }
    }
}

#[test]
fn a_level_of_dropped_rows_only_is_no_level() {
    let found = stream("g,x\nb,1\na,\nc,2\nb,4\n");
    assert_eq!(found.schema.levels(0), ["b", "c"]);
    assert_eq!(found.means[(found.cells.find(&[0]).unwrap(), 0)], 2.5);
}
