//! Counting the graphs that repeated searches select.
//!
//! A share p of m searches has the Monte Carlo standard error √(p(1 − p)/m).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use sepset_core::{Control, Error, Moments, Pipeline, Result};
use sepset_graph::{Edge, Graph, NamedEdge};
use serde::Serialize;

/// The most replicates or resamples that are accepted.
pub const MAX_REPLICATES: usize = 1_000_000;

/// The graphs that are listed, of those that were selected.
const LISTED_GRAPHS: usize = 20;

/// Replicates are counted after each batch of this many, so that their graphs need not all be kept.
const BATCH: usize = 1024;

/// How often something happened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    /// The number of times.
    pub count: usize,
    /// That as a share of the searches.
    pub share: f64,
    /// The Monte Carlo standard error of the share.
    pub standard_error: f64,
}

impl Share {
    /// `count` times out of `total`.
    pub fn of(count: usize, total: usize) -> Self {
        let total = total.max(1) as f64;
        let share = count as f64 / total;
        Self { count, share, standard_error: (share * (1.0 - share) / total).sqrt() }
    }
}

/// How often a graph was selected.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GraphShare {
    /// Its edges.
    pub edges: Vec<NamedEdge>,
    /// How often.
    #[serde(flatten)]
    pub selected: Share,
}

/// How often two variables were joined.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeShare {
    /// One variable.
    pub from: String,
    /// The other.
    pub to: String,
    /// Their edge in the graph that is compared with, written from `from`.
    pub reference: Option<&'static str>,
    /// How often they were joined by any edge.
    #[serde(flatten)]
    pub joined: Share,
    /// How often by each type of edge, written from `from`, such as `<-o`.
    pub types: BTreeMap<&'static str, Share>,
}

/// What a number of searches selected. In a family with equivalence classes, the graphs are those.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Frequencies {
    /// The number of searches, which all shares are of.
    pub searches: usize,
    /// Those that gave an error, and so selected nothing.
    pub failures: usize,
    /// The first such error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_failure: Option<String>,
    /// The number of different graphs.
    pub distinct_graphs: usize,
    /// The twenty commonest graphs, commonest first.
    pub graphs: Vec<GraphShare>,
    /// Each pair that was ever joined, or is joined in the graph that is compared with.
    pub edges: Vec<EdgeShare>,
}

/// The edges of a selected graph or its equivalence class, or why there is none.
pub(crate) type Selected = std::result::Result<Vec<Edge>, String>;

/// What can be known of a graph: its equivalence class if it has one.
pub(crate) fn identified(pipeline: &Pipeline, graph: &Graph) -> Vec<Edge> {
    pipeline.family.equivalence_class(graph).as_ref().unwrap_or(graph).edges().collect()
}

pub(crate) fn select(pipeline: &Pipeline, moments: &Moments) -> Selected {
    let outcome = pipeline.search(moments).map_err(|error| error.to_string())?;
    Ok(identified(pipeline, &outcome.graph))
}

/// The same pipeline, reporting no progress of its own.
pub(crate) fn quiet(pipeline: &Pipeline) -> Pipeline {
    let mut quiet = pipeline.clone();
    quiet.control = pipeline.control.quiet();
    quiet
}

pub(crate) fn check_replicates(name: &'static str, count: usize) -> Result<()> {
    if (1..=MAX_REPLICATES).contains(&count) {
        return Ok(());
    }
    Err(Error::BadSetting { name, value: count as f64, range: "between 1 and 1,000,000" })
}

/// Runs tasks in parallel, and hands their results to `take` in order. After a cancellation, tasks
/// that had not ended are left out.
pub(crate) fn run_in_order<T: Send>(
    control: &Control,
    unit: &'static str,
    tasks: usize,
    run: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T),
) {
    let done = std::sync::atomic::AtomicUsize::new(0);
    let attempt = |task: usize| {
        let result = (!control.is_cancelled()).then(|| run(task))?;
        let before = done.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        control.report(unit, before + 1, Some(tasks));
        (!control.is_cancelled()).then_some((task, result))
    };
    for start in (0..tasks).step_by(BATCH) {
        let batch = (start..tasks.min(start + BATCH)).into_par_iter().with_max_len(1);
        let results: Vec<_> = batch.filter_map(attempt).collect();
        results.into_iter().for_each(|(task, result)| take(task, result));
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub searches: usize,
    failures: usize,
    first_failure: Option<String>,
    graphs: BTreeMap<Vec<Edge>, usize>,
}

impl Tally {
    pub fn add(&mut self, selected: Selected) {
        self.searches += 1;
        match selected {
            Ok(edges) => *self.graphs.entry(edges).or_default() += 1,
            Err(message) => {
                self.failures += 1;
                self.first_failure.get_or_insert(message);
            }
        }
    }

    pub fn share(&self, edges: &[Edge]) -> Share {
        Share::of(self.graphs.get(edges).copied().unwrap_or(0), self.searches)
    }

    /// Names the vertices as `vertices` does, and sets the edges beside those of `reference`.
    pub fn frequencies(&self, vertices: &Graph, reference: &[Edge]) -> Frequencies {
        let from_lower = |edge: Edge| if edge.from < edge.to { edge } else { edge.reversed() };
        let mut pairs: BTreeMap<_, BTreeMap<&str, usize>> =
            reference.iter().map(|edge| (edge.pair(), BTreeMap::new())).collect();
        for (edges, count) in &self.graphs {
            for &edge in edges {
                *pairs
                    .entry(edge.pair())
                    .or_default()
                    .entry(from_lower(edge).symbol())
                    .or_default() += count;
            }
        }
        let share = |count| Share::of(count, self.searches);
        let reference = vertices.with_edges(reference.iter().copied());
        let edges = pairs.into_iter().map(|((a, b), types)| EdgeShare {
            from: vertices.name(a).to_owned(),
            to: vertices.name(b).to_owned(),
            reference: reference.edge(a, b).map(Edge::symbol),
            joined: share(types.values().sum()),
            types: types.into_iter().map(|(symbol, count)| (symbol, share(count))).collect(),
        });
        let mut graphs: Vec<_> = self.graphs.iter().collect();
        graphs.sort_by_key(|&(_, &count)| Reverse(count));
        let graphs = graphs.into_iter().take(LISTED_GRAPHS).map(|(edges, &count)| GraphShare {
            edges: edges.iter().map(|&edge| vertices.named(edge)).collect(),
            selected: share(count),
        });
        Frequencies {
            searches: self.searches,
            failures: self.failures,
            first_failure: self.first_failure.clone(),
            distinct_graphs: self.graphs.len(),
            graphs: graphs.collect(),
            edges: edges.collect(),
        }
    }
}
