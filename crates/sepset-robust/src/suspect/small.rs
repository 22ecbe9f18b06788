//! Small cells that carry an edge between two discrete variables on their own.
//!
//! Such a cell holds at most 2.5% of the rows. Taking it out of the sample space lowers the edge's
//! deviance by far more than chance, and what remains can still be tested and is unremarkable. It is
//! a cell of the full table, or of the two variables' own.
//!
//! A real dependence also shows most in some one cell. So unless nearly all of the cell's rows are
//! surplus, the evidence must be plainer on both counts. Rows that strayed into a cell bring their
//! continuous values with them, so it must be plainer still if the rows' mean is the cell's own.

use rayon::prelude::*;
use sepset_core::distribution::chi_squared_log_sf;
use sepset_core::{CellPattern, Moments, SuspectCell};
use sepset_linalg::{Cholesky, Matrix, dot};

use super::additive::{Additive, Entry};

const SMALL: f64 = 0.025;

/// The chance that clean data with no edge show any such cell.
const LEVEL: f64 = 0.002;

/// Without the cell, the edge is no longer needed if its p-value is above this.
const REMAINDER_LEVEL: f64 = 0.005;

/// With this many times the rows that the other cells predict, nearly all are surplus.
const SURPLUS: f64 = 6.5;

/// With fewer, the edge's p-value without the cell must be above this, and the cell's own level is squared.
const PLAIN_REMAINDER_LEVEL: f64 = 0.05;

/// Rows belong in their cell if its predicted mean fits theirs better than the table's by this deviance.
const BELONGING: f64 = 12.0;

/// How many of the worst fitted cells of each kind are tried.
const TRIED: usize = 3;

/// The limit on the cells of all two-way tables together.
const MAX_ENTRIES: usize = 500_000;

/// The suspects, or nothing if the table is past the limit. The `absent` cells are outside the sample space.
pub(super) fn carriers(moments: &Moments, absent: &[CellPattern]) -> Option<Vec<SuspectCell>> {
    let (schema, width) = (&moments.schema, moments.cells.width());
    let mut positions: Vec<usize> = (0..width).collect();
    positions.sort_by_key(|&position| schema.name(schema.discrete()[position]));
    if moments.counts.iter().all(|&count| count > SMALL * moments.n()) {
        return Some(Vec::new());
    }
    let budget = MAX_ENTRIES / (width * (width - 1) / 2);
    if moments.cells.len() > budget || moments.n() < 2.0 * moments.cells.len() as f64 {
        return None;
    }
    let Some(means) = Means::of(moments) else { return Some(Vec::new()) };
    let pairs: Vec<[usize; 2]> = (0..width)
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .map(|(a, b)| [positions[a], positions[b]])
        .collect();
    let of_pair = |&pair| {
        Some(Edge::new(moments, &means, absent, pair, budget)?.carrier(LEVEL / pairs.len() as f64))
    };
    let found: Vec<Option<SuspectCell>> = pairs.par_iter().map(of_pair).collect::<Option<_>>()?;
    let mut suspects: Vec<SuspectCell> = found.into_iter().flatten().collect();
    suspects.sort_by_key(|suspect| suspect.pattern.0.len());
    let mut distinct: Vec<SuspectCell> = Vec::new();
    for suspect in suspects {
        let contains = |known: &SuspectCell| {
            known.pattern.0.iter().all(|pair| suspect.pattern.0.contains(pair))
        };
        if !distinct.iter().any(contains) {
            distinct.push(suspect);
        }
    }
    Some(distinct)
}

/// The means of the occupied cells, about that of the table.
struct Means {
    /// In the metric of the covariance within cells.
    whitened: Matrix,
    /// Their squared lengths in that of the total covariance.
    remoteness: Vec<f64>,
}

impl Means {
    fn of(moments: &Moments) -> Option<Self> {
        let mut whitened = moments.means.clone();
        let mut remoteness = vec![0.0; whitened.rows()];
        if whitened.columns() > 0 {
            let mut covariance = moments.scatter.clone();
            covariance.scale((moments.n() - moments.cells.len() as f64).recip());
            let within = Cholesky::of(&covariance).ok()?;
            let total = Cholesky::of(&moments.covariance()).ok()?;
            whitened.add_outer(-1.0, &vec![1.0; whitened.rows()], &moments.mean());
            for (cell, remoteness) in remoteness.iter_mut().enumerate() {
                let mut mean = whitened.row(cell).to_vec();
                total.whiten(&mut mean);
                *remoteness = dot(&mean, &mean);
                within.whiten(whitened.row_mut(cell));
            }
        }
        Some(Self { whitened, remoteness })
    }

    fn entry(&self, moments: &Moments, levels: [usize; 2], cell: &[u32]) -> Entry {
        let seen = moments.cells.find(cell).map(|cell| {
            (moments.counts[cell], self.whitened.row(cell).to_vec(), self.remoteness[cell])
        });
        let (count, mean, remoteness) = seen.unwrap_or_default();
        Entry { levels, count, mean, misfit_as_strays: count * remoteness }
    }
}

/// The two-way table at one combination of the other discrete variables.
struct Stratum {
    /// The levels of one of its cells in the full table.
    cell: Vec<u32>,
    /// The level for which each of its rows, and then each of its columns, stands.
    labels: Vec<u32>,
    entries: Vec<Entry>,
    dimension: usize,
}

impl Stratum {
    fn labels_of(&self, entry: &Entry) -> [u32; 2] {
        entry.levels.map(|level| self.labels[level])
    }

    fn fit(&self, without: Option<[u32; 2]>) -> Additive {
        let entries: Vec<&Entry> =
            self.entries.iter().filter(|entry| Some(self.labels_of(entry)) != without).collect();
        Additive::fit(&entries, self.labels.len(), self.dimension)
    }
}

/// A cell of the two variables, in one stratum or in all.
#[derive(Clone, Copy)]
struct Candidate {
    labels: [u32; 2],
    stratum: Option<usize>,
    count: f64,
    misfit: f64,
}

/// What leaving a candidate out of the sample space shows.
#[derive(Default)]
struct Share {
    /// Its part of the edge's deviance and degrees of freedom.
    deviance: f64,
    df: f64,
    /// The count that the other cells predict.
    expected: f64,
    /// How much better the mean that they predict fits its rows than the table's does.
    belonging: f64,
}

/// The test of one edge.
struct Edge<'a> {
    moments: &'a Moments,
    pair: [usize; 2],
    strata: Vec<(Stratum, Additive)>,
}

impl<'a> Edge<'a> {
    fn new(
        moments: &'a Moments,
        means: &Means,
        absent: &[CellPattern],
        pair: [usize; 2],
        mut budget: usize,
    ) -> Option<Self> {
        let others: Vec<usize> =
            (0..moments.cells.width()).filter(|position| !pair.contains(position)).collect();
        let (margin, falls_in) = moments.cells.margin(&others);
        let mut members = vec![Vec::new(); margin.len()];
        falls_in
            .iter()
            .enumerate()
            .for_each(|(cell, &stratum)| members[stratum].push(moments.cells.get(cell)));
        let mut strata = Vec::new();
        for cells in members {
            let [rows, columns] = pair.map(|position| {
                let mut levels: Vec<u32> = cells.iter().map(|cell| cell[position]).collect();
                levels.sort_unstable();
                levels.dedup();
                levels
            });
            budget = budget.checked_sub(rows.len() * columns.len())?;
            let (mut cell, mut entries) = (cells[0].to_vec(), Vec::new());
            for (i, j) in (0..rows.len()).flat_map(|i| (0..columns.len()).map(move |j| (i, j))) {
                (cell[pair[0]], cell[pair[1]]) = (rows[i], columns[j]);
                if !absent.iter().any(|pattern| pattern.matches(&moments.schema, &cell)) {
                    entries.push(means.entry(moments, [i, rows.len() + j], &cell));
                }
            }
            let stratum = Stratum {
                cell,
                labels: [rows, columns].concat(),
                entries,
                dimension: means.whitened.columns(),
            };
            let fit = stratum.fit(None);
            strata.push((stratum, fit));
        }
        Some(Self { moments, pair, strata })
    }

    /// The small cells of the full table, and those of the two variables' own if that is another.
    fn candidates(&self) -> [Vec<Candidate>; 2] {
        let mut full = Vec::new();
        for (index, (stratum, fit)) in self.strata.iter().enumerate() {
            full.extend(stratum.entries.iter().filter(|entry| entry.count > 0.0).map(|entry| {
                Candidate {
                    labels: stratum.labels_of(entry),
                    stratum: Some(index),
                    count: entry.count,
                    misfit: fit.misfit(entry),
                }
            }));
        }
        full.sort_by_key(|candidate| candidate.labels);
        let pooled = |cells: &[Candidate]| Candidate {
            stratum: None,
            count: cells.iter().map(|cell| cell.count).sum(),
            misfit: cells.iter().map(|cell| cell.misfit).sum(),
            ..cells[0]
        };
        let margin = full
            .chunk_by(|a, b| a.labels == b.labels)
            .filter(|cells| cells.len() > 1)
            .map(pooled)
            .collect();
        let most = SMALL * self.moments.n();
        [full, margin].map(|mut kind: Vec<Candidate>| {
            kind.retain(|candidate| candidate.count <= most);
            kind.sort_by(|a, b| b.misfit.total_cmp(&a.misfit));
            kind
        })
    }

    /// The cell that carries the edge, if there is one at this level.
    fn carrier(&self, level: f64) -> Option<SuspectCell> {
        let (deviance, df) = self
            .strata
            .iter()
            .fold((0.0, 0.0), |sum, (_, fit)| (sum.0 + fit.deviance, sum.1 + fit.df));
        let candidates = self.candidates();
        let bound = (level / candidates.iter().map(Vec::len).sum::<usize>() as f64).ln();
        if chi_squared_log_sf(deviance, 1.0) > bound {
            return None;
        }
        let judge = |candidate: &Candidate| {
            let Share { deviance: own_deviance, df: own_df, expected, belonging } =
                self.share_of(candidate);
            let own = chi_squared_log_sf(own_deviance, own_df);
            let rest = chi_squared_log_sf((deviance - own_deviance).max(0.0), df - own_df).exp();
            let (power, remainder_level) = if belonging > BELONGING {
                (3.0, PLAIN_REMAINDER_LEVEL)
            } else if candidate.count < SURPLUS * expected {
                (2.0, PLAIN_REMAINDER_LEVEL)
            } else {
                (1.0, REMAINDER_LEVEL)
            };
            // Stray rows cannot explain a cell that lacks rows.
            let carries =
                own < power * bound && rest > remainder_level && candidate.count >= expected / 2.0;
            (carries && own_df > 0.0 && df > own_df).then_some((own, rest, expected, *candidate))
        };
        let tried = candidates.iter().flat_map(|kind| kind.iter().take(TRIED));
        let (_, rest, expected, candidate) =
            tried.filter_map(judge).min_by(|a, b| a.0.total_cmp(&b.0))?;

        let schema = &self.moments.schema;
        let variables = self.pair.map(|position| schema.discrete()[position]);
        let mut levels: Vec<(usize, u32)> = variables.into_iter().zip(candidate.labels).collect();
        if let Some(index) = candidate.stratum {
            let stratum = CellPattern::of_cell(schema, &self.strata[index].0.cell).0;
            levels
                .extend(stratum.into_iter().filter(|(variable, _)| !variables.contains(variable)));
        }
        levels.sort_unstable();
        let [first, second] = variables.map(|variable| schema.name(variable));
        let reason = format!(
            "the edge between `{first}` and `{second}` rests on it alone (p = {rest:.2} without it); \
             the other cells predict {expected:.1} rows"
        );
        Some(super::suspect(schema, CellPattern(levels), reason))
    }

    fn share_of(&self, candidate: &Candidate) -> Share {
        let strata =
            candidate.stratum.map_or(&self.strata[..], |index| &self.strata[index..=index]);
        let mut share = Share::default();
        for (stratum, fit) in strata {
            if let Some(entry) =
                stratum.entries.iter().find(|entry| stratum.labels_of(entry) == candidate.labels)
            {
                let without = stratum.fit(Some(candidate.labels));
                share.deviance += fit.deviance - without.deviance;
                share.df += fit.df - without.df;
                share.expected += without.expected(entry);
                share.belonging += entry.misfit_as_strays - without.misfit_of_mean(entry);
            }
        }
        Share { deviance: share.deviance.max(0.0), ..share }
    }
}
