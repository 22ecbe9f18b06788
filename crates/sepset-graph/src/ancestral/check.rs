//! The three conditions of an ancestral graph, each with its witness.

use super::ancestry::Ancestry;
use crate::path::shortest;
use crate::{Graph, Mark, Neighbor, Path};

/// Why a graph is not ancestral.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotAncestral {
    /// A vertex is its own ancestor.
    #[error("it has the directed cycle {0}; remove or reverse one of these edges")]
    DirectedCycle(Path),
    /// A vertex is an ancestor of its spouse.
    #[error("in {0} a bidirected edge joins a vertex to its own ancestor; make that edge directed")]
    AlmostDirectedCycle(Path),
    /// An arrowhead points at an end of an undirected edge.
    #[error(
        "in {0} an arrowhead meets an undirected edge; direct that edge, or write it o-o if its \
         direction is unknown"
    )]
    ArrowheadAtUndirected(Path),
    /// An edge has a circle mark.
    #[error("the edge {0} has a circle mark, which only a PAG may have")]
    Circle(Path),
}

impl NotAncestral {
    /// The edges that break the condition.
    pub fn witness(&self) -> &Path {
        let (Self::DirectedCycle(path)
        | Self::AlmostDirectedCycle(path)
        | Self::ArrowheadAtUndirected(path)
        | Self::Circle(path)) = self;
        path
    }
}

/// Checks all but the almost directed cycles, and gives a topological order.
pub(crate) fn check_acyclic(graph: &Graph) -> Result<Vec<usize>, NotAncestral> {
    for vertex in 0..graph.len() {
        let with = |mark| graph.related(vertex, move |other| other.near == mark).next();
        if let Some(other) = with(Mark::Circle) {
            return Err(NotAncestral::Circle(Path::through(graph, vec![vertex, other])));
        }
        let undirected = graph.related(vertex, Neighbor::is_undirected).next();
        if let (Some(before), Some(after)) = (with(Mark::Arrow), undirected) {
            let path = Path::through(graph, vec![before, vertex, after]);
            return Err(NotAncestral::ArrowheadAtUndirected(path));
        }
    }
    graph.topological_order()
}

/// Checks that no vertex is an ancestor of its spouse.
pub(super) fn check_spouses(graph: &Graph, order: &[usize]) -> Result<(), NotAncestral> {
    // Batches keep the memory linear.
    const BATCH: usize = 512;
    let at_risk = |&v: &usize| graph.spouses(v).next().and(graph.children(v).next()).is_some();
    let suspects: Vec<usize> = (0..graph.len()).filter(at_risk).collect();
    for batch in suspects.chunks(BATCH) {
        let ancestry = Ancestry::new(graph, order, batch.to_vec());
        for &vertex in batch {
            if let Some(spouse) = graph.spouses(vertex).find(|&s| ancestry.holds(vertex, s)) {
                let mut cycle =
                    shortest(graph, vertex, spouse, Neighbor::is_child).unwrap_or_default();
                cycle.push(vertex);
                return Err(NotAncestral::AlmostDirectedCycle(Path::through(graph, cycle)));
            }
        }
    }
    Ok(())
}
