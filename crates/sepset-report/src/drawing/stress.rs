//! Places a connected graph so that distances on the page follow distances in the graph.
//!
//! Stress, Σ (‖xᵢ − xⱼ‖ − dᵢⱼ)² / dᵢⱼ², is lowered pair by pair with a shrinking step (Zheng, Pawar
//! and Goodman 2019). Each arrow also pushes its head below its tail, so one method serves graphs
//! with any mixture of edges. The unit is the length of an edge.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use sepset_graph::{Graph, Mark};

use super::geometry::{Point, point};

/// How far below its tail an arrow's head should lie.
pub(super) const DROP: f64 = 0.45;

/// A connected graph, ready to be placed.
pub(super) struct Springs<'a> {
    pub graph: &'a Graph,
    /// The number of edges between each two vertices.
    pub distances: Vec<Vec<u16>>,
    /// The tail and the head of each edge with one arrowhead.
    pub arrows: Vec<(usize, usize)>,
}

impl<'a> Springs<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let distances_from = |start: usize| {
            let mut distances = vec![u16::MAX; graph.len()];
            distances[start] = 0;
            let mut queue = std::collections::VecDeque::from([start]);
            while let Some(vertex) = queue.pop_front() {
                for other in graph.adjacents(vertex) {
                    if distances[other] == u16::MAX {
                        distances[other] = distances[vertex] + 1;
                        queue.push_back(other);
                    }
                }
            }
            distances
        };
        let arrows = graph.edges().filter(|e| e.at_to == Mark::Arrow && e.at_from != Mark::Arrow);
        Self {
            graph,
            distances: (0..graph.len()).map(distances_from).collect(),
            arrows: arrows.map(|edge| (edge.from, edge.to)).collect(),
        }
    }

    pub fn place(&self, rng: &mut ChaCha8Rng) -> Vec<Point> {
        const SWEEPS: i32 = 24;
        const LAST_STEP: f64 = 0.05;
        let size = self.graph.len();
        let mut places: Vec<Point> = (0..size).map(|_| point(rng.random(), rng.random())).collect();
        let diameter = self.distances.iter().flatten().copied().max().unwrap_or(0).max(1);
        let first_step = f64::from(diameter).powi(2);
        let mut order: Vec<usize> = (0..size).collect();
        for sweep in 0..=SWEEPS {
            let step =
                first_step * (LAST_STEP / first_step).powf(f64::from(sweep) / f64::from(SWEEPS));
            order.shuffle(rng);
            for (done, &a) in order.iter().enumerate() {
                for &b in &order[..done] {
                    let (gap, wanted) = (places[a] - places[b], f64::from(self.distances[a][b]));
                    let share = (step / (wanted * wanted)).min(1.0) / 2.0;
                    let shift = gap * (share * (1.0 - wanted / gap.length().max(1e-9)));
                    (places[a], places[b]) = (places[a] - shift, places[b] + shift);
                }
            }
            for &(tail, head) in (0..4).flat_map(|_| &self.arrows) {
                let lack =
                    (DROP - (places[head].y - places[tail].y)).max(0.0) * step.min(1.0) / 2.0;
                places[tail].y -= lack;
                places[head].y += lack;
            }
        }
        places
    }
}

/// Turns the points so that they spread most from left to right, as a page does.
pub(super) fn level(places: &mut [Point]) {
    let center =
        places.iter().fold(Point::default(), |sum, &p| sum + p) * (1.0 / places.len() as f64);
    let moment = |of: fn(Point) -> f64| places.iter().map(|&p| of(p - center)).sum::<f64>();
    let axis =
        Point::at_angle(moment(|p| 2.0 * p.x * p.y).atan2(moment(|p| p.x * p.x - p.y * p.y)) / 2.0);
    places.iter_mut().for_each(|p| *p = point(p.dot(axis), p.dot(axis.normal())));
}
