//! The definitions of Richardson and Spirtes, with every path and every subset listed.

use sepset_graph::Mark::{Arrow, Tail};
use sepset_graph::{Edge, Graph};

use crate::generate::pairs;

/// A set of vertices, as bits.
pub type Set = u32;

pub fn members(set: Set) -> Vec<usize> {
    (0..32).filter(|vertex| set >> vertex & 1 == 1).collect()
}

pub fn set_of(vertices: &[usize]) -> Set {
    vertices.iter().fold(0, |set, vertex| set | 1 << vertex)
}

pub fn subsets(set: Set) -> impl Iterator<Item = Set> {
    std::iter::successors(Some(set), move |&last| last.checked_sub(1).map(|next| next & set))
}

pub fn everything(graph: &Graph) -> Set {
    (1 << graph.len()) - 1
}

fn before(graph: &Graph, mut set: Set, leads: impl Fn(Edge) -> bool) -> Set {
    for _ in 0..graph.len() {
        for edge in graph.edges().flat_map(|edge| [edge, edge.reversed()]) {
            if leads(edge) && set >> edge.to & 1 == 1 {
                set |= 1 << edge.from;
            }
        }
    }
    set
}

pub fn ancestors(graph: &Graph, set: Set) -> Set {
    before(graph, set, |edge| (edge.at_from, edge.at_to) == (Tail, Arrow))
}

pub fn anteriors(graph: &Graph, set: Set) -> Set {
    before(graph, set, |edge| edge.at_from == Tail)
}

pub fn is_ancestral(graph: &Graph) -> bool {
    (0..graph.len()).all(|vertex| {
        let has_undirected =
            graph.neighbors(vertex).iter().any(|e| (e.near, e.far) == (Tail, Tail));
        let mut arrowheads = graph.neighbors(vertex).iter().filter(|edge| edge.near == Arrow);
        arrowheads
            .all(|edge| !has_undirected && anteriors(graph, 1 << edge.vertex) >> vertex & 1 == 0)
    })
}

/// Whether each inner vertex of `path` lets it through.
pub fn is_open(graph: &Graph, path: &[usize], given: Set, above_given: Set) -> bool {
    path.windows(3).all(|triple| {
        let points_at = |end| graph.edge(end, triple[1]).unwrap().at_to == Arrow;
        let is_collider = points_at(triple[0]) && points_at(triple[2]);
        (if is_collider { above_given } else { !given }) >> triple[1] & 1 == 1
    })
}

pub fn separated(graph: &Graph, x: usize, y: usize, given: Set) -> bool {
    fn connects(graph: &Graph, path: &mut Vec<usize>, y: usize, given: Set, above: Set) -> bool {
        let last = path[path.len() - 1];
        is_open(graph, &path[path.len().saturating_sub(3)..], given, above)
            && (last == y
                || graph.adjacents(last).any(|next| {
                    !path.contains(&next) && {
                        path.push(next);
                        let found = connects(graph, path, y, given, above);
                        path.pop();
                        found
                    }
                }))
    }
    !connects(graph, &mut vec![x], y, given, ancestors(graph, given))
}

/// Every pair with every set of the other vertices.
pub fn questions(graph: &Graph) -> impl Iterator<Item = (usize, usize, Set)> + use<> {
    let all = everything(graph);
    pairs(graph.len())
        .flat_map(move |(x, y)| subsets(all & !set_of(&[x, y])).map(move |z| (x, y, z)))
}

/// The answer to each of the [`questions`].
pub fn model(graph: &Graph) -> Vec<bool> {
    questions(graph).map(|(x, y, given)| separated(graph, x, y, given)).collect()
}

pub fn is_maximal(graph: &Graph) -> bool {
    pairs(graph.len()).all(|(x, y)| {
        let mut sets = subsets(everything(graph) & !set_of(&[x, y]));
        graph.adjacent(x, y) || sets.any(|given| separated(graph, x, y, given))
    })
}

/// The three steps of Richardson, Bailer and Banerjee.
pub fn marginal(graph: &Graph, latent: Set, selection: Set) -> Graph {
    let observed = everything(graph) & !latent & !selection;
    let mark = |x: usize, y: usize| {
        if anteriors(graph, 1 << y | selection) >> x & 1 == 1 { Tail } else { Arrow }
    };
    let joined = pairs(graph.len()).filter(|&(x, y)| {
        let ends = set_of(&[x, y]);
        observed & ends == ends
            && !subsets(observed & !ends).any(|z| separated(graph, x, y, z | selection))
    });
    let edges = joined.map(|(x, y)| Edge::new(x, y, mark(x, y), mark(y, x)));
    graph.with_edges(edges).induced(&members(observed)).unwrap()
}
