//! The JSON form of a model, in which all but the edges may be left out.

use rustc_hash::FxHashSet;
use sepset_core::{Error, Result, Schema, Variable};
use sepset_graph::{AncestralGraph, Edge, Graph, Neighbor};
use sepset_linalg::Cholesky;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::AncestralModel;
use crate::fit::{Equation, Parameter};

/// The name of the format.
pub(crate) const FORMAT: &str = "ancestral";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Saved {
    format: Option<String>,
    version: Option<u32>,
    variables: Vec<SavedVariable>,
    edges: Vec<SavedEdge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    latent: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    selection: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedVariable {
    name: String,
    #[serde(default)]
    mean: f64,
    /// The diagonal entry of Ω.
    #[serde(skip_serializing_if = "Option::is_none")]
    variance: Option<f64>,
    /// The diagonal entry of Λ, for a vertex with undirected edges.
    #[serde(skip_serializing_if = "Option::is_none")]
    precision: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedEdge {
    from: String,
    to: String,
    #[serde(rename = "type")]
    symbol: Option<String>,
    value: f64,
}

impl AncestralModel {
    /// Reads what [`Model::save`](sepset_core::Model::save) wrote, or a model typed by hand.
    ///
    /// An edge has `from`, `to`, `value` and a `type`: `-->` (the default), `<->` or `---`. An entry
    /// of `variables` has a `name`, a `mean` (0), and the `variance` of its error (1) or, at
    /// undirected edges, a `precision` (1). Variables that only the edges name follow the others.
    ///
    /// # Errors
    /// If a field is unknown or malformed, the version is too new, the graph is not ancestral, Ω or Λ
    /// is not positive definite, or no variable is observed.
    pub fn load(saved: &Value) -> Result<Self> {
        let mut saved =
            Saved::deserialize(saved).map_err(|error| Error::BadModel(error.to_string()))?;
        saved.check_header()?;
        saved.declare_ends();
        let mut graph = Graph::new(saved.variables.iter().map(|variable| &variable.name))?;
        let mut equations = vec![Equation::default(); graph.len()];
        for edge in &saved.edges {
            edge.add(&mut graph, &mut equations)?;
        }
        for (vertex, variable) in saved.variables.iter().enumerate() {
            let undirected = graph.neighbors(vertex).iter().any(Neighbor::is_undirected);
            equations[vertex].variance = variable.diagonal(undirected)?;
        }
        let vertices = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| Ok(graph.vertex(name)?)).collect()
        };
        let (latent, selection) = (vertices(&saved.latent)?, vertices(&saved.selection)?);
        let schema = saved.observed()?.into();
        let means = saved.variables.iter().map(|variable| variable.mean).collect();
        let graph = AncestralGraph::new(graph).map_err(sepset_graph::GraphError::from)?;
        let model = Self::new(schema, graph, means, equations, latent, selection)?;
        if !model.rough_variances().iter().all(|variance| variance.is_finite()) {
            return Err(Error::BadModel("its values are too large to be squared".into()));
        }
        let held = &model.selection;
        if !held.is_empty() && Cholesky::of(&model.joint_covariance().select(held, held)).is_err() {
            return Err(Error::BadModel("the selection variables are collinear; drop one".into()));
        }
        Ok(model)
    }

    pub(super) fn saved(&self) -> Saved {
        let name = |&vertex: &usize| self.graph.name(vertex).to_owned();
        let variable = |vertex: usize| {
            let (diagonal, undirected) =
                (self.equations[vertex].variance, self.is_undirected(vertex));
            SavedVariable {
                name: name(&vertex),
                mean: self.means[vertex],
                variance: (!undirected).then_some(diagonal),
                precision: undirected.then_some(diagonal),
            }
        };
        let edge = |edge: Edge| SavedEdge {
            from: name(&edge.from),
            to: name(&edge.to),
            symbol: Some(edge.symbol().to_owned()),
            value: self.value(Parameter::of(edge)),
        };
        Saved {
            format: Some(FORMAT.to_owned()),
            version: Some(VERSION),
            variables: (0..self.graph.len()).map(variable).collect(),
            edges: self.graph.edges().map(edge).collect(),
            latent: self.latent.iter().map(name).collect(),
            selection: self.selection.iter().map(name).collect(),
        }
    }
}

impl Saved {
    fn check_header(&self) -> Result<()> {
        let fault =
            match (self.format.as_deref().unwrap_or(FORMAT), self.version.unwrap_or(VERSION)) {
                (FORMAT, VERSION) => return Ok(()),
                (FORMAT, other) => {
                    format!("it has version {other}, and this sepset reads {VERSION}")
                }
                (other, _) => format!("its format is `{other}`, not `{FORMAT}`"),
            };
        Err(Error::BadModel(fault))
    }

    /// Lists the variables that only the edges name.
    fn declare_ends(&mut self) {
        let mut known: FxHashSet<String> = self.variables.iter().map(|v| v.name.clone()).collect();
        for name in self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]) {
            if known.insert(name.clone()) {
                self.variables.push(SavedVariable { name: name.clone(), ..Default::default() });
            }
        }
    }

    fn observed(&self) -> Result<Schema> {
        let mut hidden = FxHashSet::default();
        if let Some(name) =
            self.latent.iter().chain(&self.selection).find(|&name| !hidden.insert(name))
        {
            return Err(Error::BadModel(format!(
                "`{name}` is listed twice as latent or selection"
            )));
        }
        let shown = self.variables.iter().filter(|variable| !hidden.contains(&variable.name));
        let schema =
            Schema::new(shown.map(|variable| Variable::continuous(&variable.name)).collect())?;
        if schema.is_empty() {
            return Err(Error::BadModel("it has no observed variable".into()));
        }
        Ok(schema)
    }
}

impl SavedVariable {
    fn diagonal(&self, undirected: bool) -> Result<f64> {
        let fault = match (undirected, self.variance, self.precision) {
            (true, None, given) | (false, given, None) => return Ok(given.unwrap_or(1.0)),
            (true, ..) => "an undirected edge, so give its `precision`, not its `variance`",
            (false, ..) => "no undirected edge, so give its `variance`, not its `precision`",
        };
        Err(Error::BadModel(format!("`{}` has {fault}", self.name)))
    }
}

impl SavedEdge {
    fn add(&self, graph: &mut Graph, equations: &mut [Equation]) -> Result<()> {
        let (from, to) = (graph.vertex(&self.from)?, graph.vertex(&self.to)?);
        let refuse = |fault: &str| {
            Err(Error::BadModel(format!("the edge from `{}` to `{}` {fault}", self.from, self.to)))
        };
        let edge = match self.symbol.as_deref().unwrap_or("-->") {
            "-->" | "->" => Edge::directed(from, to),
            "<->" => Edge::bidirected(from, to),
            "---" | "--" => Edge::undirected(from, to),
            other => return refuse(&format!("has the type `{other}`; use -->, <-> or ---")),
        };
        if graph.adjacent(from, to) {
            return refuse("joins a pair that an earlier edge joins; keep one");
        }
        graph.add_edge(edge)?;
        if edge.at_from == edge.at_to {
            equations[from].spouses.push((to, self.value));
            equations[to].spouses.push((from, self.value));
        } else {
            equations[to].parents.push((from, self.value));
        }
        Ok(())
    }
}
