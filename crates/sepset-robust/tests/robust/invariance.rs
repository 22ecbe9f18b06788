use approx::assert_relative_eq;
use rayon::ThreadPoolBuilder;
use sepset_robust::{Matrix, Scatter};

use crate::data::{contaminated, estimators, mixed, repeated, table};

#[test]
fn the_units_and_order_of_columns_change_nothing() {
    let cells = repeated(&[([0, 0], 120), ([0, 1], 70), ([1, 0], 50), ([1, 1], 7)]);
    let data = contaminated(247, 3, 20, 7.0, 1);
    let (scales, shifts) = ([-1e-9, 1e12, 3.0], [5e-9, 0.0, 1e6]);
    let moved = Matrix::from_fn(247, 3, |i, j| shifts[j] + scales[j] * data[(i, j)]);
    let (plain, moved) = (mixed(&cells, data), mixed(&cells, moved));
    for (estimator, variables) in
        estimators().iter().flat_map(|e| [(e, &[4, 1, 3, 0, 2][..]), (e, &[4, 3, 2])])
    {
        let mut ascending = variables.to_vec();
        ascending.sort_unstable();
        for scatter in [Scatter::Pooled, Scatter::PerCell] {
            let first =
                estimator.estimate(&plain.select_variables(&ascending).unwrap(), scatter).unwrap();
            let second =
                estimator.estimate(&moved.select_variables(variables).unwrap(), scatter).unwrap();
            assert_eq!(first.set_aside, second.set_aside, "{}", estimator.name());
            for (i, j) in [(0, 0), (0, 1), (1, 2)] {
                assert_relative_eq!(
                    first.scatter[(i, j)] * scales[i] * scales[j],
                    second.scatter[(2 - i, 2 - j)],
                    max_relative = 1e-6,
                    epsilon = 0.0
                );
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let table = table(contaminated(20_000, 3, 1000, 5.0, 2));
    for estimator in estimators() {
        let on = |threads| {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| estimator.estimate(&table, Scatter::Pooled).unwrap())
        };
        assert!(on(1) == on(3), "{}", estimator.name());
    }
}
