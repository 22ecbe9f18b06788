//! Single values that change the graph, as in Section 3 of Kuhnt and Becker.
//!
//! A number is moved to an end of its column's range, and a level to any other level.

use std::collections::{BTreeMap, BTreeSet};

use sepset_core::{Result, Table};

use super::alter::{Alteration, Entry};
use super::effects::{Screen, SingleRows};
use super::pairs::Pair;
use super::{Analysis, Value, ValueFlip, largest};
use crate::rows::Rows;

/// About this many changed rows are ranked by their densities.
const RANKED: usize = 10_000;

/// With many pairs there are fewer, so as to compute about this many densities, but they are always
/// the changes of at least `FEWEST_ROWS`.
const DENSITIES: usize = 2_000_000;
const FEWEST_ROWS: usize = 8;

/// For each pair, this many changes of a number and as many of a level are refitted.
const REFITTED: usize = 6;

/// Of the searches allowed, one in this many goes to single values, up to a limit.
const SEARCH_SHARE: usize = 10;
const MOST_SEARCHES: usize = 120;

/// A change that takes every test less than this part of the way to a flip is searched only where
/// searches are cheap.
const PROMISING: f64 = 0.5;

impl Analysis<'_> {
    pub(super) fn value_flips(&self, screen: &Screen, rows: &SingleRows) -> Result<Vec<ValueFlip>> {
        let (table, estimate) = (self.data.table, &self.data.estimate);
        let entries = self.entries();
        let mut seen = BTreeSet::new();
        let candidates =
            rows.by_danger.iter().chain(&screen.unusual).filter(|&&row| seen.insert(row));
        // Each row comes first as it is, and then with each entry.
        let (block, mut changes) = (entries.len() + 1, Vec::new());
        let ranked = RANKED.min(DENSITIES / self.pairs.len().max(1));
        for &row in candidates.take(ranked.div_ceil(block).max(FEWEST_ROWS)) {
            changes.extend(
                [None]
                    .into_iter()
                    .chain(entries.iter().copied().map(Some))
                    .map(|entry| (row, entry)),
            );
        }
        let mut changed = Rows::of(table, &changes.iter().map(|&(row, _)| row).collect::<Vec<_>>());
        for (at, (_, entry)) in changes.iter().enumerate() {
            entry.inspect(|entry| entry.write(&mut changed, at));
        }
        let changed = changed.into_table()?;
        let selected = self.tester.model(estimate, None)?.log_densities(&changed)?;

        let nominees = self.each("pairs screened", &self.pairs, |pair: &Pair| {
            let Some(support) = self.tester.support(pair, estimate, &changed, &selected) else {
                return Vec::new();
            };
            let best = |of_level: bool| {
                let is_kind = |&at: &usize| {
                    changes[at].1.is_some_and(|entry| matches!(entry, Entry::Level(..)) == of_level)
                };
                largest(REFITTED, (0..changes.len()).filter(is_kind), |&at| {
                    support[at - at % block] - support[at]
                })
            };
            [best(false), best(true)].concat()
        });
        let alteration = |at: usize| Alteration {
            replacement: changes[at].1,
            ..self.data.without(changes[at].0)
        };
        let effects =
            self.measure("values changed", |pair| nominees[pair].clone(), alteration, false);

        // Each pair's best change of each kind comes before any pair's second best.
        let mut priority: BTreeMap<usize, f64> = BTreeMap::new();
        for (pair, effects) in self.pairs.iter().zip(effects) {
            let progress =
                effects.iter().map(|(at, change)| (*at, pair.progress(change.deviance())));
            let mut ahead = [0.0; 2];
            for (at, progress) in largest(usize::MAX, progress, |each| each.1) {
                let ahead =
                    &mut ahead[usize::from(matches!(changes[at].1, Some(Entry::Level(..))))];
                *ahead += 1.0;
                if progress >= PROMISING || rows.exhaustive {
                    let own = progress.min(2.0) / *ahead;
                    priority.entry(at).and_modify(|most| *most = most.max(own)).or_insert(own);
                }
            }
        }
        let count = self.searches.div_ceil(SEARCH_SHARE).min(MOST_SEARCHES);
        let tried: Vec<usize> =
            largest(count, priority, |each| each.1).into_iter().map(|each| each.0).collect();
        let alterations: Vec<Alteration> = tried.iter().map(|&at| alteration(at)).collect();
        let found = self.confirmed_searches("searches with a changed value", &alterations);

        let mut graphs = BTreeSet::new();
        let describe = |(at, edges): (usize, Option<Vec<_>>)| {
            let (edges, (row, entry)) =
                (edges.filter(|edges| graphs.insert(edges.clone()))?, changes[at]);
            let (column, observed, replacement) = describe(table, row, entry?);
            Some(ValueFlip {
                row: self.row_id(row),
                column,
                observed,
                replacement,
                change: self.change_to(&edges),
            })
        };
        Ok(tried.into_iter().zip(found).filter_map(describe).collect())
    }

    /// What a value may be replaced by.
    fn entries(&self) -> Vec<Entry> {
        let (table, schema) = (self.data.table, self.data.table.schema());
        // A robust estimator may set aside a row with an extreme value, and keep one with a milder.
        let quantiles: &[f64] =
            if self.data.is_additive { &[0.0, 1.0] } else { &[0.0, 0.1, 0.9, 1.0] };
        let mut entries = Vec::new();
        for column in 0..schema.continuous().len() {
            let observed = (0..table.rows()).filter(|&row| table.weight(row) > 0.0);
            let mut values: Vec<f64> = observed.map(|row| table.values()[(row, column)]).collect();
            for quantile in quantiles {
                let rank = (quantile * (values.len() - 1) as f64).round() as usize;
                entries.push(Entry::Number(
                    column,
                    *values.select_nth_unstable_by(rank, f64::total_cmp).1,
                ));
            }
        }
        for (position, &variable) in schema.discrete().iter().enumerate() {
            entries.extend(
                (0..schema.levels(variable).len() as u32)
                    .map(|level| Entry::Level(position, level)),
            );
        }
        entries.dedup();
        entries
    }
}

/// The column of an entry, the row's value there, and the entry's.
fn describe(table: &Table, row: usize, entry: Entry) -> (String, Value, Value) {
    let schema = table.schema();
    match entry {
        Entry::Number(column, value) => {
            let name = schema.name(schema.continuous()[column]).to_owned();
            (name, Value::Number(table.values()[(row, column)]), Value::Number(value))
        }
        Entry::Level(position, level) => {
            let variable = schema.discrete()[position];
            let named = |level: u32| Value::Level(schema.levels(variable)[level as usize].clone());
            (schema.name(variable).to_owned(), named(table.levels(row)[position]), named(level))
        }
    }
}
