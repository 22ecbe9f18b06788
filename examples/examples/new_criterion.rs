//! A criterion from outside the workspace: Hannan and Quinn's, −2ℓ + 2k log log n.

use std::sync::Arc;

use sepset::{Criterion, Sample, Settings, Summary};
use sepset_examples::{Result, penguins, show};

struct HannanQuinn;

impl Criterion for HannanQuinn {
    fn name(&self) -> &str {
        "hannan-quinn"
    }

    fn score(&self, model: &Summary, sample: &Sample) -> Option<f64> {
        // `penalized` calibrates the penalty, so this is right under a robust estimator too.
        Some(sample.penalized(model, 2.0 * sample.n.ln().ln()))
    }
}

fn main() -> Result {
    let mut pipeline = sepset::registry().pipeline(&Settings::default())?;
    pipeline.criterion = Arc::new(HannanQuinn);
    show("Hannan–Quinn", &pipeline.select(&penguins()?)?.fit.graph);
    Ok(())
}
