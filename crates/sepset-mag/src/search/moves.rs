//! The moves from an ancestral graph, before the check that they lead to a legal one.

use sepset_core::{Move, MoveKind};
use sepset_graph::{Edge, Graph};

use super::{Class, Rules};

/// The candidates of one kind.
pub(super) fn candidates(graph: &Graph, rules: Rules<'_>, kind: MoveKind) -> Vec<Move> {
    match kind {
        MoveKind::Delete => graph.edges().map(|edge| Move::delete(edge.from, edge.to)).collect(),
        MoveKind::Add => additions(graph, rules, &(0..graph.len()).collect::<Vec<_>>()),
        MoveKind::Rearrange => [re_markings(graph, rules), selections(graph, rules)].concat(),
    }
}

fn additions(graph: &Graph, rules: Rules<'_>, vertices: &[usize]) -> Vec<Move> {
    let pairs = vertices.iter().flat_map(|&a| vertices.iter().map(move |&b| (a, b)));
    let missing = pairs.filter(|&(a, b)| a < b && !graph.adjacent(a, b));
    missing.flat_map(|(a, b)| rules.edges_between(a, b)).map(Move::set).collect()
}

/// Each edge with other marks, alone and with the deletion of an edge that shields it: a DAG absorbs
/// the confounder of `a --> b <-> c` as the triangle `a --> b --> c`, `a --> c`.
fn re_markings(graph: &Graph, rules: Rules<'_>) -> Vec<Move> {
    let mut moves = Vec::new();
    for edge in graph.edges() {
        let (a, b) = edge.pair();
        for other in rules.edges_between(a, b).filter(|&other| other != edge) {
            moves.push(Move::set(other));
            for third in graph.adjacents(a).filter(|&third| graph.adjacent(b, third)) {
                moves.extend([a, b].map(|end| Move::set(other).and(Move::delete(end, third))));
            }
        }
    }
    moves
}

/// The moves that make or change undirected edges. Arrows can express an undirected cycle only with
/// chords, so the main one makes all that is anterior to a vertex undirected, and drops the edge
/// between two of its parents.
pub(super) fn selections(graph: &Graph, rules: Rules<'_>) -> Vec<Move> {
    if rules.class != Class::Selected {
        return Vec::new();
    }
    let mut moves = Vec::new();
    for vertex in 0..graph.len() {
        let parents: Vec<usize> = graph.parents(vertex).collect();
        if parents.len() < 2 {
            continue;
        }
        let anterior = graph.anteriors(&[vertex]);
        if anterior.iter().any(|&member| graph.spouses(member).next().is_some()) {
            continue;
        }
        let arrows = anterior.iter().flat_map(|&to| graph.parents(to).map(move |from| (from, to)));
        let undirected = arrows.map(|(from, to)| Move::set(Edge::undirected(from, to)));
        let Some(undirect) = undirected.reduce(Move::and) else { continue };
        let pairs = parents.iter().flat_map(|&a| parents.iter().map(move |&b| (a, b)));
        let chords = pairs.filter(|&(a, b)| a < b && graph.adjacent(a, b));
        moves.extend(chords.map(|(a, b)| undirect.clone().and(Move::delete(a, b))));
        moves.push(undirect);
    }
    let undirected = graph.components_by(sepset_graph::Neighbor::is_undirected);
    for members in undirected.iter().filter(|members| members.len() > 1) {
        moves.extend(additions(graph, rules, members));
        let edges = members.iter().flat_map(|&a| members.iter().map(move |&b| (a, b)));
        moves.extend(
            edges.filter(|&(a, b)| a < b && graph.adjacent(a, b)).map(|(a, b)| Move::delete(a, b)),
        );
    }
    moves
}
