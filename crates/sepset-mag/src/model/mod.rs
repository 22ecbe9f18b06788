//! A fitted or specified ancestral model, possibly with latent and selection variables.

mod density;
mod saved;

use std::sync::Arc;

use sepset_core::{Error, Model, Result, Schema, Table};
use sepset_graph::{AncestralGraph, Graph, Mag, Neighbor};
use sepset_linalg::{Cholesky, Matrix, axpy};
use serde_json::Value;

pub(crate) use saved::FORMAT;

use crate::fit::{Component, Data, Equation, Parameter};

/// The distribution X = μ + (I − B)⁻¹ ε, where ε has the covariance diag(Λ⁻¹, Ω).
///
/// Latent variables are left out of its rows, and selection variables are held at their means.
///
/// ```
/// use sepset_core::Model;
/// use sepset_mag::AncestralModel;
///
/// let model = AncestralModel::load(&serde_json::json!({
///     "edges": [
///         {"from": "hidden", "to": "a", "value": 0.8},
///         {"from": "hidden", "to": "b", "value": 0.5},
///     ],
///     "latent": ["hidden"],
/// }))?;
/// assert_eq!(model.to_mag()?.named_edges()[0].to_string(), "a <-> b");
/// assert!((model.covariance()[(0, 1)] - 0.4).abs() < 1e-12);
/// assert_eq!(model.sample(100, 1)?.rows(), 100);
/// # Ok::<(), sepset_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AncestralModel {
    /// The observed variables.
    schema: Arc<Schema>,
    graph: AncestralGraph,
    means: Vec<f64>,
    /// A vertex with undirected edges has its row of Λ in place of that of Ω.
    equations: Vec<Equation>,
    /// The members of each component, and the factor of their errors' covariance.
    errors: Vec<(Vec<usize>, Cholesky)>,
    observed: Vec<usize>,
    latent: Vec<usize>,
    selection: Vec<usize>,
}

impl AncestralModel {
    pub(crate) fn fitted(
        data: &Data,
        graph: AncestralGraph,
        equations: Vec<Equation>,
    ) -> Result<Self> {
        Self::new(data.schema.clone(), graph, data.means.clone(), equations, Vec::new(), Vec::new())
    }

    fn new(
        schema: Arc<Schema>,
        graph: AncestralGraph,
        means: Vec<f64>,
        equations: Vec<Equation>,
        latent: Vec<usize>,
        selection: Vec<usize>,
    ) -> Result<Self> {
        let observed =
            (0..schema.len()).map(|j| graph.vertex(schema.name(j))).collect::<Result<_, _>>()?;
        let errors = Vec::new();
        let mut model =
            Self { schema, graph, means, equations, errors, observed, latent, selection };
        for component in Component::all(&model.graph) {
            let mut factor = Cholesky::with_tolerance(1e-15);
            let mut factored = factor.factor(&model.block(&component.members));
            if factored.is_ok() && component.is_undirected() {
                factored = factor.factor(&factor.inverse());
            }
            if factored.is_err() {
                let names: Vec<&str> =
                    component.members.iter().map(|&v| model.graph.name(v)).collect();
                return Err(Error::BadModel(format!(
                    "the {} of `{}` are not positive definite; the diagonal must be positive, and \
                     large enough for the values on the edges",
                    if component.is_undirected() { "precisions" } else { "error covariances" },
                    names.join("`, `")
                )));
            }
            model.errors.push((component.members, factor));
        }
        Ok(model)
    }

    /// The graph, with any latent and selection variables. It indexes B, Ω and Λ.
    pub fn full_graph(&self) -> &Graph {
        &self.graph
    }

    /// The MAG of the observed variables.
    ///
    /// # Errors
    /// As [`AncestralGraph::to_mag`], which a loaded or fitted model does not trigger.
    pub fn to_mag(&self) -> Result<Mag> {
        Ok(self.graph.to_mag(&self.latent, &self.selection)?)
    }

    /// B, whose entry (v, u) is the coefficient of u in the equation of v.
    pub fn coefficients(&self) -> Matrix {
        self.dense(|v, u| self.value(Parameter::Slope(v, u)))
    }

    /// Ω, with zeros at the vertices that have undirected edges.
    pub fn error_covariance(&self) -> Matrix {
        self.symmetric_part(false)
    }

    /// Λ, with zeros at the vertices that have no undirected edge.
    pub fn undirected_precision(&self) -> Matrix {
        self.symmetric_part(true)
    }

    /// The implied Σ of the observed variables, given the selection.
    pub fn covariance(&self) -> Matrix {
        let joint = self.joint_covariance();
        let mut covariance = joint.select(&self.observed, &self.observed);
        let slopes = self.slopes_on_selection(&joint);
        for (at, &selected) in self.selection.iter().enumerate() {
            let with: Vec<f64> = self.observed.iter().map(|&v| joint[(selected, v)]).collect();
            covariance.add_outer(-1.0, slopes.row(at), &with);
        }
        covariance
    }

    fn symmetric_part(&self, undirected: bool) -> Matrix {
        let entry = |a, b| self.value(Parameter::Symmetric(a, b));
        self.dense(|a, b| if self.is_undirected(a) == undirected { entry(a, b) } else { 0.0 })
    }

    fn dense(&self, entry: impl Fn(usize, usize) -> f64) -> Matrix {
        Matrix::from_fn(self.graph.len(), self.graph.len(), entry)
    }

    /// Whether a vertex has an undirected edge.
    pub(crate) fn is_undirected(&self, vertex: usize) -> bool {
        self.graph.neighbors(vertex).iter().any(Neighbor::is_undirected)
    }

    /// An entry of B, Ω or Λ.
    pub(crate) fn value(&self, parameter: Parameter) -> f64 {
        let (terms, other) = match parameter {
            Parameter::Symmetric(a, b) if a == b => return self.equations[a].variance,
            Parameter::Symmetric(a, b) => (&self.equations[a].spouses, b),
            Parameter::Slope(v, u) => (&self.equations[v].parents, u),
        };
        terms.iter().find(|term| term.0 == other).map_or(0.0, |term| term.1)
    }

    /// A component's block of Ω or Λ.
    pub(crate) fn block(&self, members: &[usize]) -> Matrix {
        let mut block = Matrix::zeros(members.len(), members.len());
        for (i, &vertex) in members.iter().enumerate() {
            block[(i, i)] = self.equations[vertex].variance;
            for &(other, value) in &self.equations[vertex].spouses {
                block[(i, members.partition_point(|&member| member < other))] = value;
            }
        }
        block
    }

    /// (I − B)⁻¹.
    pub(crate) fn total_effects(&self) -> Matrix {
        self.propagated(Matrix::identity(self.graph.len()))
    }

    /// Σ over all the vertices, in edges × vertices steps.
    pub(crate) fn joint_covariance(&self) -> Matrix {
        let mut errors = Matrix::zeros(self.graph.len(), self.graph.len());
        for (members, factor) in &self.errors {
            let undirected = self.is_undirected(members[0]);
            for (i, &a) in members.iter().enumerate() {
                errors[(a, a)] = self.equations[a].variance;
                self.equations[a].spouses.iter().for_each(|&(b, value)| errors[(a, b)] = value);
                for (j, &b) in members.iter().enumerate().filter(|_| undirected) {
                    errors[(a, b)] = sepset_linalg::dot(factor.row(i), factor.row(j));
                }
            }
        }
        self.propagated(self.propagated(errors).transposed())
    }

    /// The variances if all parents were uncorrelated, which shows their magnitude in one pass.
    fn rough_variances(&self) -> Vec<f64> {
        let mut rough = vec![0.0_f64; self.graph.len()];
        for &vertex in self.graph.order() {
            let Equation { parents, variance, .. } = &self.equations[vertex];
            let inherited: f64 = parents.iter().map(|&(u, slope)| slope * slope * rough[u]).sum();
            rough[vertex] = variance + inherited;
        }
        rough
    }

    /// (I − B)⁻¹ times a matrix.
    fn propagated(&self, mut matrix: Matrix) -> Matrix {
        let mut row = Vec::new();
        for &vertex in self.graph.order() {
            matrix.row(vertex).clone_into(&mut row);
            for &(parent, slope) in &self.equations[vertex].parents {
                axpy(slope, matrix.row(parent), &mut row);
            }
            matrix.row_mut(vertex).copy_from_slice(&row);
        }
        matrix
    }

    /// The regression of the observed variables on the selection variables, with a row for each of
    /// the latter. Loading has checked that it exists.
    fn slopes_on_selection(&self, joint: &Matrix) -> Matrix {
        let mut slopes = joint.select(&self.observed, &self.selection);
        if let Ok(factor) = Cholesky::of(&joint.select(&self.selection, &self.selection)) {
            (0..slopes.rows()).for_each(|row| factor.solve(slopes.row_mut(row)));
        }
        slopes.transposed()
    }
}

impl Model for AncestralModel {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn graph(&self) -> Option<Graph> {
        self.to_mag().ok().map(Mag::into_graph)
    }

    fn sample(&self, rows: usize, seed: u64) -> Result<Table> {
        Table::new(self.schema.clone(), &[], self.draw(rows, seed))
    }

    fn log_densities(&self, table: &Table) -> Result<Vec<f64>> {
        self.evaluate(table)
    }

    fn save(&self) -> Result<Value> {
        serde_json::to_value(self.saved()).map_err(Error::plugin)
    }
}
