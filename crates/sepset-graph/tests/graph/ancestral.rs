//! Checks, separation, marginals and the basis.

use std::collections::HashSet;

use rand::RngExt;
use sepset_graph::{AncestralGraph, Edge, Graph, GraphError, Mag, Separation};

use crate::definitions::{
    self as by_definition, Set, everything, members, questions, set_of, subsets,
};
use crate::generate::{MIXED, all_graphs, empty, pairs, random_ancestral, random_dag, rng};
use crate::{edges, graph};

/// All ancestral graphs on four vertices, and `count` random ones on five to `most`.
fn ancestral_graphs(count: usize, most: usize) -> impl Iterator<Item = AncestralGraph> {
    let mut rng = rng(1);
    let small = all_graphs(4, &MIXED).filter_map(|graph| AncestralGraph::new(graph).ok());
    small.chain((0..count).map(move |i| random_ancestral(&mut rng, 5 + i % (most - 4))))
}

#[test]
fn the_ancestral_check_is_the_definition_and_its_witness_fails_alone() {
    for graph in all_graphs(4, &MIXED) {
        let checked = AncestralGraph::new(graph.clone());
        assert_eq!(checked.is_ok(), by_definition::is_ancestral(&graph), "{:?}", edges(&graph));
        if let Err(error) = checked {
            let steps = error.witness().vertices.windows(2);
            let witness = graph.with_edges(steps.map(|step| graph.edge(step[0], step[1]).unwrap()));
            assert!(!by_definition::is_ancestral(&witness), "{error}");
        }
    }
}

#[test]
fn families_and_the_partition_are_the_definitions() {
    for graph in ancestral_graphs(200, 8) {
        for v in 0..graph.len() {
            assert_eq!(set_of(&graph.ancestors(&[v])), by_definition::ancestors(&graph, 1 << v));
            assert_eq!(set_of(&graph.anteriors(&[v])), by_definition::anteriors(&graph, 1 << v));
            assert!(graph.descendants(&[v]).iter().all(|&d| graph.ancestors(&[d]).contains(&v)));
        }
        let (omega, delta) = graph.partition();
        assert_eq!(set_of(&graph.order()[..omega.len()]), set_of(&omega));
        assert!(graph.induced(&omega).unwrap().is_undirected());
        assert!(edges(&graph.induced(&delta).unwrap()).iter().all(|edge| edge.contains('>')));
    }
    assert_eq!(graph("a <-> b -> c <-> d <-> e").district(&[4]), [2, 3, 4]);
    assert_eq!(
        graph("a <-> b -> c <-> d <-> e; f").districts(),
        [vec![0, 1], vec![2, 3, 4], vec![5]]
    );
}

#[test]
fn maximality_is_the_definition_and_completion_keeps_the_model() {
    let mut completed = 0;
    for graph in ancestral_graphs(1500, 8) {
        assert_eq!(graph.inducing_path().is_none(), by_definition::is_maximal(&graph));
        if let Some(path) = graph.inducing_path() {
            let ends = [path.vertices[0], path.vertices[path.edges.len()]];
            assert!(!graph.adjacent(ends[0], ends[1]));
            assert!(by_definition::is_open(
                &graph,
                &path.vertices,
                Set::MAX,
                set_of(&graph.ancestors(&ends))
            ));
            assert_eq!(
                *Mag::completing(graph.clone()).graph(),
                by_definition::marginal(&graph, 0, 0)
            );
            completed += 1;
        }
    }
    assert!(completed > 40, "only {completed} graphs were not maximal");
}

fn check_separation(graph: &Graph, separation: Separation<'_>) {
    for (x, y, given) in questions(graph) {
        let path = separation.connecting_path(&[x], &[y], &members(given)).unwrap();
        assert_eq!(path.is_none(), by_definition::separated(graph, x, y, given));
        if let Some(path) = path.map(|path| path.vertices) {
            assert_eq!((path[0], path[path.len() - 1]), (x, y));
            assert_eq!(set_of(&path).count_ones() as usize, path.len(), "a vertex is repeated");
            assert!(by_definition::is_open(
                graph,
                &path,
                given,
                by_definition::ancestors(graph, given)
            ));
        }
    }
}

#[test]
fn separation_is_the_definition() {
    ancestral_graphs(120, 8).for_each(|graph| check_separation(&graph, graph.separation()));
    for graph in all_graphs(4, &MIXED[..3]) {
        Separation::new(&graph).into_iter().for_each(|found| check_separation(&graph, found));
    }
}

#[test]
fn separators_of_sets_separate_and_are_minimal() {
    let mut rng = rng(2);
    for _ in 0..1500 {
        let graph = random_ancestral(&mut rng, 8);
        let (x, y) = (&[0, 1][..rng.random_range(1..=2)], &[2, 3][..rng.random_range(1..=2)]);
        let hidden = &[4][..rng.random_range(0..=1)];
        let selection = &[5][..rng.random_range(0..=1)];
        let separates = |z: Set| {
            x.iter().all(|&a| {
                y.iter().all(|&b| by_definition::separated(&graph, a, b, z | set_of(selection)))
            })
        };
        let allowed = everything(&graph) & !set_of(&[x, y, hidden, selection].concat());
        assert_eq!(
            graph.separation().separated(x, y, &members(allowed | set_of(selection))),
            Ok(separates(allowed))
        );
        match graph
            .separation()
            .minimal_separator(x, y, hidden, selection)
            .unwrap()
            .map(|z| set_of(&z))
        {
            Some(found) => {
                assert_eq!(found & !allowed, 0);
                assert!(subsets(found).all(|z| separates(z) == (z == found)));
            }
            None => assert!(!subsets(allowed).any(separates)),
        }
    }
}

#[test]
fn overlapping_sets_and_bad_indices_are_errors() {
    let graph = AncestralGraph::new(graph("a -> b -> c")).unwrap();
    let overlap = graph.separation().separated(&[0], &[2], &[0]).unwrap_err();
    assert_eq!(overlap.to_string(), "`a` is both in the first set and given; give it one role");
    assert!(matches!(graph.to_mag(&[1], &[1]), Err(GraphError::TwoRoles { .. })));
    assert!(matches!(graph.to_mag(&[7], &[]), Err(GraphError::NoSuchVertex { .. })));
}

#[test]
fn marginals_are_the_definition() {
    let check = |graph: &AncestralGraph, latent: Set, selection: Set| {
        let mag = graph.to_mag(&members(latent), &members(selection)).unwrap();
        let expected = by_definition::marginal(graph, latent, selection);
        assert_eq!(edges(&mag), edges(&expected), "{:?} {latent:b} {selection:b}", edges(graph));
    };
    for graph in ancestral_graphs(0, 5) {
        [(1, 0), (0, 1), (3, 0), (1, 2), (0, 3)].iter().for_each(|&(l, s)| check(&graph, l, s));
    }
    let mut rng = rng(3);
    for round in 0..1200 {
        let graph = match round % 2 {
            0 => random_ancestral(&mut rng, 8),
            _ => AncestralGraph::new(random_dag(&mut rng, 10, 0.3)).unwrap(),
        };
        let latent = rng.random::<Set>() & rng.random::<Set>() & everything(&graph);
        let selection = if round % 3 == 0 { 1 << rng.random_range(0..8) & !latent } else { 0 };
        check(&graph, latent, selection);
    }
}

#[test]
fn the_canonical_dag_gives_its_mag_back() {
    for mag in ancestral_graphs(300, 12).map(Mag::completing) {
        let dag = mag.canonical_dag();
        assert!(dag.graph.to_cpdag().is_ok());
        assert_eq!(dag.to_mag().unwrap().graph(), mag.graph());
    }
    let clash = AncestralGraph::new(graph("L1 <-> b")).unwrap().canonical_dag();
    assert_eq!(edges(&clash.graph), ["L1_ --> L1", "L1_ --> b"]);
}

/// What follows from `known` by the rules of a compositional graphoid, for single vertices.
fn closure(graph: &Graph, mut known: HashSet<(usize, usize, Set)>) -> HashSet<(usize, usize, Set)> {
    let key = |a: usize, b: usize, given: Set| (a.min(b), a.max(b), given);
    loop {
        let count = known.len();
        for (a, b, given) in questions(graph).flat_map(|(a, b, z)| [(a, b, z), (b, a, z)]) {
            for c in members(everything(graph) & !given & !set_of(&[a, b])) {
                let with_b = [key(a, b, given), key(a, b, given | 1 << c)];
                let with_c = [key(a, c, given), key(a, c, given | 1 << b)];
                if [with_b, with_c].iter().all(|two| two.iter().any(|one| known.contains(one))) {
                    known.extend(with_b.into_iter().chain(with_c));
                }
            }
        }
        if known.len() == count {
            return known;
        }
    }
}

#[test]
fn the_basis_has_one_statement_per_missing_edge_and_implies_exactly_the_model() {
    for mag in ancestral_graphs(150, 7).map(Mag::completing) {
        let basis: Vec<_> = mag.independences().map(|s| (s.x, s.y, set_of(&s.given))).collect();
        let missing = pairs(mag.len()).filter(|&(x, y)| !mag.adjacent(x, y));
        assert!(basis.iter().map(|&(x, y, _)| (x, y)).eq(missing));
        let model = questions(&mag).filter(|&(x, y, z)| by_definition::separated(&mag, x, y, z));
        assert_eq!(
            closure(&mag, basis.into_iter().collect()),
            model.collect(),
            "{:?}",
            edges(&mag)
        );
    }
}

#[test]
fn long_paths_need_no_deep_stack_and_cross_the_batches() {
    let size = 30_000;
    let chain = empty(size).with_edges((1..size).map(|v| Edge::directed(v - 1, v)));
    let mag = Mag::new(chain.clone()).unwrap();
    let path = mag.separation().connecting_path(&[0], &[size - 1], &[]).unwrap();
    assert_eq!(path.unwrap().vertices.len(), size);
    assert!(mag.to_pag().has_circles());

    // Many small districts, of which only the last is at fault.
    let block = |i: usize| format!("a{i} <-> b{i} <-> c{i} <-> d{i}; b{i} -> d{i}; c{i} -> e{i}\n");
    let blocks: String = (0..1000).map(block).collect();
    let error = Mag::new(graph(&format!("{blocks}e999 -> a999"))).unwrap_err();
    assert!(error.to_string().contains("a999 <-> b999 <-> c999 <-> d999"), "{error}");
    let error = Mag::new(graph(&format!("{blocks}e999 -> d999"))).unwrap_err();
    assert!(error.to_string().contains("c999 --> e999 --> d999 <-> c999"), "{error}");
}
