//! The `[[contamination]]` tables of a study file, and the situations that they stand for.

use std::collections::BTreeMap;

use sepset_core::{Schema, Slot};
use serde::Deserialize;

use super::scheme::{Amount, Situation};
use crate::StudyError;

/// The most values in one list or range.
const MAX_STEPS: usize = 200;

/// What is done to the chosen rows. Standard deviations are those within the cells of the clean sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    /// Nothing.
    Clean,
    /// The columns are set to `value`.
    Replace,
    /// The discrete variables take the levels in `to`.
    Move,
    /// `size` standard deviations are added to the columns.
    Shift,
    /// The columns gather `size` standard deviations above their means, with a spread of `spread`.
    Cluster,
    /// Each column gets its own Gaussian noise of `size` standard deviations.
    Noise,
    /// The columns become multivariate t on `df` degrees of freedom about their cell's mean.
    HeavyTails,
}

/// One number, or several to sweep over.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a number, a list of numbers, or a range such as { from = 1, to = 100, steps = 9, log = true }"
)]
pub enum Grid {
    /// One number.
    One(f64),
    /// These numbers.
    List(Vec<f64>),
    /// Evenly spaced numbers.
    Range {
        /// The first.
        from: f64,
        /// The last.
        to: f64,
        /// How many there are.
        steps: usize,
        /// Whether their logarithms are evenly spaced, to three digits.
        #[serde(default)]
        log: bool,
    },
}

/// The name of a level, which may be written as a whole number.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected the name of a level")]
pub enum Level {
    /// A name.
    Name(String),
    /// A name that is a whole number.
    Number(i64),
}

/// One way to spoil a sample, or a sweep of them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Contamination {
    /// The name in reports. Default: that of the scheme.
    pub name: Option<String>,
    /// What is done.
    pub scheme: Scheme,
    /// How many rows are chosen at random. Default: all that are eligible.
    pub rows: Option<Grid>,
    /// The same as a share of the eligible rows.
    pub share: Option<Grid>,
    /// The levels that make a row eligible. Default: every row is.
    #[serde(default)]
    pub cell: BTreeMap<String, Level>,
    /// The continuous columns that change. Default: all.
    #[serde(default)]
    pub columns: Vec<String>,
    /// For [`Scheme::Replace`].
    pub value: Option<Grid>,
    /// For [`Scheme::Shift`], [`Scheme::Cluster`] and [`Scheme::Noise`].
    pub size: Option<Grid>,
    /// For [`Scheme::HeavyTails`].
    pub df: Option<Grid>,
    /// For [`Scheme::Cluster`], in standard deviations. Default: 0.1.
    pub spread: Option<f64>,
    /// For [`Scheme::Move`].
    #[serde(default)]
    pub to: BTreeMap<String, Level>,
}

impl Scheme {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Replace => "replace",
            Self::Move => "move",
            Self::Shift => "shift",
            Self::Cluster => "cluster",
            Self::Noise => "noise",
            Self::HeavyTails => "heavy-tails",
        }
    }

    /// The setting that says how far rows are moved.
    pub(super) fn magnitude(self) -> Option<&'static str> {
        match self {
            Self::Clean | Self::Move => None,
            Self::Replace => Some("value"),
            Self::Shift | Self::Cluster | Self::Noise => Some("size"),
            Self::HeavyTails => Some("df"),
        }
    }
}

impl Grid {
    fn values(&self) -> Result<Vec<f64>, String> {
        let values = match *self {
            Self::One(value) => vec![value],
            Self::List(ref values) => values.clone(),
            Self::Range { from, to, steps, log } => {
                if !(2..=MAX_STEPS).contains(&steps) || log && from * to <= 0.0 {
                    return Err(format!(
                        "a range needs 2 to {MAX_STEPS} steps, and with `log` two ends of one sign"
                    ));
                }
                let at = |step: usize| {
                    let part = step as f64 / (steps - 1) as f64;
                    let (value, decimals) = match log {
                        true => (from * (to / from).powf(part), 2),
                        false => (from + (to - from) * part, 11),
                    };
                    format!("{value:.decimals$e}").parse().unwrap_or(value)
                };
                (0..steps).map(at).collect()
            }
        };
        if !(1..=MAX_STEPS).contains(&values.len()) || !values.iter().all(|value| value.is_finite())
        {
            return Err(format!("a list needs 1 to {MAX_STEPS} finite numbers"));
        }
        Ok(values)
    }
}

impl Contamination {
    pub(super) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(self.scheme.name())
    }

    pub(super) fn is_sweep(&self) -> bool {
        let mut grids =
            [&self.rows, &self.share, &self.value, &self.size, &self.df].into_iter().flatten();
        grids.any(|grid| !grid.values().is_ok_and(|values| values.len() == 1))
    }

    /// A row of situations for each amount, with one for each magnitude.
    pub(super) fn situations(&self, schema: &Schema) -> Result<Vec<Vec<Situation>>, StudyError> {
        let expand = || {
            self.check_settings()?;
            let magnitudes = match self.value.as_ref().or(self.size.as_ref()).or(self.df.as_ref()) {
                Some(grid) => grid.values()?,
                None => vec![0.0],
            };
            if self.df.is_some() && magnitudes.iter().any(|&df| df < 0.5) {
                return Err("`df` must be at least 0.5".into());
            }
            let template = Situation {
                name: self.label().to_owned(),
                scheme: self.scheme,
                magnitude: 0.0,
                amount: Amount::All,
                cell: levels(&self.cell, schema)?,
                columns: self.positions(schema)?,
                spread: self.spread.unwrap_or(0.1),
                to: levels(&self.to, schema)?,
            };
            let row = |amount: Amount| {
                let situation = |&magnitude| Situation { magnitude, amount, ..template.clone() };
                magnitudes.iter().map(situation).collect()
            };
            Ok(self.amounts()?.into_iter().map(row).collect())
        };
        expand().map_err(|reason: String| {
            StudyError::invalid(format!("contamination `{}`", self.label()), reason)
        })
    }

    /// Refuses a setting that the scheme would ignore, and the lack of one that it needs.
    fn check_settings(&self) -> Result<(), String> {
        let (scheme, magnitude) = (self.scheme, self.scheme.magnitude());
        let spoils = scheme != Scheme::Clean;
        let needed = |name: &'static str, given: bool| (name, given, magnitude == Some(name), true);
        let settings = [
            needed("value", self.value.is_some()),
            needed("size", self.size.is_some()),
            needed("df", self.df.is_some()),
            ("to", !self.to.is_empty(), scheme == Scheme::Move, true),
            ("columns", !self.columns.is_empty(), magnitude.is_some(), scheme == Scheme::Replace),
            ("spread", self.spread.is_some(), scheme == Scheme::Cluster, false),
            ("rows", self.rows.is_some(), spoils, false),
            ("share", self.share.is_some(), spoils, false),
            ("cell", !self.cell.is_empty(), spoils, false),
        ];
        for (name, given, applies, required) in settings {
            if given != applies && (given || required) {
                let verb = if given { "takes no" } else { "needs" };
                return Err(format!("the scheme `{}` {verb} `{name}`", scheme.name()));
            }
        }
        let chooses = self.rows.is_some() || self.share.is_some() || !self.cell.is_empty();
        if spoils && scheme != Scheme::HeavyTails && !chooses {
            return Err("say which rows change, with `rows`, `share` or `cell`".into());
        }
        match self.spread {
            Some(spread) if !(spread >= 0.0 && spread.is_finite()) => {
                Err("`spread` must be at least 0".into())
            }
            _ => Ok(()),
        }
    }

    fn amounts(&self) -> Result<Vec<Amount>, String> {
        let rows = |rows: f64| match rows >= 0.0 && rows.fract() == 0.0 {
            true => Ok(Amount::Rows(rows as usize)),
            false => Err(format!("`rows` is {rows}, but must be a whole number; or give `share`")),
        };
        let share = |share: f64| match (0.0..=1.0).contains(&share) {
            true => Ok(Amount::Share(share)),
            false => Err(format!("`share` is {share}, but must be between 0 and 1")),
        };
        match (&self.rows, &self.share) {
            (Some(_), Some(_)) => Err("give `rows` or `share`, not both".into()),
            (Some(grid), None) => grid.values()?.into_iter().map(rows).collect(),
            (None, Some(grid)) => grid.values()?.into_iter().map(share).collect(),
            (None, None) => Ok(vec![Amount::All]),
        }
    }

    fn positions(&self, schema: &Schema) -> Result<Vec<usize>, String> {
        let position = |name: &String| match slot(name, schema)? {
            Slot::Continuous(position) => Ok(position),
            Slot::Discrete(_) => {
                Err(format!("`{name}` is discrete; change it with the scheme `move`"))
            }
        };
        match (&self.columns[..], schema.continuous().len()) {
            ([], 0) if self.scheme.magnitude().is_some() => {
                Err("the model has no continuous variable; use the scheme `move`".into())
            }
            ([], all) => Ok((0..all).collect()),
            (names, _) => names.iter().map(position).collect(),
        }
    }
}

fn slot(name: &str, schema: &Schema) -> Result<Slot, String> {
    Ok(schema.slot(schema.variable(name).map_err(|error| error.to_string())?))
}

/// Pairs of a position in a cell and a level.
fn levels(named: &BTreeMap<String, Level>, schema: &Schema) -> Result<Vec<(usize, u32)>, String> {
    let pair = |(name, level): (&String, &Level)| {
        let Slot::Discrete(position) = slot(name, schema)? else {
            return Err(format!("`{name}` is continuous, so it has no levels"));
        };
        let level = match level {
            Level::Name(name) => name.clone(),
            Level::Number(number) => number.to_string(),
        };
        let known = schema.levels(schema.discrete()[position]);
        match known.iter().position(|known| *known == level) {
            Some(code) => Ok((position, code as u32)),
            None => {
                Err(format!("`{name}` has no level `{level}`; choose from {}", known.join(", ")))
            }
        }
    };
    named.iter().map(pair).collect()
}
