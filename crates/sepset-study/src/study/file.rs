//! The study file.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Contamination;
use crate::StudyError;

/// The version of the format that [`Study`] reads.
pub const VERSION: i64 = 1;

const BUILT_IN: [(&str, &str); 2] = [
    ("kuhnt-becker", include_str!("../../studies/kuhnt-becker.toml")),
    ("kuhnt-becker-sweep", include_str!("../../studies/kuhnt-becker-sweep.toml")),
];

/// The model and search that the built-in studies share.
const PAPER: &str = include_str!("../../studies/kuhnt-becker-model.toml");

/// A study, as its TOML file gives it.
///
/// ```
/// let study: sepset_study::Study = r#"
///     version = 1
///     model = "fit.json"
///     sizes = [100, 400]
///     estimators = ["ml", "robust"]
///
///     [[contamination]]
///     scheme = "shift"
///     share = 0.05
///     size = [1, 2, 4, 8]
/// "#.parse()?;
/// assert_eq!(study.model_file(), Some("fit.json"));
/// # Ok::<(), sepset_study::StudyError>(())
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Study {
    /// Must be [`VERSION`].
    pub version: i64,
    /// The heading of the report.
    #[serde(default)]
    pub title: String,
    /// Paragraphs for the report.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The true model, as [`Registry::load_model`](sepset_core::Registry::load_model) takes it, or the
    /// name of a JSON file, which the caller must replace by its contents.
    pub model: Value,
    /// The edges of the true graph, such as `a --- b`. Default: the model's own, if it has any.
    pub edges: Option<Vec<String>>,
    /// The numbers of rows in a sample.
    pub sizes: Vec<usize>,
    /// The samples of each size. Default: 100.
    #[serde(default = "usual_replicates")]
    pub replicates: usize,
    /// The seed of all random choices. Default: 1.
    #[serde(default = "usual_seed")]
    pub seed: u64,
    /// The estimators. Default: `ml`.
    #[serde(default)]
    pub estimators: Vec<Method>,
    /// The searches, each of which is run under each estimator. Default: the default search.
    #[serde(default, rename = "search")]
    pub searches: Vec<Method>,
    /// The ways to spoil a sample. Default: only leaving it clean.
    #[serde(default, rename = "contamination")]
    pub contaminations: Vec<Contamination>,
    /// Graphs to count by name.
    #[serde(default, rename = "graph")]
    pub graphs: Vec<NamedGraph>,
}

fn usual_replicates() -> usize {
    100
}

fn usual_seed() -> u64 {
    sepset_core::Settings::default().seed
}

/// An estimator or a search: some fields of [`Settings`](sepset_core::Settings), and maybe a `name`.
/// A bare string names an estimator.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Method {
    /// The name in reports. Default: made from the settings.
    pub name: Option<String>,
    /// The settings that differ from the defaults.
    pub settings: Map<String, Value>,
}

impl TryFrom<Value> for Method {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(name) => Ok(Self::estimator(&name)),
            Value::Object(mut settings) => match settings.shift_remove("name") {
                None => Ok(Self { name: None, settings }),
                Some(Value::String(name)) => Ok(Self { name: Some(name), settings }),
                Some(_) => Err("`name` must be text"),
            },
            _ => Err("expected the name of an estimator, or a table of settings"),
        }
    }
}

impl Method {
    /// The estimator of this name, with its defaults.
    pub fn estimator(name: &str) -> Self {
        Self { name: None, settings: Map::from_iter([("estimator".to_owned(), name.into())]) }
    }

    pub(super) fn label(&self) -> String {
        let word = |(key, value): (&String, &Value)| match value {
            Value::String(name) => name.clone(),
            Value::Bool(true) => key.replace('_', " "),
            other => format!("{key} {other}"),
        };
        // Names come before the settings that qualify them.
        let (names, others): (Vec<_>, Vec<_>) =
            self.settings.iter().partition(|(_, value)| value.is_string());
        let words =
            || names.iter().chain(&others).copied().map(word).collect::<Vec<_>>().join(", ");
        let unnamed = || if self.settings.is_empty() { "default".into() } else { words() };
        self.name.clone().unwrap_or_else(unnamed)
    }
}

/// A graph that gets its own column in the report.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedGraph {
    /// The heading of that column.
    pub name: String,
    /// Its edges, such as `a --- b`.
    pub edges: Vec<String>,
    /// Percentages to show beside the results, by the name of the contamination.
    #[serde(default)]
    pub published: BTreeMap<String, f64>,
}

impl FromStr for Study {
    type Err = StudyError;

    fn from_str(text: &str) -> Result<Self, StudyError> {
        // The version comes first, since another version may have other fields.
        let version = text.parse::<toml::Table>()?.get("version").and_then(toml::Value::as_integer);
        if version != Some(VERSION) {
            return Err(StudyError::Version);
        }
        Ok(toml::from_str(text)?)
    }
}

impl Study {
    /// The text of a built-in study: `kuhnt-becker`, the paper's Table 2, or `kuhnt-becker-sweep`,
    /// which looks for the change point between its situations B and C.
    pub fn built_in(name: &str) -> Option<String> {
        let (_, text) = BUILT_IN.iter().find(|(known, _)| *known == name)?;
        Some(format!("{text}\n{PAPER}"))
    }

    /// Whether some contamination takes several values.
    pub fn has_sweep(&self) -> bool {
        self.contaminations.iter().any(Contamination::is_sweep)
    }

    /// The file that holds the model, if it is not typed in.
    pub fn model_file(&self) -> Option<&str> {
        self.model.as_str()
    }
}
