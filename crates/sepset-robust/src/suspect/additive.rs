//! The test that two discrete variables are independent given all others, in one stratum.
//!
//! With the continuous variables whitened, the cell (a, b) has the mean h_a + h_b and the expected
//! count exp(g_a + g_b + ‖h_a + h_b‖²/2). The covariance is held at its saturated estimate. The
//! likelihood is concave, and is maximised one level at a time, as in iterative proportional fitting.

use sepset_linalg::{Matrix, axpy, dot};

const MAX_SWEEPS: usize = 200;

/// A cell of a two-way table, possibly empty.
#[derive(Clone)]
pub(super) struct Entry {
    /// Its row and column, which are numbered together.
    pub levels: [usize; 2],
    pub count: f64,
    pub mean: Vec<f64>,
    /// The misfit of its mean to that of rows drawn from the whole table.
    pub misfit_as_strays: f64,
}

pub(super) struct Additive {
    /// g for each level, which is −∞ for one without observations.
    intercepts: Vec<f64>,
    /// h for each level.
    effects: Matrix,
    pub deviance: f64,
    pub df: f64,
}

impl Additive {
    /// Fits these cells, which are the whole sample space. `levels` is their number of rows and columns.
    pub fn fit(entries: &[&Entry], levels: usize, dimension: usize) -> Self {
        let (mut members, mut counts) = (vec![Vec::new(); levels], vec![0.0; levels]);
        for (&entry, level) in
            entries.iter().flat_map(|entry| entry.levels.map(|level| (entry, level)))
        {
            members[level].push(entry);
            counts[level] += entry.count;
        }
        let seen = |level: usize| counts[level] > 0.0;
        let free = (0..levels).filter(|&level| seen(level)).count().saturating_sub(1);
        let possible = entries.iter().filter(|entry| entry.levels.into_iter().all(seen)).count();
        let occupied = entries.iter().filter(|entry| entry.count > 0.0).count();
        let mut model = Self {
            intercepts: counts.iter().map(|count| count.ln()).collect(),
            effects: Matrix::zeros(levels, dimension),
            deviance: f64::INFINITY,
            df: (possible.saturating_sub(free) + dimension * occupied.saturating_sub(free)) as f64,
        };
        for _ in 0..MAX_SWEEPS {
            for level in (0..levels).filter(|&level| seen(level)) {
                model.improve(level, &members[level], counts[level]);
            }
            let before = model.deviance;
            model.deviance = entries.iter().map(|entry| model.misfit(entry)).sum();
            if before - model.deviance < 1e-4 * (1.0 + model.deviance) {
                break;
            }
        }
        if model.df == 0.0 {
            model.deviance = 0.0;
        }
        model
    }

    fn mean(&self, entry: &Entry) -> impl Iterator<Item = f64> {
        let [row, column] = entry.levels.map(|level| self.effects.row(level));
        row.iter().zip(column).map(|(a, b)| a + b)
    }

    fn log_expected(&self, entry: &Entry) -> f64 {
        let intercept: f64 = entry.levels.iter().map(|&level| self.intercepts[level]).sum();
        intercept + self.mean(entry).map(|mean| mean * mean).sum::<f64>() / 2.0
    }

    pub fn expected(&self, entry: &Entry) -> f64 {
        self.log_expected(entry).exp()
    }

    /// A cell's share of the deviance.
    pub fn misfit(&self, entry: &Entry) -> f64 {
        let (count, log_expected) = (entry.count, self.log_expected(entry));
        if count == 0.0 {
            return 2.0 * log_expected.exp();
        }
        2.0 * (count * (count.ln() - log_expected - 1.0) + log_expected.exp())
            + self.misfit_of_mean(entry)
    }

    /// The part of that which is due to the cell's mean.
    pub fn misfit_of_mean(&self, entry: &Entry) -> f64 {
        entry.count * self.mean(entry).zip(&entry.mean).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
    }

    /// Moves a level's fitted mean towards the observed one, and matches its count.
    fn improve(&mut self, level: usize, entries: &[&Entry], count: f64) {
        self.match_count(level, entries, count);
        let mut direction = vec![0.0; self.effects.columns()];
        if direction.is_empty() {
            return;
        }
        for entry in entries {
            let share = self.expected(entry) / count;
            axpy(entry.count / count, &entry.mean, &mut direction);
            direction.iter_mut().zip(self.mean(entry)).for_each(|(sum, mean)| *sum -= share * mean);
        }
        // Along the direction, the curvature is its own square plus the variance of the cells' means.
        let (mut first, mut second) = (0.0, 0.0);
        for entry in entries {
            let along: f64 = self.mean(entry).zip(&direction).map(|(mean, d)| mean * d).sum();
            let share = self.expected(entry) / count;
            (first, second) = (first + share * along, second + share * along * along);
        }
        let square = dot(&direction, &direction);
        if square < 1e-18 {
            return;
        }
        let misfit = |model: &Self| entries.iter().map(|entry| model.misfit(entry)).sum::<f64>();
        let (before, mut step) =
            (misfit(self), square / (square + (second - first * first).max(0.0)));
        axpy(step, &direction, self.effects.row_mut(level));
        self.match_count(level, entries, count);
        while misfit(self) > before + 1e-9 && step > 1e-6 {
            step /= 2.0;
            axpy(-step, &direction, self.effects.row_mut(level));
            self.match_count(level, entries, count);
        }
    }

    fn match_count(&mut self, level: usize, entries: &[&Entry], count: f64) {
        let logs = || entries.iter().map(|entry| self.log_expected(entry));
        let largest = logs().fold(f64::NEG_INFINITY, f64::max);
        let total = largest + logs().map(|log| (log - largest).exp()).sum::<f64>().ln();
        self.intercepts[level] += count.ln() - total;
    }
}
