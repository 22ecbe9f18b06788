//! The exhaustive search in the undirected classes, and the support of marks.

use sepset::graph::Graph;
use sepset::report::text::uncertainty::Uncertainty;
use sepset::{Alternative, Settings, Table};

fn cycle() -> Table {
    let edge = |from: usize| {
        let ends = [from, (from + 1) % 5].map(|vertex| format!("x{vertex}"));
        serde_json::json!({"from": ends[0], "to": ends[1], "type": "---", "value": 0.4})
    };
    let model =
        serde_json::json!({"format": "ancestral", "edges": Vec::from_iter((0..5).map(edge))});
    sepset::registry().load_model(&model).unwrap().sample(3000, 1).unwrap()
}

#[test]
fn the_exhaustive_search_keeps_to_an_undirected_class() {
    for (class, edges) in [("undirected", 5), ("decomposable", 7)] {
        let select = |strategy: &str| {
            let mut settings = Settings::default();
            (settings.class, settings.strategy) = (class.into(), Some(strategy.into()));
            sepset::registry().pipeline(&settings).unwrap().select(&cycle()).unwrap().fit
        };
        let best = select("exhaustive");
        assert_eq!(best.graph.edge_count(), edges);
        assert!(best.bic() <= select("backward").bic() + 1e-6);
    }
}

#[test]
fn support_is_the_weight_of_the_classes_with_the_mark() {
    let chosen: Graph = "a o-> b; c o-> b".parse().unwrap();
    let class = |text: &str, weight| {
        let graph = text.parse::<Graph>().unwrap().on_vertices_of(&chosen).unwrap();
        Alternative { graph, score: 0.0, weight }
    };
    let alternatives = [
        class("a o-o b; c o-o b; a o-o c", 0.25),
        class("a o-> b; c o-> b", 0.625),
        class("a o-o b", 0.125),
    ];
    let Uncertainty { edges, classes, .. } = Uncertainty::among(&chosen, &alternatives);
    let rows: Vec<_> = edges
        .iter()
        .map(|one| (one.edge.to_string(), one.chosen, one.adjacent, one.shown_marks()))
        .collect();
    assert_eq!(rows[0], ("a o-> b".into(), true, 1.0, [1.0, 0.625]));
    assert_eq!(rows[1], ("c o-> b".into(), true, 0.875, [0.875, 0.625]));
    assert_eq!(rows[2], ("a o-o c".into(), false, 0.25, [0.25, 0.25]));
    assert_eq!((classes[0].weight, classes[0].with.len(), classes[1].with.len()), (0.625, 0, 3));
}
