//! A graph whose vertices are observed, latent or selected.

use crate::{AncestralGraph, Graph, GraphError, Mag};

pub(crate) const LATENT: &str = "latent";
pub(crate) const SELECTION: &str = "a selection variable";

/// A graph, with the roles that a file can give to its vertices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// The graph over all vertices.
    pub graph: Graph,
    /// The vertices that are not observed.
    pub latent: Vec<usize>,
    /// The vertices on which the sample is selected.
    pub selection: Vec<usize>,
}

/// What the data hold of a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its values.
    Observed,
    /// Nothing: it is marginalised.
    Latent,
    /// One value, which decided that a row was kept: it is conditioned on.
    Selection,
}

impl Document {
    /// A graph with these roles, which are sorted.
    ///
    /// # Errors
    /// If an index is no vertex, or is in both lists.
    pub fn new(
        graph: Graph,
        latent: Vec<usize>,
        selection: Vec<usize>,
    ) -> Result<Self, GraphError> {
        let sets = graph.disjoint_sets([(LATENT, &latent), (SELECTION, &selection)])?;
        let [latent, selection] = sets.map(|set| set.ones().collect());
        Ok(Self { graph, latent, selection })
    }

    /// The role of each vertex.
    pub fn roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Observed; self.graph.len()];
        self.latent.iter().for_each(|&vertex| roles[vertex] = Role::Latent);
        self.selection.iter().for_each(|&vertex| roles[vertex] = Role::Selection);
        roles
    }

    /// Whether some vertex is not observed.
    pub fn has_roles(&self) -> bool {
        !self.latent.is_empty() || !self.selection.is_empty()
    }

    /// The MAG with this graph's independences among the observed vertices. A PAG gives a member.
    ///
    /// # Errors
    /// If the graph is neither ancestral nor a PAG, or a vertex has two roles.
    pub fn to_mag(&self) -> Result<Mag, GraphError> {
        let graph = AncestralGraph::from_graph_or_pag(self.graph.clone())?;
        if self.has_roles() {
            graph.to_mag(&self.latent, &self.selection)
        } else {
            Ok(Mag::completing(graph))
        }
    }
}

impl From<Graph> for Document {
    fn from(graph: Graph) -> Self {
        Self { graph, latent: Vec::new(), selection: Vec::new() }
    }
}
