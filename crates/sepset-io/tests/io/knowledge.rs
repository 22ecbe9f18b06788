//! Knowledge files.

use sepset_core::{Constraints, Schema, Variable};
use sepset_graph::Edge;
use sepset_io::parse_knowledge;

fn resolve(text: &str) -> sepset_core::Result<Constraints> {
    let schema = Schema::new(["a", "b", "c", "d e"].map(Variable::continuous).into()).unwrap();
    parse_knowledge(text).unwrap().resolve(&schema)
}

fn forbidden_arrows(known: &Constraints) -> Vec<(usize, usize)> {
    let pairs = (0..4).flat_map(|from| (0..4).map(move |to| (from, to)));
    pairs.filter(|&(from, to)| from != to && !known.allows(Edge::directed(from, to))).collect()
}

#[test]
fn tetrads_sections() {
    let text = "/knowledge\r\naddtemporal\r\n\r\n1*  a b\r\n2  c\r\n\r\nforbiddirect\r\na c\r\n\r\nrequiredirect\r\nb c";
    let known = resolve(text).unwrap();
    assert_eq!(forbidden_arrows(&known), [(0, 1), (0, 2), (1, 0), (2, 0), (2, 1)]);
    assert_eq!(known.required_edges(), [Edge::directed(1, 2)]);
    assert!(known.allows(Edge::bidirected(0, 2)));

    let next_only = resolve("addtemporal\n1- a\n2 b\n3 c").unwrap();
    assert_eq!(forbidden_arrows(&next_only), [(0, 2), (1, 0), (2, 0), (2, 1)]);
    assert_eq!(
        forbidden_arrows(&resolve("forbiddengroup\na b\nb c").unwrap()),
        [(0, 1), (0, 2), (1, 2)]
    );
}

#[test]
fn plain_statements() {
    let known = resolve("forbid a --- b # never\nrequire c --- \"d e\"\nforbid a <-- c").unwrap();
    assert!(!known.allows_adjacency(0, 1) && !known.allows(Edge::bidirected(0, 1)));
    assert_eq!(known.required_edges(), [Edge::undirected(2, 3)]);
    assert_eq!(forbidden_arrows(&known), [(0, 1), (1, 0), (2, 0)]);
}

#[test]
fn contradictions_and_mistakes_name_their_lines() {
    let contradictions = [
        ("tier 1 a\ntier 2 b\nrequire b --> a", "line 3 requires b --> a, which line 2"),
        ("require a --- b\n\nforbid b --- a", "line 1 requires a --- b, which line 3"),
        ("require a --> b\nrequire b --> c\nrequire c --> a", "lines 1, 2, 3"),
        ("tier 1 a\ntier 2 a", "lines 1 and 2"),
    ];
    for (text, mention) in contradictions {
        let message = resolve(text).unwrap_err().to_string();
        assert!(message.contains(mention), "{message}");
    }
    for text in [
        "\na b",
        "addtemporal\nfirst a",
        "forbiddirect\na b c",
        "\nforbid a <-> b",
        "requiredgroup\na",
        "\ntier 1 \"a",
    ] {
        assert!(parse_knowledge(text).unwrap_err().to_string().starts_with("line 2:"), "{text}");
    }
}

#[test]
fn a_star_in_a_name_matches_any_text_unless_a_variable_has_that_name() {
    let schema = Schema::new(["x1", "x2", "y*", "y2"].map(Variable::continuous).into()).unwrap();
    let resolve = |text| parse_knowledge(text).unwrap().resolve(&schema);
    let arrows = |text| forbidden_arrows(&resolve(text).unwrap());
    assert_eq!(arrows("addtemporal\n1* x*\n2 y2"), [(0, 1), (1, 0), (3, 0), (3, 1)]);
    assert_eq!(arrows("forbiddirect\ny* *2"), [(2, 1), (2, 3)]);
    assert!(resolve("tier 1 z*").unwrap_err().to_string().contains("z*"));
    assert!(resolve("tier 1 x*\ntier 2 *2").unwrap_err().to_string().contains("`x2` in two tiers"));
}
