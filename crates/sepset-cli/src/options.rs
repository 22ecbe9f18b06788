//! The options that choose the estimator, the class, the criterion and the strategy.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use sepset::{Catalog, Pipeline, Settings};

use crate::context::Context;
use crate::failure::Failure;
use crate::files::read_graph;

/// Accepts the names in a catalog, so that help and completions list them.
pub fn names<Part: ?Sized>(catalog: &Catalog<Part>) -> PossibleValuesParser {
    PossibleValuesParser::new(catalog.names().map(str::to_owned))
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// How rows become moments; compare takes several [default: ml, and for compare ml,robust]
    #[arg(long, value_delimiter = ',', value_name = "NAME", value_parser = names(&sepset::registry().estimators))]
    pub estimator: Vec<String>,
    /// Give each cell its own covariance matrix
    #[arg(long)]
    pub heterogeneous: bool,
    /// Exclude the cells that the estimator `robust` finds suspect
    #[arg(long)]
    pub trim_cells: bool,
    /// The share of rows that a robust estimate starts from, between 0.5 and 1
    #[arg(long, value_name = "SHARE")]
    pub coverage: Option<f64>,
    /// List the parameters with their standard errors
    #[arg(long)]
    pub standard_errors: bool,
    /// Test each edge and each implied independence, and list residual correlations
    #[arg(long)]
    pub diagnostics: bool,
}

impl ModelArgs {
    /// The settings of a command that takes one estimator.
    pub fn settings(&self, context: &Context) -> Result<Settings, Failure> {
        match &self.estimator[..] {
            [] => self.settings_with(&["ml"], context),
            [only] => self.settings_with(&[only], context),
            _ => Err(Failure::Usage(
                "this command takes one estimator; `sepset compare` takes several".into(),
            )),
        }
    }

    /// The settings for the first of the estimators that the command will use.
    pub fn settings_with(
        &self,
        estimators: &[&str],
        context: &Context,
    ) -> Result<Settings, Failure> {
        if self.trim_cells && !estimators.contains(&"robust") {
            return Err(Failure::Usage(
                "--trim-cells needs --estimator robust, which finds the suspect cells".into(),
            ));
        }
        let mut settings = Settings::default();
        settings.estimator = estimators[0].to_owned();
        settings.heterogeneous = self.heterogeneous;
        settings.trim_cells = self.trim_cells;
        settings.coverage = self.coverage;
        settings.seed = context.seed();
        Ok(settings)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// The graphs to search among
    #[arg(long, default_value = "undirected", value_parser = names(&sepset::registry().families))]
    pub class: String,
    /// How to search [default: the best for the class; backward under a test]
    #[arg(long, value_parser = names(&sepset::registry().strategies))]
    pub strategy: Option<String>,
    /// How to judge a move
    #[arg(long, default_value = "bic", value_parser = names(&sepset::registry().criteria))]
    pub criterion: String,
    /// The level of the criteria test and exact
    #[arg(long, default_value_t = Settings::default().alpha)]
    pub alpha: f64,
    /// The weight of the prior in the criterion ebic
    #[arg(long, default_value_t = Settings::default().gamma)]
    pub gamma: f64,
    /// Never offer an edge again once its move was rejected
    #[arg(long)]
    pub coherent: bool,
    /// Start from this graph
    #[arg(long, value_name = "GRAPH")]
    pub start: Option<PathBuf>,
    /// Tiers, and required and forbidden edges
    #[arg(long, value_name = "FILE")]
    pub knowledge: Option<PathBuf>,
    /// Also allow undirected edges in the class mag
    #[arg(long)]
    pub selection_bias: bool,
    /// Multiply the work of the default search
    #[arg(long, default_value_t = Settings::default().effort)]
    pub effort: f64,
    /// Repeat the search on N resamples, and count how often each edge returns
    #[arg(long, value_name = "N")]
    pub bootstrap: Option<usize>,
}

impl SearchArgs {
    /// Adds these options to the settings, and builds the pipeline with its start and knowledge.
    pub fn pipeline(
        &self,
        settings: &mut Settings,
        context: &mut Context,
    ) -> Result<Pipeline, Failure> {
        if self.coherent
            && self
                .strategy
                .as_deref()
                .is_some_and(|name| !["backward", "forward", "headlong"].contains(&name))
        {
            return Err(Failure::Usage(
                "--coherent needs a one-way strategy: backward, forward or headlong".into(),
            ));
        }
        if self.selection_bias && self.class != "mag" {
            return Err(Failure::Usage("--selection-bias needs --class mag".into()));
        }
        settings.class.clone_from(&self.class);
        settings.strategy.clone_from(&self.strategy);
        settings.criterion.clone_from(&self.criterion);
        (settings.alpha, settings.gamma, settings.effort) = (self.alpha, self.gamma, self.effort);
        (settings.coherent, settings.selection_bias) = (self.coherent, self.selection_bias);
        let mut pipeline = context.registry.pipeline(settings)?;
        pipeline.start = context.read(|| self.start.as_deref().map(read_graph).transpose())?;
        if let Some(path) = &self.knowledge {
            pipeline.knowledge = context.read(|| sepset::io::read_knowledge(path))?;
        }
        Ok(pipeline)
    }
}
