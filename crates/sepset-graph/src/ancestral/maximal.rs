//! Inducing paths between vertices that are not adjacent (Richardson and Spirtes 2002, section 4.2).
//!
//! In an ancestral graph such a path is `a <-> c₁ <-> … <-> cₖ <-> b`, where every `c` is an
//! ancestor of `a` or `b`. No vertex is an ancestor of its spouse, so `c₁` is an ancestor of `b`
//! and `cₖ` of `a`, which leaves few pairs to search.

use super::AncestralGraph;
use super::ancestry::Ancestry;
use crate::path::shortest;
use crate::{Neighbor, Path};

impl AncestralGraph {
    /// An inducing path between two vertices that are not adjacent, unless the graph is maximal.
    ///
    /// ```
    /// use sepset_graph::AncestralGraph;
    ///
    /// let graph = AncestralGraph::new("a <-> b <-> c <-> d; b -> d; c -> a".parse()?)?;
    /// assert_eq!(graph.inducing_path().unwrap().to_string(), "a <-> b <-> c <-> d");
    /// # Ok::<(), sepset_graph::GraphError>(())
    /// ```
    pub fn inducing_path(&self) -> Option<Path> {
        inducing_paths(self).next().map(|vertices| Path::through(self, vertices))
    }
}

/// One inducing path for each pair that has one and no edge.
pub(super) fn inducing_paths(graph: &AncestralGraph) -> impl Iterator<Item = Vec<usize>> {
    let can_be_inner = |v: usize| graph.spouses(v).nth(1).and(graph.children(v).next()).is_some();
    // Districts share no path, so they are searched in batches, which keeps the table narrow.
    const BATCH: usize = 512;
    let mut batches: Vec<(Vec<usize>, Vec<usize>)> = Vec::new();
    for district in graph.districts().into_iter().filter(|district| district.len() >= 4) {
        let inner = district.iter().copied().filter(|&vertex| can_be_inner(vertex));
        match batches.last_mut().filter(|(_, inner)| inner.len() < BATCH) {
            Some(batch) => {
                batch.1.extend(inner);
                batch.0.extend(district);
            }
            None => batches.push((district.clone(), inner.collect())),
        }
    }
    batches.into_iter().flat_map(move |(ends, inner)| {
        let ancestry = Ancestry::new(graph, graph.order(), inner);
        let mut tried_with = vec![usize::MAX; graph.len()];
        ends.into_iter().flat_map(move |a| paths_from(graph, &ancestry, a, &mut tried_with))
    })
}

fn paths_from(
    graph: &AncestralGraph,
    ancestry: &Ancestry,
    a: usize,
    tried_with: &mut [usize],
) -> Vec<Vec<usize>> {
    graph.adjacents(a).for_each(|other| tried_with[other] = a);
    let firsts: Vec<usize> = graph.spouses(a).filter(|&v| ancestry.holds(v, v)).collect();
    let mut paths = Vec::new();
    if firsts.is_empty() {
        return paths;
    }
    for b in ancestry.of(a).flat_map(|last| graph.spouses(last)).filter(|&b| b > a) {
        let is_new = std::mem::replace(&mut tried_with[b], a) != a;
        if is_new && firsts.iter().any(|&first| ancestry.holds(first, b)) {
            let on_path = |v: usize| v == b || ancestry.holds(v, a) || ancestry.holds(v, b);
            let allowed = |step: &Neighbor| step.is_spouse() && on_path(step.vertex);
            paths.extend(shortest(graph, a, b, allowed));
        }
    }
    paths
}
