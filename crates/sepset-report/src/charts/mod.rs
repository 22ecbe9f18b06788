//! Charts as SVG.
//!
//! ```
//! use sepset_report::charts::{Axes, Point, Series, line_chart};
//!
//! let points = vec![Point::new(0.0, 98.0), Point::new(0.1, 61.0).within(52.0, 70.0)];
//! let axes = Axes::new("share of bad rows", "true graph found (%)");
//! let svg = line_chart(&axes, &[Series { name: "ml".into(), points }])?;
//! assert!(svg.contains("share of bad rows"));
//! # Ok::<(), sepset_report::drawing::DrawingError>(())
//! ```

mod distances;
mod frame;
mod lines;

pub use distances::{Distances, distance_chart};
pub use frame::Axes;
pub use lines::{Point, Series, line_chart};
