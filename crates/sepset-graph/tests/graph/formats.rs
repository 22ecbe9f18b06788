//! Files as other tools write them, round trips, and errors with their places.

use rand::RngExt;
use sepset_graph::Mark::{Arrow, Circle, Tail};
use sepset_graph::formats::{self, Coding, Format, MAX_DEPTH, parse, parse_as};
use sepset_graph::{Document, Edge, Graph, GraphError};

use crate::generate::{pairs, rng};
use crate::{edges, graph};

/// Checks that every format either refuses `document` or gives it back, and counts the latter.
pub fn round_trips(document: &Document) -> usize {
    let readable = Format::ALL.into_iter().filter(|&format| format != Format::Lavaan);
    let written =
        readable.filter_map(|format| Some((format, formats::write(document, format).ok()?)));
    let check = |(format, text): (Format, String)| {
        let read = if matches!(format, Format::Matrix(_)) {
            parse_as(&text, format)
        } else {
            parse(&text)
        };
        let read = read.unwrap_or_else(|error| panic!("{format:?}: {error}\n{text}"));
        if format.has_roles() {
            assert_eq!(&read, document, "{text}");
        }
        assert_eq!(read.graph.len(), document.graph.len(), "{text}");
        assert_eq!(
            read.graph.on_vertices_of(&document.graph).as_ref(),
            Ok(&document.graph),
            "{text}"
        );
    };
    written.map(check).count()
}

#[test]
fn awkward_names_and_every_mark_survive_every_format() {
    let names = [
        "<script>&\"=1+1",
        "bill length",
        "o",
        "-->",
        "a;b",
        "(x)",
        "é→",
        "1",
        "graph",
        "x,y",
        "=SUM(A1)",
        "a\\b",
        "#1",
        "1. a",
        "Graph Edges:",
        "node",
        "'",
        " x",
        "[y]",
    ];
    let mut rng = rng(6);
    let empty = Graph::new(names).unwrap();
    for marks in [&[Tail, Arrow, Circle][..], &[Tail, Arrow], &[Tail]] {
        let mut mark = || marks[rng.random_range(0..marks.len())];
        let some = pairs(names.len() - 1).filter(|(a, b)| (a + b) % 3 == 0);
        let graph = empty.with_edges(some.map(|(a, b)| Edge::new(a, b, mark(), mark())));
        let document = Document { graph, latent: vec![0, 2], selection: vec![1] };
        assert_eq!(round_trips(&document), 10 - marks.len());
        let dot = formats::write(&document, Format::Dot).unwrap();
        assert!(graphviz_rust::parse(&dot).is_ok(), "{dot}");
    }
}

#[test]
fn tetrad_text_with_annotations_and_later_sections() {
    let text = "\u{feff}Graph Nodes:\r\nX1;X2;(L);body mass;lone\r\n\r\n\r\nGraph Edges:\r\n\
                1. X1 --> X2 dd nl\r\n\r\n2. L o-> body mass [no edge]:0.1000;[L --> X2]:0.9\r\n\
                3. body mass <-- X2 pd pl\r\n\r\nGraph Attributes:\r\nBIC: -12.5\r\n\r\n\
                Ambiguous triples (i.e. list of triples for which there is ambiguous data about whether they are colliders or not):\r\n<X1, X2, L>\r\n";
    let document = parse(text).unwrap();
    assert_eq!(edges(&document.graph), ["X1 --> X2", "X2 --> body mass", "L o-> body mass"]);
    assert_eq!((document.graph.len(), document.latent), (5, vec![2]));
    assert_eq!(edges(&graph("Graph Nodes:\na;b;\"a o-o\"\nGraph Edges:\na o-o b")), ["a o-o b"]);
    assert_eq!(graph("Graph Nodes:\na,b\nGraph Edges:").len(), 2);
}

#[test]
fn plain_lists() {
    let text =
        "# a comment\nfoo->bar<-o baz\n\nbill length <-> x-ray  # another\no -- \"a b\"; lone";
    assert_eq!(
        edges(&graph(text)),
        ["foo --> bar", "baz o-> bar", "bill length <-> x-ray", "o --- a b"]
    );
    assert_eq!(graph(text).len(), 8);
}

#[test]
fn dagitty_with_groups_roles_and_positions() {
    let text = "dag {\nbb=\"0,0,1,1\"\nU [latent,pos=\"0.1,-2\"]\nS [selected]\nE [exposure]\n\
                U -> { E D } -> S; E <-> \"Z 1\" [pos=\"1,2\"] D <- E }";
    let document = parse(text).unwrap();
    assert_eq!(
        edges(&document.graph),
        ["U --> E", "U --> D", "E --> S", "D --> S", "E --> D", "E <-> Z 1"]
    );
    assert_eq!((document.latent, document.selection), (vec![0], vec![1]));
    assert_eq!(edges(&graph("pag { a @-> b @-@ c --@ d }")), ["a o-> b", "b o-o c", "c --o d"]);
}

#[test]
fn dot_with_defaults_subgraphs_and_labels() {
    let text = r#"/* made by hand */ strict digraph "G" { rankdir=LR; node [shape=box]
        subgraph cluster_0 { edge [dir=none]; a:n -> größe }
        {a größe} -> c [label=<<b>x</b>>, weight=-1.5] // two edges
        c -> d [dir=both]; d -> e [dir=back]; a -> e [style=invis] }"#;
    assert_eq!(
        edges(&graph(text)),
        ["a --- größe", "a --> c", "größe --> c", "c <-> d", "e --> d"]
    );
    let numbered = "digraph { 0 [label=X1]; 1 [label=X2]; 0 -> 1 [dir=both, arrowtail=odot, arrowhead=normal]; }";
    assert_eq!(edges(&graph(numbered)), ["X1 o-> X2"]);
}

#[test]
fn json_needs_only_edges() {
    let text = r#"{"n": 10, "edges": [{"from": "a", "to": "b", "type": "o->", "p_value": 0.1}]}"#;
    assert_eq!(edges(&graph(text)), ["a o-> b"]);
}

#[test]
fn each_coding_puts_the_marks_where_its_package_does() {
    let read = |text, coding| edges(&parse_as(text, Format::Matrix(coding)).unwrap().graph);
    // As ggm prints `makeMG(dg = DAG(b ~ a), ug = UG(~ c*d), bg = UG(~ b*e))`.
    let printed = "    b a  c  d   e\nb   0 0  0  0 100\na   1 0  0  0   0\nc   0 0  0 10   0\n\
                   d   0 0 10  0   0\ne 100 0  0  0   0\n";
    assert_eq!(read(printed, Coding::Ggm), ["a --> b", "b <-> e", "c --- d"]);
    assert_eq!(read("\"\",\"a\",\"b\"\n\"a\",0,2\n\"b\",1,0\n", Coding::Pcalg), ["a o-> b"]);
    assert_eq!(read("a;b\n0;0\n1;0\n", Coding::PcalgCpdag), ["a --> b"]);
    assert_eq!(read("0.0e+00 2.0e+00\n1.0e+00 0.0e+00\n", Coding::CausalLearn), ["X1 o-> X2"]);
    assert_eq!(read(",0,1\n0,0,-1\n1,1,0\n", Coding::CausalLearn), ["0 --> 1"]);
    let wrong = parse_as("a,b\n0,2\n3,0", Format::Matrix(Coding::Ggm)).unwrap_err();
    assert_eq!((wrong.line, wrong.column), (3, 1));
    let formula = formats::write(&graph("\"=A1\" -> b").into(), Format::Matrix(Coding::Ggm));
    assert!(formula.unwrap().starts_with("\"\",\"'=A1\""));
}

#[test]
fn lavaan_fixes_the_covariances_that_sem_would_free() {
    let write = |text| formats::write(&parse(text).unwrap(), Format::Lavaan);
    assert_eq!(
        write("a -- b -> c <-> d; e -> f").unwrap(),
        "c ~ b\nf ~ e\na ~~ a + b + 0*d + 0*e\nb ~~ b + 0*d + 0*e\nc ~~ c + d + 0*f\nd ~~ d + 0*e\ne ~~ e\nf ~~ f\n"
    );
    assert!(write("a -- b -- c").unwrap().starts_with("b ~ a\nc ~ b\n"));
    for text in ["a -- b -- c -- d -- a", "a b -> c", "dag { a -> s s [selected] }"] {
        assert!(matches!(write(text), Err(GraphError::Inexpressible { .. })), "{text}");
    }
}

#[test]
fn errors_give_the_line_the_column_and_the_fault() {
    for (text, place, fault) in [
        ("a -> b\né => c", (2, 3), "found `=>`"),
        ("a -> b, c", (1, 7), "found `,`"),
        ("a ---> b", (1, 3), "found `--->`"),
        ("a ->", (1, 5), "expected a name"),
        ("just some words", (1, 6), "expected an edge"),
        ("a -> b\nb -> a", (2, 3), "two different edges"),
        ("a -> a", (1, 3), "to itself"),
        ("", (1, 1), "no vertices"),
        ("a,b\n0,1\n0,0", (1, 1), "looks like a matrix"),
        ("Graph Nodes:\nalpha;b\nGraph Edges:\n1. b --> alpah", (4, 10), "did you mean `alpha`"),
        ("Graph Nodes:\na;b;a", (2, 5), "used twice"),
        ("Graph Nodes:\na;b\n1. a --> b", (3, 1), "`Graph Edges:`"),
        ("dag {\n a -> \n}", (3, 1), "a name after the edge"),
        ("digraph { a -> \"b }", (1, 16), "closing quote"),
        ("dag { a -> b", (1, 13), "a name or `}`"),
        (
            "{\"edges\": [\n{\"from\": \"a\", \"to\": \"b\", \"type\": \"=>\"}]}",
            (2, 35),
            "found `=>`",
        ),
        ("{\"edges\": [\n1]}", (2, 1), "`from`, `to` and `type`"),
        (r#"{"format": "sepset-graph", "version": 2, "edges": []}"#, (1, 13), "version 2"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(
            (error.line, error.column) == place && error.message.contains(fault),
            "{text}: {error}"
        );
    }
}

#[test]
fn nesting_and_size_are_limited() {
    let nested = |depth: usize| format!("digraph {}a{}", "{".repeat(depth), "}".repeat(depth));
    assert!(parse(&nested(MAX_DEPTH)).is_ok());
    assert!(parse(&nested(1_000_000)).unwrap_err().message.contains("nest"));
    assert!(parse(&format!("{{\"version\": {}", "[".repeat(1_000_000))).is_err());
    let group = |prefix| (0..20_000).map(|i| format!("{prefix}{i} ")).collect::<String>();
    let product = format!("dag {{ {{{}}} -> {{{}}} }}", group('a'), group('b'));
    assert!(parse(&product).unwrap_err().message.contains("edges at most"));
    let huge = " ".repeat(formats::MAX_BYTES + 1);
    assert!(parse(&huge).unwrap_err().message.contains("MiB"));
}
