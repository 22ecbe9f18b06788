//! The registry of every part that sepset comes with.

use std::sync::Arc;

use sepset_core::{Ml, Registry, Settings};
use sepset_search::{Restarting, annealing};

/// Every estimator, class, criterion, strategy and model format of the enabled features, by name.
/// Add your own to it.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    registry.estimators.add("ml", |_| Ok(Arc::new(Ml)));
    #[cfg(feature = "robust")]
    sepset_robust::register(&mut registry);
    #[cfg(feature = "cg")]
    sepset_cg::register(&mut registry);
    #[cfg(feature = "mag")]
    sepset_mag::register(&mut registry);
    sepset_search::register(&mut registry);

    // Directed classes have plateaus of equivalent graphs, on which hill climbing stalls.
    let directed = |settings: &Settings| matches!(settings.class.as_str(), "dag" | "mag");
    for (name, sampler) in [
        ("default", annealing::default_strategy as fn(&_) -> _),
        ("best-score", annealing::best_score_strategy),
    ] {
        registry.strategies.add(name, move |settings| {
            if directed(settings) {
                sampler(settings)
            } else {
                Ok(Arc::new(Restarting::new(settings.effort)?))
            }
        });
    }
    registry
}
