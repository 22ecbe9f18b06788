//! Maximal cliques of any graph, by Bron and Kerbosch's search with Tomita's pivot.

use fixedbitset::FixedBitSet;

use super::clique_sequence;
use crate::{Graph, GraphError};

/// All maximal cliques, each in increasing order, sorted.
///
/// # Errors
/// If there are more than `limit`. A graph of p vertices can have 3^(p/3).
pub fn maximal_cliques(graph: &Graph, limit: usize) -> Result<Vec<Vec<usize>>, GraphError> {
    let mut cliques = Vec::new();
    match clique_sequence(graph, None) {
        Some(pieces) => cliques.extend(pieces.into_iter().map(|piece| piece.vertices)),
        None => (0..graph.len()).for_each(|first| starting_at(graph, first, limit, &mut cliques)),
    }
    if cliques.len() > limit {
        return Err(GraphError::TooManyCliques(limit));
    }
    cliques.sort_unstable();
    Ok(cliques)
}

/// A clique in the making, as places among the neighbours of its first vertex.
struct Branch {
    members: Vec<usize>,
    candidates: FixedBitSet,
    /// Vertices that would extend it, but whose cliques another branch lists.
    excluded: FixedBitSet,
}

/// Adds the cliques whose lowest vertex is `first`, until there are more than `limit` in all.
fn starting_at(graph: &Graph, first: usize, limit: usize, cliques: &mut Vec<Vec<usize>>) {
    if cliques.len() > limit {
        return;
    }
    let around: Vec<usize> = graph.adjacents(first).collect();
    let subset = |keeps: &dyn Fn(usize) -> bool| {
        let mut set = FixedBitSet::with_capacity(around.len());
        set.extend((0..around.len()).filter(|&place| keeps(around[place])));
        set
    };
    let rows: Vec<_> = around.iter().map(|&a| subset(&|b| graph.adjacent(a, b))).collect();
    let (candidates, excluded) = (subset(&|v| v > first), subset(&|v| v < first));
    let mut branches = vec![Branch { members: vec![first], candidates, excluded }];
    while let Some(Branch { mut members, mut candidates, mut excluded }) = branches.pop() {
        let covered = |&place: &usize| rows[place].intersection_count(&candidates);
        let Some(pivot) = candidates.union(&excluded).max_by_key(covered) else {
            members.sort_unstable();
            cliques.push(members);
            if cliques.len() > limit {
                return;
            }
            continue;
        };
        for place in candidates.difference(&rows[pivot]).collect::<Vec<_>>() {
            branches.push(Branch {
                members: [&members[..], &[around[place]]].concat(),
                candidates: &candidates & &rows[place],
                excluded: &excluded & &rows[place],
            });
            candidates.remove(place);
            excluded.insert(place);
        }
    }
}
