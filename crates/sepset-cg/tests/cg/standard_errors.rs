//! Reported parameters, their standard errors, and diagnostics.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use sepset_cg::CgModel;
use sepset_core::{Blocks, Calibration, Coefficient, Family, Fit, FitOptions, Moments};
use sepset_graph::Graph;

use crate::cases::{self, family, generator, graph, moments, typed};

const ALL: FitOptions = FitOptions { coefficients: true, standard_errors: true, diagnostics: true };

fn report(moments: &Moments, graph: &Graph, heterogeneous: bool) -> Fit {
    family(heterogeneous).fit(moments, graph, ALL).unwrap()
}

fn find<'a>(fit: &'a Fit, symbol: &str, label: &str) -> &'a Coefficient {
    let table = fit.coefficients.iter().find(|table| table.title.contains(symbol)).unwrap();
    table.coefficients.iter().find(|coefficient| coefficient.label == label).unwrap()
}

#[test]
fn a_saturated_model_has_the_textbook_errors_each_with_its_own_calibration() {
    let table = typed(&[("a", "00011111")], &[1.0, 2.0, 6.0, 2.0, 5.0, 8.0, 4.0, 6.0]);
    let (mut moments, variance) = (moments(&table), 34.0 / 8.0f64);
    moments.calibration = Calibration::scaled(Blocks::new(1.5, 2.0, 3.0));
    let fit = report(&moments, &graph(&table, "a -- x"), false);
    for (symbol, label, estimate, squared_error) in [
        ("(p)", "a = 0", 0.375, 1.5 * 0.375 * 0.625 / 8.0),
        ("(μ)", "x | a = 1", 5.0, 2.0 * variance / 5.0),
        ("(Σ)", "x, x", variance, 3.0 * 2.0 * variance.powi(2) / 8.0),
        ("(K)", "x, x", variance.recip(), 3.0 * 2.0 / variance.powi(2) / 8.0),
    ] {
        let found = find(&fit, symbol, label);
        assert_relative_eq!(found.estimate, estimate, max_relative = 1e-9);
        assert_relative_eq!(
            found.standard_error.unwrap().powi(2),
            squared_error,
            max_relative = 1e-9
        );
    }
}

#[test]
fn errors_match_the_spread_of_estimates_in_repeated_samples() {
    let table = cases::table(&mut generator(7), &[2, 2], 2, 1500, 0.2);
    let graph = graph(&table, "a -- x0 -- x1 -- b");
    for heterogeneous in [false, true] {
        let truth = report(&moments(&table), &graph, heterogeneous);
        let all = |fit: &Fit| {
            fit.coefficients.iter().flat_map(|table| table.coefficients.clone()).collect::<Vec<_>>()
        };
        let refit = |seed| {
            all(&report(&moments(&truth.model.sample(1500, seed).unwrap()), &graph, heterogeneous))
        };
        let refits: Vec<Vec<Coefficient>> = (0..400).map(refit).collect();
        for (at, coefficient) in all(&truth).iter().enumerate() {
            let squares: f64 = refits
                .iter()
                .map(|refit| (refit[at].estimate - coefficient.estimate).powi(2))
                .sum();
            let ratio = (squares / 400.0).sqrt() / coefficient.standard_error.unwrap();
            assert!((0.86..1.14).contains(&ratio), "{coefficient:?}: {ratio}");
        }
        let canonical = truth
            .model_as::<CgModel>()
            .unwrap()
            .cell(&[1, 0])
            .unwrap()
            .unwrap()
            .to_canonical()
            .unwrap();
        assert_abs_diff_eq!(
            find(&truth, "(g)", "a = 1, b = 0").estimate,
            canonical.discrete,
            epsilon = 1e-9
        );
        assert_abs_diff_eq!(
            find(&truth, "(h)", "x1 | b = 0").estimate,
            canonical.linear[1],
            epsilon = 1e-9
        );
        assert_abs_diff_eq!(
            find(&truth, "(K)", "x0, x1").estimate,
            canonical.precision[(0, 1)],
            epsilon = 1e-9
        );
    }
}

#[test]
fn diagnostics_point_at_what_the_graph_leaves_out() {
    let table = cases::table(&mut generator(9), &[3], 2, 200, 0.0);
    let (moments, smaller) = (moments(&table), graph(&table, "x0 -- a -- x1"));
    for heterogeneous in [false, true] {
        let fit = report(&moments, &smaller, heterogeneous);
        let [test] = &fit.independences[..] else { panic!() };
        assert_eq!(test.given, ["a"]);
        assert_abs_diff_eq!(test.test.deviance, fit.deviance.unwrap(), epsilon = 1e-8);
        assert_eq!(test.test.df, fit.df.total());
        let total = moments.covariance();
        let within = moments.scatter[(0, 1)] / 200.0 / (total[(0, 0)] * total[(1, 1)]).sqrt();
        assert_abs_diff_eq!(fit.residuals[0].residual, within, epsilon = 1e-10);
    }
}
