//! Vertices, edges and text as SVG elements.
//!
//! End marks are plain shapes, not SVG markers, whose ids would clash between drawings on one page.

use sepset_graph::{Edge, Mark};

use super::geometry::{Curve, Point};
use super::labels::FONT_SIZE;
use super::{Shape, escaped};

pub(super) const RADIUS: f64 = 9.0;
const MARK_CENTER: f64 = 6.0;
pub(super) const INK: &str = "#24292f";

/// How an edge stands among the graphs of a drawing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// All have it, with the same marks.
    Shared,
    /// This graph has it, and some other lacks it or marks it differently.
    Disputed,
    /// Only other graphs have it.
    Absent,
}

/// A mark, and how far it stands back from its vertex.
#[derive(Clone, Copy)]
pub(super) struct End {
    mark: Mark,
    setback: f64,
}

impl From<Mark> for End {
    fn from(mark: Mark) -> Self {
        Self { mark, setback: 0.0 }
    }
}

/// The ends of some edges, given by their vertices, marks and curves. A circle that would lie on
/// another mark steps back along its edge.
pub(super) fn staggered(edges: &[(Edge, Curve)], vertex_count: usize) -> Vec<[End; 2]> {
    const SETBACKS: [f64; 4] = [0.0, 7.0, 14.0, 21.0];
    let mut ends: Vec<_> = edges.iter().map(|(e, _)| [e.at_from, e.at_to].map(End::from)).collect();
    let mut taken: Vec<Vec<Point>> = vec![Vec::new(); vertex_count];
    for (mark, setbacks) in [(Mark::Arrow, &SETBACKS[..1]), (Mark::Circle, &SETBACKS)] {
        for ((edge, curve), ends) in edges.iter().zip(&mut ends) {
            let sides = [(edge.from, curve.from), (edge.to, curve.to)].into_iter().zip(ends);
            for ((vertex, center), end) in sides.filter(|(_, end)| end.mark == mark) {
                let spot = |setback: f64| {
                    (curve.control - center).unit() * (RADIUS + MARK_CENTER + setback)
                };
                let is_free = |&setback: &f64| {
                    taken[vertex].iter().all(|&other| (other - spot(setback)).length() > 7.5)
                };
                let room = (curve.to - curve.from).length() / 2.0 - 2.5 * RADIUS;
                end.setback =
                    setbacks.iter().copied().filter(|&s| s < room).find(is_free).unwrap_or(0.0);
                taken[vertex].push(spot(end.setback));
            }
        }
    }
    ends
}

pub(super) fn vertex(shape: Shape, Point { x, y }: Point) -> String {
    let style = match shape {
        Shape::Discrete => format!(r#"fill="{INK}""#),
        Shape::Latent => r##"fill="#fff" stroke-dasharray="3 2.6""##.to_owned(),
        Shape::Continuous | Shape::Selection => r##"fill="#fff""##.to_owned(),
    };
    let outline = if shape == Shape::Selection {
        let (half, side) = (0.85 * RADIUS, 1.7 * RADIUS);
        format!(
            r#"rect x="{:.1}" y="{:.1}" width="{side:.1}" height="{side:.1}""#,
            x - half,
            y - half
        )
    } else {
        format!(r#"circle cx="{x:.1}" cy="{y:.1}" r="{RADIUS}""#)
    };
    format!(r#"<{outline} {style} stroke="{INK}" stroke-width="1.7"/>"#)
}

/// An edge between the vertices at the ends of `curve`.
pub(super) fn edge(curve: Curve, ends: [End; 2], width: f64, standing: Standing) -> String {
    let (color, dashes) = match standing {
        Standing::Shared => ("#57606a", ""),
        Standing::Disputed => ("#d55e00", ""),
        Standing::Absent => ("#b8c0c8", r#" stroke-dasharray="2 4""#),
    };
    let mut drawn_marks = String::new();
    let [from, to] = [(curve.from, ends[0]), (curve.to, ends[1])].map(|(center, End { mark, setback })| {
        let outward = (curve.control - center).unit();
        let at = |distance: f64| center + outward * (RADIUS + 1.0 + setback + distance);
        match mark {
            Mark::Tail => at(-2.0),
            Mark::Arrow => {
                let (length, side) = (9.0 + 1.2 * width, outward.normal() * (3.0 + 0.65 * width));
                let (left, right) = (at(length) + side, at(length) - side);
                drawn_marks += &format!(r#"<polygon points="{} {left} {right}" fill="{color}"/>"#, at(0.0));
                at(length - 1.0)
            }
            Mark::Circle => {
                let Point { x, y } = at(MARK_CENTER);
                drawn_marks += &format!(r##"<circle cx="{x:.1}" cy="{y:.1}" r="3.6" fill="#fff" stroke="{color}" stroke-width="1.3"/>"##);
                at(9.0)
            }
        }
    });
    format!(
        r#"<path d="M{from}Q{} {to}" fill="none" stroke="{color}" stroke-width="{width:.2}"{dashes}/>{drawn_marks}"#,
        curve.control
    )
}

/// One line of text, centred vertically on `at`.
pub(super) fn text(content: &str, at: Point, attributes: &str) -> String {
    format!(
        r#"<text x="{:.1}" y="{:.1}"{attributes}>{}</text>"#,
        at.x,
        at.y + 0.35 * FONT_SIZE,
        escaped(content)
    )
}

/// `element` with a text that a browser shows under the pointer.
pub(super) fn with_tip(tip: &str, element: &str) -> String {
    format!("<g><title>{}</title>{element}</g>\n", escaped(tip))
}
