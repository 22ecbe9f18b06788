//! The JSON of a model: its terms, in standard units. Variables and levels go by number.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sepset_core::{CellPattern, Error, Result, Scaling, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::CgModel;
use crate::grid::Grid;
use crate::potential::{Kind, Potential};

pub(super) const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    format: String,
    version: u64,
    variables: Arc<Schema>,
    scaling: Scaling,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    excluded: Vec<CellPattern>,
    tables: Vec<SavedTable>,
}

/// The terms on one list of cells.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTable {
    discrete: Vec<usize>,
    /// For each of those variables, its level in each cell.
    levels: Vec<Vec<u32>>,
    /// The continuous variables of each term: none for g, one for h and two for K.
    terms: Vec<Vec<usize>>,
    /// For one term after another, its value in each cell.
    values: Vec<f64>,
}

pub(super) fn bad(reason: impl std::fmt::Display) -> Error {
    Error::BadModel(reason.to_string())
}

impl CgModel {
    /// The name of this format in a [`Registry`](sepset_core::Registry).
    pub const FORMAT: &str = "cg";

    /// Reads what [`save`](sepset_core::Model::save) wrote, or a model that lists its `cells` as
    /// in the example above.
    ///
    /// # Errors
    /// If it is of a later version, is malformed, or is not a distribution.
    pub fn load(saved: &Value) -> Result<Self> {
        if let Some(version) = saved.get("version").filter(|version| **version != VERSION) {
            return Err(bad(format!(
                "it has version {version}, and this program reads version {VERSION}"
            )));
        }
        if saved.get("tables").is_none() {
            return super::typed::load(saved);
        }
        let Saved { variables: schema, scaling, excluded, tables, .. } =
            Saved::deserialize(saved).map_err(bad)?;
        let size = schema.continuous().len();
        if scaling.center.len() != size
            || scaling.scale.len() != size
            || scaling.scale.iter().any(|&scale| scale <= 0.0)
        {
            return Err(bad(
                "`scaling` needs a center and a positive scale for each continuous variable",
            ));
        }
        for CellPattern(pairs) in &excluded {
            if !pairs.is_sorted_by(|a, b| a.0 < b.0)
                || !pairs.iter().all(|&(variable, level)| is_level(&schema, variable, level))
            {
                return Err(bad("an excluded cell has an unknown variable or level"));
            }
        }
        let mut potential = Potential::default();
        for (index, table) in tables.iter().enumerate() {
            table
                .add_to(&schema, &mut potential)
                .map_err(|fault| bad(format!("table {} {fault}", index + 1)))?;
        }
        Self::new(schema, excluded, scaling, potential).validated()
    }

    /// Checks that the model is a distribution of all its variables.
    pub(super) fn validated(self) -> Result<Self> {
        let mut covered = vec![false; self.schema.len()];
        for term in &self.potential.terms {
            term.kind
                .continuous()
                .chain(term.grid.variables.iter().copied())
                .for_each(|variable| covered[variable] = true);
        }
        if let Some(variable) = covered.iter().position(|covered| !covered) {
            return Err(bad(format!("it has no term for `{}`", self.schema.name(variable))));
        }
        if covered.is_empty() {
            return Err(bad("it has no variables"));
        }
        self.compiled().map_err(|failure| bad(failure.reason()))?;
        Ok(self)
    }

    pub(super) fn to_json(&self) -> Result<Value> {
        let (mut tables, mut numbers) = (Vec::new(), FxHashMap::default());
        for term in &self.potential.terms {
            let number = *numbers.entry(Arc::as_ptr(&term.grid)).or_insert_with(|| {
                let (discrete, levels) = (term.grid.variables.clone(), term.grid.columns.clone());
                tables.push(SavedTable { discrete, levels, terms: Vec::new(), values: Vec::new() });
                tables.len() - 1
            });
            tables[number].terms.push(term.kind.continuous().collect());
            tables[number].values.extend_from_slice(&self.potential.values[term.range()]);
        }
        let (variables, scaling, excluded) =
            (self.schema.clone(), self.scaling.clone(), self.excluded.clone());
        let saved = Saved {
            format: Self::FORMAT.into(),
            version: VERSION,
            variables,
            scaling,
            excluded,
            tables,
        };
        serde_json::to_value(saved).map_err(Error::plugin)
    }
}

fn is_level(schema: &Schema, variable: usize, level: u32) -> bool {
    variable < schema.len() && (level as usize) < schema.levels(variable).len()
}

impl SavedTable {
    fn add_to(&self, schema: &Schema, potential: &mut Potential) -> Result<(), &'static str> {
        let cells = self.levels.first().map_or(1, Vec::len);
        let is_column = |(&variable, column): (&usize, &Vec<u32>)| {
            column.len() == cells && column.iter().all(|&level| is_level(schema, variable, level))
        };
        if cells == 0
            || self.levels.len() != self.discrete.len()
            || !self.discrete.is_sorted_by(|a, b| a < b)
            || !self.discrete.iter().zip(&self.levels).all(is_column)
        {
            return Err(
                "needs ascending discrete variables, and a known level of each in each cell",
            );
        }
        let grid = Arc::new(Grid::from_fn(schema, &self.discrete, cells, |cell, at| {
            self.levels[at][cell]
        }));
        if grid.margin(&self.discrete).0.len() != cells {
            return Err("lists a cell twice");
        }
        if self.values.len() != cells * self.terms.len() {
            return Err("needs a value for each term in each cell");
        }
        for (continuous, values) in self.terms.iter().zip(self.values.chunks(cells)) {
            let known = continuous
                .iter()
                .all(|&variable| variable < schema.len() && !schema.is_discrete(variable));
            let kind = match continuous[..] {
                [] => Kind::Discrete,
                [y] if known => Kind::Linear(y),
                [y, z] if known && y <= z => Kind::Quadratic(y, z),
                _ => {
                    return Err(
                        "has a term that is not of at most two continuous variables, in ascending order",
                    );
                }
            };
            potential.push(kind, grid.clone()).copy_from_slice(values);
        }
        Ok(())
    }
}
