use sepset_core::Statement::{
    self, ForbidAdjacent, ForbidDirected, RequireAdjacent, RequireDirected, Tier,
};
use sepset_core::{Constraints, Knowledge, Result, Schema, Variable};
use sepset_graph::Edge;

fn resolve(statements: Vec<Statement>) -> Result<Constraints> {
    let schema = Schema::new(["a", "b", "c"].map(Variable::continuous).to_vec())?;
    Knowledge { statements: (1..).zip(statements).collect() }.resolve(&schema)
}

fn about(make: fn(String, String) -> Statement, a: &str, b: &str) -> Statement {
    make(a.into(), b.into())
}

#[test]
fn forbidding_a_direction_leaves_the_other_edges() {
    for statements in [
        vec![about(ForbidDirected, "a", "b")],
        vec![Tier(1, vec!["b".into()]), Tier(2, vec!["a".into()])],
    ] {
        let known = resolve(statements).unwrap();
        assert!(
            !known.allows(Edge::directed(0, 1)) && !known.allows(Edge::directed(0, 1).reversed())
        );
        assert!(known.allows(Edge::directed(1, 0)) && known.allows(Edge::bidirected(0, 1)));
        assert!(known.allows_adjacency(0, 1));
    }
    let known = resolve(vec![about(ForbidAdjacent, "b", "a")]).unwrap();
    assert!(!known.allows(Edge::bidirected(0, 1)) && !known.allows_adjacency(0, 1));
}

#[test]
fn contradictions_name_their_lines() {
    let required = |a, b| about(RequireDirected, a, b);
    for (statements, message) in [
        (
            vec![required("a", "b"), about(ForbidDirected, "a", "b")],
            "line 1 requires a --> b, which line 2",
        ),
        (
            vec![about(ForbidAdjacent, "a", "b"), about(RequireAdjacent, "b", "a")],
            "line 2 requires a --- b, which line 1",
        ),
        (
            vec![required("a", "b"), required("b", "c"), required("c", "a")],
            "lines 1, 2, 3 require a directed cycle",
        ),
        (
            vec![Tier(1, vec!["a".into()]), Tier(2, vec!["a".into()])],
            "lines 1 and 2 put `a` in two tiers",
        ),
    ] {
        let error = resolve(statements).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
