//! The parts by name, so that a command line or a study file can choose them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Criterion, Error, Estimator, Family, Model, Pipeline, Result, Strategy};

/// The names and settings of the four parts. Each part reads the settings that concern it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The estimator. Default: `ml`.
    pub estimator: String,
    /// The family. Default: `undirected`.
    pub class: String,
    /// The criterion. Default: `bic`.
    pub criterion: String,
    /// The strategy. Default: the best for the class, or `backward` under a test or with coherence.
    pub strategy: Option<String>,
    /// The level of tests, between 0 and 1. Default: 0.05.
    pub alpha: f64,
    /// The weight of the extended BIC's prior, at least 0. Default: 0.5.
    pub gamma: f64,
    /// Never offer a move again once it was rejected. Default: off.
    pub coherent: bool,
    /// Give each cell its own covariance. Default: off.
    pub heterogeneous: bool,
    /// Allow undirected edges in ancestral graphs. Default: off.
    pub selection_bias: bool,
    /// How ancestral graphs are fitted: `auto`, `icf` or `direct`. Default: `auto`.
    pub maximizer: String,
    /// The share of rows that a robust start covers, from 0.5 to 1. Default: the estimator's own.
    pub coverage: Option<f64>,
    /// Exclude suspect cells. Default: off.
    pub trim_cells: bool,
    /// The budget of a restarting search, as a positive multiple of the usual one. Default: 1.
    pub effort: f64,
    /// The seed of all random choices. Default: 1.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            estimator: "ml".into(),
            class: "undirected".into(),
            criterion: "bic".into(),
            strategy: None,
            alpha: 0.05,
            gamma: 0.5,
            coherent: false,
            heterogeneous: false,
            selection_bias: false,
            maximizer: "auto".into(),
            coverage: None,
            trim_cells: false,
            effort: 1.0,
            seed: 1,
        }
    }
}

type Factory<Input, Part> = dyn Fn(&Input) -> Result<Arc<Part>> + Send + Sync;

/// The ways to make one kind of part, by name.
pub struct Catalog<Part: ?Sized, Input = Settings> {
    kind: &'static str,
    factories: Vec<(String, Box<Factory<Input, Part>>)>,
}

impl<Part: ?Sized, Input> Catalog<Part, Input> {
    fn new(kind: &'static str) -> Self {
        Self { kind, factories: Vec::new() }
    }

    /// Adds a part, in place of any that has its name.
    pub fn add(
        &mut self,
        name: &str,
        factory: impl Fn(&Input) -> Result<Arc<Part>> + Send + Sync + 'static,
    ) {
        self.factories.retain(|(known, _)| known != name);
        self.factories.push((name.to_owned(), Box::new(factory)));
    }

    /// The names, in the order of their addition.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.factories.iter().map(|(name, _)| name.as_str())
    }

    /// Makes a part.
    ///
    /// # Errors
    /// If none has this name, or it refuses the input.
    pub fn make(&self, name: &str, input: &Input) -> Result<Arc<Part>> {
        match self.factories.iter().find(|(known, _)| known == name) {
            Some((_, factory)) => factory(input),
            None => Err(Error::NotRegistered {
                kind: self.kind,
                name: name.to_owned(),
                known: self.names().map(str::to_owned).collect(),
            }),
        }
    }
}

/// Every known part, by name. It starts empty; the `sepset` crate has a filled one.
#[non_exhaustive]
pub struct Registry {
    /// The estimators.
    pub estimators: Catalog<dyn Estimator>,
    /// The families, by the name of their class.
    pub families: Catalog<dyn Family>,
    /// The criteria.
    pub criteria: Catalog<dyn Criterion>,
    /// The strategies. The one named `default` serves when the settings name none.
    pub strategies: Catalog<dyn Strategy>,
    /// The loaders of saved models, by the name of their format.
    pub models: Catalog<dyn Model, Value>,
}

impl Default for Registry {
    fn default() -> Self {
        Self {
            estimators: Catalog::new("estimator"),
            families: Catalog::new("class"),
            criteria: Catalog::new("criterion"),
            strategies: Catalog::new("strategy"),
            models: Catalog::new("model format"),
        }
    }
}

impl Registry {
    /// The pipeline that the settings name.
    ///
    /// # Errors
    /// If a name is unknown or a setting is out of range.
    pub fn pipeline(&self, settings: &Settings) -> Result<Pipeline> {
        let criterion = self.criteria.make(&settings.criterion, settings)?;
        let one_way = criterion.needs().estimable_df || settings.coherent;
        let strategy =
            settings.strategy.as_deref().unwrap_or(if one_way { "backward" } else { "default" });
        let mut pipeline = Pipeline::new(
            self.estimators.make(&settings.estimator, settings)?,
            self.families.make(&settings.class, settings)?,
            criterion,
            self.strategies.make(strategy, settings)?,
        );
        pipeline.seed = settings.seed;
        Ok(pipeline)
    }

    /// Loads what [`Model::save`] wrote, or a report that has it as its `model`.
    ///
    /// # Errors
    /// If the format is unknown or its loader refuses it.
    pub fn load_model(&self, saved: &Value) -> Result<Arc<dyn Model>> {
        let model = saved.get("model").unwrap_or(saved);
        let Some(format) = model.get("format").and_then(Value::as_str) else {
            return Err(Error::BadModel(
                "it names no `format`; save the output of `fit` or `select` with `--json`".into(),
            ));
        };
        self.models.make(format, model)
    }
}
