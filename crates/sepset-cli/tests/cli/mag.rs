//! Ancestral graphs, from simulation through search to the report.

use crate::run::{Folder, PENGUINS};

/// A folder with rows from `a --> b <-> c <-- d`, drawn from a typed-in model with a hidden cause.
fn confounded() -> Folder {
    let folder = Folder::new();
    folder.write(
        "model.json",
        r#"{"format": "ancestral", "latent": ["h"], "edges": [
            {"from": "a", "to": "b", "value": 0.7}, {"from": "h", "to": "b", "value": 0.9},
            {"from": "d", "to": "c", "value": 0.7}, {"from": "h", "to": "c", "value": 0.9}]}"#,
    );
    folder.write("rows.csv", folder.text(&["simulate", "model.json", "--n", "3000"]));
    folder
}

#[test]
fn a_simulated_confounder_is_found_and_explained() {
    let folder = confounded();
    let select = ["select", "rows.csv", "--class", "mag"];
    let answer = folder.json(&select);
    let types: Vec<_> =
        answer["pag"].as_array().unwrap().iter().map(|edge| &edge["type"]).collect();
    assert_eq!(types, ["o->", "<->", "o->"]);
    assert!(folder.text(&select).contains("something unmeasured affects both"));
}

#[test]
fn discrete_columns_are_refused_with_the_way_out() {
    Folder::new().fails(&["select", PENGUINS, "--class", "mag"], 1, &["`species`", "--columns"]);
}

#[test]
fn a_graph_that_is_not_ancestral_is_refused_with_its_witness() {
    let folder = confounded();
    folder.write("graph.txt", "a -> b\nb -> c\na <-> c");
    folder.fails(&["fit", "rows.csv", "--graph", "graph.txt"], 1, &["a --> b --> c"]);
}
