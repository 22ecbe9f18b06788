use approx::assert_relative_eq;
use sepset_core::distribution::{chi_squared_log_sf, chi_squared_quantile, f_log_sf};
use sepset_core::{Blocks, Calibration, Moments};
use sepset_linalg::Matrix;

#[test]
fn tails_agree_with_r_also_where_they_underflow() {
    // pchisq(x, df, lower.tail = FALSE, log.p = TRUE)
    for (x, df, expected) in [
        (0.5, 10.0, -6.611732418e-06),
        (12.0, 3.0, -4.908553479e+00),
        (1200.0, 1.0, -6.037716614e+02),
        (5000.0, 4.0, -2.492175554e+03),
        (9000.0, 2000.0, -2.001548633e+03),
    ] {
        assert_relative_eq!(chi_squared_log_sf(x, df), expected, max_relative = 1e-6);
    }
    // pf(x, df1, df2, lower.tail = FALSE, log.p = TRUE)
    for (x, numerator, denominator, expected) in
        [(2.5, 3.0, 20.0, -2.420876048e+00), (4000.0, 2.0, 5000.0, -2.388778613e+03)]
    {
        assert_relative_eq!(f_log_sf(x, numerator, denominator), expected, max_relative = 1e-5);
    }
    assert_relative_eq!(
        chi_squared_quantile(0.95, 1.0),
        3.841_458_820_694_124,
        max_relative = 1e-8
    );
}

#[test]
fn a_calibrated_test_divides_by_the_factor_of_its_block() {
    let mut moments = Moments::from_covariance(["x"], Matrix::identity(1), 50.0).unwrap();
    moments.calibration = Calibration::scaled(Blocks::new(1.0, 1.2, 2.5));
    let p_value = |deviance, df| moments.sample().test(deviance, df).p_value();
    assert_relative_eq!(
        p_value(2.5 * 3.841_459, Blocks::new(0.0, 0.0, 1.0)).unwrap(),
        0.05,
        max_relative = 1e-5
    );
    assert_relative_eq!(
        p_value(1.2 * 5.991_465, Blocks::new(0.0, 2.0, 0.0)).unwrap(),
        0.05,
        max_relative = 1e-5
    );
    assert_eq!(p_value(0.0, Blocks::default()), None);
}
