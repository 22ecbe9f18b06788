//! Robust against classical distances (Rousseeuw and Van Driessen 1999).
//!
//! Clean rows lie along the diagonal. Outliers that mask each other lie far above it.

use std::collections::HashSet;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::frame::{Axes, COLORS, FONT, GRAY, render};
use crate::drawing::{DrawingError, printable};

/// The two Mahalanobis distances of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distances {
    /// From the maximum likelihood estimate.
    pub classical: f64,
    /// From the robust estimate.
    pub robust: f64,
    /// Whether the robust estimator set the row aside.
    pub is_outlier: bool,
}

/// A scatter of `rows`, with the farthest outliers labelled by `name`, given their index.
///
/// Rows that would be drawn on one spot are drawn once, so the size does not grow with their number.
///
/// # Errors
/// If plotters cannot lay the chart out.
pub fn distance_chart(
    rows: &[Distances],
    name: impl Fn(usize) -> String,
) -> Result<String, DrawingError> {
    const MOST_LABELS: usize = 8;
    let place = |row: &Distances| (row.classical, row.robust);
    let finite =
        || rows.iter().enumerate().filter(|(_, row)| (row.classical + row.robust).is_finite());
    let extent = finite().map(|(_, row)| place(row)).chain([(0.0, 0.0)]);
    let legend = [("kept", COLORS[0]), ("set aside", COLORS[1])];
    render(&Axes::new("classical distance", "robust distance"), extent, &legend, |chart| {
        let end = chart.x_range().end.min(chart.y_range().end);
        chart.draw_series(DashedLineSeries::new([(0.0, 0.0), (end, end)], 5, 4, GRAY.into()))?;

        let mut spots = HashSet::new();
        let mut shown = Vec::new();
        for (index, row) in finite() {
            let (x, y) = chart.backend_coord(&place(row));
            shown.extend(spots.insert((x / 2, y / 2, row.is_outlier)).then_some((
                index,
                row,
                (x, y),
            )));
        }
        shown.sort_by(|a, b| a.1.robust.total_cmp(&b.1.robust));
        chart.draw_series(shown.iter().map(|(_, row, _)| {
            Circle::new(place(row), 3, COLORS[usize::from(row.is_outlier)].mix(0.6).filled())
        }))?;

        let mut labelled: Vec<(i32, i32)> = Vec::new();
        for &(index, row, (x, y)) in shown.iter().rev().filter(|(_, row, _)| row.is_outlier) {
            let is_clear =
                labelled.iter().all(|other| (other.0 - x).abs() > 110 || (other.1 - y).abs() > 14);
            let covers = |&(_, _, (u, v)): &(_, _, (i32, i32))| {
                (3..70).contains(&(x - u)) && (v - y).abs() < 8
            };
            if is_clear && labelled.len() < MOST_LABELS && !shown.iter().any(covers) {
                labelled.push((x, y));
                let text: String = printable(&name(index)).chars().take(14).collect();
                let style = TextStyle::from((FONT, 14)).pos(Pos::new(HPos::Right, VPos::Center));
                let label = EmptyElement::at(place(row)) + Text::new(text, (-7, 0), style);
                chart.draw_series([label])?;
            }
        }
        Ok(())
    })
}
