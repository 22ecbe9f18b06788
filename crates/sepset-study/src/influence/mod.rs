//! Influence: the rows, cells and single values on which a selected graph rests.
//!
//! Each pair of variables has a test: of deleting its edge from the selected graph, or of adding one.
//! Leaving out a row x changes that test's deviance by about −2 log(f₁(x)/f₀(x)), where f₁ and f₀ are
//! the fitted densities with and without the edge. That ratio only ranks candidates. Reported
//! deviances come from refitting, and every reported change of the graph from running the whole
//! pipeline on the changed rows.

mod alter;
mod effects;
mod pairs;
mod removal;
mod results;
mod values;

use sepset_core::{Control, Error, Family, Pipeline, Result, Table};
use sepset_graph::{Edge, Graph};
use std::sync::Arc;

use alter::{Alteration, Data};
use pairs::{Pair, Tester};
pub use results::{
    CellEffect, Flip, GraphChange, Influence, PairInfluence, RowEffect, RowFlip, RowId, Value,
    ValueFlip,
};

use crate::tally;

/// The most pairs of variables that are examined at once: all pairs of 100 variables.
pub const MAX_PAIRS: usize = 4_950;

/// What [`influence`] looks for, and how hard.
#[derive(Clone)]
#[non_exhaustive]
pub struct InfluenceOptions {
    /// The rows and the cells that are listed for each pair, from 1 to 1,000. Default: 3.
    pub listed: usize,
    /// The largest share of the observations that is removed to flip an edge, up to 0.5. Default: 0.1.
    pub largest_share: f64,
    /// If the data have no more distinct rows than this, each is left out of a whole search. It also
    /// scales the other work. Default: from 20 to 1,000, and fewer with more variables and cells.
    pub searches: Option<usize>,
    /// Examine only the pairs that have one of these variables. Default: all pairs.
    pub focus: Vec<String>,
    /// A wider class with the same models, in which to test edges that the pipeline's own class
    /// cannot add, such as all undirected graphs for decomposable ones. Default: none.
    pub test_family: Option<Arc<dyn Family>>,
}

impl Default for InfluenceOptions {
    fn default() -> Self {
        Self { listed: 3, largest_share: 0.1, searches: None, focus: Vec::new(), test_family: None }
    }
}

/// All that the parts of the analysis share.
struct Analysis<'a> {
    data: Data<'a>,
    tester: Tester<'a>,
    pairs: Vec<Pair>,
    /// The edges of the selected graph, or of its equivalence class.
    selected: Vec<Edge>,
    listed: usize,
    searches: usize,
    control: &'a Control,
}

/// Selects a graph, and finds what each of its edges and each missing edge rests on.
///
/// A row with a count stands for that many observations, which are removed one at a time. The cost
/// is linear in the rows.
///
/// ```no_run
/// # fn run(pipeline: &sepset_core::Pipeline, table: &sepset_core::Table) -> sepset_core::Result<()> {
/// let found = sepset_study::influence(pipeline, table, &Default::default())?;
/// for pair in &found.pairs {
///     if let Some(flip) = &pair.flip {
///         println!("{} and {}: {} rows decide", pair.from, pair.to, flip.observations);
///     }
/// }
/// # Ok(()) }
/// ```
///
/// # Errors
/// If an option is out of range, there are more than [`MAX_PAIRS`] pairs, or the selection fails.
pub fn influence(
    pipeline: &Pipeline,
    table: &Table,
    options: &InfluenceOptions,
) -> Result<Influence> {
    let examined = options.pairs(table)?;
    let inner = tally::quiet(pipeline);
    let data = Data::new(&inner, table)?;
    let graph = pipeline.search(&data.estimate)?.graph;
    let family = options.test_family.as_ref().unwrap_or(&pipeline.family);
    let tester = Tester::new(&**family, &*pipeline.criterion, &graph);

    let analysis = Analysis {
        pairs: tester.pairs(&data.estimate, &examined)?,
        selected: tally::identified(pipeline, &graph),
        listed: options.listed,
        searches: options.searches.unwrap_or_else(|| usual_searches(table)),
        control: &pipeline.control,
        data,
        tester,
    };
    analysis.run(&graph, (options.largest_share * table.n()).floor().max(1.0))
}

/// A search costs more with more pairs and more cells. A clock would say how much, but the result
/// must not depend on the machine.
fn usual_searches(table: &Table) -> usize {
    let variables = table.schema().len();
    let cost = variables * variables.saturating_sub(1) / 2 * table.cells().len().min(50);
    (100_000 / cost.max(1)).clamp(20, 1_000)
}

impl InfluenceOptions {
    /// Checks the options, and lists the pairs to examine.
    fn pairs(&self, table: &Table) -> Result<Vec<(usize, usize)>> {
        let bad = |name, value, range| Err(Error::BadSetting { name, value, range });
        if !(1..=1000).contains(&self.listed) {
            return bad("the number of rows to list", self.listed as f64, "between 1 and 1,000");
        }
        if !(self.largest_share > 0.0 && self.largest_share <= 0.5) {
            return bad(
                "the largest share to remove",
                self.largest_share,
                "above 0 and at most 0.5",
            );
        }
        if self.searches == Some(0) {
            return bad("the number of searches", 0.0, "at least 1");
        }
        let schema = table.schema();
        let focus =
            self.focus.iter().map(|name| schema.variable(name)).collect::<Result<Vec<_>, _>>()?;
        let all = (0..schema.len()).flat_map(|a| (a + 1..schema.len()).map(move |b| (a, b)));
        let wanted =
            |(a, b): &(usize, usize)| focus.is_empty() || focus.contains(a) || focus.contains(b);
        let pairs: Vec<_> = all.filter(wanted).take(MAX_PAIRS + 1).collect();
        if pairs.len() > MAX_PAIRS {
            return Err(Error::TooLarge(format!(
                "influence examines at most {MAX_PAIRS} pairs of variables; name the variables of interest with `--focus`"
            )));
        }
        Ok(pairs)
    }
}

impl Analysis<'_> {
    fn run(&self, graph: &Graph, most_removed: f64) -> Result<Influence> {
        let screen = self.screen(most_removed)?;
        let rows = self.single_rows(&screen);
        let cells = self.cell_effects(&screen);
        let flips = self.flips(&screen, &rows, most_removed)?;
        let values = self.value_flips(&screen, &rows)?;

        let describe =
            |(at, ((pair, cells), flip)): (usize, ((&Pair, _), removal::Attempt))| PairInfluence {
                from: graph.name(pair.ends.0).to_owned(),
                to: graph.name(pair.ends.1).to_owned(),
                present: pair.present,
                test: pair.tested.as_ref().map(|tested| tested.change.test()),
                critical_deviance: pair.tested.as_ref().and_then(|tested| tested.critical),
                rows: self.row_effects(&rows.effects[at]),
                cells,
                searched: flip.searched,
                flip: flip.found,
            };
        let pairs = self.pairs.iter().zip(cells).zip(flips).enumerate().map(describe).collect();
        let row_flip = |(row, edges): &(usize, Vec<Edge>)| RowFlip {
            row: self.row_id(*row),
            change: self.change_to(edges),
        };
        let pipeline = self.data.pipeline;
        Ok(Influence {
            estimator: pipeline.estimator.name().to_owned(),
            criterion: pipeline.criterion.name().to_owned(),
            n: self.data.table.n(),
            edges: graph.named_edges(),
            every_row: rows.exhaustive,
            most_removed,
            pairs,
            rows: rows.flips.iter().map(row_flip).collect(),
            values,
            finished: !self.control.is_cancelled(),
        })
    }

    /// Maps in parallel, with progress. After a cancellation the rest of the results are defaults.
    fn each<T: Sync, R: Default + Send>(
        &self,
        unit: &'static str,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let mut results: Vec<R> = items.iter().map(|_| R::default()).collect();
        let run = |at: usize| work(&items[at]);
        tally::run_in_order(self.control, unit, items.len(), run, |at, result| {
            results[at] = result
        });
        results
    }

    /// The graph after an alteration, by the quickest exact way, if it is not the selected one.
    fn search(&self, alteration: &Alteration) -> Option<Vec<Edge>> {
        let edges = tally::select(self.data.pipeline, &self.data.exact(alteration).ok()?).ok()?;
        (edges != self.selected).then_some(edges)
    }

    /// Whether the whole pipeline gives this graph on the altered rows, as [`search`](Self::search) did.
    fn confirms(&self, alteration: &Alteration, edges: &[Edge]) -> bool {
        let search = |moments| tally::select(self.data.pipeline, &moments);
        !self.data.is_additive
            || self
                .data
                .rerun(alteration)
                .map(search)
                .is_ok_and(|found| found.as_deref() == Ok(edges))
    }

    /// What each alteration changes the graph to, where the whole pipeline confirms that.
    fn confirmed_searches(
        &self,
        unit: &'static str,
        alterations: &[Alteration],
    ) -> Vec<Option<Vec<Edge>>> {
        self.each(unit, alterations, |each| {
            self.search(each).filter(|edges| self.confirms(each, edges))
        })
    }

    fn change_to(&self, edges: &[Edge]) -> GraphChange {
        let vertices = self.data.table.schema().empty_graph();
        let only_in = |these: &[Edge], others: &[Edge]| {
            these
                .iter()
                .filter(|edge| !others.contains(edge))
                .map(|&edge| vertices.named(edge))
                .collect()
        };
        GraphChange { lost: only_in(&self.selected, edges), gained: only_in(edges, &self.selected) }
    }

    fn row_id(&self, row: usize) -> RowId {
        let table = self.data.table;
        RowId { row: table.row_number(row), label: table.label(row).map(str::to_owned) }
    }
}

/// The `count` items with the largest keys, largest first. Ties keep their order; NaN comes last.
fn largest<T>(count: usize, items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> f64) -> Vec<T> {
    let keyed = items
        .into_iter()
        .enumerate()
        .map(|(at, item)| (key(&item).max(f64::NEG_INFINITY), at, item));
    let mut keyed: Vec<_> = keyed.collect();
    let order = |a: &(f64, usize, T), b: &(f64, usize, T)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if count < keyed.len() {
        keyed.select_nth_unstable_by(count, order);
        keyed.truncate(count);
    }
    keyed.sort_unstable_by(order);
    let mut items: Vec<T> = keyed.into_iter().map(|(_, _, item)| item).collect();
    items.shrink_to_fit();
    items
}
