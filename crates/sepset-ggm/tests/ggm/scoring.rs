use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use rand::seq::IndexedRandom;
use sepset_core::random::stream;
use sepset_core::{Constraints, Moments, MoveKind, Needs};
use sepset_ggm::{fit, scorer};

use crate::problems::{covariance, random_graph};

#[test]
fn local_scores_and_bounds_agree_with_refitting_along_a_random_walk() {
    const SIZE: usize = 8;
    let mut narrow = 0;
    for seed in 0..12 {
        let (n, loading) = (60.0, [0.3, 1.0, 10.0][seed as usize % 3]);
        let start = random_graph(SIZE, 0.15 + 0.06 * seed as f64, seed);
        let moments =
            Moments::from_covariance(start.names(), covariance(SIZE, 60, loading, seed), n)
                .unwrap();
        let (unconstrained, mut generator) = (Constraints::default(), stream(seed, 2));
        let mut scorer = scorer(&moments, &unconstrained, &start).unwrap();
        for _ in 0..6 {
            let moves = [MoveKind::Add, MoveKind::Delete, MoveKind::Rearrange]
                .map(|kind| scorer.moves(kind))
                .concat();
            for step in &moves {
                let mut graph = scorer.graph().clone();
                step.apply_to(&mut graph);
                let log_det = fit(&moments.covariance(), &graph).unwrap().log_det_covariance;
                let refitted = -0.5 * n * (log_det + SIZE as f64 * (1.0 + TAU.ln()));
                let after = scorer.evaluate(step, Needs::default()).unwrap().after;
                assert_abs_diff_eq!(after.log_likelihood, refitted, epsilon = 1e-4);
                assert_eq!(after.parameters.total(), (2 * SIZE + graph.edge_count()) as f64);
                let close = scorer.screen_closely(step, Needs::default());
                let gain = (refitted - scorer.summary().log_likelihood).abs();
                if let Some(screen) = close.filter(|_| gain < 0.005 * n && step.single().is_some())
                {
                    assert!(screen.at_most - screen.at_least < 0.25 * gain + 1e-4, "{screen:?}");
                    narrow += 1;
                }
                for screen in scorer.screen(step, Needs::default()).into_iter().chain(close) {
                    assert!(
                        screen.at_least - 1e-4 <= refitted && refitted <= screen.at_most + 1e-4,
                        "{step:?}: {screen:?}, {refitted}"
                    );
                }
            }
            scorer.apply(moves.choose(&mut generator).unwrap()).unwrap();
        }
    }
    assert!(narrow > 300, "{narrow}");
}
