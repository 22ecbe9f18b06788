//! Close bounds on what a move does to f(K) = log det K − tr(S K).
//!
//! −f is self-concordant, so if the Newton decrement towards the larger graph is λ < 1, the gain
//! lies between λ − log(1 + λ) and −λ − log(1 − λ). A deletion frees an entry of Σ in the dual
//! problem, which has the same form.

use sepset_graph::Graph;
use sepset_linalg::{Cholesky, Matrix, dot};

use crate::bounds::Current;

/// The factor is worth its cost up to this many unknowns for each variable, and this many in all.
const UNKNOWNS_PER_VARIABLE: usize = 16;
const MOST_UNKNOWNS: usize = 3000;

/// Below this share of a diagonal entry, a pivot has too few good digits.
const RELIABLE: f64 = 1e-6;

/// How far the decrement may be off, since the fit is only nearly exact.
const MISFIT: f64 = 1e-6;

/// Half the Hessian of −log det at the inverse of `matrix`, between two symmetric pairs of entries.
#[inline]
pub(crate) fn hessian(matrix: &Matrix, (i, j): (usize, usize), (k, l): (usize, usize)) -> f64 {
    matrix[(i, k)] * matrix[(j, l)] + matrix[(i, l)] * matrix[(j, k)]
}

/// The factorised Hessian in the free entries of K, or in those of Σ if they are fewer.
pub(crate) struct Curvature {
    in_covariance: bool,
    free: Vec<(usize, usize)>,
    factor: Cholesky,
}

impl Curvature {
    /// None if it would be too large or too inexact.
    pub fn new(graph: &Graph, current: Current<'_>) -> Option<Self> {
        let (size, edges) = (graph.len(), graph.edge_count());
        let (in_graph, off_graph) = (size + edges, size * (size - 1) / 2 - edges);
        if in_graph.min(off_graph) > MOST_UNKNOWNS.min(UNKNOWNS_PER_VARIABLE * size) {
            return None;
        }
        let in_covariance = off_graph < in_graph;
        let pairs = (0..size).flat_map(|a| (a..size).map(move |b| (a, b)));
        let free: Vec<_> =
            pairs.filter(|&(a, b)| (a == b || graph.adjacent(a, b)) != in_covariance).collect();
        let matrix = inverse_of_free(current, in_covariance);
        let mut factor = Cholesky::with_tolerance(RELIABLE);
        factor.factor_fn(free.len(), |i, j| hessian(matrix, free[i], free[j])).ok()?;
        Some(Self { in_covariance, free, factor })
    }

    /// The least and the most that f changes by, for a pair with the lower vertex first.
    pub fn bounds(
        &self,
        current: Current<'_>,
        pair: (usize, usize),
        adding: bool,
    ) -> Option<(f64, f64)> {
        let curvature = match adding == self.in_covariance {
            true => self.fixing(pair).1,
            false => self.freeing(current, pair)?.1,
        };
        let slope = match adding {
            true => current.observed[pair] - current.covariance[pair],
            false => current.precision[pair],
        };
        let decrement = slope.abs() * (2.0 / curvature).sqrt();
        let (least, most) = (least_gain(decrement), most_gain(decrement));
        Some(if adding { (least, most) } else { (-most, -least) })
    }

    /// The most that f changes by if one edge replaces another. Any multiplier on the entry that must
    /// become 0 gives a bound, and the best is near that of the quadratic approximation.
    pub fn most_from_swapping(
        &self,
        current: Current<'_>,
        old: (usize, usize),
        new: (usize, usize),
    ) -> Option<f64> {
        if self.in_covariance {
            return None;
        }
        let ((fixed, variance), (freed, curvature)) =
            (self.fixing(old), self.freeing(current, new)?);
        let (overlap, entry) = (dot(&fixed, &freed), current.precision[old]);
        let slope = current.covariance[new] - current.observed[new];
        let best =
            (slope * overlap / curvature - entry) / (variance + overlap * overlap / curvature);
        let bound = |multiplier: f64| {
            let square =
                multiplier.powi(2) * variance + (slope - multiplier * overlap).powi(2) / curvature;
            most_gain((2.0 * square).sqrt()) + 2.0 * multiplier * entry
        };
        [1.0, 0.85, 0.7, 0.5].map(|share| bound(share * best)).into_iter().reduce(f64::min)
    }

    /// For a free entry, its whitened unit vector and its diagonal entry of the inverse Hessian.
    fn fixing(&self, pair: (usize, usize)) -> (Vec<f64>, f64) {
        self.whitened(|other| f64::from(other == pair))
    }

    /// For another entry, its whitened column of the Hessian and the curvature that the free ones leave.
    fn freeing(&self, current: Current<'_>, pair: (usize, usize)) -> Option<(Vec<f64>, f64)> {
        let matrix = inverse_of_free(current, self.in_covariance);
        let (column, explained) = self.whitened(|other| hessian(matrix, pair, other));
        let own = hessian(matrix, pair, pair);
        (own - explained > RELIABLE * own).then_some((column, own - explained))
    }

    fn whitened(&self, entry: impl Fn((usize, usize)) -> f64) -> (Vec<f64>, f64) {
        let mut column: Vec<f64> = self.free.iter().copied().map(entry).collect();
        self.factor.whiten(&mut column);
        let square = dot(&column, &column);
        (column, square)
    }
}

/// The Hessian in the entries of one of Σ and K is made of those of the other.
fn inverse_of_free(current: Current<'_>, in_covariance: bool) -> &Matrix {
    if in_covariance { current.precision } else { current.covariance }
}

fn least_gain(decrement: f64) -> f64 {
    let low = (decrement - MISFIT).max(0.0);
    low - low.ln_1p()
}

fn most_gain(decrement: f64) -> f64 {
    let high = decrement + MISFIT;
    if high < 1.0 { -high - (-high).ln_1p() } else { f64::INFINITY }
}
