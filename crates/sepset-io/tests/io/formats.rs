//! Workbooks and Parquet files, which XlsxWriter and polars wrote.
#![cfg(all(feature = "xlsx", feature = "parquet"))]

use std::path::Path;

use sepset_core::Table;
use sepset_io::{Content, ReadError, ReadOptions, read};

use crate::variables;

fn fixture(name: &str, options: &ReadOptions) -> Result<Table, ReadError> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name);
    let Content::Rows(table) = read(&path, options)?.content else { panic!("read as a matrix") };
    Ok(table)
}

#[test]
fn both_give_the_values_that_were_saved() {
    for (name, second) in [("trial.xlsx", 0.3), ("trial.parquet", 0.1 + 0.2)] {
        let table = fixture(name, &ReadOptions::default()).unwrap();
        assert_eq!(variables(&table), "dose,gain,age,fasted");
        assert_eq!(
            table.values().as_slice(),
            [1.5, 31.0, second, 45.0, -2e-9, 27.0, 1e9 + 0.25, 38.0]
        );
        assert_eq!((table.levels(2), table.row_number(3)), (&[1, 0][..], 5));
    }
}

#[test]
fn a_number_that_became_a_date_is_an_error() {
    let sheet = |name: &str| {
        fixture("trial.xlsx", &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert!(
        sheet("dates")
            .unwrap_err()
            .to_string()
            .contains("row 3 (line 4), column `y`: `2024-03-01`")
    );
    assert!(sheet("other").unwrap_err().to_string().contains("`trial`, `dates`"));
}

#[test]
fn a_truncated_file_is_an_error() {
    for whole in
        [&include_bytes!("../data/trial.xlsx")[..], include_bytes!("../data/trial.parquet")]
    {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &whole[..whole.len() / 2]).unwrap();
        assert!(
            read(file.path(), &ReadOptions::default())
                .unwrap_err()
                .to_string()
                .contains("not a readable")
        );
    }
}
