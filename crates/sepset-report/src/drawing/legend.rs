//! The key below a drawing. It explains only what the drawing uses.

use sepset_graph::Mark::{self, Circle, Tail};

use super::geometry::{Curve, Point, point};
use super::labels::text_width;
use super::picture::width_of;
use super::shapes::{self, RADIUS, Standing};
use super::{Picture, Shape};

const ROW: f64 = 26.0;
const SAMPLE: f64 = 28.0;

/// The key's elements and size, wrapped at about `width`.
pub(super) fn legend(pictures: &[Picture], has_disputes: bool, width: f64) -> (String, Point) {
    let line = |marks: [Mark; 2], width, standing| {
        shapes::edge(
            Curve::bent(point(-RADIUS, 0.0), point(SAMPLE + RADIUS, 0.0), 0.0),
            marks.map(Into::into),
            width,
            standing,
        )
    };
    let mut entries: Vec<(String, String)> = Vec::new();
    let uses = |shape| pictures.iter().any(|p| (0..p.graph.len()).any(|v| p.shape(v) == shape));
    for (shape, name) in [
        (Shape::Discrete, "discrete"),
        (Shape::Continuous, "continuous"),
        (Shape::Latent, "latent"),
        (Shape::Selection, "selection"),
    ] {
        if uses(shape) && (shape != Shape::Continuous || uses(Shape::Discrete)) {
            entries.push((shapes::vertex(shape, point(SAMPLE - RADIUS, 0.0)), name.into()));
        }
    }
    if let Some(weighted) = pictures.iter().find(|picture| !picture.weights.values.is_empty()) {
        let sample = |weight| line([Tail; 2], width_of(weight), Standing::Shared);
        entries
            .extend([0.2, 1.0].map(|w| (sample(w), format!("{} {w}", weighted.weights.meaning))));
    }
    if pictures.iter().any(|picture| picture.graph.has_circles()) {
        entries.push((line([Circle, Tail], 1.4, Standing::Shared), "tail or arrowhead".into()));
    }
    if has_disputes {
        entries.push((line([Tail; 2], 2.2, Standing::Disputed), "differs".into()));
        entries.push((line([Tail; 2], 1.4, Standing::Absent), "absent here".into()));
    }

    let (mut svg, mut size, mut x) = (String::new(), Point::default(), f64::INFINITY);
    for (sample, name) in entries {
        let length = SAMPLE + 7.0 + text_width(&name) + 12.0;
        if x + length > width {
            (x, size.y) = (RADIUS, size.y + ROW);
        }
        let name = shapes::text(&name, point(SAMPLE + 7.0, 0.0), r#" font-size="12""#);
        svg += &format!(
            "<g transform=\"translate({})\">{sample}{name}</g>\n",
            point(x, size.y - ROW / 2.0)
        );
        x += length;
        size.x = size.x.max(x);
    }
    (svg, size)
}
