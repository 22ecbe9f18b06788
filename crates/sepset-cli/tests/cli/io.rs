//! `describe`, `study`, `influence`, and the options for reading.

use std::fs::File;

use serde_json::Value;

use crate::run::{Folder, PENGUINS};

const QUICK: [&str; 4] = ["--class", "decomposable", "--strategy", "backward"];

#[test]
fn describe_reads_standard_input() {
    let input = File::open(PENGUINS).unwrap();
    let output = Folder::new().command(&["describe", "-", "--json"]).stdin(input).output().unwrap();
    let summary: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&summary["rows_read"], &summary["rows_dropped"], &summary["cells"]),
        (&344.into(), &11.into(), &10.into())
    );
    assert_eq!(summary["columns"][0]["levels"][0]["count"], 146.0);
}

#[test]
fn each_refusal_names_an_option_that_reads_the_file() {
    let folder = Folder::new();
    let cases = [
        ("g,x\nMale,1\nmale,2\nf,4\n", ["--spellings", "merge"]),
        ("a\tb\n1,250\t3\n2,500\t4\n750\t9\n", ["--decimal", "point"]),
        ("1.5,7\n2.5,3\n0.5,4\n", ["--header", "none"]),
        ("a b\n1 2\n3 4\n5 7\n", ["--delimiter", "space"]),
        ("a,b\n1,2\n3,4\n4+,7\n", ["--discrete", "a"]),
    ];
    for (text, option) in cases {
        folder.write("data.csv", text).fails(
            &["describe", "data.csv"],
            1,
            &["data.csv", &option.join(" ")],
        );
        assert_eq!(folder.json(&["describe", "data.csv", option[0], option[1]])["n"], 3.0);
    }
}

#[test]
fn no_answer_depends_on_the_order_of_rows_or_on_units() {
    let original = std::fs::read_to_string(PENGUINS).unwrap();
    let (header, rows) = original.split_once('\n').unwrap();
    let convert = |(column, field): (usize, &str)| match (column, field.parse::<f64>()) {
        (2, Ok(value)) => (value * 1e-8).to_string(),
        (3, Ok(value)) => (value * 1e8).to_string(),
        (4, Ok(value)) => (value + 1e9).to_string(),
        _ => field.to_owned(),
    };
    let rows = rows
        .lines()
        .rev()
        .map(|line| line.split(',').enumerate().map(convert).collect::<Vec<_>>().join(","));
    let folder = Folder::new();
    folder.write("other.csv", format!("{header}\n{}", rows.collect::<Vec<_>>().join("\n")));
    let [first, second] =
        [PENGUINS, "other.csv"].map(|file| folder.json(&[&["select", file], &QUICK[..]].concat()));
    for field in ["log_likelihood", "deviance", "df", "bic"] {
        approx::assert_abs_diff_eq!(
            first[field].as_f64().unwrap(),
            second[field].as_f64().unwrap(),
            epsilon = 1e-4
        );
    }
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let study = ["study", "kuhnt-becker", "--replicates", "6", "--estimator", "ml,robust"];
    let influence = [&["influence", PENGUINS, "--searches", "30"], &QUICK[..]].concat();
    for command in [&study[..], &influence] {
        let with =
            |threads| Folder::new().text(&[command, &["--json", "--threads", threads]].concat());
        assert_eq!(with("1"), with("3"));
    }
}

#[test]
fn a_study_takes_a_saved_fit_and_writes_every_format() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    let fit = folder.json(&[&["select", PENGUINS], &QUICK[..]].concat());
    folder.write("in/fit.json", fit.to_string()).write(
        "in/study.toml",
        r#"version = 1
        model = "fit.json"
        sizes = [300]
        replicates = 4
        search = [{ class = "decomposable", strategy = "backward" }]
        contamination = [{ name = '=<script>&"', scheme = "noise", share = 0.1, size = [0, 9] }]"#,
    );
    let results =
        folder.json(&["study", "in/study.toml", "--plot", "plot.svg", "--report", "page.html"]);
    assert_eq!(
        results["true_edges"].as_array().unwrap().len(),
        fit["edges"].as_array().unwrap().len()
    );
    assert_eq!(results["outcomes"][0]["unchanged"]["count"], 4);
    assert_eq!(results["outcomes"][1]["unchanged"]["count"], 0);
    for file in ["plot.svg", "page.html"] {
        assert!(
            folder.read(file).contains("&lt;script&gt;")
                && !folder.read(file).contains("<script>&")
        );
    }
    let csv = folder.text(&["study", "in/study.toml", "--csv"]);
    assert!(csv.contains("\"'=<script>&\"\"\",,0.1,,0,,unchanged,,4,4,1,0,"), "{csv}");
    assert!(folder.text(&["study", "in/study.toml"]).contains("change point is near size = 4.500"));
}

#[test]
fn a_template_is_the_study_itself() {
    let folder = Folder::new();
    folder.write("copy.toml", folder.text(&["study", "kuhnt-becker", "--template"]));
    let run = |study| folder.text(&["study", study, "--replicates", "3", "--estimator", "ml"]);
    assert_eq!(run("copy.toml"), run("kuhnt-becker"));
    folder.fails(&["study", "copy.toml", "--plot", "plot.svg"], 2, &["sweep"]);
}

#[test]
fn influence_has_a_line_for_each_pair_and_needs_rows() {
    let folder = Folder::new();
    let csv = folder.text(
        &[&["influence", PENGUINS, "--searches", "5", "--focus", "sex", "--csv"], &QUICK[..]]
            .concat(),
    );
    assert_eq!(csv.lines().skip(1).filter(|line| line.contains(",sex,")).count(), 6);
    folder.write("cov.csv", "a,b\n1,0.5\n0.5,1\n");
    folder.fails(&["influence", "cov.csv", "--covariance", "--n", "30"], 1, &["no rows"]);
}
