//! Mutated files must give a graph or a placed error, and each graph must survive every format.
//!
//! `SEPSET_FUZZ_ROUNDS` and `SEPSET_FUZZ_SEED` make a longer or another run.

use rand::RngExt;
use rand::seq::IndexedRandom;
use sepset_graph::formats::{self, Format, parse, parse_as};

use crate::formats::round_trips;
use crate::generate::rng;

const SEEDS: [&str; 7] = [
    "a -> b <-> c\n\"d e\" o-o f --o g; h # note\n1. i --- j",
    "Graph Nodes:\na;(b);[c];d e\n\nGraph Edges:\n1. a o-> b dd nl\n2. c <-> d e\n\nGraph Attributes:\nBIC: 1",
    "dag { bb=\"0,1\" u [latent,pos=\"1,2\"] s [selected] u -> { a b } -> s a <-> \"c\" + \"d\" }",
    "strict digraph G { edge [dir=both, arrowtail=odot] subgraph x { 0:n -> b, c } /* */ 0 [label=<<i>a</i>>] }",
    r#"{"vertices": ["a", {"name": "b"}], "latent": ["a"], "edges": [{"from": "a", "to": "b", "type": "-->"}]}"#,
    "\"\",\"a\",\"b\",\"c\"\n\"a\",0,2,0\n\"b\",3,0,1\n\"c\",0,1,0\n",
    "0 1 0\n0 0 1\n0 1.0e0 0\n",
];

const PIECES: [&str; 44] = [
    "->",
    "<->",
    "o-o",
    "@->",
    "--",
    "-",
    "o",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\"",
    "\\",
    "\\\"",
    ";",
    ",",
    "=",
    ":",
    "#",
    "//",
    "/*",
    "<",
    ">",
    "+",
    "'",
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "é",
    "\u{a0}",
    "\u{feff}",
    "\u{2028}",
    "0",
    "1. ",
    "100",
    "subgraph",
    "graph",
    "Graph Nodes:",
    "Graph Edges:",
    "\\u0000",
];

#[test]
fn mutated_files_never_panic_and_what_is_read_can_be_written() {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut rng = rng(setting("SEPSET_FUZZ_SEED", 7));
    let mut corpus: Vec<String> = SEEDS.map(str::to_owned).into();
    let (mut read, mut refused) = (0_u64, 0_u64);
    for round in 0..setting("SEPSET_FUZZ_ROUNDS", 15_000) {
        let mut text: Vec<char> = corpus.choose(&mut rng).unwrap().chars().collect();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..=text.len());
            let end = text.len().min(start + [0, 0, 1, 6].choose(&mut rng).unwrap());
            let piece: Vec<char> = match rng.random_range(0..4) {
                0 => Vec::new(),
                1 => corpus
                    .choose(&mut rng)
                    .unwrap()
                    .chars()
                    .skip(rng.random_range(0..80))
                    .take(12)
                    .collect(),
                _ => PIECES.choose(&mut rng).unwrap().chars().collect(),
            };
            text.splice(start..end, piece);
        }
        let text: String = text.into_iter().collect();
        for result in [parse(&text), parse_as(&text, *Format::ALL.choose(&mut rng).unwrap())] {
            match result {
                Ok(document) => {
                    assert!(round_trips(&document) >= 4);
                    let _ = (formats::write(&document, Format::Lavaan), document.to_mag());
                    read += 1;
                    corpus.extend((text.len() < 300).then(|| text.clone()));
                }
                Err(error) => {
                    let line = text.split('\n').nth(error.line - 1).unwrap();
                    assert!(
                        (1..=line.chars().count() + 1).contains(&error.column),
                        "{text:?}: {error}"
                    );
                    refused += 1;
                }
            }
        }
        // Otherwise the most forgiving format would crowd out the others.
        if round % 300 == 0 {
            corpus.truncate(SEEDS.len());
        }
    }
    println!("{read} read, {refused} refused");
    assert!(read > refused / 20 && refused > read / 20);
}
