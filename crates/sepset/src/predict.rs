//! What a saved model says about each row of a table.

use std::any::Any;

use sepset_cg::{CgModel, Predictions};
use sepset_core::{Error, Model, Result, Table};
use sepset_report::{Cell, Grid};

/// For each row, the prediction of `target` from the other variables; without a target, its
/// log-density and, under a CG model, its standardised residuals.
///
/// # Errors
/// If the table does not match the model, or a target is given for a model that is not a CG model.
pub fn prediction_table(model: &dyn Model, table: &Table, target: Option<&str>) -> Result<Grid> {
    let mut grid = Grid::new(
        ["row", "label"],
        (0..table.rows()).map(|row| vec![table.row_number(row).into(), table.label(row).into()]),
    );
    let mut append = |heading: String, cell: &dyn Fn(usize) -> Option<Cell>| {
        grid.header.push(heading);
        grid.rows.iter_mut().enumerate().for_each(|(row, cells)| cells.push(cell(row).into()));
    };
    let (schema, number) =
        (model.schema(), |value: f64| (!value.is_nan()).then(|| Cell::significant(value)));
    match (target, (model as &dyn Any).downcast_ref::<CgModel>()) {
        (None, interaction) => {
            let densities = model.log_densities(table)?;
            append("log_density".into(), &|row| number(densities[row]));
            if let Some(residuals) = interaction.map(|model| model.residuals(table)).transpose()? {
                for (column, &variable) in schema.continuous().iter().enumerate() {
                    append(format!("residual {}", schema.name(variable)), &|row| {
                        number(residuals[(row, column)])
                    });
                }
            }
        }
        (Some(target), Some(model)) => match model.predict(table, target)? {
            Predictions::Continuous(rows) => {
                append("prediction".into(), &|row| number(rows[row]?.0));
                append("standard_deviation".into(), &|row| number(rows[row]?.1));
            }
            Predictions::Discrete(rows) => {
                let levels = schema.levels(schema.variable(target)?);
                append("prediction".into(), &|row| {
                    let likeliest = levels
                        .iter()
                        .zip(rows[row].as_ref()?)
                        .rev()
                        .max_by(|a, b| a.1.total_cmp(b.1));
                    Some(likeliest?.0.as_str().into())
                });
                for (level, name) in levels.iter().enumerate() {
                    append(format!("probability {name}"), &|row| {
                        number(rows[row].as_ref()?[level])
                    });
                }
            }
        },
        (Some(_), None) => {
            return Err(Error::incompatible(
                "a target",
                "an ancestral graph model",
                "fit an undirected model to predict one variable from the others",
            ));
        }
    }
    if table.label(0).is_none() {
        grid.header.remove(1);
        grid.rows.iter_mut().for_each(|row| _ = row.remove(1));
    }
    Ok(grid)
}
