//! `select`, `fit`, `compare` and `predict`.

use std::io::Read;
use std::process::Stdio;

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::run::{Folder, PENGUINS};

const MEASUREMENTS: &str = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn pairs(answer: &Value) -> Vec<String> {
    answer["edges"]
        .as_array()
        .unwrap()
        .iter()
        .map(|edge| format!("{} {}", edge["from"], edge["to"]))
        .collect()
}

#[test]
fn the_saturated_model_of_a_table_with_empty_cells_has_its_known_likelihood() {
    let folder = Folder::new();
    let formula = format!(
        "species:island:sex / {} / {}",
        MEASUREMENTS
            .split(',')
            .map(|name| format!("species:island:sex:{name}"))
            .collect::<Vec<_>>()
            .join(" + "),
        MEASUREMENTS.replace(',', ":")
    );
    let answer = folder.json(&["fit", PENGUINS, "--model", &formula]);
    // From Newton's method on the full exponential family.
    assert_abs_diff_eq!(number(&answer["log_likelihood"]), -5256.359657, epsilon = 1e-5);
    assert_eq!([&answer["n"], &answer["parameters"], &answer["df"]], [333, 99, 0]);
    assert_abs_diff_eq!(
        number(&answer["bic"]),
        2.0 * 5256.359657 + 99.0 * 333f64.ln(),
        epsilon = 1e-4
    );
}

#[test]
fn a_graph_or_formula_uses_only_the_columns_that_it_names() {
    let folder = Folder::new();
    folder.write("graph.txt", "species -- body_mass_g\n");
    let by_graph = folder.json(&["fit", PENGUINS, "--graph", "graph.txt"]);
    let by_formula =
        folder.json(&["fit", PENGUINS, "--model", "species / species:body_mass_g / body_mass_g"]);
    // Nine more rows lack only their sex.
    assert_eq!([&by_graph["n"], &by_formula["n"]], [342, 342]);
    assert_abs_diff_eq!(number(&by_graph["bic"]), number(&by_formula["bic"]), epsilon = 1e-8);
}

#[test]
fn a_selected_graph_can_be_saved_and_fitted_again() {
    let folder = Folder::new();
    let text = folder.text(&[
        "select",
        PENGUINS,
        "--json",
        "--save-graph",
        "graph.txt",
        "--save-graph",
        "graph.dot",
    ]);
    let selected: Value = serde_json::from_str(&text).unwrap();
    folder.write("graph.json", text);
    for graph in ["graph.txt", "graph.dot", "graph.json"] {
        assert_abs_diff_eq!(
            number(&folder.json(&["fit", PENGUINS, "--graph", graph])["bic"]),
            number(&selected["bic"]),
            epsilon = 1e-6
        );
    }
}

#[test]
fn threads_change_no_byte() {
    let folder = Folder::new();
    for command in [
        &["compare", PENGUINS, "--estimator", "ml,mcd,robust"][..],
        &["select", PENGUINS, "--strategy", "backward", "--bootstrap", "5"],
        &["select", PENGUINS, "--class", "mag", "--columns", MEASUREMENTS],
    ] {
        let [one, three] = ["1", "3"]
            .map(|threads| folder.text(&[command, &["--json", "--threads", threads]].concat()));
        assert_eq!(one, three, "{command:?}");
    }
}

/// The penguins, with each number replaced by a function of its row, its column and itself.
fn altered(change: impl Fn(usize, usize, f64) -> f64) -> String {
    let text = std::fs::read_to_string(PENGUINS).unwrap();
    let line = |(row, line): (usize, &str)| {
        let field = |(column, field): (usize, &str)| {
            field.parse().map_or(field.to_owned(), |value| change(row, column, value).to_string())
        };
        line.split(',').enumerate().map(field).collect::<Vec<_>>().join(",") + "\n"
    };
    text.lines().enumerate().map(line).collect()
}

#[test]
fn offsets_and_extreme_scales_change_no_answer() {
    let folder = Folder::new();
    folder.write(
        "odd.csv",
        altered(|_, column, value| {
            [value + 1e9, value * 1e-8, value * 1e8, value - 1e9][column - 2]
        }),
    );
    for estimator in ["ml", "robust"] {
        let [plain, odd] = [PENGUINS, "odd.csv"]
            .map(|file| folder.json(&["select", file, "--estimator", estimator]));
        assert_eq!((pairs(&plain), &plain["set_aside"]), (pairs(&odd), &odd["set_aside"]));
        assert_abs_diff_eq!(number(&plain["deviance"]), number(&odd["deviance"]), epsilon = 1e-4);
    }
}

#[test]
fn compare_shows_what_a_misplaced_decimal_point_does() {
    let folder = Folder::new();
    folder.write(
        "typo.csv",
        altered(|row, column, value| if (row, column) == (20, 3) { 10.0 * value } else { value }),
    );
    let (clean, answer) =
        (folder.json(&["select", PENGUINS]), folder.json(&["compare", "typo.csv"]));
    assert_eq!(pairs(&answer["runs"][1]), pairs(&clean));
    assert!(answer["runs"][1]["set_aside"].as_array().unwrap().contains(&20.into()));
    assert!(!answer["differences"].as_array().unwrap().is_empty());
    assert!(folder.text(&["compare", "typo.csv"]).contains("robust only"));
}

#[test]
fn a_saved_model_classifies_its_own_rows() {
    let folder = Folder::new();
    folder.write("model.json", folder.text(&["select", PENGUINS, "--json"]));
    let answer = folder.json(&["predict", "model.json", PENGUINS, "--target", "species"]);
    let text = std::fs::read_to_string(PENGUINS).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    let is_right = |row: &&Value| {
        lines[number(&row["row"]) as usize].contains(row["prediction"].as_str().unwrap())
    };
    assert!(answer["rows"].as_array().unwrap().iter().filter(is_right).count() >= 330);
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::new();
    let rows = |last: fn(i32) -> i32| {
        (0..30)
            .map(|row| format!("{}.5,{}.25,{}.75\n", row * row % 17, row * 7 % 11, last(row)))
            .collect::<String>()
    };
    folder.write("constant.csv", format!("x,y,flat\n{}", rows(|_| 3)));
    folder.write(
        "collinear.csv",
        format!("x,y,total\n{}", rows(|row| row * row % 17 + row * 7 % 11)),
    );
    folder.write("ragged.csv", format!("x,y,z\n{}1.5,2.5\n{0}", rows(|row| row % 7)));
    folder.write("graph.txt", "species -- body_mas_g\n").write("cov.csv", "a,b\n1,0.5\n0.5,1\n");
    for estimator in ["ml", "mcd", "robust"] {
        folder.fails(
            &["select", "constant.csv", "--estimator", estimator],
            1,
            &["`flat`", "constant"],
        );
        folder.fails(
            &["select", "collinear.csv", "--estimator", estimator],
            1,
            &["`total`", "`x`", "`y`"],
        );
    }
    folder.fails(&["select", "nowhere.csv"], 1, &["nowhere.csv"]);
    folder.fails(&["select", "ragged.csv"], 1, &["31"]);
    folder.fails(&["fit", PENGUINS, "--graph", "graph.txt"], 1, &["body_mas_g", "body_mass_g"]);
    folder.fails(&["select", PENGUINS, "--class", "mag"], 1, &["species"]);
    folder.fails(
        &["select", PENGUINS, "--strategy", "both", "--criterion", "test"],
        1,
        &["`both`", "`test`"],
    );
    folder.fails(
        &["compare", "cov.csv", "--covariance", "--n", "50"],
        1,
        &["`robust`", "covariance"],
    );
}

#[test]
fn wrong_usage_has_its_own_status_and_loses_no_file() {
    let folder = Folder::new();
    folder.write("data.csv", altered(|_, _, value| value));
    folder.fails(&["select", PENGUINS, "--estimator", "mdc"], 2, &["mcd"]);
    folder.fails(&["select", PENGUINS, "--criterion", "test", "--alpha", "5"], 2, &["alpha"]);
    folder.fails(&["select", PENGUINS, "--trim-cells"], 2, &["robust"]);
    folder.fails(&["fit", PENGUINS], 2, &["--graph"]);
    folder.fails(&["select", "data.csv", "--save-edges", "./data.csv"], 2, &["overwritten"]);
    assert_eq!(folder.read("data.csv").lines().count(), 345);
}

#[test]
fn a_name_stays_text_in_every_output() {
    let folder = Folder::new();
    let hostile = altered(|_, _, value| value)
        .replacen("body_mass_g", "\"<script>&\"\"=1+1\"", 1)
        .replacen("species", "=cmd", 1);
    folder.write("data.csv", hostile);
    let saves = [
        "--report",
        "r.html",
        "--save-graph",
        "g.svg",
        "--save-graph",
        "g.dot",
        "--save-edges",
        "e.csv",
        "--save-parameters",
        "p.tex",
    ];
    let answer = folder.json(&[&["select", "data.csv"], &saves[..]].concat());
    for markup in [folder.read("r.html"), folder.read("g.svg")] {
        assert!(!markup.contains("<script") && markup.contains("&lt;script&gt;&amp;&quot;=1+1"));
    }
    assert!(folder.read("p.tex").contains(r#"\textless{}script\textgreater{}\&\texttt{"}=1+1"#));
    assert!(folder.read("e.csv").contains("\n'=cmd") && !folder.read("e.csv").contains("\n="));
    assert_eq!(pairs(&folder.json(&["fit", "data.csv", "--graph", "g.dot"])), pairs(&answer));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    folder.write("model.json", folder.text(&["select", PENGUINS, "--json"]));
    let mut command = folder.command(&["simulate", "model.json", "--n", "50000"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()),
        (Some(0), "")
    );
}
