//! Charts and pictures, through the library.

use sepset::graph::{Graph, formats};
use sepset::report::charts::{Axes, Distances, Point, Series, distance_chart, line_chart};
use sepset::report::drawing::{Picture, Shape, Weights, svg};

#[test]
fn a_chart_survives_flat_empty_and_infinite_series_and_escapes_its_words() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    for values in [
        &[][..],
        &[5.0],
        &[1e-300, 2e-300],
        &[1e18, 1e18 + 128.0],
        &[nan, 1.0, infinity],
        &[-1e308, 1e308],
    ] {
        let points =
            values.iter().map(|&value| Point::new(value, value).within(value, value)).collect();
        let series = Series { name: "<script>\0".into(), points };
        let svg = line_chart(&Axes::new("a & b", "y"), &[series.clone(), series]).unwrap();
        assert!(svg.contains("a &amp; b") && svg.contains("&lt;script&gt;"));
        assert!(!svg.contains("NaN") && !svg.contains('\0'));
    }
}

#[test]
fn a_scatter_of_many_rows_stays_small_and_names_the_farthest() {
    let row =
        |distance, is_outlier| Distances { classical: distance, robust: distance, is_outlier };
    let mut rows: Vec<_> = (0..200_000).map(|index| row(f64::from(index) / 5e4, false)).collect();
    rows.push(row(9.0, true));
    let svg = distance_chart(&rows, |index| format!("row {index}")).unwrap();
    assert!(svg.len() < 100_000 && svg.contains("row 200000"));
}

#[test]
fn widths_follow_the_size_of_the_weights_in_svg_and_dot() {
    let graph: Graph = "a -- b -- c".parse().unwrap();
    let values = [((0, 1), -1.0), ((1, 2), 0.0)].into();
    let picture = Picture {
        shapes: vec![Shape::Discrete],
        weights: Weights { meaning: "strength".into(), values },
        ..Picture::new(graph.clone())
    };
    let (dot, svg) = (picture.dot(), svg(&[picture]).unwrap());
    for (text, strong, weak) in
        [(&dot, "\"a\" -- \"b\"", "\"b\" -- \"c\""), (&svg, "a --- b", "b --- c")]
    {
        let line = |edge| text.lines().find(|line| line.contains(edge)).unwrap();
        assert!(line(strong).contains("width=\"4.50\"") && line(weak).contains("width=\"0.70\""));
    }
    assert_eq!(formats::parse(&dot).unwrap().graph, graph);
}
