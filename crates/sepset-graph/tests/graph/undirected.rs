//! Chordality, cliques and atoms against searches over all subsets.

use sepset_graph::Mark::Tail;
use sepset_graph::undirected::{self, Piece, is_chordal, is_complete};
use sepset_graph::{Edge, Graph, GraphError};

use crate::definitions::{Set, everything, members, set_of, subsets};
use crate::generate::{all_graphs, empty, pairs, random_dag, rng};
use crate::graph;

fn graphs() -> impl Iterator<Item = Graph> {
    let mut rng = rng(5);
    let random = (0..400).map(move |i| random_dag(&mut rng, 6 + i % 3, 0.2 + 0.1 * (i % 5) as f64));
    all_graphs(5, &[(Tail, Tail)]).chain(random)
}

fn is_connected(graph: &Graph, set: Set) -> bool {
    let grow = |reached: Set, _| {
        let beside = members(reached).into_iter().flat_map(|vertex| graph.adjacents(vertex));
        beside.fold(reached, |reached, vertex| reached | 1 << vertex) & set
    };
    (0..set.count_ones()).fold(set & set.wrapping_neg(), grow) == set
}

fn has_chordless_cycle(graph: &Graph) -> bool {
    subsets(everything(graph)).filter(|set| set.count_ones() >= 4).any(|set| {
        let degree = |vertex| graph.adjacents(vertex).filter(|other| set >> other & 1 == 1).count();
        members(set).into_iter().all(|vertex| degree(vertex) == 2) && is_connected(graph, set)
    })
}

fn maximal_sets(graph: &Graph, holds: impl Fn(Set) -> bool) -> Vec<Vec<usize>> {
    let sets: Vec<Set> = subsets(everything(graph)).filter(|&set| holds(set)).collect();
    let maximal =
        sets.iter().filter(|&&set| sets.iter().all(|&other| other == set || other & set != set));
    let mut maximal: Vec<_> = maximal.map(|&set| members(set)).collect();
    maximal.sort();
    maximal
}

/// Checks that the sequence is perfect, and gives its sets sorted.
fn perfect_sets(graph: &Graph, pieces: &[Piece]) -> Vec<Vec<usize>> {
    let mut earlier = 0;
    for (place, piece) in pieces.iter().enumerate() {
        assert_eq!(members(earlier & set_of(&piece.vertices)), piece.separator);
        assert!(is_complete(graph, &piece.separator));
        let holder = piece.parent.map_or(0, |parent| set_of(&pieces[..place][parent].vertices));
        assert_eq!(set_of(&piece.separator) & !holder, 0);
        earlier |= set_of(&piece.vertices);
    }
    let mut sets: Vec<_> = pieces.iter().map(|piece| piece.vertices.clone()).collect();
    sets.sort();
    sets
}

#[test]
fn chordality_and_cliques_are_the_definitions() {
    for graph in graphs() {
        let cliques = maximal_sets(&graph, |set| is_complete(&graph, &members(set)));
        assert_eq!(undirected::maximal_cliques(&graph, 100).unwrap(), cliques);
        let sequence = undirected::clique_sequence(&graph, Some(3));
        assert_eq!(sequence.is_none(), has_chordless_cycle(&graph));
        if let Some(pieces) = sequence {
            assert_eq!(perfect_sets(&graph, &pieces), cliques);
            assert!(pieces[0].vertices.contains(&3));
        }
    }
}

#[test]
fn atoms_are_the_maximal_sets_that_no_complete_set_splits() {
    for (round, graph) in graphs().enumerate() {
        let complete: Vec<Set> =
            subsets(everything(&graph)).filter(|&set| is_complete(&graph, &members(set))).collect();
        let is_prime = |set: Set| complete.iter().all(|cut| is_connected(&graph, set & !cut));
        let root = (round % 2 == 0).then_some(round % 5);
        let atoms = undirected::atoms(&graph, root);
        assert_eq!(perfect_sets(&graph, &atoms), maximal_sets(&graph, is_prime));
        assert!(root.is_none_or(|root| atoms[0].vertices.contains(&root)));
    }
}

#[test]
fn a_cover_is_chordal_in_its_order_and_adds_nothing_to_a_chordal_graph() {
    for graph in graphs() {
        let cover = undirected::chordal_cover(&graph);
        let filled = graph.with_edges(cover.edges());
        assert!(graph.edges().all(|edge| filled.adjacent(edge.from, edge.to)));
        for (place, &vertex) in cover.order.iter().enumerate() {
            let later =
                cover.order[place..].iter().filter(|&&other| filled.adjacent(vertex, other));
            assert!(later.eq(&cover.later[vertex]) && is_complete(&filled, &cover.later[vertex]));
        }
        assert_eq!(filled.edge_count() == graph.edge_count(), is_chordal(&graph));
    }
}

#[test]
fn local_tests_agree_with_testing_the_changed_graph() {
    for graph in graphs().filter(is_chordal) {
        for (a, b) in pairs(graph.len()) {
            let mut changed = graph.clone();
            let keeps = match changed.remove_edge(a, b) {
                Some(_) => undirected::deletion_keeps_chordal(&graph, a, b),
                None => {
                    changed.set_edge(Edge::undirected(a, b));
                    undirected::addition_keeps_chordal(&graph, a, b)
                }
            };
            assert_eq!(keeps, is_chordal(&changed));
        }
    }
}

#[test]
fn a_continuous_path_between_two_discrete_vertices_is_not_decomposable() {
    let path = graph("i -- y -- j");
    assert!(!is_chordal(&undirected::star(&path, &[0, 2])));
    assert!(is_chordal(&undirected::star(&path, &[0, 1])));
}

#[test]
fn too_many_cliques_are_refused_without_listing_them() {
    let joined = pairs(90).filter(|(a, b)| a / 3 != b / 3).map(|(a, b)| Edge::undirected(a, b));
    let refused = undirected::maximal_cliques(&empty(90).with_edges(joined), 1000);
    assert_eq!(refused, Err(GraphError::TooManyCliques(1000)));
}
