use approx::assert_relative_eq;
use sepset_core::distribution::f_log_sf;
use sepset_robust::{Classical, Detector, Estimator, Mcd, Robust, Scatter};

use crate::data::{
    contaminated, mean_and_covariance, mixed, normal, repeated, robust, squared_distance, table,
};

#[test]
fn a_distance_is_hotellings_from_the_other_rows() {
    let data = contaminated(40, 3, 0, 0.0, 2);
    let table = table(data.clone());
    let outliers = Robust::default().outliers(&table, Scatter::Pooled).unwrap();
    assert!(outliers.flagged.is_empty());
    let all: Vec<usize> = (0..40).collect();
    for (row, report) in outliers.every_row(&table).into_iter().enumerate() {
        let (mean, covariance) =
            mean_and_covariance(&data, &[&all[..row], &all[row + 1..]].concat());
        let squared = squared_distance(data.row(row), &mean, &covariance) * 39.0 / 40.0;
        assert_relative_eq!(report.distance.unwrap(), squared.sqrt(), epsilon = 1e-9);
        assert_relative_eq!(
            report.p_value.unwrap(),
            f_log_sf(squared * 36.0 / (38.0 * 3.0), 3.0, 36.0).exp(),
            epsilon = 1e-9
        );
        let (mean, covariance) = mean_and_covariance(&data, &all);
        assert_relative_eq!(
            report.classical_distance.unwrap(),
            squared_distance(data.row(row), &mean, &covariance).sqrt(),
            epsilon = 1e-9
        );
    }
}

#[test]
fn a_cluster_hides_from_the_classical_distance_only() {
    let table = table(contaminated(200, 3, 40, 25.0, 2));
    assert!(Classical.outliers(&table, Scatter::Pooled).unwrap().flagged.len() < 3);
    let outliers = Robust::default().outliers(&table, Scatter::Pooled).unwrap();
    assert_eq!(outliers.flagged, robust(&table).set_aside);
    assert_eq!(outliers.flagged[39], 39);
    for row in outliers.every_row(&table) {
        assert_eq!(row.flagged, row.distance >= outliers.cutoff);
    }
    let mcd = Mcd::default();
    assert_eq!(
        mcd.outliers(&table, Scatter::Pooled).unwrap().flagged,
        mcd.estimate(&table, Scatter::Pooled).unwrap().set_aside
    );
}

#[test]
fn the_changed_variables_are_blamed_and_predicted_from_the_others() {
    let mut data = contaminated(300, 4, 0, 0.0, 4);
    data[(0, 2)] += 12.0;
    (data[(1, 1)], data[(1, 2)]) = (1e30, -50.0);
    let table = table(data.clone());
    let outliers = Robust::default().outliers(&table, Scatter::Pooled).unwrap();
    assert_eq!(outliers.flagged, [0, 1]);
    let (mean, covariance) = mean_and_covariance(&data, &(2..300).collect::<Vec<_>>());
    for (row, columns) in [(0, vec![2]), (1, vec![1, 2])] {
        let blame = outliers.row(&table, row).blame;
        assert_eq!(
            blame.iter().map(|blame| blame.variable.clone()).collect::<Vec<_>>(),
            columns.iter().map(|j| format!("y{j}")).collect::<Vec<_>>()
        );
        // The predictions are where the distance is least.
        let distance = |moved: usize, by: f64| {
            let mut values = data.row(row).to_vec();
            columns.iter().zip(&blame).for_each(|(&j, blame)| values[j] = blame.expected);
            values[moved] += by;
            squared_distance(&values, &mean, &covariance)
        };
        columns.iter().for_each(|&j| {
            assert_relative_eq!(distance(j, 0.1), distance(j, -0.1), epsilon = 1e-8)
        });
    }
}

#[test]
fn rows_keep_their_numbers_labels_and_cells() {
    let cells = repeated(&[([0], 30), ([1], 30), ([2], 1)]);
    let mut values = normal(61, 2, 4);
    values[(31, 0)] = 40.0;
    let table =
        mixed(&cells, values).with_row_numbers((0..61).map(|row| 2 * row + 1).collect()).unwrap();
    let table = table.with_labels((0..61).map(|row| format!("bird {row}")).collect()).unwrap();
    let outliers = Robust::default().outliers(&table, Scatter::Pooled).unwrap();
    let [worst] = &outliers.worst_first(&table)[..] else { panic!("{:?}", outliers.flagged) };
    assert_eq!(
        (worst.row, worst.label.as_deref(), worst.cell.as_deref()),
        (63, Some("bird 31"), Some("a = 1"))
    );
    let alone = outliers.row(&table, 60);
    assert_eq!((alone.distance, alone.p_value, alone.flagged), (None, None, false));
}
