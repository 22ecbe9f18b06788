//! What each column is taken to be.

use sepset_io::{ColumnChooser, ReadOptions, Role, Spellings};

use crate::{lines, names, refused, rows, rows_with, variables};

#[test]
fn rows_with_gaps_are_dropped_and_the_rest_keep_their_numbers() {
    let text = "g,x,note\na,1,\nb,NA,k\nb,NaN,k\nc,*,k\n?,2,k\na,.,k\n\na,,k\nb,3,l\na,5,k\n";
    let (table, summary) =
        rows_with(text, &ReadOptions { exclude: names("note"), ..Default::default() });
    assert_eq!((0..3).map(|row| table.row_number(row)).collect::<Vec<_>>(), [1, 8, 9]);
    assert_eq!((summary.rows_read, summary.first_dropped), (9, vec![2, 3, 4, 5, 6, 7]));
    assert_eq!(table.schema().levels(0), ["a", "b"], "`c` is only in a dropped row");
    assert!(summary.notes[0].contains("`x` (5), `g` (1)"), "{:?}", summary.notes);
}

#[test]
fn the_markers_of_missing_values_can_be_replaced() {
    let text = lines("region,x", 3000, |row| {
        format!("{},{}", ["NA", "EU"][row % 2], if row % 1000 == 999 { -99 } else { row as i32 })
    });
    let (table, summary) =
        rows_with(text, &ReadOptions { missing: Some(names("-99")), ..Default::default() });
    assert_eq!((table.schema().levels(0), summary.rows_dropped), (&names("EU,NA")[..], 3));
}

#[test]
fn levels_are_sorted_and_numbers_by_value() {
    let options = ReadOptions { discrete: names("dose"), ..Default::default() };
    let (table, _) = rows_with("dose,g\n10,z\n2,a\n-1,m\n2,z\n", &options);
    assert_eq!(table.schema().levels(0), ["-1", "2", "10"]);
    assert_eq!(table.schema().levels(1), ["a", "m", "z"]);
    assert_eq!(table.levels(0), [2, 2]);
}

#[test]
fn levels_that_differ_in_case_have_two_readings() {
    let text = "gene,x\nAa,1\nAA,2\naa,4\nbb,3\nAa,5\n";
    refused(text, &["`Aa` in row 1", "`AA` in row 2", "--spellings merge", "--spellings keep"]);
    for (spellings, levels) in [(Spellings::Keep, "AA,Aa,aa,bb"), (Spellings::Merge, "aa,bb")] {
        let (table, _) = rows_with(text, &ReadOptions { spellings, ..Default::default() });
        assert_eq!(table.schema().levels(0), names(levels));
    }
}

#[test]
fn identifiers_label_the_rows() {
    type Label = fn(usize) -> String;
    let kinds: [(&str, Label); 3] = [
        ("name", |row| format!("bird {row}")),
        ("patient_id", |row| (9000 - 7 * row).to_string()),
        ("C1", |row| (row + 1).to_string()),
    ];
    for (name, label) in kinds {
        let text = lines(&format!("{name},x"), 40, |row| format!("{},{}", label(row), row * row));
        let (table, summary) = rows(&text);
        assert_eq!((&*variables(&table), table.label(39)), ("x", Some(&*label(39))));
        assert!(summary.notes[0].contains(name));
    }
    let counted = lines("C1,x", 40, |row| format!("{},{}", row + 1, row * row));
    let options = ReadOptions { continuous: names("C1"), ..Default::default() };
    assert_eq!(variables(&rows_with(&counted, &options).0), "C1,x");
    assert_eq!(variables(&rows(counted.replace("C1", "day")).0), "day,x");
}

#[test]
fn doubtful_columns_are_pointed_out() {
    let text = lines("race,age,site,checked", 60, |row| {
        format!(
            "{},{},{},yes",
            row % 3,
            20 + row,
            if row == 7 { "Bren" } else { ["Bern", "Chur"][row % 2] }
        )
    });
    let (table, summary) = rows(text);
    assert_eq!(variables(&table), "race,age,site");
    assert_eq!(summary.columns[3].role, Role::Unused);
    let notes = summary.notes.join(" ");
    for mention in ["`--discrete race`", "`Bren` in row 8", "`checked`"] {
        assert!(notes.contains(mention), "{notes}");
    }
}

#[test]
fn counts_weigh_the_rows() {
    let text = "a,b,count\ny,y,44\nn,y,0\ny,n,12\nn,n,3\n";
    assert!(rows(text).1.notes[0].contains("--weights count"));
    let (table, summary) =
        rows_with(text, &ReadOptions { weights: Some("count".into()), ..Default::default() });
    assert_eq!((table.n(), summary.n, summary.cells, &*variables(&table)), (59.0, 59.0, 3, "a,b"));
}

#[test]
fn a_column_that_starts_empty_is_typed_by_its_first_value() {
    let text = lines("x,late", 2600, |row| {
        format!("{},{}", row * 3, if row < 2500 { "" } else { ["u", "v"][row % 2] })
    });
    let (table, _) = rows(text);
    assert_eq!((table.rows(), table.schema().levels(1)), (100, &names("u,v")[..]));
}

#[test]
fn columns_can_be_chosen_from_the_header() {
    let last_two = ColumnChooser::new(|header| header.iter().rev().take(2).cloned().collect());
    let options = ReadOptions { choose: Some(last_two), ..Default::default() };
    let (table, _) = rows_with("a,b,c\nNA,1,2\nNA,4,3\n", &options);
    assert_eq!((&*variables(&table), table.rows()), ("c,b", 2));
}
