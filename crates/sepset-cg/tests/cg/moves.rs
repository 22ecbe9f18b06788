//! The scorer against fitting each graph from scratch.

use rand::seq::IndexedRandom;
use sepset_cg::Interaction;
use sepset_core::{
    CellPattern, Constraints, Family, Knowledge, Moments, Move, MoveKind, Needs, Scorer, Statement,
};
use sepset_graph::{Edge, Graph, undirected};

use crate::cases::{self, any_graph, fit, generator, moments};

const KINDS: [MoveKind; 3] = [MoveKind::Add, MoveKind::Delete, MoveKind::Rearrange];

fn after(graph: &Graph, step: &Move) -> Graph {
    let mut graph = graph.clone();
    step.apply_to(&mut graph);
    graph
}

fn is_decomposable(moments: &Moments, graph: &Graph) -> bool {
    undirected::is_chordal(&undirected::star(graph, moments.schema.discrete()))
}

/// Checks one move, and says whether its screen had a bound tighter than nesting gives.
fn check(scorer: &dyn Scorer, moments: &Moments, step: &Move, heterogeneous: bool) -> bool {
    assert!(scorer.allows(step));
    let refit = fit(moments, &after(scorer.graph(), step), heterogeneous);
    let (change, refit) = match (scorer.evaluate(step, Needs::default()), refit) {
        (Ok(change), Ok(refit)) => (change, refit),
        (Err(_), Err(_)) => return false,
        (change, refit) => panic!("{step:?}: {change:?} but {:?}", refit.map(|fit| fit.status)),
    };
    let truth = refit.log_likelihood();
    assert!((change.after.log_likelihood - truth).abs() < 1e-6, "{step:?}: {change:?}, {truth}");
    assert_eq!(
        (change.after.parameters, change.after.edges),
        (refit.summary.parameters, refit.summary.edges)
    );
    let Some(screen) = scorer.screen(step, Needs::default()) else { return false };
    assert!(
        screen.at_least - 1e-6 <= truth && truth <= screen.at_most + 1e-6,
        "{step:?}: {screen:?}, {truth}"
    );
    assert_eq!(screen.guess.after.parameters, change.after.parameters);
    screen.at_most.is_finite() && screen.at_most != scorer.summary().log_likelihood
}

#[test]
fn moves_and_their_bounds_agree_with_refitting() {
    let (unconstrained, mut bounded) = (Constraints::default(), 0);
    for seed in 0..36 {
        let (generator, discrete) = (&mut generator(seed), seed as usize % 6 + 1);
        let mut table =
            cases::table(generator, &[2, 3, 2, 2, 2, 2][..discrete], 6 - discrete, 250, 0.4);
        let pattern = CellPattern(vec![(0, 1), (1, 2)]);
        let excludes = discrete > 1 && seed >= 30;
        if excludes {
            table = table.select_rows(
                &(0..250)
                    .filter(|&row| !pattern.matches(table.schema(), table.levels(row)))
                    .collect::<Vec<_>>(),
            );
        }
        let (mut moments, family) = (
            moments(&table),
            Interaction { decomposable: seed % 5 == 0, heterogeneous: seed / 6 % 2 == 1 },
        );
        moments.excluded.extend(excludes.then_some(pattern));
        let start = any_graph(generator, &table, if family.decomposable { 0.0 } else { 0.45 });
        let Ok(mut scorer) = family.scorer(&moments, &unconstrained, &start) else { continue };
        for _ in 0..if family.decomposable { 12 } else { 3 } {
            let moves: Vec<Move> = KINDS.iter().flat_map(|&kind| scorer.moves(kind)).collect();
            for step in moves.sample(generator, 12) {
                bounded += usize::from(check(&*scorer, &moments, step, family.heterogeneous));
            }
            if let Some(step) = scorer.moves(MoveKind::Add).choose(generator) {
                _ = scorer.apply(step);
            }
        }
    }
    assert!(bounded > 200, "{bounded}");
}

#[test]
fn decomposable_moves_are_those_that_keep_the_graph_decomposable() {
    let (family, unconstrained) =
        (Interaction { decomposable: true, heterogeneous: false }, Constraints::default());
    for seed in 0..8 {
        let generator = &mut generator(seed);
        let moments =
            moments(&cases::table(generator, &[2, 2, 2][..seed as usize % 4], 5, 200, 0.1));
        let mut scorer =
            family.scorer(&moments, &unconstrained, moments.schema.empty_graph()).unwrap();
        for round in 0..40 {
            let graph = scorer.graph().clone();
            let listed = [scorer.moves(MoveKind::Add), scorer.moves(MoveKind::Delete)].concat();
            for Edge { from, to, .. } in graph.completed().edges() {
                let step = if graph.adjacent(from, to) {
                    Move::delete(from, to)
                } else {
                    Move::set(Edge::undirected(from, to))
                };
                let legal = is_decomposable(&moments, &after(&graph, &step));
                assert_eq!((listed.contains(&step), scorer.allows(&step)), (legal, legal));
            }
            assert!(
                scorer
                    .moves(MoveKind::Rearrange)
                    .iter()
                    .all(|swap| is_decomposable(&moments, &after(&graph, swap)))
            );
            if let Some(step) = scorer.moves(KINDS[[0, 0, 1, 0, 2][round % 5]]).choose(generator) {
                scorer.apply(step).unwrap();
            }
        }
    }
}

#[test]
fn the_ends_of_the_decomposable_class_respect_knowledge() {
    let moments = moments(&cases::table(&mut generator(2), &[2, 2], 3, 100, 0.1));
    let pair =
        |make: fn(String, String) -> Statement, a: &str, b: &str| (1, make(a.into(), b.into()));
    let statements = vec![
        pair(Statement::RequireAdjacent, "a", "x0"),
        pair(Statement::RequireAdjacent, "b", "x0"),
        pair(Statement::ForbidAdjacent, "a", "x1"),
        pair(Statement::ForbidAdjacent, "b", "x2"),
    ];
    let constraints = Knowledge { statements }.resolve(&moments.schema).unwrap();
    let family = Interaction { decomposable: true, heterogeneous: false };
    let (smallest, largest) = (
        family.smallest_graph(&moments, &constraints).unwrap(),
        family.largest_graph(&moments, &constraints).unwrap(),
    );
    assert_eq!(smallest.edge_count(), 3);
    for (graph, kind) in [(smallest, MoveKind::Delete), (largest, MoveKind::Add)] {
        constraints.check_graph(&graph).unwrap();
        assert!(family.scorer(&moments, &constraints, &graph).unwrap().moves(kind).is_empty());
    }
}
