use approx::assert_relative_eq;
use sepset_core::Error;
use sepset_robust::{Estimator, Matrix, Mcd, McdFactors, RobustError, Scatter};

use crate::data::{contaminated, log_det, mean_and_covariance, normal, squared_distance, table};

fn least_log_det(data: &Matrix, h: usize) -> f64 {
    let subsets = (0u32..1 << data.rows()).filter(|bits| bits.count_ones() as usize == h);
    let rows = |bits: u32| (0..data.rows()).filter(|row| bits >> row & 1 == 1).collect::<Vec<_>>();
    subsets.map(|bits| log_det(data, &rows(bits))).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_subset_is_the_best_of_all_subsets() {
    for seed in 0..24 {
        let data = contaminated(13 + seed % 2, 1 + seed % 4, seed % 5, 6.0, seed as u64);
        let coverage = if seed % 3 == 0 { 0.75 } else { 0.5 };
        let subset = Mcd { coverage, ..Mcd::default() }.fit(&data).unwrap().subset;
        assert_eq!(subset.rows.len() as f64, subset.h);
        assert_relative_eq!(
            subset.log_det,
            least_log_det(&data, subset.rows.len()),
            epsilon = 1e-9
        );
        assert_relative_eq!(subset.log_det, log_det(&data, &subset.rows), epsilon = 1e-9);
    }
}

#[test]
fn the_subset_has_the_size_that_robustbase_gives_it() {
    for (n, p, coverage, h) in [
        (75, 3, 0.5, 39.0),
        (20, 5, 0.5, 13.0),
        (86, 8, 0.5, 47.0),
        (75, 3, 0.75, 57.0),
        (30, 2, 1.0, 30.0),
    ] {
        assert_eq!(Mcd { coverage, ..Mcd::default() }.fit(&normal(n, p, 1)).unwrap().subset.h, h);
    }
}

#[test]
fn a_large_subset_is_the_rows_nearest_to_it() {
    for (n, p) in [(2500, 3), (30_000, 4), (3000, 25)] {
        let data = contaminated(n, p, 2 * n / 5, 30.0, 5);
        let fit = Mcd::default().fit(&data).unwrap();
        let rows = &fit.subset.rows;
        assert_eq!(rows.len(), (n + p).div_ceil(2));
        assert!(rows[0] >= 2 * n / 5);
        assert_relative_eq!(fit.subset.log_det, log_det(&data, rows), epsilon = 1e-9);
        let radius = rows.iter().map(|&row| fit.distances[row]).fold(0.0, f64::max);
        assert_eq!(
            fit.distances.iter().filter(|&&distance| distance <= radius).count(),
            rows.len()
        );
    }
}

#[test]
fn no_exchange_improves_the_subset() {
    let data = normal(90, 4, 2);
    let subset = Mcd { starts: 0, ..Mcd::default() }.fit(&data).unwrap().subset;
    for (position, outside) in (0..subset.rows.len()).flat_map(|i| (0..90).map(move |j| (i, j))) {
        if !subset.rows.contains(&outside) {
            let mut rows = subset.rows.clone();
            rows[position] = outside;
            assert!(log_det(&data, &rows) > subset.log_det);
        }
    }
}

#[test]
fn the_estimates_are_those_of_their_rows() {
    let data = contaminated(120, 3, 15, 12.0, 3);
    let (fit, factors) = (Mcd::default().fit(&data).unwrap(), McdFactors::new(120.0, 3, 0.5));
    let kept: Vec<usize> = (0..120).filter(|&row| fit.distances[row] < fit.cutoff).collect();
    assert!(kept[0] >= 15 && kept.len() + fit.outliers.len() == 120);
    for (estimate, rows, factor) in
        [(&fit.raw, &fit.subset.rows, factors.raw), (&fit.reweighted, &kept, factors.reweighted)]
    {
        let (mean, mut covariance) = mean_and_covariance(&data, rows);
        covariance.scale(factor);
        assert_relative_eq!(&estimate.location[..], &mean[..], epsilon = 1e-10);
        assert_relative_eq!(estimate.covariance.as_slice(), covariance.as_slice(), epsilon = 1e-10);
    }
    let squared = squared_distance(data.row(7), &fit.raw.location, &fit.raw.covariance);
    assert_relative_eq!(fit.distances[7], squared.sqrt(), epsilon = 1e-9);
    assert_eq!(
        Mcd::default().estimate(&table(data), Scatter::Pooled).unwrap().set_aside,
        fit.outliers
    );
}

#[test]
fn counts_stand_for_repeated_rows() {
    for (n, p) in [(40, 1), (41, 1), (30, 2), (45, 3), (900, 1)] {
        let data = contaminated(n, p, n / 6, 9.0, n as u64);
        let counts: Vec<f64> = (0..n).map(|row| (row * 7 % 4) as f64).collect();
        let rows: Vec<usize> = (0..n).flat_map(|row| vec![row; counts[row] as usize]).collect();
        let expanded =
            Mcd::default().fit(&data.select(&rows, &(0..p).collect::<Vec<_>>())).unwrap();
        let counted = Mcd::default().fit_counted(&data, &counts).unwrap();
        assert_eq!(counted.subset.h, expanded.subset.h);
        assert_relative_eq!(counted.subset.log_det, expanded.subset.log_det, epsilon = 1e-9);
        assert_relative_eq!(
            &counted.reweighted.location[..],
            &expanded.reweighted.location[..],
            epsilon = 1e-9
        );
    }
}

#[test]
fn astronomical_outliers_cost_no_digits() {
    for p in [1, 3] {
        let fit = |size: f64| {
            let mut data = normal(200, p, 4);
            (0..30).for_each(|row| {
                data.row_mut(row).iter_mut().for_each(|value| *value = size * (2.0 + value.sin()))
            });
            Mcd::default().fit(&data).unwrap()
        };
        let (near, far) = (fit(1e3), fit(1e300));
        assert_eq!(near.outliers, far.outliers);
        assert_relative_eq!(near.subset.log_det, far.subset.log_det, epsilon = 1e-10);
    }
}

#[test]
fn an_exact_fit_is_reported_with_its_hyperplane() {
    for n in [100, 5000] {
        let mut data = normal(n, 4, 6);
        for row in (0..n).filter(|row| row % 10 < 7) {
            data[(row, 3)] = 5.0 + 2.0 * data[(row, 0)] - 0.5 * data[(row, 2)];
        }
        let error = Mcd::default().fit(&data).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("70% of the rows lie on the hyperplane `4` = 5 + 2·`1` − 0.5·`3`"),
            "{error}"
        );
        assert!(Mcd { coverage: 0.8, ..Mcd::default() }.fit(&data).is_ok());
    }
}

#[test]
fn heavy_ties_are_reported_with_their_column_and_share() {
    let mut data = normal(200, 3, 7);
    (0..120).for_each(|row| data[(row, 1)] = 2.5);
    let Err(Error::Plugin(error)) = Mcd::default().estimate(&table(data), Scatter::Pooled) else {
        panic!()
    };
    let Some(RobustError::HeavyTies { column, value, share }) = error.downcast_ref() else {
        panic!("{error}")
    };
    assert_eq!((column.as_str(), *value, *share), ("y1", Some(2.5), 0.6));
}

#[test]
fn bad_input_is_refused() {
    let message = |mcd: Mcd, data: &Matrix| mcd.fit(data).unwrap_err().to_string();
    let mut data = normal(20, 3, 8);
    assert!(message(Mcd { coverage: 0.3, ..Mcd::default() }, &data).contains("from 0.5 to 1"));
    assert!(message(Mcd::default(), &normal(6, 5, 1)).contains("`mrcd`"));
    assert!(message(Mcd::default(), &Matrix::default()).contains("at least 2 rows"));
    assert!(
        Mcd::default().fit_counted(&data, &[-1.0; 20]).unwrap_err().to_string().contains("row 1")
    );
    data[(4, 2)] = f64::NAN;
    assert!(message(Mcd::default(), &data).contains("row 5, column `3`"));
}
