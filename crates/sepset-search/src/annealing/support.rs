//! How often the sampled classes have each mark, and so how many marks a class is expected to miss.

use rustc_hash::FxHashMap;
use sepset_graph::{Edge, Graph};

use super::visits::Visit;

/// For each pair that some class joins, the weight of each mark at its lower and its higher end.
pub(super) struct Support(FxHashMap<(usize, usize), [[f64; 3]; 2]>);

/// The marks at the lower and the higher end, as indices.
fn marks(edge: Edge) -> [usize; 2] {
    let edge = if edge.from < edge.to { edge } else { edge.reversed() };
    [edge.at_from as usize, edge.at_to as usize]
}

impl Support {
    pub fn of(visits: &[Visit]) -> Self {
        let total: f64 = visits.iter().map(|visit| visit.weight).sum();
        let mut pairs = FxHashMap::<_, [[f64; 3]; 2]>::default();
        for visit in visits {
            for edge in visit.class.edges() {
                let ends = pairs.entry(edge.pair()).or_default();
                ends.iter_mut()
                    .zip(marks(edge))
                    .for_each(|(end, mark)| end[mark] += visit.weight / total);
            }
        }
        Self(pairs)
    }

    /// The expected number of right marks with this edge, less that with no edge between its ends.
    pub fn of_edge(&self, edge: Edge) -> f64 {
        let (ends, [low, high]) =
            (self.0.get(&edge.pair()).copied().unwrap_or_default(), marks(edge));
        ends[0][low] + ends[1][high] - 2.0 * (1.0 - ends[0].iter().sum::<f64>())
    }

    /// The expected number of right marks in a class, less that in the empty graph.
    pub fn of_class(&self, class: &Graph) -> f64 {
        class.edges().map(|edge| self.of_edge(edge)).sum()
    }
}
