//! `sepset outliers`.

use serde_json::json;

use crate::run::{Folder, PENGUINS};

#[test]
fn the_two_odd_penguins_keep_their_numbers_in_the_file() {
    let folder = Folder::new();
    let report = folder.json(&["outliers", PENGUINS]);
    assert_eq!(report["outliers"], json!([186, 294]));
    assert_eq!(report["details"][1]["blame"][0]["variable"], "bill_length_mm");
    assert_eq!(report["rows"]["p_value"].as_array().unwrap().len(), 333);
    let text = folder.text(&["outliers", PENGUINS, "--save-rows", "rows.csv"]);
    assert!(
        text.contains("2 of 333 rows are outliers") && text.contains("bill_length_mm = 58.00"),
        "{text}"
    );
    assert_eq!(folder.read("rows.csv").lines().count(), 334);
}

#[test]
fn mcd_reports_its_subset() {
    let folder = Folder::new();
    folder.write("line.csv", "x\n2\n90\nNA\n3\n1\n7\n2.5\n-40\n");
    let report = folder.json(&["outliers", "line.csv", "--estimator", "mcd", "--continuous", "x"]);
    assert_eq!(
        [&report["h"], &report["subset"], &report["outliers"]],
        [&json!(4), &json!([1, 4, 5, 7]), &json!([2, 8])]
    );
    // The variance of 1, 2, 2.5 and 3 is 35/48.
    assert!((report["log_det"].as_f64().unwrap() - (35.0f64 / 48.0).ln()).abs() < 1e-12);
}

#[test]
fn ties_stop_mcd_but_not_robust() {
    let folder = Folder::new();
    let row = |row: u32| format!("{},{}\n", f64::from(row).sin(), (row % 10).saturating_sub(6));
    folder.write("tied.csv", format!("wave,claims\n{}", (0..100).map(row).collect::<String>()));
    folder.fails(
        &["outliers", "tied.csv", "--estimator", "mcd"],
        1,
        &["`claims`", "70%", "`robust`"],
    );
    assert!(folder.text(&["outliers", "tied.csv"]).contains("`claims` was left out"));
    folder.fails(&["outliers", "tied.csv", "--coverage", "0.2"], 2, &["from 0.5 to 1"]);
}
