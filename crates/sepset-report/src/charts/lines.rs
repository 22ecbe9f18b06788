//! Lines with error bars.

use plotters::prelude::*;

use super::frame::{Axes, COLORS, render};
use crate::drawing::DrawingError;

/// A value, with its interval if it has one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Its place from left to right.
    pub x: f64,
    /// Its height.
    pub y: f64,
    /// The two ends of its error bar.
    pub interval: Option<(f64, f64)>,
}

impl Point {
    /// A point with no error bar.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }

    /// The point with an error bar.
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { interval: Some((low, high)), ..self }
    }

    fn corners(self) -> [(f64, f64); 3] {
        let (low, high) = self.interval.unwrap_or((self.y, self.y));
        [(self.x, low), (self.x, self.y), (self.x, high)]
    }
}

/// One line.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its points, joined in this order.
    pub points: Vec<Point>,
}

/// One line for each series, with a legend if there are several. Points that are not finite are left out.
///
/// # Errors
/// If plotters cannot lay the chart out.
pub fn line_chart(axes: &Axes, series: &[Series]) -> Result<String, DrawingError> {
    /// A longer line is drawn without a dot at each point.
    const MOST_DOTS: usize = 60;
    let colors = COLORS.into_iter().cycle();
    let legend: Vec<_> = series.iter().map(|line| line.name.as_str()).zip(colors.clone()).collect();
    let extent = series.iter().flat_map(|line| &line.points).flat_map(|point| point.corners());
    render(axes, extent, if series.len() > 1 { &legend } else { &[] }, |chart| {
        for (line, color) in series.iter().zip(colors) {
            let is_finite =
                |point: &&Point| point.corners().iter().all(|(x, y)| (x + y).is_finite());
            let points = || line.points.iter().filter(is_finite);
            let style = color.filled().stroke_width(2);
            let dot = if line.points.len() <= MOST_DOTS { 3 } else { 0 };
            chart.draw_series(
                LineSeries::new(points().map(|p| (p.x, p.y)), style).point_size(dot),
            )?;
            chart.draw_series(points().filter_map(|&Point { x, y, interval }| {
                Some(ErrorBar::new_vertical(x, interval?.0, y, interval?.1, color.filled(), 7))
            }))?;
        }
        Ok(())
    })
}
