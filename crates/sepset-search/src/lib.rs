//! Search strategies and selection criteria for graphical models.
//!
//! No strategy knows a family, an estimator or a criterion by name: each walks the moves that a
//! [`Scorer`](sepset_core::Scorer) offers, under any [`Criterion`](sepset_core::Criterion).

pub mod annealing;
mod climb;
mod criteria;
pub mod exhaustive;
mod headlong;
mod queue;
mod restarting;
mod round;
mod stepwise;
mod walk;

use std::sync::Arc;

use sepset_core::Registry;

pub use criteria::{Aic, Bic, DevianceTest, ExtendedBic};
pub use headlong::Headlong;
pub use restarting::Restarting;
pub use stepwise::{Backward, Both, Forward};

/// Adds the criteria and strategies to a registry.
pub fn register(registry: &mut Registry) {
    let criteria = &mut registry.criteria;
    criteria.add("bic", |_| Ok(Arc::new(Bic)));
    criteria.add("aic", |_| Ok(Arc::new(Aic)));
    criteria.add("ebic", |settings| Ok(Arc::new(ExtendedBic::new(settings.gamma)?)));
    criteria.add("test", |settings| Ok(Arc::new(DevianceTest::chi_squared(settings.alpha)?)));
    criteria
        .add("exact", |settings| Ok(Arc::new(DevianceTest::exact(settings.alpha, settings.seed)?)));

    let strategies = &mut registry.strategies;
    strategies.add("backward", |settings| Ok(Arc::new(Backward { coherent: settings.coherent })));
    strategies.add("forward", |settings| Ok(Arc::new(Forward { coherent: settings.coherent })));
    strategies.add("both", |_| Ok(Arc::new(Both)));
    strategies.add("headlong", |settings| Ok(Arc::new(Headlong { coherent: settings.coherent })));
    for name in ["default", "best-score"] {
        strategies.add(name, |settings| Ok(Arc::new(Restarting::new(settings.effort)?)));
    }
    exhaustive::register(registry);
}
