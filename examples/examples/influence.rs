//! One value, changed within its column's range, changes the selected graph.
//!
//! Section 3 of Kuhnt and Becker shows this on breast cancer data. Here it is on the penguins, with
//! their search: backward and coherent, among decomposable graphs, by tests at the level 0.05.

use sepset::io::{Content, ReadOptions};
use sepset::study::influence::Value;
use sepset::study::{InfluenceOptions, influence};
use sepset::{Settings, Table};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/data/penguins.csv");
    let Content::Rows(table) = sepset::io::read(path.as_ref(), &ReadOptions::default())?.content
    else {
        return Err("the file has no rows".into());
    };
    let mut settings = Settings::default();
    (settings.class, settings.criterion) = ("decomposable".into(), "test".into());
    settings.coherent = true;
    let pipeline = sepset::registry().pipeline(&settings)?;

    let found = influence(&pipeline, &table, &InfluenceOptions::default())?;
    let numeric = found.values.iter().find_map(|flip| match flip.replacement {
        Value::Number(number) => Some((flip, number)),
        Value::Level(_) => None,
    });
    let (flip, number) = numeric.ok_or("no single number changes the graph")?;
    println!("Row {}: {} goes from {} to {number}.", flip.row.row, flip.column, flip.observed);

    // Make the change by hand, and search again.
    let schema = table.schema();
    let row = (0..table.rows()).position(|row| table.row_number(row) == flip.row.row);
    let column =
        schema.continuous().iter().position(|&variable| schema.name(variable) == flip.column);
    let mut values = table.values().clone();
    values[row.zip(column).ok_or("the value is not in the table")?] = number;
    let levels: Vec<u32> = (0..table.rows()).flat_map(|row| table.levels(row)).copied().collect();
    let changed = Table::new(schema.clone(), &levels, values)?;

    let before = pipeline.select(&table)?.fit.graph.named_edges();
    let after = pipeline.select(&changed)?.fit.graph.named_edges();
    before.iter().filter(|edge| !after.contains(edge)).for_each(|edge| println!("  lost   {edge}"));
    after.iter().filter(|edge| !before.contains(edge)).for_each(|edge| println!("  gained {edge}"));
    Ok(())
}
