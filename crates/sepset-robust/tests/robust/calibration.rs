//! Quick versions of `cargo xtask calibrate`.

use approx::assert_relative_eq;
use sepset_core::Blocks;
use sepset_linalg::Cholesky;
use sepset_robust::{Estimator, Matrix, Mcd, McdFactors, Robust, Scatter, Student};

use crate::data::{normal, table};

/// The share of 5% tests of partial correlations that reject.
fn size(estimator: &dyn Estimator, samples: u64, draw: impl Fn(u64) -> Matrix) -> f64 {
    let mut p_values = Vec::new();
    for seed in 0..samples {
        let moments = estimator.estimate(&table(draw(seed)), Scatter::Pooled).unwrap();
        let precision = Cholesky::of(&moments.scatter).unwrap().inverse();
        for (i, j) in (0..precision.rows()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let squared = precision[(i, j)].powi(2) / (precision[(i, i)] * precision[(j, j)]);
            let test = moments
                .sample()
                .test(-moments.n() * (-squared).ln_1p(), Blocks::new(0.0, 0.0, 1.0));
            p_values.push(test.p_value().unwrap());
        }
    }
    p_values.iter().filter(|&&p_value| p_value < 0.05).count() as f64 / p_values.len() as f64
}

#[test]
fn edge_tests_hold_their_level_on_gaussian_data() {
    let estimators: [&dyn Estimator; 3] =
        [&Mcd::default(), &Robust::default(), &Student::default()];
    for estimator in estimators {
        let size = size(estimator, 200, |seed| normal(110, 6, seed));
        assert!((0.03..=0.07).contains(&size), "{}: {size}", estimator.name());
    }
}

#[test]
fn student_holds_its_level_on_heavy_tails() {
    let heavy = |seed| {
        let data = normal(300, 9, seed);
        let scale = |row: usize| data.row(row)[6..].iter().map(|z| z * z).sum::<f64>().sqrt();
        Matrix::from_fn(300, 6, |i, j| data[(i, j)] / scale(i))
    };
    assert!(size(&sepset_core::Ml, 100, heavy) > 0.2);
    let size = size(&Student::default(), 150, heavy);
    assert!((0.03..=0.07).contains(&size), "{size}");
}

#[test]
fn mcd_is_unbiased_in_size_and_sets_aside_one_clean_row_in_forty() {
    let (mut lost, mut raw, mut reweighted) = (0, 0.0, 0.0);
    for seed in 0..200 {
        let fit = Mcd::default().fit(&normal(70, 4, seed)).unwrap();
        lost += fit.outliers.len();
        raw += Cholesky::of(&fit.raw.covariance).unwrap().log_det() / 800.0;
        reweighted += (0..4).map(|j| fit.reweighted.covariance[(j, j)]).sum::<f64>() / 800.0;
    }
    assert_relative_eq!(lost as f64 / 14_000.0, 0.025, epsilon = 0.007);
    assert_relative_eq!(raw, 0.0, epsilon = 0.05);
    assert_relative_eq!(reweighted, 1.0, epsilon = 0.03);
}

#[test]
fn the_limits_agree_with_closed_forms_in_two_dimensions() {
    // At the radius 2t, F₂ = 1 − e⁻ᵗ, F₄ = F₂ − te⁻ᵗ, and F₆ = F₄ − t²e⁻ᵗ/2.
    let (limit, t) = (McdFactors::limit(2, 0.5), 2f64.ln());
    assert_relative_eq!(limit.raw, 0.5 / (0.5 - t / 2.0), epsilon = 1e-6);
    assert_relative_eq!(limit.cutoff, 2.0 * 40f64.ln(), epsilon = 1e-6);
    // These hold with the total n, of which 97.5% is kept.
    assert_relative_eq!(limit.means / 0.975, 1.18, epsilon = 0.005);
    assert_relative_eq!(limit.scatter / 0.975, 2.47, epsilon = 0.005);
}
