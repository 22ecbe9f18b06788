//! The compelled edges of a DAG (Chickering 1995).

use crate::relations::ranks;
use crate::{Edge, Graph, GraphError, Mark};

impl Graph {
    /// The CPDAG of a DAG: an edge stays directed if every equivalent DAG agrees, else it is `---`.
    ///
    /// ```
    /// let dag: sepset_graph::Graph = "a -> b -> c <- d".parse()?;
    /// let edges: Vec<_> = dag.to_cpdag()?.named_edges().iter().map(ToString::to_string).collect();
    /// assert_eq!(edges, ["a --- b", "b --> c", "d --> c"]);
    /// # Ok::<(), sepset_graph::GraphError>(())
    /// ```
    ///
    /// # Errors
    /// If an edge is not directed, or there is a cycle.
    pub fn to_cpdag(&self) -> Result<Self, GraphError> {
        if let Some(edge) = self.edges().find(|e| (e.at_from, e.at_to) != (Mark::Tail, Mark::Arrow))
        {
            return Err(GraphError::NotDirected(self.named(edge)));
        }
        let order = self.topological_order()?;
        let rank = ranks(&order);
        let mut cpdag = self.clone();
        for child in order {
            // The latest parent decides for all of them.
            let Some(latest) = self.parents(child).max_by_key(|&v| rank[v]) else { continue };
            let compelled: Vec<usize> = cpdag.parents(latest).collect();
            let all_compelled = compelled.iter().any(|&v| !self.adjacent(v, child))
                || self.parents(child).any(|v| v != latest && !self.adjacent(v, latest));
            if !all_compelled {
                for parent in self.parents(child).filter(|v| compelled.binary_search(v).is_err()) {
                    cpdag.set_edge(Edge::undirected(parent, child));
                }
            }
        }
        Ok(cpdag)
    }
}
