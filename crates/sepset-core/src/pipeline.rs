//! One estimator, family, criterion and strategy, run together.

use std::sync::Arc;

use sepset_graph::Graph;

use crate::{
    Control, Criterion, Error, Estimator, Family, Fit, FitOptions, Knowledge, Moments, Outcome,
    Result, Search, Strategy, Table,
};

/// A whole model selection. Replace any field to swap that part.
#[derive(Clone)]
#[non_exhaustive]
pub struct Pipeline {
    /// Turns rows into moments.
    pub estimator: Arc<dyn Estimator>,
    /// The class of models.
    pub family: Arc<dyn Family>,
    /// The judge of moves.
    pub criterion: Arc<dyn Criterion>,
    /// The walk through the models.
    pub strategy: Arc<dyn Strategy>,
    /// The graph to start from, matched to the variables by name. Default: the strategy's own.
    pub start: Option<Graph>,
    /// Background knowledge. Default: none.
    pub knowledge: Knowledge,
    /// What the final fit reports. Default: the least.
    pub fit_options: FitOptions,
    /// The seed of the strategy's random choices. Default: 0.
    pub seed: u64,
    /// Progress and cancellation.
    pub control: Control,
}

/// A selected model, and how it was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection {
    /// The fit of the selected graph.
    pub fit: Fit,
    /// The graph's equivalence class, in a family that has them.
    pub equivalence_class: Option<Graph>,
    /// The search.
    pub outcome: Outcome,
}

impl Pipeline {
    /// Joins the four parts.
    pub fn new(
        estimator: Arc<dyn Estimator>,
        family: Arc<dyn Family>,
        criterion: Arc<dyn Criterion>,
        strategy: Arc<dyn Strategy>,
    ) -> Self {
        Self {
            estimator,
            family,
            criterion,
            strategy,
            start: None,
            knowledge: Knowledge::default(),
            fit_options: FitOptions::default(),
            seed: 0,
            control: Control::default(),
        }
    }

    /// The same pipeline with another estimator.
    pub fn with_estimator(&self, estimator: Arc<dyn Estimator>) -> Self {
        Self { estimator, ..self.clone() }
    }

    /// Estimates the moments that the family needs.
    ///
    /// # Errors
    /// If the estimator fails.
    pub fn moments(&self, table: &Table) -> Result<Moments> {
        self.estimator.estimate(table, self.family.scatter())
    }

    /// Estimates, searches and fits.
    ///
    /// # Errors
    /// If a column is constant or collinear, or one of the four parts fails.
    pub fn select(&self, table: &Table) -> Result<Selection> {
        self.select_from(&self.moments(table)?)
    }

    /// Searches and fits.
    ///
    /// # Errors
    /// As [`select`](Self::select).
    pub fn select_from(&self, moments: &Moments) -> Result<Selection> {
        let outcome = self.search(moments)?;
        let fit = self.family.fit(moments, &outcome.graph, self.fit_options)?;
        Ok(Selection {
            fit,
            equivalence_class: self.family.equivalence_class(&outcome.graph),
            outcome,
        })
    }

    /// Searches, without the final fit.
    ///
    /// # Errors
    /// As [`select`](Self::select).
    pub fn search(&self, moments: &Moments) -> Result<Outcome> {
        moments.check()?;
        if self.criterion.needs().estimable_df && !moments.calibration.has_limit {
            return Err(Error::incompatible(
                format!("the estimator `{}`", self.estimator.name()),
                format!("the criterion `{}`", self.criterion.name()),
                "its deviances have no χ² limit, so use a score such as `bic`",
            ));
        }
        // With the variables sorted by name, no tie or random draw depends on the order of the columns.
        let mut order: Vec<usize> = (0..moments.schema.len()).collect();
        order.sort_by_key(|&variable| moments.schema.name(variable));
        let sorted = moments.margin(&order)?;
        let constraints = self.knowledge.resolve(&sorted.schema)?;
        let start = self
            .start
            .as_ref()
            .map(|start| start.on_vertices_of(sorted.schema.empty_graph()))
            .transpose()?;
        if let Some(start) = &start {
            constraints.check_graph(start)?;
        }
        let mut outcome = self.strategy.search(&Search {
            moments: &sorted,
            family: &*self.family,
            criterion: &*self.criterion,
            constraints: &constraints,
            start: start.as_ref(),
            seed: self.seed,
            control: &self.control,
        })?;
        let alternatives =
            outcome.alternatives.iter_mut().map(|alternative| &mut alternative.graph);
        for graph in alternatives.chain([&mut outcome.graph]) {
            *graph = graph.on_vertices_of(moments.schema.empty_graph())?;
        }
        Ok(outcome)
    }
}
