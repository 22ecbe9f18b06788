//! `sepset graph`, and the drawings.

use serde_json::{Value, json};

use crate::run::{Folder, PENGUINS};

const AWKWARD: &str = "<script>&\"=1+1";

fn with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("g", text);
    folder
}

fn words(command: &str) -> Vec<&str> {
    ["graph"].into_iter().chain(command.split(' ')).collect()
}

fn edges(list: &Value) -> Vec<String> {
    let text =
        |edge: &Value| ["from", "type", "to"].map(|key| edge[key].as_str().unwrap()).join(" ");
    list.as_array().unwrap().iter().map(text).collect()
}

#[test]
fn check_gives_a_verdict_and_a_witness_with_status_zero() {
    let cyclic = with("a -> b -> c -> a").json(&words("check g"));
    assert_eq!((&cyclic["ancestral"], &cyclic["maximal"]), (&json!(false), &json!(false)));
    assert_eq!(edges(&cyclic["witness"]), ["a --> b", "b --> c", "c --> a"]);

    let folder = with("a <-> b <-> c <-> d; b -> d; c -> a");
    let checked = folder.json(&words("check g"));
    assert_eq!((&checked["ancestral"], &checked["maximal"]), (&json!(true), &json!(false)));
    assert!(folder.text(&words("check g")).contains("a <-> b <-> c <-> d"));
    assert!(edges(&folder.json(&words("to-mag g"))["edges"]).contains(&"a <-> d".to_owned()));
}

#[test]
fn separation_honours_sets_pags_and_the_roles_in_a_file() {
    let folder = with("a o-> c <-o b; c -> d; e");
    assert_eq!(folder.json(&words("separated g --x a,e --y b"))["separated"], true);
    let opened = folder.json(&words("separated g --x a --y b --given d,e"));
    assert_eq!(edges(&opened["path"]), ["a --> c", "c <-- b"]);
    assert_eq!(folder.json(&words("separator g --x a --y d"))["separator"], json!(["c"]));
    assert_eq!(folder.json(&words("separator g --x a --y d --latent c"))["separator"], Value::Null);
    let selected = with("dag { a -> s <- b s [selected] }");
    assert_eq!(selected.json(&words("separated g --x a --y b"))["separated"], false);
    assert_eq!(selected.json(&words("relatives g --of s"))["ancestors"], json!(["a", "s", "b"]));
}

#[test]
fn a_dag_goes_to_its_mag_its_pag_and_back() {
    let folder = with("a -> b <- u -> c <- d; a -> s <- e");
    let mag = words("to-mag g --latent u --selection s");
    assert_eq!(edges(&folder.json(&mag)["edges"]), ["a --> b", "a --- e", "b <-> c", "d --> c"]);
    folder.write("mag", folder.text(&mag));
    folder.write("pag", folder.json(&words("to-pag mag")).to_string());
    folder.write("dag", folder.text(&words("to-dag pag --to dagitty")));
    assert_eq!(folder.json(&words("equivalent mag dag"))["equivalent"], true);
    folder.write("other", "e -- a -> b -> c <- d");
    assert_eq!(folder.json(&words("equivalent pag other"))["equivalent"], false);
    assert_eq!(with("a -> b").text(&words("to-cpdag g --to edges")), "a --- b\n");
}

#[test]
fn independences_are_listed_as_text_and_json() {
    let folder = with("a -> b -> c");
    assert_eq!(folder.text(&words("independences g")), "a _||_ c | b\n");
    let listed = folder.json(&words("independences g --timings"));
    assert_eq!(listed["independences"], json!([{ "x": "a", "y": "c", "given": ["b"] }]));
    assert!(listed["seconds"]["compute"].is_f64());
}

#[test]
fn a_matrix_is_read_only_in_a_named_coding() {
    let folder = with("a,b\n0,1\n0,0\n");
    folder.fails(&words("check g"), 1, &["matrix", "--from"]);
    assert_eq!(folder.text(&words("convert g --from ggm --to edges")), "a --> b\n");
    assert_eq!(folder.text(&words("convert g --from pcalg-cpdag --to edges")), "b --> a\n");
}

#[test]
fn bad_input_is_named() {
    with("a -> b\nb => c").fails(&words("to-pag g"), 1, &["g: line 2, column 3"]);
    with("a -> b -> c <-> a").fails(&words("to-pag g"), 1, &["a --> b --> c <-> a"]);
    let folder = with("rain o-> mud");
    folder.fails(&words("separated g --x rian --y mud"), 1, &["did you mean `rain`"]);
    folder.fails(&words("to-mag g --latent mud --selection mud"), 1, &["`mud` is both"]);
    folder.fails(&words("convert g --to ggm"), 1, &["rain o-> mud"]);
    folder.fails(&words("convert g"), 2, &["--to"]);
    folder.write("h", "rain -> snow");
    folder.fails(&words("equivalent g h"), 1, &["`mud` is in only one"]);
    folder.fails(&words("draw g h"), 1, &["`mud` is in only one"]);
}

/// The numbers in the attributes `x` and `y` of each element that starts with `start`.
fn places(svg: &str, start: &str, [x, y]: [&str; 2]) -> Vec<(f64, f64)> {
    let number = |element: &str, key: &str| {
        element
            .split_once(&format!(" {key}=\""))
            .unwrap()
            .1
            .split('"')
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    svg.split(start).skip(1).map(|element| (number(element, x), number(element, y))).collect()
}

fn vertex_places(svg: &str) -> Vec<(f64, f64)> {
    places(svg, "</title><circle", ["cx", "cy"])
}

#[test]
fn a_drawing_has_every_mark_and_keeps_names_as_text() {
    let svg = with(&format!("{} o-> b <-> c --o d", json!(AWKWARD))).text(&words("draw g"));
    let graph = svg.split("<g transform").nth(1).unwrap();
    assert_eq!((graph.matches("<polygon").count(), graph.matches("r=\"3.6\"").count()), (3, 2));
    assert!(svg.contains("&lt;script&gt;&amp;&quot;=1+1") && !svg.contains("<script"));
}

#[test]
fn graphs_side_by_side_share_their_places_and_mark_what_differs() {
    let folder = with("a -- b -- c -- d; a -- c");
    folder.write("h", "d -- c -- b -- a");
    let svg = folder.text(&words("draw g h"));
    let places = vertex_places(&svg);
    assert_eq!(places[..4], places[4..]);
    let disputed: Vec<&str> =
        svg.lines().filter(|l| l.contains("<title>") && l.contains("#d55e00")).collect();
    assert!(matches!(disputed[..], [only] if only.contains("a --- c")), "{disputed:?}");
}

#[test]
fn the_order_of_the_vertices_does_not_move_them() {
    let sorted = |text| {
        let mut places = vertex_places(&with(text).text(&words("draw g")));
        places.sort_by(|a, b| a.partial_cmp(b).unwrap());
        places
    };
    assert_eq!(sorted("a -> b -> c; b <-> d; e"), sorted("e; d <-> b; c <- b <- a"));
}

#[test]
fn long_names_round_a_hub_do_not_collide() {
    let star: String = (10..60).map(|leaf| format!("hub -- measurement_number_{leaf}\n")).collect();
    let svg = with(&star).text(&words("draw g"));
    // In Helvetica these names are 151 pixels wide.
    let left_ends = svg
        .lines()
        .filter(|line| line.starts_with("<text") && line.contains("measure"))
        .map(|line| {
            let (x, y) = places(line, "<text", ["x", "y"])[0];
            let share = ["\"start\"", "\"middle\"", "\"end\""]
                .iter()
                .position(|anchor| line.contains(anchor));
            (x - 75.5 * share.unwrap() as f64, y)
        });
    let left_ends: Vec<_> = left_ends.collect();
    let labels = &left_ends[left_ends.len() - 50..];
    for (index, a) in labels.iter().enumerate() {
        assert!(
            labels[..index].iter().all(|b| (a.0 - b.0).abs() > 151.0 || (a.1 - b.1).abs() > 13.0)
        );
        assert!(
            vertex_places(&svg)
                .iter()
                .all(|v| (v.0 - a.0 - 75.5).abs() > 84.0 || (v.1 - a.1 + 4.5).abs() > 15.0)
        );
    }
}

#[test]
fn a_graph_too_large_to_draw_is_refused() {
    let chain: String =
        (0..2_000).map(|vertex| format!("v{vertex} -> v{}\n", vertex + 1)).collect();
    with(&chain).fails(&words("draw g"), 1, &["2001 vertices", "DOT"]);
}

#[test]
fn the_web_page_has_its_figures_fetches_nothing_and_keeps_names_as_text() {
    let quoted = format!("\"{}\"", AWKWARD.replace('"', "\"\""));
    let data = std::fs::read_to_string(PENGUINS).unwrap().replacen("body_mass_g", &quoted, 1);
    let folder = with(&data);
    folder.text(&["compare", "g", "--report", "out.html"]);
    let page = folder.read("out.html");
    for part in ["robust distance", "<summary>Search", "&lt;script&gt;&amp;&quot;=1+1"] {
        assert!(page.contains(part), "the page lacks {part}");
    }
    for outside in ["<script", "<link", "src=", "url(", "href=\"http"] {
        assert!(!page.contains(outside), "the page has {outside}");
    }
}
