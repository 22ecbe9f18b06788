use sepset_linalg::{Cholesky, SymmetricEigen};
use sepset_robust::{Detector, Estimator, Mrcd, Scatter};

use crate::data::{contaminated, mentions, normal, robust, table};

#[test]
fn wide_data_give_their_outliers_and_a_well_conditioned_scatter() {
    for (n, p) in [(40, 150), (50, 45), (30, 30)] {
        let mut data = normal(n, p, 1);
        (0..5).for_each(|row| data.row_mut(row).iter_mut().for_each(|value| *value += 3.0));
        let table = table(data);
        let moments = Mrcd::default().estimate(&table, Scatter::Pooled).unwrap();
        assert_eq!(moments.set_aside, [0, 1, 2, 3, 4]);
        assert!(!moments.calibration.has_limit);
        let values = SymmetricEigen::of(&moments.scatter).unwrap().values;
        assert!(values[p - 1] / values[0] < 120.0, "{values:?}");
        let outliers = Mrcd::default().outliers(&table, Scatter::Pooled).unwrap();
        assert!(
            outliers
                .every_row(&table)
                .iter()
                .all(|row| row.p_value.is_none() && row.distance.is_some())
        );
        let fallback = robust(&table);
        assert!(fallback.set_aside == moments.set_aside && mentions(&fallback.notes, &["`mrcd`"]));
    }
}

#[test]
fn clean_wide_data_lose_hardly_a_row() {
    let lost = |seed| {
        Mrcd::default()
            .estimate(&table(normal(40, 60, seed)), Scatter::Pooled)
            .unwrap()
            .set_aside
            .len()
    };
    assert!((0..20).map(lost).sum::<usize>() <= 8);
}

#[test]
fn many_rows_are_not_shrunk() {
    let moments = Mrcd::default()
        .estimate(&table(contaminated(2000, 4, 200, 20.0, 2)), Scatter::Pooled)
        .unwrap();
    // The innovations have variance 1, so the true determinant is 1.
    let log_det = Cholesky::of(&moments.covariance()).unwrap().log_det();
    assert!(log_det.abs() < 0.2 && moments.set_aside[199] == 199, "{log_det}");
}
