//! The places of vertices, edges and names, shared by every graph in a drawing.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use sepset_graph::{Graph, GraphError};

use super::geometry::{Curve, Frame, Point, point};
use super::shapes::RADIUS;
use super::stress::{self, Springs};
use super::{labels, refine};

const MARGIN: f64 = 14.0;
/// The least distance between two vertices: room for a mark at each end of an edge.
const SPACING: f64 = 6.0 * RADIUS;

#[derive(Default)]
pub(super) struct Layout {
    pub places: Vec<Point>,
    pub labels: Vec<Frame>,
    /// The curve of each pair, from its lower vertex.
    pub curves: BTreeMap<(usize, usize), Curve>,
    pub size: Point,
}

impl Layout {
    /// Lays out each component, and sets them in rows. The order of the vertices does not matter.
    pub fn new(graph: &Graph) -> Result<Self, GraphError> {
        let mut parts = Vec::new();
        for mut vertices in graph.components() {
            vertices.sort_by_key(|&vertex| graph.name(vertex));
            let share = vertices.len() as f64 / graph.len() as f64;
            parts.push((Self::connected(&graph.induced(&vertices)?, share), vertices));
        }
        parts.sort_by_key(|(_, vertices)| {
            (std::cmp::Reverse(vertices.len()), graph.name(vertices[0]))
        });
        let area: f64 = parts.iter().map(|(part, _)| part.size.x * part.size.y).sum();
        let width = parts
            .iter()
            .map(|(part, _)| part.size.x)
            .fold((1.6 * area).sqrt().max(360.0), f64::max);

        let mut whole = Self {
            places: vec![Point::default(); graph.len()],
            labels: vec![Frame::default(); graph.len()],
            ..Self::default()
        };
        let mut corner = Point::default();
        for (part, vertices) in parts {
            if corner.x + part.size.x > width {
                corner = point(0.0, whole.size.y);
            }
            whole.insert(&part, &vertices, corner);
            corner.x += part.size.x;
            whole.size =
                point(whole.size.x.max(corner.x), whole.size.y.max(corner.y + part.size.y));
        }
        Ok(whole)
    }

    /// Copies `part`, whose vertices are `vertices` here, with its top left at `corner`.
    fn insert(&mut self, part: &Self, vertices: &[usize], corner: Point) {
        let shift = corner + point(MARGIN, MARGIN) - part.extent().corners()[0];
        for (local, &vertex) in vertices.iter().enumerate() {
            self.places[vertex] = part.places[local] + shift;
            self.labels[vertex] =
                Frame { center: part.labels[local].center + shift, ..part.labels[local] };
        }
        for (&(a, b), curve) in &part.curves {
            let (a, b) = (vertices[a].min(vertices[b]), vertices[a].max(vertices[b]));
            let curve =
                Curve { from: self.places[a], control: curve.control + shift, to: self.places[b] };
            self.curves.insert((a, b), curve);
        }
    }

    fn connected(graph: &Graph, share: f64) -> Self {
        let springs = Springs::new(graph);
        let mut places = refine::best_places(&springs, share, &mut ChaCha8Rng::seed_from_u64(1));
        if springs.arrows.is_empty() {
            stress::level(&mut places);
        }
        let names: Vec<String> = graph.names().iter().map(|name| labels::shortened(name)).collect();
        let degree = 2.0 * graph.edge_count() as f64 / graph.len() as f64;
        let mut scale = 72.0 + 14.0 * degree + 3.0 * (graph.len() as f64).sqrt();
        loop {
            places.iter_mut().for_each(|place| *place = *place * scale);
            spread(&mut places);
            let curves: BTreeMap<_, _> =
                graph.edges().map(|edge| (edge.pair(), route(&places, edge.pair()))).collect();
            let (labels, is_clear) =
                labels::place(&names, &places, &curves.values().copied().collect::<Vec<_>>());
            if is_clear {
                let layout = Self { places, labels, curves, size: Point::default() };
                return Self {
                    size: (layout.extent().reach + point(MARGIN, MARGIN)) * 2.0,
                    ..layout
                };
            }
            // Names keep their size, so with enough room they must come apart.
            scale = 1.15;
        }
    }

    fn extent(&self) -> Frame {
        let vertices = self.places.iter().map(|&place| Frame::square(place, RADIUS));
        let frames = vertices.chain(self.labels.iter().copied()).flat_map(Frame::corners);
        Frame::around(
            frames.chain(self.curves.values().flat_map(|curve| curve.segments()).flatten()),
        )
    }
}

/// Moves each vertex along a spiral to the first spot that is far enough from the earlier ones.
fn spread(places: &mut [Point]) {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    for vertex in 0..places.len() {
        let spiral = (0..u32::MAX).map(f64::from).map(|turn| {
            places[vertex] + Point::at_angle(turn * GOLDEN_ANGLE) * (turn.sqrt() * SPACING / 4.0)
        });
        let is_free = |spot: &Point| {
            places[..vertex].iter().all(|&p| (p - *spot).dot(p - *spot) >= SPACING * SPACING)
        };
        places[vertex] = { spiral }.find(is_free).unwrap_or(places[vertex]);
    }
}

/// The straight edge, or the least bent one that stays clear of the other vertices.
fn route(places: &[Point], (a, b): (usize, usize)) -> Curve {
    const CLEARANCE: f64 = RADIUS + 6.0;
    const BENDS: [f64; 9] = [0.0, 10.0, -10.0, 18.0, -18.0, 28.0, -28.0, 40.0, -40.0];
    let ends = [places[a], places[b]];
    let others = (0..places.len()).filter(|&v| v != a && v != b).map(|v| places[v]);
    let near: Vec<Point> =
        others.filter(|p| p.distance_to_segment(ends) < 40.0 + CLEARANCE).collect();
    let mut best = (f64::MIN, Curve::bent(ends[0], ends[1], 0.0));
    for curve in BENDS.map(|bend| Curve::bent(ends[0], ends[1], bend)) {
        let gaps = curve
            .segments()
            .flat_map(|segment| near.iter().map(move |p| p.distance_to_segment(segment)));
        let clearance = gaps.fold(CLEARANCE, f64::min);
        if clearance > best.0 {
            best = (clearance, curve);
        }
        if clearance == CLEARANCE {
            break;
        }
    }
    best.1
}
