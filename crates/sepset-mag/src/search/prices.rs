//! A score criterion as the inner loops need it: so much for a unit of cost, so much for an edge.
//!
//! A search for the structure adds a prior. Edges are rare, but a hidden variable joins all its
//! children to each other and to all its parents, so edges that complete such a pattern are not.

use sepset_core::{Aim, Criterion, Summary};

use crate::fit::Data;

/// The prior odds against an edge are the number of variables over this.
const DEGREE: f64 = 6.0;
/// But they are at least this, since a pair can be joined in three ways and left apart in only one.
const LEAST_ODDS: f64 = 3.0;
/// The odds against an edge that completes the pattern of a hidden variable.
const PATTERN_ODDS: f64 = 2.0;
/// What the prior adds to the price of a bidirected edge that is in no triangle.
const LONE_CONFOUNDER: f64 = 1.0;

/// The slopes of a criterion at one model, in units of calibrated deviance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prices {
    /// The price of a unit of −2ℓ/n.
    pub weight: f64,
    /// The price of a directed edge: alone, and from a parent of one of its child's spouses.
    pub directed: [f64; 2],
    /// The price of a bidirected edge: alone, and in a bidirected triangle.
    pub bidirected: [f64; 2],
}

impl Prices {
    /// None if the criterion is no score.
    pub fn of(criterion: &dyn Criterion, aim: Aim, data: &Data, at: &Summary) -> Option<Self> {
        let score = |cost: f64, edges: usize, bidirected: usize| {
            let summary = data.summary(cost, at.edges + edges, at.bidirected_edges + bidirected);
            criterion.score(&summary, &data.sample)
        };
        let (cost, weight) =
            (data.cost(at), data.sample.n / data.sample.calibration.factors.scatter);
        let base = score(cost, 0, 0)?;
        let unit = (score(cost + 1e-3, 0, 0)? - base) * 1e3 / weight;
        let directed = (score(cost, 1, 0)? - base) / unit;
        let bidirected = (score(cost, 1, 1)? - base) / unit;
        if !(unit > 0.0 && directed.is_finite() && bidirected.is_finite()) {
            return None;
        }
        if aim == Aim::Score {
            return Some(Self { weight, directed: [directed; 2], bidirected: [bidirected; 2] });
        }
        let sparsity = 2.0 * (data.size() as f64 / DEGREE).max(LEAST_ODDS).ln();
        let pattern = 2.0 * PATTERN_ODDS.ln();
        Some(Self {
            weight,
            directed: [directed + sparsity, directed + pattern],
            bidirected: [bidirected + sparsity + LONE_CONFOUNDER, bidirected + pattern],
        })
    }
}
