//! Reading formulas, and fitting the models that no graph describes.

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use sepset_cg::{Formula, FormulaError, fit_formula};
use sepset_core::{FitOptions, Scatter, Schema, Variable};

use crate::brute_force::{all_cells, maximize, statistics};
use crate::cases::{self, generator, moments, typed};

fn schema() -> Schema {
    let discrete = ["a", "b", "c"].map(|name| Variable::discrete(name, ["0", "1"]));
    Schema::new(
        discrete.into_iter().chain(["x", "y", "mg/l", "é"].map(Variable::continuous)).collect(),
    )
    .unwrap()
}

#[test]
fn both_notations_give_one_model() {
    let parse = |text| Formula::parse(text, &schema()).unwrap();
    assert_eq!(parse("ab/ax,by/xy"), parse("~ b*a + a / a:x + y:b / x:y"));
    assert_eq!(parse("//xy"), parse("x:y"));
    assert_eq!(parse("a / a:`mg/l`").scatter(), Scatter::Pooled);
    assert_eq!(parse("a/aé/aé").scatter(), Scatter::PerCell);
    assert_eq!(
        Formula::mentioned("ab / a:dose", &["dose", "c", "b", "a"]).unwrap(),
        ["dose", "b", "a"]
    );
    assert_eq!(Formula::mentioned("ab", &["a", "b", "ab"]).unwrap(), ["ab"]);
}

#[test]
fn a_broken_rule_is_named_with_its_remedy() {
    for (text, expected) in [
        ("a,b/abx/x", "add `a:b` to the discrete part"),
        ("ab/ax,y/axy", "add `a:y` to the linear part"),
        ("ax//", "continuous variable `x`"),
        ("a/axy/xy", "exactly one continuous variable"),
        ("a/ax/a", "has no continuous variable"),
        ("a/ax/x/y", "4 parts"),
        ("a+/x/x", "a name is missing in `a+`"),
        ("a:dose", "no variable `dose`"),
        ("a/`x", "backquote"),
        (" / / ", "names no variable"),
    ] {
        let error: FormulaError = Formula::parse(text, &schema()).unwrap_err();
        assert!(error.to_string().contains(expected), "{text}: {error}");
    }
}

#[test]
fn hierarchical_models_reach_the_maximum_on_the_full_table() {
    let table = cases::table(&mut generator(4), &[2, 3, 2], 2, 400, 0.2);
    let schema = table.schema();
    for text in [
        "ab + bc + ac / x0 + x1 / x0:x1",
        "abc / a:x0 + b:x0 + c:x1 / x0:x1",
        "ab + c / a:b:x0 + a:x1 + c:x1 / a:x0 + x0:x1",
        "ab + bc / a:x0 + b:x0 + b:x1 / a:x0 + b:x0:x1",
        "ab + c / a:b:x0 + b:x1 / a:b:x0 + b:x0:x1",
    ] {
        let parts: Vec<Vec<String>> =
            text.split('/').map(|part| part.split('+').map(String::from).collect()).collect();
        let statistics = statistics(schema, |discrete, continuous| {
            let holds = |generator: &String| {
                discrete
                    .iter()
                    .chain(continuous)
                    .all(|&variable| generator.contains(schema.name(variable)))
            };
            parts[continuous.len()].iter().any(holds)
        });
        let fit = fit_formula(
            &moments(&table),
            &Formula::parse(text, schema).unwrap(),
            FitOptions::default(),
        )
        .unwrap();
        assert_eq!(fit.parameters(), statistics.len() as f64 - 1.0, "{text}");
        assert_abs_diff_eq!(
            fit.log_likelihood(),
            maximize(&table, &statistics, &all_cells(schema)),
            epsilon = 1e-5
        );
    }
}

#[test]
fn two_opposite_empty_corners_leave_no_degree_of_freedom() {
    // No margin is empty, yet the model with no three-way interaction fits the six cells exactly.
    let table = typed(&[("a", "00011100"), ("b", "01100101"), ("c", "10101011")], &[]);
    let fit = fit_formula(
        &moments(&table),
        &Formula::parse("ab,bc,ac", table.schema()).unwrap(),
        FitOptions::default(),
    )
    .unwrap();
    assert_abs_diff_eq!(fit.deviance.unwrap(), 0.0, epsilon = 1e-7);
    assert_eq!(
        (fit.status, fit.df.total(), fit.parameters()),
        (sepset_core::Status::Boundary, 0.0, 6.0)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_refused_or_reads_back_from_its_normal_form(
        text in r"\PC{0,12}|([abcxyé/,+:*~ `]|`mg/l`){0,16}|[abc]{1,3}(,[abc]{1,3})?/[abc]{0,2}[xy](,[abc]{0,2}[xyé])?/[abc]?[xyé]{1,3}"
    ) {
        if let Ok(formula) = Formula::parse(&text, &schema()) {
            prop_assert_eq!(Formula::parse(&formula.to_string(), &schema()), Ok(formula));
        }
    }
}
