//! The classes of DAGs and of maximal ancestral graphs, as a [`Family`].

use rayon::prelude::*;
use sepset_core::{
    Change, Constraints, Error, Family, Fit, FitOptions, Moments, Move, Needs, Result, Scorer,
    Settings,
};
use sepset_graph::{AncestralGraph, Graph, Mag};

use crate::fit::{self, Data, Maximizer};
use crate::search::{Class, MagScorer, Rules};

/// Gaussian ancestral graph models.
///
/// The class limits only what a search may propose: [`fit`](Family::fit) takes any ancestral graph,
/// maximal or not, and takes a PAG through one of its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ancestral {
    class: Class,
    maximizer: Maximizer,
}

impl Ancestral {
    /// Directed acyclic graphs.
    pub const fn dag() -> Self {
        Self { class: Class::Directed, maximizer: Maximizer::Auto }
    }

    /// Maximal ancestral graphs with directed and bidirected edges.
    pub const fn mag() -> Self {
        Self { class: Class::Confounded, ..Self::dag() }
    }

    /// Maximal ancestral graphs with undirected edges too.
    pub const fn mag_with_selection_bias() -> Self {
        Self { class: Class::Selected, ..Self::dag() }
    }

    /// Chooses how districts are fitted. Default: [`Maximizer::Auto`].
    pub const fn with_maximizer(self, maximizer: Maximizer) -> Self {
        Self { maximizer, ..self }
    }

    pub(crate) fn configured(self, settings: &Settings) -> Result<Self> {
        let class = match (self.class, settings.selection_bias) {
            (class, false) => class,
            (Class::Directed, true) => {
                let remedy = "a DAG has no undirected edges, so use `--class mag`";
                return Err(Error::incompatible("the class `dag`", "selection bias", remedy));
            }
            (_, true) => Class::Selected,
        };
        Ok(Self { class, maximizer: settings.maximizer.parse()? })
    }
}

impl Family for Ancestral {
    fn name(&self) -> &str {
        if self.class == Class::Directed { "dag" } else { "mag" }
    }

    fn fit(&self, moments: &Moments, graph: &Graph, options: FitOptions) -> Result<Fit> {
        fit::fit(&Data::of(moments)?, graph, self.maximizer, options)
    }

    fn scorer<'a>(
        &self,
        moments: &'a Moments,
        constraints: &'a Constraints,
        start: &Graph,
    ) -> Result<Box<dyn Scorer + 'a>> {
        let (data, rules) = (Data::of(moments)?, Rules { class: self.class, constraints });
        let start = rules.admit(AncestralGraph::from_graph_or_pag(start.clone())?.into_graph())?;
        Ok(Box::new(MagScorer::open(data, rules, self.maximizer, &start)?))
    }

    fn smallest_graph(&self, moments: &Moments, constraints: &Constraints) -> Result<Graph> {
        Rules { class: self.class, constraints }.smallest(moments.schema.empty_graph())
    }

    fn largest_graph(&self, moments: &Moments, constraints: &Constraints) -> Result<Graph> {
        Data::check(moments)?;
        Rules { class: self.class, constraints }.largest(moments.schema.empty_graph())
    }

    /// The PAG of a MAG, or the CPDAG of a DAG.
    fn equivalence_class(&self, graph: &Graph) -> Option<Graph> {
        if self.class == Class::Directed
            && let Ok(cpdag) = graph.to_cpdag()
        {
            return Some(cpdag);
        }
        Some(Mag::completing(AncestralGraph::new(graph.clone()).ok()?).to_pag())
    }

    fn test_edges(
        &self,
        moments: &Moments,
        graph: &Graph,
        needs: Needs,
    ) -> Result<Vec<Option<Change>>> {
        let member = AncestralGraph::from_graph_or_pag(graph.clone())?;
        let rules = Rules { class: Class::Selected, constraints: &Constraints::default() };
        let scorer = MagScorer::open(Data::of(moments)?, rules, self.maximizer, &member)?;
        let deletions: Vec<Move> = graph.edges().map(|e| Move::delete(e.from, e.to)).collect();
        Ok(deletions.par_iter().map(|deletion| scorer.evaluate(deletion, needs).ok()).collect())
    }
}
