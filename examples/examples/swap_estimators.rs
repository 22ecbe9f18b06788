//! One backward search, with maximum likelihood and then the MCD inside it.

use std::sync::Arc;

use sepset::search::{Backward, Bic};
use sepset::{Ml, Pipeline, Settings};
use sepset_examples::{Result, penguins, show};

fn main() -> Result {
    let (table, registry, settings) = (penguins()?, sepset::registry(), Settings::default());
    let family = registry.families.make("undirected", &settings)?;
    let classical =
        Pipeline::new(Arc::new(Ml), family, Arc::new(Bic), Arc::new(Backward::default()));
    let robust = classical.with_estimator(registry.estimators.make("mcd", &settings)?);
    for pipeline in [classical, robust] {
        show(pipeline.estimator.name(), &pipeline.select(&table)?.fit.graph);
    }
    Ok(())
}
