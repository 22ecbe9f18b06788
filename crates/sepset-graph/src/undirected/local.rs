//! Questions about one edge or one set, and the star graph of a marked graph.

use crate::{Edge, Graph};

/// Whether every two of `vertices` are adjacent.
pub fn is_complete(graph: &Graph, vertices: &[usize]) -> bool {
    let joined = |(i, &a): (usize, &usize)| vertices[..i].iter().all(|&b| graph.adjacent(a, b));
    vertices.iter().enumerate().all(joined)
}

/// The vertices adjacent to both `a` and `b`, in increasing order.
pub fn common_neighbors(graph: &Graph, a: usize, b: usize) -> Vec<usize> {
    let fewer_at_a = graph.neighbors(a).len() <= graph.neighbors(b).len();
    let (few, many) = if fewer_at_a { (a, b) } else { (b, a) };
    graph.adjacents(few).filter(|&other| graph.adjacent(many, other)).collect()
}

/// Whether a chordal graph stays so without its edge `a --- b`.
///
/// It does when the edge lies in one clique only (Frydenberg and Lauritzen 1989), which is then
/// `a`, `b` and their [common neighbours](common_neighbors).
pub fn deletion_keeps_chordal(graph: &Graph, a: usize, b: usize) -> bool {
    is_complete(graph, &common_neighbors(graph, a, b))
}

/// Whether a chordal graph stays so with the new edge `a --- b`.
///
/// It does when the [common neighbours](common_neighbors) separate `a` from `b`; otherwise the
/// edge would close a chordless cycle. Linear in the graph at worst.
pub fn addition_keeps_chordal(graph: &Graph, a: usize, b: usize) -> bool {
    const BLOCKED: u8 = 3;
    let mut side = vec![0; graph.len()];
    for vertex in common_neighbors(graph, a, b) {
        side[vertex] = BLOCKED;
    }
    // Both ends grow in turn, so the smaller side decides the cost of a "yes".
    (side[a], side[b]) = (1, 2);
    let mut fronts = [(1, vec![a]), (2, vec![b])];
    loop {
        for (own, front) in &mut fronts {
            let Some(vertex) = front.pop() else { return true };
            for other in graph.adjacents(vertex) {
                if side[other] == 0 {
                    side[other] = *own;
                    front.push(other);
                } else if side[other] != *own && side[other] != BLOCKED {
                    return false;
                }
            }
        }
    }
}

/// The graph with one more vertex, of index `graph.len()`, joined to each of `marked`.
///
/// With the discrete variables marked, a mixed graph is decomposable when its star graph is chordal,
/// and its strong decompositions are those of the star graph rooted at the new vertex (Leimer 1989).
pub fn star(graph: &Graph, marked: &[usize]) -> Graph {
    let names = graph.names().iter().cloned().chain([graph.unused_name("*".to_owned())]);
    let rays = marked.iter().map(|&vertex| Edge::undirected(vertex, graph.len()));
    Graph::new(names).expect("the added name is unused").with_edges(graph.edges().chain(rays))
}
