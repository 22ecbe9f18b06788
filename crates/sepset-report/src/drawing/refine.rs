//! Moves one vertex at a time against what stress does not see (Davidson and Harel 1996): crossings,
//! edges that graze a vertex, and edges that leave a vertex too close together to tell their marks apart.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::geometry::{Point, segments_cross};
use super::stress::{DROP, Springs};

/// Roughly how many terms of the cost a layout may evaluate.
const BUDGET: f64 = 12e6;
const MOST_SWEEPS: usize = 160;
const MOST_STARTS: usize = 12;

/// The best of several refined starts, within `share` of the budget. A large graph gets fewer, or no refinement.
pub(super) fn best_places(springs: &Springs<'_>, share: f64, rng: &mut ChaCha8Rng) -> Vec<Point> {
    let edges: Vec<_> = springs.graph.edges().map(|edge| edge.pair()).collect();
    let cost = Cost { springs, edges };
    let (size, edge_count) = (springs.graph.len(), cost.edges.len());
    let affordable =
        (BUDGET * share) as usize / (2 * (size + 2 * edge_count) * (size + edge_count));
    let refined = |_| {
        let mut places = springs.place(rng);
        cost.refine(&mut places, affordable.min(MOST_SWEEPS), rng);
        let total = || (0..size).map(|vertex| cost.at(&places, vertex)).sum();
        (if affordable > MOST_SWEEPS { total() } else { 0.0_f64 }, places)
    };
    let starts = (0..(affordable / MOST_SWEEPS).clamp(1, MOST_STARTS)).map(refined);
    starts.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

struct Cost<'a> {
    springs: &'a Springs<'a>,
    edges: Vec<(usize, usize)>,
}

/// Zero from `enough` on, and 1 at no distance.
fn shortfall(distance: f64, enough: f64) -> f64 {
    (1.0 - distance / enough).max(0.0).powi(2)
}

impl Cost<'_> {
    fn refine(&self, places: &mut [Point], sweeps: usize, rng: &mut ChaCha8Rng) {
        for sweep in 0..sweeps {
            let reach = 0.02 + 0.9 * (1.0 - sweep as f64 / sweeps as f64).powi(3);
            for vertex in 0..places.len() {
                let (before, old) = (self.at(places, vertex), places[vertex]);
                let direction = Point::at_angle(rng.random_range(0.0..std::f64::consts::TAU));
                places[vertex] = old + direction * (reach * rng.random::<f64>());
                if self.at(places, vertex) > before {
                    places[vertex] = old;
                }
            }
        }
    }

    /// The terms of the cost that depend on where `vertex` is.
    fn at(&self, places: &[Point], vertex: usize) -> f64 {
        const CROSSING: f64 = 0.3;
        let grazing = |place: Point, edge| 2.5 * shortfall(place.distance_to_segment(edge), 0.3);
        let (graph, here) = (self.springs.graph, places[vertex]);
        let mut cost = 0.0;
        for other in (0..places.len()).filter(|&other| other != vertex) {
            let distance = (places[other] - here).length();
            cost += (distance / f64::from(self.springs.distances[vertex][other]) - 1.0).powi(2);
            cost += 6.0 * shortfall(distance, 0.65);
        }
        for &(a, b) in self.edges.iter().filter(|&&(a, b)| a != vertex && b != vertex) {
            cost += grazing(here, [places[a], places[b]]);
        }
        for end in graph.adjacents(vertex) {
            let edge = [here, places[end]];
            let others = (0..places.len()).filter(|&other| other != vertex && other != end);
            cost += others.map(|other| grazing(places[other], edge)).sum::<f64>();
            // Edges that share an end touch, and so do not count as crossing.
            let crossed =
                self.edges.iter().filter(|&&(a, b)| segments_cross(edge, [places[a], places[b]]));
            cost += CROSSING * crossed.count() as f64;
            for (at, towards, share) in [(vertex, end, 0.5), (end, vertex, 1.0)] {
                let direction = |to: usize| (places[to] - places[at]).unit();
                let beside = graph.adjacents(at).filter(|&other| other != towards);
                let gaps = beside.map(|other| (direction(other) - direction(towards)).length());
                cost += share * gaps.map(|gap| shortfall(gap, 0.5)).sum::<f64>();
            }
        }
        for &(tail, head) in
            self.springs.arrows.iter().filter(|&&(a, b)| a == vertex || b == vertex)
        {
            cost += 0.6 * (DROP - (places[head].y - places[tail].y)).max(0.0).powi(2);
        }
        cost
    }
}
