//! Sweeps, and the change point: where contamination changes the graph of half of the samples.

use serde::Serialize;

use super::Outcome;
use super::scheme::Situation;
use crate::Share;

/// One contamination at several values of one setting.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The name of the contamination.
    pub contamination: String,
    /// The setting that varies, such as `value` or `share`.
    pub setting: &'static str,
    /// Its values.
    pub values: Vec<f64>,
    /// One for each size, search, estimator and value of any other setting.
    pub curves: Vec<Curve>,
}

/// How one method fares along a sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// The rows in a sample.
    pub size: usize,
    /// The name of the search.
    pub search: String,
    /// The name of the estimator.
    pub estimator: String,
    /// The rows that are spoiled, in words, unless that is what varies.
    pub amount: Option<String>,
    /// How often the graph was that of the clean sample, at each value.
    pub unchanged: Vec<Share>,
    /// Where that first passes one half, if it does.
    pub change_point: Option<ChangePoint>,
}

/// Where contamination changes the graph of half of the samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ChangePoint {
    /// The value of the setting, by linear interpolation.
    pub value: f64,
    /// The two neighbouring values that were tried.
    pub between: (f64, f64),
}

impl Sweep {
    /// Whether the values are better shown on a logarithmic axis.
    pub fn is_logarithmic(&self) -> bool {
        let least = self.values.iter().copied().fold(f64::INFINITY, f64::min);
        least > 0.0 && self.values.iter().any(|&value| value >= 20.0 * least)
    }

    /// The sweep of a contamination, if it has one. Each block holds its outcomes under one method.
    pub(super) fn of<'a>(
        situations: &[Vec<Situation>],
        blocks: impl Iterator<Item = &'a [Outcome]>,
    ) -> Option<Self> {
        let first = &situations[0];
        let along_magnitude = first.len() > 1;
        let (setting, values): (_, Vec<f64>) = if along_magnitude {
            (first[0].scheme.magnitude()?, first.iter().map(|each| each.magnitude).collect())
        } else {
            let amounts = situations.iter().filter_map(|row| row[0].amount.setting());
            (first[0].amount.setting()?.0, amounts.map(|(_, value)| value).collect())
        };
        if values.len() < 2 {
            return None;
        }
        let curve = |(outcomes, row): (&[Outcome], &Vec<Situation>)| {
            let unchanged: Vec<Share> = outcomes.iter().map(|outcome| outcome.unchanged).collect();
            Curve {
                size: outcomes[0].size,
                search: outcomes[0].search.clone(),
                estimator: outcomes[0].estimator.clone(),
                amount: along_magnitude.then(|| row[0].amount.describe()),
                change_point: change_point(&values, &unchanged),
                unchanged,
            }
        };
        let curves = blocks.flat_map(|block| block.chunks(values.len()).zip(situations));
        let curves = curves.map(curve).collect();
        Some(Self { contamination: first[0].name.clone(), setting, values, curves })
    }
}

fn change_point(values: &[f64], unchanged: &[Share]) -> Option<ChangePoint> {
    let above = |at: usize| unchanged[at].share - 0.5;
    let at = (1..values.len()).find(|&at| (above(at - 1) >= 0.0) != (above(at) >= 0.0))?;
    let (before, after) = (values[at - 1], values[at]);
    let part = above(at - 1) / (above(at - 1) - above(at));
    Some(ChangePoint { value: before + part * (after - before), between: (before, after) })
}
