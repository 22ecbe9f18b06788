//! One table, as different programs write it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sepset_core::{Column, Table};
use sepset_io::{Decimal, Header, ReadOptions, write_csv};

use crate::{lines, names, refused, rows, rows_with, variables};

const PLAIN: &str =
    "site,length,mass\nZürich,39.1,3750\nBern,-0.5,3800\nZürich,40.25,3250\nBern,36.7,3450\n";

#[track_caller]
fn assert_same(text: impl AsRef<[u8]>) {
    let sites = ["Zürich", "Bern", "Zürich", "Bern"].map(String::from);
    let expected = Table::from_columns([
        ("site", Column::Discrete(sites.into())),
        ("length", Column::Continuous(vec![39.1, -0.5, 40.25, 36.7])),
        ("mass", Column::Continuous(vec![3750.0, 3800.0, 3250.0, 3450.0])),
    ])
    .unwrap();
    let (table, _) = rows(text);
    let parts = |table: &Table| {
        (
            table.schema().clone(),
            table.cells().clone(),
            table.cell_of_row().to_vec(),
            table.values().clone(),
        )
    };
    assert_eq!(parts(&table), parts(&expected));
}

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    PLAIN.lines().enumerate().map(|(at, line)| change(at, line) + "\n").collect()
}

#[test]
fn delimiters_quotes_and_spaces() {
    for delimiter in [",", ";", "\t", "|", " ", "   ", ", ", " ; "] {
        assert_same(PLAIN.replace(',', delimiter));
    }
    assert_same(PLAIN.replace(',', ";").replace('.', ","));
    assert_same(PLAIN.replace(',', "\t").replace('.', ","));
    assert_same(each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))));
    assert_same(each_line(|_, line| format!("\"{}\"", line.replace(',', "\", \""))));
    assert_same(each_line(|_, line| format!("{line},")));
    assert_same(PLAIN.replace("-0.5", "−0.5").replace("3800", "3800\u{a0}"));
}

#[test]
fn line_ends_and_encodings() {
    for end in ["\r\n", "\r", "\n\n", "\n,,\n"] {
        assert_same(PLAIN.replace('\n', end));
    }
    assert_same(PLAIN.trim_end());
    assert_same(format!("\u{feff}{PLAIN}"));
    assert_same(PLAIN.replacen('ü', "u\u{308}", 1));
    let marked = format!("\u{feff}{}", PLAIN.replace(',', "\t").replace('\n', "\r\n"));
    assert_same(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_same(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    assert_same(PLAIN.chars().map(|latin| latin as u8).collect::<Vec<_>>());
}

#[test]
fn titles_are_skipped() {
    for title in
        ["Birds\n\n", "Birds,,\n,,\n", "Exported,2024\n", "# a, b\n# c\n", "sep=,\n", ",Size,\n"]
    {
        assert_same(format!("{title}{PLAIN}"));
    }
}

#[test]
fn row_names_from_r_and_pandas_become_labels() {
    let pandas = each_line(
        |at, line| if at == 0 { format!(",{line}") } else { format!("{},{line}", at - 1) },
    );
    let r =
        each_line(|at, line| if at == 0 { line.into() } else { format!("\"{}\",{line}", at - 1) });
    for text in [pandas, r.replace(',', " "), r.replace(',', "\t")] {
        assert_same(&text);
        assert_eq!(rows(&text).0.label(3), Some("3"));
    }
}

#[test]
fn numpy_writes_its_header_as_a_comment() {
    for text in ["# a b\n1.5 2\n3 4.5\n5 1\n2 2\n7 3\n", "# a,b\n1.5,2\n3,4.5\n5,1\n"] {
        assert_eq!(variables(&rows(text).0), "a,b");
    }
}

#[test]
fn the_delimiter_is_found_at_every_width() {
    for (width, count) in [(2, 5), (3, 40), (60, 8), (130, 300), (1000, 40), (5000, 8)] {
        let value = |row: usize, column: usize| {
            ((row * 7919 + column * 104_729) % 2003) as f64 / 97.0 - 9.0
        };
        let header: Vec<String> = (0..width).map(|column| format!("x{column}")).collect();
        let text = lines(&header.join(","), count, |row| {
            (0..width).map(|column| value(row, column).to_string()).collect::<Vec<_>>().join(",")
        });
        let european = |delimiter| text.replace(',', delimiter).replace('.', ",");
        for text in [european(";"), european("\t"), text.replace(',', "\t"), text.clone()] {
            let (table, summary) = rows(text);
            assert_eq!((table.rows(), table.schema().len()), (count, width), "{}", summary.format);
            assert_eq!(table.values()[(count - 1, width - 1)], value(count - 1, width - 1));
        }
    }
}

#[test]
fn a_delimiter_that_is_not_found_is_asked_for() {
    let text = "a b\n1.5 2\n3 4\n";
    refused(text, &["--delimiter space"]);
    let options = ReadOptions { delimiter: Some(b' '), ..Default::default() };
    assert_eq!(variables(&rows_with(text, &options).0), "a,b");
}

#[test]
fn a_comma_that_could_mean_two_things_is_asked_about() {
    let text = "a\tb\n1,250\t3\n2,500\t4\n750\t9\n";
    refused(text, &["row 1 (line 2)", "`1,250`", "--decimal"]);
    for (decimal, first) in [(Decimal::Point, 1250.0), (Decimal::Comma, 1.25)] {
        let options = ReadOptions { decimal: Some(decimal), ..Default::default() };
        assert_eq!(rows_with(text, &options).0.values()[(0, 0)], first);
    }
    refused("a;b\n1,5;3.750\n2,5;900\n3,5;800\n", &["`3.750`", "--decimal comma"]);
}

#[test]
fn a_file_without_names_is_refused_until_the_user_says_so() {
    let text = "a,1.5,7\nb,2.5,3\na,0.5,4\n";
    refused(text, &["line 1", "--header none"]);
    let options =
        ReadOptions { header: Header::Absent, columns: names("V3,V1"), ..Default::default() };
    let (table, _) = rows_with(text, &options);
    assert_eq!((table.rows(), &*variables(&table)), (3, "V3,V1"));
    assert_eq!(variables(&rows("0,1,2\n1.5,2,3\n4,5,9\n").0), "0,1,2");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_is_written_is_read_back(
        numbers in prop::collection::vec(prop::num::f64::NORMAL, 6..30),
        levels in prop::sample::subsequence(vec!["=1+1", "a,b", "say \"x\"", "+", "-", "@home", "<b>", "é"], 2..4),
    ) {
        let factor = (0..numbers.len()).map(|row| levels[row % levels.len()].to_owned()).collect();
        let columns = [("<script>&\"=1+1", Column::Continuous(numbers)), ("=f", Column::Discrete(factor))];
        let table = Table::from_columns(columns).unwrap();
        let mut text = Vec::new();
        write_csv(&table, &mut text).unwrap();
        prop_assert!(!text.windows(2).any(|pair| pair == b",=" || pair == b",@"));
        prop_assert_eq!(rows(text).0, table);
    }
}
