//! Covariance files.

use sepset_io::{ReadOptions, read_bytes};

use crate::{moments, names, refused_with};

fn options() -> ReadOptions {
    ReadOptions { covariance: true, n: Some(11.0), ..Default::default() }
}

#[test]
fn every_layout_gives_one_matrix() {
    let layouts = [
        "a,b,c\n4,1,-0.5\n1,2,0\n-0.5,0,1\n",
        "\"\",\"a\",\"b\",\"c\"\n\"a\",4,1,-0.5\n\"b\",1,2,0\n\"c\",-0.5,0,1\n",
        "name,a,b,c\na,4,1,-0.5\nb,1,2,0\nc,-0.5,0,1\n",
        "a\tb\tc\na\t4\t1\t-0.5\nb\t1\t2\t0\nc\t-0.5\t0\t1\n",
        "Covariances\n\na;b;c\n4;1;-0,5\n1;2;0\n-0,5;0;1\n",
        ",a,b,c\na,4,,\nb,1,2,\nc,-0.5,0,1\n",
        "a,b,c\n4,1,-0.5\n,2,0\n,,1\n",
        "a,b,c\n4\n1,2\n-0.5,0,1\n",
    ];
    let tetrad = [
        "11\na b c\n4.0\n 1 2\n -.5 .00 1",
        "/covariance\r\n11\r\na\tb\tc\r\n4\t\r\n1\t2\t\r\n-0.5\t0\t1\t\r\n",
    ];
    let cases = layouts
        .map(|text| (text, options()))
        .into_iter()
        .chain(tetrad.map(|text| (text, ReadOptions::default())));
    for (text, options) in cases {
        let data = read_bytes("test", text.as_bytes(), &options)
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        let found = moments(data.content);
        assert_eq!(
            (found.n(), found.schema.empty_graph().names()),
            (11.0, &names("a,b,c")[..]),
            "{text}"
        );
        assert_eq!(
            found.scatter.as_slice(),
            [40.0, 10.0, -5.0, 10.0, 20.0, 0.0, -5.0, 0.0, 10.0],
            "{text}"
        );
    }
}

#[test]
fn columns_can_be_chosen() {
    let options = ReadOptions { columns: names("c,a"), ..options() };
    let data = read_bytes("test", b"a,b,c\n4,1,-0.5\n1,2,0\n-0.5,0,1\n", &options).unwrap();
    assert_eq!(moments(data.content).scatter.as_slice(), [10.0, -5.0, -5.0, 40.0]);
}

#[test]
fn what_no_data_could_give_is_refused() {
    let refused = |text: &str, mentions: &[&str]| refused_with(text, &options(), mentions);
    refused("a,b\n1,0.5\n0.4,1\n", &["not symmetric", "`a`", "`b`", "0.4"]);
    refused(
        "a,b,c\n1,.9,.9\n.9,1,-.9\n.9,-.9,1\n",
        &["not positive semidefinite", "`c` with `a`, `b`"],
    );
    refused("a,b,c\n1,0,0\n0,1,1.2\n0,1.2,1\n", &["not positive semidefinite", "`c` with `b`"]);
    refused("a,b\n1,0\n0,-1\n", &["variance for `b`"]);
    refused("a,b\n1,NA\nNA,1\n", &["entry for `b` and `a`"]);
    refused(",a,b\nb,1,0\na,0,2\n", &["same order"]);
    refused("a,b,c\n1,0,0\n0,1,0\n", &["only 2 rows"]);
    refused("a,b\n1,0\n0,1\n2,3\n", &["line 4", "--covariance"]);
    refused_with("a,b\n1,0\n0,1\n", &ReadOptions { n: None, ..options() }, &["--n"]);
}

#[test]
fn a_singular_matrix_is_left_to_the_model() {
    let data = read_bytes(
        "test",
        b"a,b,c\n1,0,0.70710679\n0,1,0.70710679\n0.70710679,0.70710679,1\n",
        &options(),
    );
    assert_eq!(data.unwrap().summary.columns.len(), 3);
}
