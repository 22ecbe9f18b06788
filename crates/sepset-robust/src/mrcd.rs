//! The minimum regularised covariance determinant (Boudt, Rousseeuw, Vanduffel and Verdonck 2020):
//! the h observations that minimise det(ρI + (1 − ρ)cS) in standard units.
//!
//! ρ is the least that keeps the condition number of the deterministic starts within a bound.

use sepset_core::random::stream;
use sepset_core::{Calibration, Error, Settings};
use sepset_linalg::{Matrix, SymmetricEigen, add_gram};

use crate::RobustError;
use crate::error::check_coverage;
use crate::method::{Judgement, Method, estimator};
use crate::numeric::order::{center_and_spread, median, spread_out};
use crate::numeric::{Panels, Truncation, map_tasks};
use crate::search::{Subset, deterministic_starts};
use crate::within::Group;

/// Fewer rows than this have no majority to compare one with.
const LEAST_ROWS: f64 = 6.0;

const NO_LIMIT: Calibration = Calibration { has_limit: false, ..Calibration::EXACT };

/// The regularised estimator, for as many variables as rows or more.
///
/// Its deviances have no χ² limit, so it serves outlier reports and searches by a score, and gives
/// no p-values.
///
/// ```
/// use sepset_robust::{Estimator, Matrix, Mrcd, Scatter, Table};
///
/// let wave = |i: usize, j: usize| ((i * 31 + 7) as f64 * (j * 17 + 3) as f64).sin();
/// let data = Matrix::from_fn(20, 50, |i, j| wave(i, j) + if i == 3 { 9.0 } else { 0.0 });
/// let table = Table::continuous((0..50).map(|j| format!("x{j}")), data)?;
/// assert!(Mrcd::default().estimate(&table, Scatter::Pooled)?.set_aside.contains(&3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mrcd {
    /// The share of the rows in the subset, from 0.5 to 1. Default: 0.75.
    pub coverage: f64,
    /// The bound on the condition number, above 1. Beyond five rows for each variable it grows with
    /// the square of their number, so that the estimate is consistent. Default: 50.
    pub condition: f64,
    /// Exclude suspect cells. Default: off.
    pub trim_cells: bool,
    /// The seed of the subsample on which the starts are computed. Default: 1.
    pub seed: u64,
}

impl Default for Mrcd {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}

impl From<&Settings> for Mrcd {
    fn from(&Settings { coverage, trim_cells, seed, .. }: &Settings) -> Self {
        Self { coverage: coverage.unwrap_or(0.75), condition: 50.0, trim_cells, seed }
    }
}

impl Mrcd {
    /// The best subset of `rows`, which stand for `dimension` variables, and the ridge on its covariance.
    fn search<'a>(&self, rows: &'a Panels, dimension: usize) -> (Subset<'a>, f64) {
        let h = (self.coverage * rows.total()).ceil().min(rows.total());
        let sample = rows.sample((4 * dimension).max(1500), &mut stream(self.seed, 0));
        let starts = deterministic_starts(&sample);
        let condition = self.condition * (rows.total() / (5 * dimension) as f64).max(1.0).powi(2);
        let stepped = |start, ridge, steps| {
            let mut subset = Subset::new(rows, h, ridge);
            subset.start_from(start);
            subset.concentrate(steps);
            subset
        };
        let ridge_of = |start| {
            let values = SymmetricEigen::of(&stepped(start, 0.1, 1).sums.scatter()).ok()?.values;
            Some((values.last()? - condition * values.first()?) / ((condition - 1.0) * h))
        };
        let ridge =
            median(&mut map_tasks(starts.len(), |k| ridge_of(&starts[k]).unwrap_or(1.0))).max(1e-9);
        let mut subsets: Vec<_> = map_tasks(starts.len(), |k| stepped(&starts[k], ridge, 50));
        subsets.sort_by(|a, b| a.shape.log_det.total_cmp(&b.shape.log_det));
        (subsets.swap_remove(0), ridge)
    }
}

/// The residuals from the cell medians, each column divided by its spread in the `core` rows.
fn standard_residuals(group: &Group, centers: &Matrix, core: &[usize]) -> Matrix {
    let residual = |row, j| group.values.get(row, j) - centers[(group.cell(row), j)];
    let spread = |j| {
        center_and_spread(spread_out(core.len(), 1000).map(|k| residual(core[k], j)).collect()).1
    };
    let spreads: Vec<f64> = (0..group.dimension()).map(spread).collect();
    // Beyond this a row is as surely an outlier, and would only cost the others their digits.
    Matrix::from_fn(group.len(), spreads.len(), |row, j| {
        (residual(row, j) / spreads[j]).clamp(-1e4, 1e4)
    })
}

/// The rows in coordinates of the space that they span. The ridge is the same in every direction,
/// so distances do not change, and a step costs n³ and not p³.
fn in_own_span(rows: &Matrix) -> Option<Matrix> {
    let mut gram = Matrix::zeros(rows.rows(), rows.rows());
    add_gram(1.0, rows.view().transposed(), &mut gram);
    let SymmetricEigen { values, vectors } = SymmetricEigen::of(&gram).ok()?;
    Some(Matrix::from_fn(rows.rows(), rows.rows(), |row, k| {
        values[k].max(0.0).sqrt() * vectors[(k, row)]
    }))
}

/// The squared distances have no known law, but their cube roots are nearly normal (Wilson and
/// Hilferty). The cut-off is 3.5 standard deviations above their mean, both taken without the
/// plain outliers, and more in small samples, where those are themselves unsure.
fn cutoff(squared: impl Iterator<Item = f64>) -> f64 {
    let mut roots: Vec<f64> = squared.filter(|squared| !squared.is_nan()).map(f64::cbrt).collect();
    let (center, spread) = center_and_spread(roots.clone());
    roots.retain(|&root| root <= center + 3.0 * spread);
    let count = roots.len() as f64;
    let mean = roots.iter().sum::<f64>() / count;
    let variance = roots.iter().map(|root| (root - mean).powi(2)).sum::<f64>() / count;
    (mean + 3.5 * (1.0 + 6.0 / count) * variance.sqrt().max(0.01 * mean)).powi(3).max(1e-9)
}

impl Method for Mrcd {
    fn check(&self) -> Result<(), Error> {
        if !(self.condition > 1.0 && self.condition.is_finite()) {
            let (name, value) = ("the condition number", self.condition);
            return Err(Error::BadSetting { name, value, range: "finite and above 1" });
        }
        check_coverage(self.coverage)
    }

    fn trims_cells(&self) -> bool {
        self.trim_cells
    }

    fn plain_calibration(&self) -> Calibration {
        NO_LIMIT
    }

    fn judge(&self, group: &mut Group, _share: f64) -> Result<Judgement, RobustError> {
        let mut notes = group.leave_out_tied_columns();
        if group.dimension() == 0 {
            return Ok(Judgement { notes, ..Judgement::none(group) });
        }
        let ((core, df), dimension) = (group.core(), group.dimension());
        if df + 1.0 < LEAST_ROWS {
            notes.push("There are too few rows to judge any of them.".to_owned());
            let shrinkage = if df < dimension as f64 { 0.5 } else { 0.0 };
            return Ok(Judgement { notes, shrinkage, ..Judgement::none(group) });
        }
        let centers = group.medians();
        let residuals = standard_residuals(group, &centers, &core);
        let narrow = (dimension > group.len()).then(|| in_own_span(&residuals)).flatten();
        let coordinates = narrow.as_ref().unwrap_or(&residuals);
        let weights = group.values.weights().map(<[f64]>::to_vec);
        let all = Panels::new(group.len(), coordinates.columns(), weights, |row| {
            coordinates.row(row).iter().copied()
        });
        let core_rows = all.select(&core);
        let (subset, ridge) = self.search(&core_rows, dimension);

        // A row in the subset spans a direction of its own. Its distance from the rest is larger.
        let (h, mut squared) = (subset.sums.weight(), Vec::new());
        subset.shape.distances(&all, &mut squared);
        for position in subset.members() {
            let inflated = squared[core[position]] * h / (h - 1.0);
            squared[core[position]] = inflated / (1.0 - inflated / h).max(1e-12);
        }
        let consistency = Truncation::new(dimension, h / core_rows.total()).consistency();
        for (row, squared) in squared.iter_mut().enumerate() {
            *squared =
                if group.counts[group.cell(row)] > 1.0 { *squared / consistency } else { f64::NAN };
        }
        let cutoff = cutoff(core.iter().map(|&row| squared[row]));
        let shrinkage = ridge * consistency / (1.0 + ridge * consistency);
        if shrinkage >= 5e-4 {
            notes.push(format!(
                "The covariance was shrunk towards its diagonal by ρ = {shrinkage:.3}."
            ));
        }
        Ok(Judgement {
            shrinkage,
            calibration: NO_LIMIT,
            notes,
            ..Judgement::new(squared, cutoff, centers)
        })
    }
}

estimator!(Mrcd, "mrcd");
