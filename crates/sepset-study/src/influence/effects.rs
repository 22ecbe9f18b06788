//! Leaving out one observation, or one cell.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sepset_core::{Change, Result};
use sepset_graph::Edge;

use super::alter::Alteration;
use super::pairs::Pair;
use super::{Analysis, CellEffect, RowEffect, largest};

/// Screening passes on this many more rows or cells than are listed, for each pair.
const SPARE: usize = 16;

/// Where not every row can be, this many are left out of a whole search.
const SEARCHED_ROWS: usize = 40;

/// What one pass of densities over the rows says about a pair.
#[derive(Default)]
pub(super) struct Ranking {
    /// The distinct rows and the cells that seem to move its test most.
    rows: Vec<usize>,
    cells: Vec<usize>,
    /// The rows that support it most, best first, which may include identical ones.
    pub supporters: Vec<usize>,
}

pub(super) struct Screen {
    pub rankings: Vec<Ranking>,
    /// The first of each set of identical rows.
    distinct: Vec<usize>,
    /// The least likely distinct rows, for which the ratio of densities is a poor guide.
    pub unusual: Vec<usize>,
}

/// For each pair, the rows or cells that were left out and its test without each.
pub(super) type Effects = Vec<Vec<(usize, Change)>>;

pub(super) struct SingleRows {
    /// Whether every distinct row was left out.
    pub exhaustive: bool,
    /// Those that were, nearest to flipping some pair first.
    pub by_danger: Vec<usize>,
    /// The largest effects.
    pub effects: Effects,
    /// The row that takes each pair furthest towards flipping.
    pub strongest: Vec<Option<usize>>,
    /// The rows without which the search selects another graph, and that graph.
    pub flips: Vec<(usize, Vec<Edge>)>,
}

impl Analysis<'_> {
    pub(super) fn screen(&self, most_removed: f64) -> Result<Screen> {
        let (table, estimate) = (self.data.table, &self.data.estimate);
        let mut seen = FxHashSet::default();
        let is_new = |&row: &usize| {
            let bits: Vec<u64> =
                table.values().row(row).iter().map(|value| value.to_bits()).collect();
            table.weight(row) > 0.0 && seen.insert((table.cell_of_row()[row], bits))
        };
        let distinct: Vec<usize> = (0..table.rows()).filter(is_new).collect();
        let is_kept = |row: &usize| self.data.is_kept[*row];
        let kept_distinct = || distinct.iter().copied().filter(is_kept);
        let selected = self.tester.model(estimate, None)?.log_densities(table)?;
        let shortlist = self.listed + SPARE;

        let rank = |pair: &Pair| {
            let Some(support) = self.tester.support(pair, estimate, table, &selected) else {
                return Ranking::default();
            };
            let kept = || (0..table.rows()).filter(is_kept);
            let mut of_cell = vec![0.0; table.cells().len()];
            kept().for_each(|row| {
                of_cell[table.cell_of_row()[row] as usize] += table.weight(row) * support[row]
            });
            Ranking {
                rows: largest(shortlist, kept_distinct(), |&row| support[row].abs()),
                cells: largest(shortlist, 0..of_cell.len(), |&cell| of_cell[cell].abs()),
                supporters: largest(super::removal::pool(most_removed), kept(), |&row| {
                    support[row]
                }),
            }
        };
        let rankings = self.each("pairs screened", &self.pairs, rank);
        let unusual = largest(2 * SPARE, kept_distinct(), |&row| -selected[row]);
        Ok(Screen { rankings, distinct, unusual })
    }

    pub(super) fn single_rows(&self, screen: &Screen) -> SingleRows {
        let exhaustive = screen.distinct.len() <= self.searches;
        let candidates = |pair: usize| match exhaustive {
            true => screen.distinct.clone(),
            false => [&screen.rankings[pair].rows[..], &screen.unusual].concat(),
        };
        let without = |row: usize| self.data.without(row);
        let effects = self.measure("rows left out", candidates, without, exhaustive);

        let mut danger: BTreeMap<usize, f64> = BTreeMap::new();
        if exhaustive {
            danger.extend(screen.distinct.iter().map(|&row| (row, 0.0)));
        }
        let mut strongest = Vec::new();
        for (pair, effects) in self.pairs.iter().zip(&effects) {
            let progress =
                || effects.iter().map(|(row, change)| (*row, pair.progress(change.deviance())));
            for (row, progress) in progress() {
                danger.entry(row).and_modify(|most| *most = most.max(progress)).or_insert(progress);
            }
            strongest.push(largest(1, progress(), |each| each.1).pop().map(|(row, _)| row));
        }
        let by_danger: Vec<usize> =
            largest(usize::MAX, danger, |each| each.1).into_iter().map(|each| each.0).collect();

        let mut searched = by_danger.clone();
        searched.truncate(if exhaustive { usize::MAX } else { SEARCHED_ROWS.min(self.searches) });
        searched.sort_unstable();
        let alterations: Vec<Alteration> = searched.iter().map(|&row| without(row)).collect();
        let found = self.confirmed_searches("searches without a row", &alterations);
        let flips = searched
            .into_iter()
            .zip(found)
            .filter_map(|(row, edges)| Some((row, edges?)))
            .collect();
        let effects = self.keep_largest(effects, without, exhaustive);
        SingleRows { exhaustive, by_danger, effects, strongest, flips }
    }

    pub(super) fn row_effects(&self, effects: &[(usize, Change)]) -> Vec<RowEffect> {
        effects
            .iter()
            .map(|(row, change)| RowEffect { row: self.row_id(*row), test: change.test() })
            .collect()
    }

    pub(super) fn cell_effects(&self, screen: &Screen) -> Vec<Vec<CellEffect>> {
        let table = self.data.table;
        let mut members = vec![Vec::new(); table.cells().len()];
        for row in (0..table.rows()).filter(|&row| table.weight(row) > 0.0) {
            members[table.cell_of_row()[row] as usize].push((row, table.weight(row)));
        }
        let exhaustive = members.len() <= self.searches;
        let candidates = |pair: usize| {
            let mut cells = match exhaustive {
                true => (0..members.len()).collect(),
                false => screen.rankings[pair].cells.clone(),
            };
            cells.retain(|&cell| members.len() > 1 && !members[cell].is_empty());
            cells
        };
        let without =
            |cell: usize| Alteration { removed: members[cell].clone(), replacement: None };
        let effects = self.measure("cells left out", candidates, without, false);
        let describe = |(cell, change): (usize, Change)| CellEffect {
            cell: table.schema().describe_cell(table.cells().get(cell)),
            count: members[cell].iter().map(|(_, weight)| weight).sum(),
            test: change.test(),
        };
        let largest = self.keep_largest(effects, without, false);
        largest.into_iter().map(|effects| effects.into_iter().map(describe).collect()).collect()
    }

    /// Retests each pair after the alteration of each of its candidates. An alteration that several
    /// pairs share is made once.
    pub(super) fn measure(
        &self,
        unit: &'static str,
        candidates: impl Fn(usize) -> Vec<usize>,
        alteration: impl Fn(usize) -> Alteration + Sync,
        exactly: bool,
    ) -> Effects {
        let mut jobs: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for pair in (0..self.pairs.len()).filter(|&pair| self.pairs[pair].tested.is_some()) {
            candidates(pair)
                .into_iter()
                .for_each(|candidate| jobs.entry(candidate).or_default().push(pair));
        }
        jobs.values_mut().for_each(Vec::dedup);
        let jobs: Vec<_> = jobs.into_iter().collect();
        let changes = self.each(unit, &jobs, |(candidate, pairs)| {
            let alteration = alteration(*candidate);
            let moments =
                if exactly { self.data.exact(&alteration) } else { self.data.quick(&alteration) };
            self.tester.retest(moments, pairs.iter().map(|&pair| &self.pairs[pair]))
        });
        let mut effects = vec![Vec::new(); self.pairs.len()];
        for ((candidate, pairs), changes) in jobs.iter().zip(changes) {
            for (&pair, change) in pairs.iter().zip(changes) {
                effects[pair].extend(change.map(|change| (*candidate, change)));
            }
        }
        effects
    }

    /// The effects to be listed, measured again by the estimator itself unless they are exact.
    fn keep_largest(
        &self,
        effects: Effects,
        alteration: impl Fn(usize) -> Alteration + Sync,
        exact: bool,
    ) -> Effects {
        let keep = |(pair, effects): (&Pair, Vec<(usize, Change)>)| {
            let observed = pair.tested.as_ref().map_or(0.0, |tested| tested.change.deviance());
            largest(self.listed, effects, |(_, change)| (change.deviance() - observed).abs())
        };
        let kept: Effects = self.pairs.iter().zip(effects).map(keep).collect();
        if exact || self.data.is_additive {
            return kept;
        }
        let candidates = |pair: usize| kept[pair].iter().map(|(candidate, _)| *candidate).collect();
        let effects = self.measure("estimates", candidates, alteration, true);
        self.pairs.iter().zip(effects).map(keep).collect()
    }
}
