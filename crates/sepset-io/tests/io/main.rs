//! Reading files.

mod covariance;
mod dialects;
mod formats;
mod fuzz;
mod knowledge;
mod mistakes;
mod streaming;
mod typing;

use sepset_core::{Moments, Table};
use sepset_io::{Content, DataSummary, ReadOptions, read_bytes};

fn rows_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> (Table, DataSummary) {
    let data = read_bytes("test", text.as_ref(), options).unwrap_or_else(|error| panic!("{error}"));
    let Content::Rows(table) = data.content else { panic!("read as a matrix") };
    (table, data.summary)
}

fn rows(text: impl AsRef<[u8]>) -> (Table, DataSummary) {
    rows_with(text, &ReadOptions::default())
}

fn moments(content: Content) -> Moments {
    let Content::Moments(moments) = content else { panic!("read as rows") };
    moments
}

#[track_caller]
fn refused_with(text: impl AsRef<[u8]>, options: &ReadOptions, mentions: &[&str]) {
    let message = read_bytes("test", text.as_ref(), options).expect_err("it was read").to_string();
    for mention in mentions {
        assert!(message.contains(mention), "no `{mention}` in: {message}");
    }
}

#[track_caller]
fn refused(text: impl AsRef<[u8]>, mentions: &[&str]) {
    refused_with(text, &ReadOptions::default(), mentions);
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

fn variables(table: &Table) -> String {
    table.schema().empty_graph().names().join(",")
}

/// A header and this many lines.
fn lines(header: &str, count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}
