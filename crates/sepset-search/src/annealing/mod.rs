//! Searches that sample graphs.

use std::sync::Arc;

use sepset_core::{Result, Settings, Strategy};

/// The default search for directed classes.
pub fn default_strategy(settings: &Settings) -> Result<Arc<dyn Strategy>> {
    Ok(Arc::new(crate::Restarting::new(settings.effort)?))
}

/// The search that only minimises the criterion.
pub fn best_score_strategy(settings: &Settings) -> Result<Arc<dyn Strategy>> {
    default_strategy(settings)
}
