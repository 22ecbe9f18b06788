//! Exchanges of a row inside the subset for one outside (Hawkins 1994).
//!
//! A row pulls the ellipsoid towards itself, so concentration steps stop where an exchange still
//! helps. With u and v the two rows, centred and whitened by the subset's sums of squares, moving
//! weight w from u to v multiplies the determinant by
//! 1 + w(v·v − u·u) − w²‖v − u‖²/h − w²(u·u v·v − (u·v)²).

use sepset_linalg::dot;

use super::Subset;
use super::subset::PROGRESS;

/// A row near the boundary.
struct Candidate {
    row: usize,
    /// The weight that it can give or take.
    room: f64,
    whitened: Vec<f64>,
    square: f64,
}

impl Subset<'_> {
    /// Makes the best exchanges, if any lowers the determinant. The distances must be current.
    pub(super) fn exchange(&mut self) -> bool {
        if self.shape.singular.is_some() {
            return false;
        }
        let before = self.shape.log_det;
        let mut changes = self.improving_exchanges();
        if changes.is_empty() {
            return false;
        }
        self.shift(&changes);
        self.refit();
        // Each was judged alone, so together they may overshoot.
        while self.shape.log_det >= before - PROGRESS && !changes.is_empty() {
            let mut undone = changes.split_off(changes.len() / 4 * 2);
            undone.iter_mut().for_each(|(_, change)| *change = -*change);
            self.shift(&undone);
            self.refit();
        }
        !changes.is_empty()
    }

    /// Exchanges that share no row, best first, as two changes each.
    fn improving_exchanges(&self) -> Vec<(usize, f64)> {
        let leaving = self.nearest_to_boundary(-1.0, |row| self.held[row]);
        let entering = self.nearest_to_boundary(1.0, |row| self.rows.weight(row) - self.held[row]);
        let mut gains = Vec::new();
        for (u, v) in leaving.iter().flat_map(|u| entering.iter().map(move |v| (u, v))) {
            let (weight, product) = (u.room.min(v.room), dot(&u.whitened, &v.whitened));
            let pull = (u.square + v.square - 2.0 * product) / self.sums.weight()
                + (u.square * v.square - product * product);
            let change = weight * (v.square - u.square - weight * pull);
            if change < -PROGRESS {
                gains.push((change, u.row, v.row, weight));
            }
        }
        gains.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut changes: Vec<(usize, f64)> = Vec::new();
        for (_, from, to, weight) in gains {
            if changes.iter().all(|&(row, _)| row != from && row != to) {
                changes.extend([(from, -weight), (to, weight)]);
            }
        }
        changes
    }

    /// Of the rows that have room, those with the least `sign` × distance.
    fn nearest_to_boundary(&self, sign: f64, room: impl Fn(usize) -> f64) -> Vec<Candidate> {
        let count = 8 + self.rows.columns();
        let mut rows: Vec<usize> = (0..self.rows.len()).filter(|&row| room(row) > 0.0).collect();
        if rows.len() > count {
            let key = |row: usize| sign * self.distances[row];
            rows.select_nth_unstable_by(count, |&a, &b| key(a).total_cmp(&key(b)));
            rows.truncate(count);
        }
        let scale = self.sums.weight().sqrt().recip();
        let candidate = |row| {
            let centered = self.rows.row(row).zip(&self.shape.center);
            let mut whitened: Vec<f64> = centered.map(|(x, center)| scale * (x - center)).collect();
            self.shape.factor.whiten(&mut whitened);
            Candidate { row, room: room(row), square: dot(&whitened, &whitened), whitened }
        };
        rows.into_iter().map(candidate).collect()
    }
}
