//! What all charts share: their size, colours, axes and legend.

use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::drawing::{DrawingError, printable};
use crate::number;

/// Okabe and Ito's colours, which stay distinct under colour blindness.
pub(super) const COLORS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
pub(super) const GRAY: RGBColor = RGBColor(110, 118, 129);
pub(super) const FONT: &str = "sans-serif";
const SIZE: (u32, u32) = (640, 400);

/// The words around a chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axes {
    /// The heading, if not empty.
    pub title: String,
    /// What runs from left to right.
    pub x: String,
    /// What runs upwards.
    pub y: String,
    /// Values that the vertical axis must include, such as 0 and 100 for a percentage.
    pub y_includes: Vec<f64>,
}

impl Axes {
    /// Axes with these names and no heading.
    pub fn new(x: impl Into<String>, y: impl Into<String>) -> Self {
        Self { x: x.into(), y: y.into(), ..Self::default() }
    }
}

pub(super) type Chart<'a, 'b> =
    ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The range of the finite `values`, with a margin.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    // Past this size the width of the range would overflow.
    let values = values.filter(|value| value.abs() < 1e300);
    let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or((0.0, 1.0));
    let is_flat = high - low <= 1e-9 * high.abs().max(1e-100);
    let margin = if is_flat { 0.1 * high.abs().max(1.0) } else { 0.04 * (high - low) };
    low - margin..high + margin
}

fn tick(value: &f64) -> String {
    let text = if (1e-4..1e7).contains(&value.abs()) {
        number::fixed(*value, 6)
    } else {
        format!("{:e}", *value as f32)
    };
    match text.as_str() {
        "0e0" | "-0e0" => "0".into(),
        _ if text.contains('e') => text,
        _ => text.trim_end_matches('0').trim_end_matches('.').into(),
    }
}

/// Draws axes that hold `extent`, lets `plot` fill them, and lists `legend` at their right.
pub(super) fn render(
    axes: &Axes,
    extent: impl Iterator<Item = (f64, f64)> + Clone,
    legend: &[(&str, RGBColor)],
    plot: impl FnOnce(&mut Chart<'_, '_>) -> Drawn,
) -> Result<String, DrawingError> {
    let x = span(extent.clone().map(|point| point.0));
    let y = span(extent.map(|point| point.1).chain(axes.y_includes.iter().copied()));
    let longest = legend.iter().map(|(name, _)| name.chars().count().min(60) as u32).max();
    let width = SIZE.0 + longest.map_or(0, |characters| 30 + 8 * characters);
    let mut svg = String::new();
    let draw = |svg| -> Drawn {
        let root = SVGBackend::with_string(svg, (width, SIZE.1)).into_drawing_area();
        root.fill(&WHITE)?;
        let (left, right) = root.split_horizontally(SIZE.0);
        let mut builder = ChartBuilder::on(&left);
        if !axes.title.is_empty() {
            builder.caption(printable(&axes.title), (FONT, 19));
        }
        builder.margin(14).x_label_area_size(44).y_label_area_size(70);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        (chart.configure_mesh())
            .max_light_lines(0)
            .bold_line_style(RGBColor(232, 235, 238))
            .axis_style(GRAY)
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 16))
            .x_labels(8)
            .y_labels(8)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc(printable(&axes.x))
            .y_desc(printable(&axes.y))
            .draw()?;
        plot(&mut chart)?;
        for (row, (name, color)) in (0..).zip(legend) {
            right.draw(&Circle::new((8, 46 + 22 * row), 5, color.filled()))?;
            right.draw(&Text::new(printable(name), (20, 40 + 22 * row), (FONT, 16)))?;
        }
        root.present()
    };
    draw(&mut svg).map_err(|error| DrawingError::Chart(error.to_string()))?;
    Ok(svg)
}
