//! Running a study.

use std::sync::Arc;

use rand::Rng;
use sepset_core::random::stream;
use sepset_core::{Control, Model, Moments, Registry, Scatter, Table};
use sepset_graph::{Edge, Graph};

use super::resolve::{Combination, combinations, parse_edges, true_graph};
use super::scheme::{Amount, Situation};
use super::{NamedShare, Outcome, Scheme, Study, StudyResults, Sweep};
use crate::StudyError;
use crate::tally::{self, Selected, Share, Tally};

/// The most values in one sample, and the most lines of results.
const MAX_VALUES: usize = 100_000_000;
const MAX_OUTCOMES: usize = 20_000;

/// A study with its names resolved.
struct Plan<'a> {
    study: &'a Study,
    model: Arc<dyn Model>,
    truth: Option<Graph>,
    graphs: Vec<Graph>,
    /// The situations of each contamination, by amount and then magnitude.
    situations: Vec<Vec<Vec<Situation>>>,
    /// Each search under each estimator.
    methods: Vec<Combination>,
}

#[derive(Clone, Default)]
struct Counts {
    selected: Tally,
    unchanged: usize,
}

impl Study {
    /// Runs the replicates in parallel. After a cancellation it reports those that had ended.
    ///
    /// # Errors
    /// If a name is unknown, a setting is out of range, or the model cannot be loaded or sampled.
    /// A sample that an estimator or search cannot handle is counted as a failure.
    pub fn run(&self, registry: &Registry, control: &Control) -> Result<StudyResults, StudyError> {
        let plan = Plan::new(self, registry, control)?;
        let block = plan.methods.len() * plan.each_situation().count();
        let mut counts = vec![Counts::default(); self.sizes.len() * block];
        let (tasks, mut done, mut fault) = (self.sizes.len() * self.replicates, 0, None);
        // Sizes take turns, so that a cancelled study has some of each.
        let size_of = |task: usize| task % self.sizes.len();
        let run = |task| plan.replicate(self.sizes[size_of(task)], task / self.sizes.len());
        tally::run_in_order(control, "replicates", tasks, run, |task, found| match found {
            Ok(found) => {
                done += 1;
                for (counts, (selected, unchanged)) in
                    counts[size_of(task) * block..].iter_mut().zip(found)
                {
                    counts.selected.add(selected);
                    counts.unchanged += usize::from(unchanged);
                }
            }
            Err(error) => _ = fault.get_or_insert(error),
        });
        match fault {
            Some(error) => Err(error.into()),
            None => Ok(plan.results(&counts, done == tasks)),
        }
    }
}

impl<'a> Plan<'a> {
    fn new(study: &'a Study, registry: &Registry, control: &Control) -> Result<Self, StudyError> {
        tally::check_replicates("the number of replicates", study.replicates)
            .map_err(|error| StudyError::invalid("`replicates`", error))?;
        let model = registry.load_model(&study.model)?;
        let schema = model.schema();
        let largest = MAX_VALUES / schema.len().max(1);
        if study.sizes.is_empty() || !study.sizes.iter().all(|size| (2..=largest).contains(size)) {
            return Err(StudyError::invalid(
                "`sizes`",
                format!("list numbers from 2 to {largest}"),
            ));
        }
        let mut situations = Vec::new();
        for contamination in &study.contaminations {
            let label = contamination.label();
            if study.contaminations.iter().filter(|other| other.label() == label).count() > 1 {
                let reason = "it occurs twice; give each its own `name`";
                return Err(StudyError::invalid(format!("contamination `{label}`"), reason));
            }
            situations.push(contamination.situations(schema)?);
        }
        if situations.is_empty() {
            situations.push(vec![vec![Situation::clean()]]);
        }
        let vertices = schema.empty_graph();
        let named = |each: &super::NamedGraph| {
            parse_edges(&each.edges, vertices, &format!("graph `{}`", each.name))
        };
        let plan = Self {
            truth: true_graph(study, &*model)?,
            graphs: study.graphs.iter().map(named).collect::<Result<_, _>>()?,
            methods: combinations(study, registry, control)?,
            study,
            model,
            situations,
        };
        plan.check_sizes()?;
        Ok(plan)
    }

    fn check_sizes(&self) -> Result<(), StudyError> {
        let sizes = &self.study.sizes;
        if sizes.len() * self.methods.len() * self.each_situation().count() > MAX_OUTCOMES {
            let reason = format!("it has more than {MAX_OUTCOMES} combinations; split it");
            return Err(StudyError::invalid("the study", reason));
        }
        for situation in self.each_situation() {
            if let Amount::Rows(rows) = situation.amount
                && let Some(size) = sizes.iter().find(|&&size| size < rows)
            {
                let part = format!("contamination `{}`", situation.name);
                return Err(StudyError::invalid(
                    part,
                    format!("a sample of {size} has no {rows} rows"),
                ));
            }
        }
        Ok(())
    }

    fn each_situation(&self) -> impl Iterator<Item = &Situation> {
        self.situations.iter().flatten().flatten()
    }

    /// What each method selects in each situation, and whether that is what it selects when clean.
    fn replicate(
        &self,
        size: usize,
        replicate: usize,
    ) -> sepset_core::Result<Vec<(Selected, bool)>> {
        // A sample depends on its size and number alone, so adding to a study changes no result.
        let mut random = stream(self.study.seed, (size as u64) << 32 | replicate as u64);
        let clean = self.model.sample(size, random.next_u64())?;
        let (moments, seed) = (Moments::of(&clean, Scatter::Pooled), random.next_u64());
        let baseline = self.select_each(&clean);
        let mut found = vec![Vec::new(); self.methods.len()];
        for situation in self.each_situation() {
            let selected = match situation.scheme {
                Scheme::Clean => baseline.clone(),
                _ => self.select_each(&situation.apply(&clean, &moments, &mut stream(seed, 0))?),
            };
            for (method, selected) in selected.into_iter().enumerate() {
                let unchanged = selected.is_ok() && selected == baseline[method];
                found[method].push((selected, unchanged));
            }
        }
        Ok(found.into_iter().flatten().collect())
    }

    /// Runs each estimator once, however many searches use it.
    fn select_each(&self, table: &Table) -> Vec<Selected> {
        let mut estimates = Vec::new();
        let select = |Combination { pipeline, .. }: &Combination| {
            let key = (Arc::as_ptr(&pipeline.estimator).addr(), pipeline.family.scatter());
            let at = estimates.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                estimates.push((key, pipeline.moments(table).map_err(|error| error.to_string())));
                estimates.len() - 1
            });
            tally::select(pipeline, estimates[at].1.as_ref().map_err(String::clone)?)
        };
        self.methods.iter().map(select).collect()
    }

    fn results(&self, counts: &[Counts], finished: bool) -> StudyResults {
        let (study, schema) = (self.study, self.model.schema());
        let (mut counts, mut outcomes) = (counts.iter(), Vec::new());
        for (&size, method) in
            study.sizes.iter().flat_map(|size| self.methods.iter().map(move |each| (size, each)))
        {
            let identified = |graph: &Graph| tally::identified(&method.pipeline, graph);
            let truth = self.truth.as_ref().map(identified);
            let graphs: Vec<Vec<Edge>> = self.graphs.iter().map(identified).collect();
            for (situation, Counts { selected, unchanged }) in
                self.each_situation().zip(&mut counts)
            {
                let named = study.graphs.iter().zip(&graphs).map(|(graph, edges)| NamedShare {
                    name: graph.name.clone(),
                    selected: selected.share(edges),
                    published_percent: graph.published.get(&situation.name).copied(),
                });
                let magnitude =
                    situation.scheme.magnitude().map(|name| (name, situation.magnitude));
                outcomes.push(Outcome {
                    size,
                    search: method.search.clone(),
                    estimator: method.estimator.clone(),
                    contamination: situation.name.clone(),
                    situation: situation.describe(schema),
                    settings: magnitude.into_iter().chain(situation.amount.setting()).collect(),
                    true_graph: truth.as_ref().map(|edges| selected.share(edges)),
                    unchanged: Share::of(*unchanged, selected.searches),
                    named_graphs: named.collect(),
                    frequencies: selected
                        .frequencies(schema.empty_graph(), truth.as_deref().unwrap_or_default()),
                });
            }
        }
        StudyResults {
            title: study.title.clone(),
            notes: study.notes.clone(),
            seed: study.seed,
            replicates: study.replicates,
            finished,
            true_edges: self.truth.as_ref().map(Graph::named_edges),
            sweeps: self.sweeps(&outcomes),
            outcomes,
        }
    }

    fn sweeps(&self, outcomes: &[Outcome]) -> Vec<Sweep> {
        let (block, mut start) = (self.each_situation().count(), 0);
        let sweep = |situations: &Vec<Vec<Situation>>| {
            let own = start..start + situations.len() * situations[0].len();
            start = own.end;
            Sweep::of(situations, outcomes.chunks(block).map(|block| &block[own.clone()]))
        };
        self.situations.iter().filter_map(sweep).collect()
    }
}
