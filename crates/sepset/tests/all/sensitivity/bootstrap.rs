use sepset::linalg::Matrix;
use sepset::study::{Share, bootstrap, bootstrap_covariance};
use sepset::{Moments, Settings};

use super::{PENGUINS, backward, counts, table};

#[track_caller]
fn assert_near(found: Share, expected: f64, searches: usize) {
    let error = (expected * (1.0 - expected) / searches as f64).sqrt();
    assert!((found.share - expected).abs() < 3.5 * error, "{found:?} against {expected}");
}

/// The chance that a multinomial resample of a 2 × 2 table has a G² past the 5% point.
fn chance_of_rejecting(cells: [usize; 4]) -> f64 {
    let n: usize = cells.iter().sum();
    let log_factorial = |k: usize| (1..=k).map(|i| (i as f64).ln()).sum::<f64>();
    let entropy =
        |counts: &[usize]| counts.iter().map(|&k| k as f64 * (k.max(1) as f64).ln()).sum::<f64>();
    let mut chance = 0.0;
    for (a, b) in (0..=n).flat_map(|a| (0..=n - a).map(move |b| (a, b))) {
        for c in 0..=n - a - b {
            let drawn = [a, b, c, n - a - b - c];
            let margins = [a + b, n - a - b, a + c, n - a - c];
            if 2.0 * (entropy(&drawn) - entropy(&margins) + entropy(&[n])) > 3.841_458_82 {
                let term = |(&k, &cell): (&usize, &usize)| {
                    k as f64 * (cell as f64 / n as f64).ln() - log_factorial(k)
                };
                chance +=
                    (log_factorial(n) + drawn.iter().zip(&cells).map(term).sum::<f64>()).exp();
            }
        }
    }
    chance
}

#[test]
fn rows_and_counts_are_resampled_as_a_multinomial() {
    let cells = [("y,y", 17), ("y,n", 9), ("n,y", 10), ("n,n", 14)];
    let rows: String =
        cells.iter().map(|(cell, count)| format!("{cell}\n").repeat(*count)).collect();
    let counted: String = cells.iter().map(|(cell, count)| format!("{cell},{count}\n")).collect();
    let (pipeline, expected) =
        (backward("undirected", "test", "ml"), chance_of_rejecting(cells.map(|cell| cell.1)));
    for table in [
        table(&format!("a,b\n{rows}"), &Default::default()),
        counts(&format!("a,b,count\n{counted}")),
    ] {
        let found = bootstrap(&pipeline, &table, table.schema().empty_graph(), 2000).unwrap();
        let joined = found.edge("b", "a").unwrap().joined;
        assert_near(joined, expected, 2000);
        assert_eq!(found.same_graph.count + joined.count, 2000);
    }
}

#[test]
fn under_independence_a_covariance_matrix_gives_edges_at_the_level_of_the_exact_test() {
    let moments = Moments::from_covariance(["a", "b"], Matrix::identity(2), 8.0).unwrap();
    let pipeline = backward("undirected", "exact", "ml");
    let found =
        bootstrap_covariance(&pipeline, &moments, moments.schema.empty_graph(), 4000).unwrap();
    assert_near(found.edge("a", "b").unwrap().joined, 0.05, 4000);
}

#[test]
fn a_mag_is_counted_by_its_pag() {
    let collider =
        Matrix::from_vec(3, 3, vec![1.0, 1.0, 0.0, 1.0, 3.0, 1.0, 0.0, 1.0, 1.0]).unwrap();
    let moments = Moments::from_covariance(["a", "b", "c"], collider, 1000.0).unwrap();
    let mut settings = Settings::default();
    settings.class = "mag".into();
    let pipeline = sepset::registry().pipeline(&settings).unwrap();
    let selected = pipeline.search(&moments).unwrap().graph;
    let found = bootstrap_covariance(&pipeline, &moments, &selected, 20).unwrap();
    let edge = found.edge("b", "c").unwrap();
    assert_eq!(edge.reference, Some("<-o"));
    assert!(edge.types["<-o"].count >= 18 && found.same_graph.count >= 18, "{found:?}");
}

#[test]
fn a_cancelled_bootstrap_says_so() {
    let (pipeline, table) =
        (backward("decomposable", "bic", "ml"), table(PENGUINS, &Default::default()));
    pipeline.control.cancel();
    let found = bootstrap(&pipeline, &table, table.schema().empty_graph(), 50).unwrap();
    assert_eq!((found.finished, found.frequencies.searches), (false, 0));
}
