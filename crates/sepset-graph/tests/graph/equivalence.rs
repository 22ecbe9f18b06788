//! PAGs and CPDAGs against the marks that all members of a class share.

use std::collections::{HashMap, HashSet};

use sepset_graph::Mark::{self, Circle, Tail};
use sepset_graph::{AncestralGraph, Edge, Graph, GraphError, Mag, Separation};

use crate::definitions::{self as by_definition, members, questions};
use crate::generate::{MIXED, all_graphs, empty, random_ancestral, random_dag, rng};
use crate::{edges, graph};

/// The first graph, with `otherwise` for each mark on which the graphs disagree.
fn shared_marks(class: &[Graph], otherwise: Mark) -> Graph {
    let mark = |at: usize, other: usize| {
        let marks: HashSet<_> = class.iter().map(|g| g.edge(at, other).unwrap().at_from).collect();
        if marks.len() == 1 { marks.into_iter().next().unwrap() } else { otherwise }
    };
    let edge = |Edge { from, to, .. }| Edge::new(from, to, mark(from, to), mark(to, from));
    class[0].with_edges(class[0].edges().map(edge))
}

fn classes(graphs: impl Iterator<Item = Graph>) -> Vec<Vec<Graph>> {
    let mut classes: HashMap<Vec<bool>, Vec<Graph>> = HashMap::new();
    graphs.for_each(|graph| classes.entry(by_definition::model(&graph)).or_default().push(graph));
    classes.into_values().collect()
}

fn check_class(class: &[Graph]) {
    let pag = shared_marks(class, Circle);
    for member in class {
        let found = Mag::new(member.clone()).unwrap().to_pag();
        assert_eq!(edges(&found), edges(&pag), "from {:?}", edges(member));
    }
    assert!(class.contains(Mag::from_pag(&pag).unwrap().graph()), "{:?}", edges(&pag));
}

#[test]
fn every_class_on_four_vertices_has_the_pag_of_its_members() {
    let classes = classes(all_graphs(4, &MIXED).filter(|graph| Mag::new(graph.clone()).is_ok()));
    classes.iter().for_each(|class| check_class(class));
    let mags: Vec<Mag> = classes.iter().map(|class| Mag::new(class[0].clone()).unwrap()).collect();
    for (i, class) in classes.iter().enumerate() {
        let last = Mag::new(class[class.len() - 1].clone()).unwrap();
        assert!((0..mags.len()).all(|j| last.is_equivalent_to(&mags[j]) == Ok(i == j)));
    }
}

/// All MAGs with the separations of `mag`, by trying every marking that keeps its unshielded colliders.
fn class_of(mag: &Mag) -> Vec<Graph> {
    fn mark(mag: &Mag, left: &[Edge], so_far: &mut Graph, found: &mut Vec<Graph>) {
        let Some((&Edge { from, to, .. }, left)) = left.split_first() else {
            return found.push(so_far.clone());
        };
        for (at_from, at_to) in MIXED {
            so_far.set_edge(Edge::new(from, to, at_from, at_to));
            let keeps = |a: usize, b: usize| {
                let collides = |graph: &Graph, c| !by_definition::is_open(graph, &[a, b, c], 0, 0);
                let mut ends = so_far.adjacents(b).filter(|&c| c != a && !mag.adjacent(a, c));
                ends.all(|c| collides(so_far, c) == collides(mag, c))
            };
            if keeps(from, to) && keeps(to, from) && AncestralGraph::new(so_far.clone()).is_ok() {
                mark(mag, left, so_far, found);
            }
        }
        so_far.remove_edge(from, to);
    }
    let mut found = Vec::new();
    mark(mag, &mag.edges().collect::<Vec<_>>(), &mut mag.emptied(), &mut found);
    // A MAG with the same skeleton that has the basis of another has all its separations.
    let basis: Vec<_> = mag.independences().collect();
    found.retain(|other| {
        let separation = Separation::new(other).unwrap();
        basis.iter().all(|s| separation.separated(&[s.x], &[s.y], &s.given).unwrap())
    });
    let last = &found[found.len() - 1];
    assert!(questions(mag).all(|(x, y, z)| {
        mag.separation().separated(&[x], &[y], &members(z))
            == Ok(by_definition::separated(last, x, y, z))
    }));
    found
}

fn check_random_classes(count: usize, most_edges: usize) {
    let mut rng = rng(4);
    let mags = (0..).map(|i| Mag::completing(random_ancestral(&mut rng, 5 + i % 4)));
    let mut seen = HashSet::new();
    for mag in mags.filter(|mag| (5..=most_edges).contains(&mag.edge_count())).take(count) {
        check_class(&class_of(&mag));
        seen.extend(mag.to_pag().edges().map(Edge::symbol));
    }
    assert_eq!(seen.len(), 6, "some kind of edge was never tested");
}

#[test]
fn random_classes_on_up_to_eight_vertices_have_the_pag_of_their_members() {
    check_random_classes(400, 11);
}

#[test]
#[ignore = "takes minutes"]
fn many_more_random_classes() {
    check_random_classes(15_000, 14);
}

#[test]
fn hubs_and_large_graphs_do_not_change_the_pag() {
    // Leaves that point out of a vertex tell nothing about the other edges, but make it a hub.
    let (mut rng, large) = (rng(8), empty(2_000));
    for round in 0..150 {
        let mag = Mag::completing(random_ancestral(&mut rng, 8));
        let leaves = (8..200).map(|leaf| Edge::directed(round % 8, leaf));
        let padded = Mag::new(large.with_edges(mag.edges().chain(leaves))).unwrap().to_pag();
        assert_eq!(padded.induced(&members(255)).unwrap(), mag.to_pag());
    }
}

#[test]
fn members_of_larger_classes_have_the_same_pag() {
    let mut rng = rng(9);
    for round in 0..100 {
        let dag = AncestralGraph::new(random_dag(&mut rng, 40, 0.08)).unwrap();
        let pag = dag.to_mag(&[0, 1, 2, 3, 4, 5], &[6, 7][..round % 3]).unwrap().to_pag();
        assert_eq!(Mag::from_pag(&pag).unwrap().to_pag(), pag);
    }
}

#[test]
fn each_late_rule_has_a_class_that_needs_it() {
    for text in [
        // R3, R4 with a non-collider, R4 with a collider, and R4 along a longer path.
        "a -> b <- c; d -> a; d -> c; d -> b",
        "t -> a <-> b -> c; a -> c",
        "t -> a <-> b <-> c; a -> c",
        "t -> u <-> a <-> b <-> c; a -> c; u -> c",
        // R5 to R7.
        "a -- b -- c -- d -- a; a -- e -- f -- g; f -- h -- g",
        // R9 and R10.
        "a -> b -> d; a -> c -> d",
        "a -> b -> g; a -> t -> g; a -> g; x -> b; y -> t",
    ] {
        check_class(&class_of(&Mag::new(graph(text)).unwrap()));
    }
}

#[test]
fn every_class_of_dags_on_four_vertices_has_the_cpdag_of_its_members() {
    let classes = classes(all_graphs(4, &MIXED[..2]).filter(by_definition::is_ancestral));
    assert_eq!(classes.len(), 185, "the published number of classes");
    for class in classes {
        assert!(class.iter().all(|dag| dag.to_cpdag() == Ok(shared_marks(&class, Tail))));
    }
}

#[test]
fn dags_on_five_vertices_have_the_published_number_of_cpdags() {
    let cpdags = all_graphs(5, &MIXED[..2]).filter_map(|graph| graph.to_cpdag().ok());
    let distinct: HashSet<Vec<Edge>> = cpdags.map(|cpdag| cpdag.edges().collect()).collect();
    assert_eq!(distinct.len(), 8782);
}

#[test]
fn a_pag_that_is_no_class_is_refused() {
    for text in ["a o-o b o-o c o-o d o-o a", "a o-> b <-o c; b o-o d", "a o-> b o-> c o-> a"] {
        assert!(matches!(Mag::from_pag(&graph(text)), Err(GraphError::InvalidPag(_))), "{text}");
    }
}

#[test]
fn equivalence_matches_vertices_by_name_and_shows_a_difference() {
    let mag = |text| Mag::new(graph(text)).unwrap();
    assert_eq!(mag("a -> b -> c").difference(&mag("c -> b -> a")), Ok(None));
    let difference = mag("a -> b -> c").difference(&mag("c -> b <- a")).unwrap().unwrap();
    assert_eq!(
        difference.to_string(),
        "the first graph's PAG has a o-o b where the second's has a o-> b"
    );
    assert!(mag("a -> b").difference(&mag("a -> b; c")).is_err());
    assert!(mag("a -> b; c").difference(&mag("a -> b")).is_err());
}
