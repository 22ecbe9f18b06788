//! The variables of a data set: their names, and the levels of the discrete ones.

use sepset_graph::{Graph, UnknownName};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A named variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// The names of its levels, if it is discrete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<String>>,
}

impl Variable {
    /// A continuous variable.
    pub fn continuous(name: impl Into<String>) -> Self {
        Self { name: name.into(), levels: None }
    }

    /// A discrete variable.
    pub fn discrete<S: Into<String>>(
        name: impl Into<String>,
        levels: impl IntoIterator<Item = S>,
    ) -> Self {
        Self { name: name.into(), levels: Some(levels.into_iter().map(Into::into).collect()) }
    }
}

/// Where a variable's values are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// At this position in a cell.
    Discrete(usize),
    /// In this column of the values, means and scatter.
    Continuous(usize),
}

/// A list of variables. A variable's index in it is its vertex in every graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Variable>", into = "Vec<Variable>")]
pub struct Schema {
    variables: Vec<Variable>,
    slots: Vec<Slot>,
    discrete: Vec<usize>,
    continuous: Vec<usize>,
    empty_graph: Graph,
}

impl Schema {
    /// Lists variables.
    ///
    /// # Errors
    /// If a name occurs twice.
    pub fn new(variables: Vec<Variable>) -> Result<Self> {
        let empty_graph = Graph::new(variables.iter().map(|variable| variable.name.as_str()))?;
        let (mut slots, mut discrete, mut continuous) = (Vec::new(), Vec::new(), Vec::new());
        for (index, variable) in variables.iter().enumerate() {
            if variable.levels.is_some() {
                slots.push(Slot::Discrete(discrete.len()));
                discrete.push(index);
            } else {
                slots.push(Slot::Continuous(continuous.len()));
                continuous.push(index);
            }
        }
        Ok(Self { variables, slots, discrete, continuous, empty_graph })
    }

    /// These variables, in this order, with the positions here of its discrete and continuous ones.
    pub(crate) fn select(&self, variables: &[usize]) -> Result<(Self, Vec<usize>, Vec<usize>)> {
        let (mut chosen, mut discrete, mut continuous) = (Vec::new(), Vec::new(), Vec::new());
        for &index in variables {
            match self.slots.get(index) {
                Some(&Slot::Discrete(position)) => discrete.push(position),
                Some(&Slot::Continuous(position)) => continuous.push(position),
                None => return Err(Error::Shape(format!("there is no variable number {index}"))),
            }
            chosen.push(self.variables[index].clone());
        }
        Ok((Self::new(chosen)?, discrete, continuous))
    }

    /// The number of variables.
    pub fn len(&self) -> usize {
        self.variables.len()
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    /// The variables.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The name of a variable.
    pub fn name(&self, variable: usize) -> &str {
        &self.variables[variable].name
    }

    /// The variable with this name.
    ///
    /// # Errors
    /// If there is none; the error suggests one.
    pub fn variable(&self, name: &str) -> Result<usize, UnknownName> {
        self.empty_graph.vertex(name)
    }

    /// The levels of a variable; none if it is continuous.
    pub fn levels(&self, variable: usize) -> &[String] {
        self.variables[variable].levels.as_deref().unwrap_or_default()
    }

    /// Where a variable's values are kept.
    #[inline]
    pub fn slot(&self, variable: usize) -> Slot {
        self.slots[variable]
    }

    /// Whether a variable is discrete.
    #[inline]
    pub fn is_discrete(&self, variable: usize) -> bool {
        matches!(self.slots[variable], Slot::Discrete(_))
    }

    /// The discrete variables, by their position in a cell.
    pub fn discrete(&self) -> &[usize] {
        &self.discrete
    }

    /// The continuous variables, by their column.
    pub fn continuous(&self) -> &[usize] {
        &self.continuous
    }

    /// The graph on these variables with no edges.
    pub fn empty_graph(&self) -> &Graph {
        &self.empty_graph
    }

    /// A cell in words, such as `species = Adelie, sex = male`.
    pub fn describe_cell(&self, cell: &[u32]) -> String {
        self.describe_levels(self.discrete.iter().copied().zip(cell.iter().copied()))
    }

    /// Pairs of a variable and one of its levels, in words.
    pub fn describe_levels(&self, levels: impl IntoIterator<Item = (usize, u32)>) -> String {
        let describe = |(variable, level): (usize, u32)| {
            format!("{} = {}", self.name(variable), self.levels(variable)[level as usize])
        };
        levels.into_iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

impl TryFrom<Vec<Variable>> for Schema {
    type Error = Error;
    fn try_from(variables: Vec<Variable>) -> Result<Self> {
        Self::new(variables)
    }
}

impl From<Schema> for Vec<Variable> {
    fn from(schema: Schema) -> Self {
        schema.variables
    }
}
