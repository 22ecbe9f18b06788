//! A MAG in the class of a PAG (Zhang 2008, theorem 2).
//!
//! `o->` and `--o` become `-->`, and the `o-o` edges, which are chordal, become a DAG with no
//! unshielded collider. No member has fewer bidirected or undirected edges.

use crate::relations::ranks;
use crate::undirected::perfect_order;
use crate::{Edge, Graph, GraphError, Mag, Mark};

impl Mag {
    /// A member of the class that `pag` stands for. It keeps every mark that is not a circle.
    ///
    /// ```
    /// use sepset_graph::Mag;
    ///
    /// let pag = "a o-> b <-o c".parse()?;
    /// assert_eq!(*Mag::from_pag(&pag)?.graph(), "a -> b <- c".parse()?);
    /// # Ok::<(), sepset_graph::GraphError>(())
    /// ```
    ///
    /// # Errors
    /// If the marks give no MAG, or leave a circle where that MAG's class has none: the ways to fill
    /// in the circles would then be different models.
    pub fn from_pag(pag: &Graph) -> Result<Self, GraphError> {
        let is_open = |edge: &Edge| (edge.at_from, edge.at_to) == (Mark::Circle, Mark::Circle);
        let order = perfect_order(&pag.with_edges(pag.edges().filter(is_open)), None);
        let rank = ranks(&order.ok_or_else(|| {
            GraphError::InvalidPag(
                "its o-o edges form a cycle with no chord; add a chord, or write them as ---"
                    .into(),
            )
        })?);
        let oriented = pag.edges().map(|edge| match edge {
            _ if is_open(&edge) && rank[edge.from] > rank[edge.to] => {
                Edge::directed(edge.to, edge.from)
            }
            _ if edge.at_from == Mark::Circle || edge.at_to == Mark::Circle => {
                Edge::directed(edge.from, edge.to)
            }
            _ => edge,
        });
        let member = Self::new(pag.with_edges(oriented)).map_err(|error| {
            GraphError::InvalidPag(format!("with its circles filled in, {error}"))
        })?;

        let class = member.to_pag();
        for (given, implied) in pag.edges().filter_map(|e| Some((e, class.edge(e.from, e.to)?))) {
            let ends = [(given.at_from, implied.at_from), (given.at_to, implied.at_to)];
            if ends.iter().any(|&(given, implied)| given == Mark::Circle && implied != given) {
                return Err(GraphError::InvalidPag(format!(
                    "the model depends on how {} is oriented; write it as, say, {}",
                    pag.named(given),
                    pag.named(implied)
                )));
            }
        }
        Ok(member)
    }
}
