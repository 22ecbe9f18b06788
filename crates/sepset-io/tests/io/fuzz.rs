//! Mutated files must give a result or an error, never a panic.
//!
//! `FUZZ_SECONDS=600` keeps each test going for that long, on the same seeded sequence.

use std::time::Instant;

use rand::RngExt;
use rand::seq::IndexedRandom;
use sepset_core::random::{ChaCha8Rng, stream};
use sepset_core::{Schema, Variable};
use sepset_io::{Content, Decimal, Header, ReadOptions, Spellings, parse_knowledge, read_bytes};

use crate::{lines, names};

const PIECES: [&str; 36] = [
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    "\r\n",
    "\"",
    "\"\"",
    "NA",
    "*",
    "-",
    ".",
    "0",
    "1",
    "1e308",
    "1e-320",
    "inf",
    "nan",
    "1,234",
    "a",
    "A",
    "é",
    "\u{feff}",
    "\0",
    "#",
    "# ",
    "Total",
    "-->",
    "tier ",
    "4294967295",
    "18446744073709551615",
    "'",
    "=",
    "−",
    "\n\n",
];

fn mutate(original: &str, random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = original.as_bytes().to_vec();
    for _ in 0..random.random_range(1..6) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + random.random_range(0..12));
        let (range, piece) = match random.random_range(0..6) {
            0 => (start..end, Vec::new()),
            1 => (start..start, vec![random.random()]),
            2 => (start..start, bytes[start..end].repeat(random.random_range(1..4))),
            3 => (start..end, PIECES.choose(random).unwrap().as_bytes().to_vec()),
            _ => (start..start, PIECES.choose(random).unwrap().as_bytes().to_vec()),
        };
        bytes.splice(range, piece);
    }
    bytes
}

/// Checks mutations of the originals. Some must be accepted and some refused.
fn fuzz(cases: u64, originals: &[&str], accepts: impl Fn(&[u8], &mut ChaCha8Rng) -> bool) {
    let seconds: u64 = std::env::var("FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (began, mut accepted, mut case) = (Instant::now(), 0, 0);
    while case < cases || began.elapsed().as_secs() < seconds {
        let random = &mut stream(1, case);
        let bytes = mutate(originals.choose(random).unwrap(), random);
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| accepts(&bytes, random)));
        accepted +=
            u64::from(outcome.unwrap_or_else(|_| panic!("case {case}: {}", bytes.escape_ascii())));
        case += 1;
    }
    println!("{case} cases, {accepted} accepted");
    assert!(0 < accepted && accepted < case);
}

fn some_options(random: &mut ChaCha8Rng) -> ReadOptions {
    let mut options = ReadOptions::default();
    match random.random_range(0..16) {
        0 => options.header = Header::Absent,
        1 => options.header = Header::Line(random.random_range(0..4)),
        2 => options.discrete = names("a"),
        3 => options.weights = Some("b".into()),
        4 => options.columns = names("b,a"),
        5 => options.decimal = Some(Decimal::Comma),
        6 => options.spellings = Spellings::Merge,
        7 => options.label = Some("a".into()),
        8 => options.exclude = names("a,b"),
        _ => {}
    }
    options
}

#[test]
fn tables() {
    let originals = [
        "g,a,b\nu,1.5,2\nv,2.5,3\nu,NA,4\nv,-1,0\n",
        "Title;;\n\n;a;b\n1;1,5;2\n2;2,5;3\n3;0,5;9\n",
        "\"a\" \"b\"\n\"1\" 1 2\n\"2\" 4 3\n\"3\" 5 8\n",
        "a\n1\n2\n",
    ];
    fuzz(1500, &originals, |bytes, random| {
        let Ok(data) = read_bytes("fuzz", bytes, &some_options(random)) else { return false };
        if let Content::Rows(table) = data.content {
            assert_eq!(table.rows() + data.summary.rows_dropped, data.summary.rows_read);
            assert_eq!(table.n(), data.summary.n);
        }
        true
    });
}

/// Past the first rows, ordinary lines skip the CSV parser, unless a number can mean "missing".
#[test]
fn the_fast_path_agrees_with_the_parser() {
    let head = lines("id,g,a,b", 2001, |row| {
        format!("r{row},{},{}.5,{}", ["u", "v"][row % 2], row % 50, row % 9)
    });
    let tail = "s,u,1.5,2\n\"t\",\"v\",2.5,3\r\nw,u,NA,4\nx,v,-1e3,0\ny,u,7,1\n";
    fuzz(150, &[tail], |bytes, random| {
        let (mut text, options) = ([head.as_bytes(), bytes].concat(), some_options(random));
        let delimiter = *b",\t ".choose(random).unwrap();
        text.iter_mut().filter(|byte| **byte == b',').for_each(|byte| *byte = delimiter);
        let read = |missing: &str| {
            let options = ReadOptions { missing: Some(names(missing)), ..options.clone() };
            let data = read_bytes("fuzz", &text, &options).map_err(|error| error.to_string())?;
            let Content::Rows(table) = data.content else { panic!("read as a matrix") };
            Ok::<_, String>((table, data.summary.rows_read, data.summary.first_dropped))
        };
        let fast = read("NA");
        assert!(fast == read("NA,-987654.321"));
        fast.is_ok()
    });
}

#[test]
fn matrices() {
    let originals = [
        "a,b,c\n4,1,-0.5\n1,2,0\n-0.5,0,1\n",
        "x;a;b\na;1;0,5\nb;0,5;1\n",
        "11\na b c\n4.0\n 1 2\n -.5 .00 1",
    ];
    fuzz(1500, &originals, |bytes, random| {
        let options = ReadOptions { covariance: true, n: Some(9.0), ..some_options(random) };
        let Ok(data) = read_bytes("fuzz", bytes, &options) else { return false };
        let scatter = crate::moments(data.content).scatter;
        assert_eq!(scatter, scatter.transposed());
        true
    });
}

#[test]
fn knowledge() {
    let schema = Schema::new(["a", "b", "c"].map(Variable::continuous).into()).unwrap();
    let originals = [
        "/knowledge\naddtemporal\n1*- a b\n2 c\nforbiddirect\na c\nrequiredirect\nb c",
        "tier 1 a\nrequire a --> \"b\"\nforbid b --- c\nrequiredgroup\na\nb c\n",
    ];
    fuzz(5000, &originals, |bytes, _| {
        parse_knowledge(&String::from_utf8_lossy(bytes))
            .is_ok_and(|known| known.resolve(&schema).is_ok())
    });
}
