//! Studies, influence and the bootstrap, with real estimators and families.

mod bootstrap;
mod influence;
mod study;

use sepset::io::{Content, ReadOptions, read_bytes};
use sepset::{Pipeline, Settings, Table};

const PENGUINS: &str = include_str!("../../../../../examples/data/penguins.csv");

fn table(text: &str, options: &ReadOptions) -> Table {
    let Content::Rows(table) = read_bytes("test", text.as_bytes(), options).unwrap().content else {
        panic!("read as a matrix")
    };
    table
}

fn counts(text: &str) -> Table {
    table(text, &ReadOptions { weights: Some("count".into()), ..Default::default() })
}

fn backward(class: &str, criterion: &str, estimator: &str) -> Pipeline {
    let mut settings = Settings::default();
    (settings.class, settings.criterion) = (class.into(), criterion.into());
    (settings.estimator, settings.strategy) = (estimator.into(), Some("backward".into()));
    sepset::registry().pipeline(&settings).unwrap()
}
