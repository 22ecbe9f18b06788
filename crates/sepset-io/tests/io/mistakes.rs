//! Files that must be refused, and what the message must name.

use sepset_io::{ReadOptions, limits, read, read_text};

use crate::{lines, names, refused, refused_with};

/// A file with one special line, which is data row `at`.
fn with_line(at: usize, special: &str) -> String {
    lines("g,x", 5000, |row| {
        if row + 1 == at { special.into() } else { format!("{},{row}.5", ["a", "b"][row % 2]) }
    })
}

#[test]
fn a_bad_row_is_named_wherever_it_is() {
    let cases = [
        ("a,3.O", "`3.O` is not a number"),
        ("a,inf", "infinite"),
        ("a,1e999", "infinite"),
        ("a", "1 field where the header has 2"),
        ("a,1,2", "3 fields"),
        ("A,1", "`A`"),
    ];
    for at in [3, 4321] {
        for (line, mention) in cases {
            for end in ["\n", "\r\n", "\r"] {
                refused(
                    with_line(at, line).replace('\n', end),
                    &[&format!("row {at} (line {})", at + 1), mention],
                );
            }
        }
    }
}

#[test]
fn numbers_with_something_attached_are_no_factor() {
    refused(
        lines("x,y", 50, |row| format!("{row}.5 mm,{}", row * row)),
        &["row 1", "`0.5 mm`", "--discrete x"],
    );
    let censored =
        lines(
            "x,y",
            4000,
            |row| if row < 2500 { format!("<LOD,{row}") } else { format!("{row}.5,1") },
        );
    refused(censored, &["row 1", "`<LOD`"]);
}

#[test]
fn faults_of_structure() {
    refused("x,y,x\n1,2,3\n4,5,7\n", &["columns 1 and 3", "`x`"]);
    refused("x,,z\n1,2,3\n4,5,7\n", &["column 2", "no name"]);
    refused(with_line(4000, "a,\"1"), &["line 4001", "quotation mark"]);
    refused(with_line(5000, "Total,12"), &["row 5000", "`Total`"]);
    refused("x,y\n1,\n,2\n,3\n", &["0 of the 3 rows", "`x` (2), `y` (1)"]);
    refused("x,y\n", &["no data rows"]);
    refused("", &["no data rows"]);
    refused("a,b\n1,0.5\n0.5,1\n", &["--covariance"]);
    refused([0x1f, 0x8b, 8, 0], &["compressed"]);
}

#[test]
fn a_late_byte_that_is_not_utf8_is_not_replaced() {
    let mut text =
        lines("g,x", 40_000, |row| format!("{},{row}.5", ["a", "b"][row % 2])).into_bytes();
    text.extend(b"\xe9,1\n");
    refused(text, &["line 40002", "--encoding"]);
}

#[test]
fn wrong_options() {
    let text = "length,mass\n1,2\n3,-5\n4,1\n";
    let usual = ReadOptions::default;
    refused_with(
        text,
        &ReadOptions { columns: names("lenght"), ..usual() },
        &["did you mean `length`"],
    );
    refused_with(
        text,
        &ReadOptions { discrete: names("mass"), continuous: names("mass"), ..usual() },
        &["`mass`", "both"],
    );
    refused_with(text, &ReadOptions { weights: Some("mass".into()), ..usual() }, &["row 2", "-5"]);
    refused_with(text, &ReadOptions { n: Some(30.0), ..usual() }, &["--covariance"]);
}

#[test]
fn limits_are_kept() {
    let factor = ReadOptions { discrete: names("g"), ..Default::default() };
    refused_with(
        lines("g,x", 2000, |row| format!("l{row},1")),
        &factor,
        &["`g`", "1000 levels", "row 1001"],
    );
    let header: Vec<String> = (0..=limits::VARIABLES).map(|column| format!("x{column}")).collect();
    refused(
        lines(&header.join(","), 3, |row| vec![format!("{row}.5"); header.len()].join(",")),
        &["5001 columns", "--columns"],
    );
}

#[test]
fn a_missing_file_is_named() {
    let path = "no/such/file.csv".as_ref();
    for error in [read(path, &ReadOptions::default()).unwrap_err(), read_text(path).unwrap_err()] {
        assert!(error.to_string().starts_with("no/such/file.csv: cannot be read"));
    }
}
