//! A model's parameters and diagnostics.

use sepset_core::{Coefficient, Fit};

use super::model::test_cells;
use crate::{Analysis, Cell, Grid, Section};

const HEADINGS: [&str; 5] = ["parameter", "estimate", "std. error", "95% from", "95% to"];

fn cells(coefficient: &Coefficient) -> Vec<Cell> {
    let interval = coefficient.interval();
    let numbers = [
        Some(coefficient.estimate),
        coefficient.standard_error,
        interval.map(|ends| ends.0),
        interval.map(|ends| ends.1),
    ];
    [coefficient.label.as_str().into()]
        .into_iter()
        .chain(numbers.map(|number| number.map(Cell::significant).into()))
        .collect()
}

/// All parameters of all runs in one table, for a file.
pub fn parameter_table(analysis: &Analysis) -> Grid {
    let mut rows = Vec::new();
    for run in &analysis.runs {
        let estimator = Cell::from((analysis.runs.len() > 1).then_some(run.estimator.as_str()));
        for table in &run.fit.coefficients {
            let lead = vec![estimator.clone(), table.title.as_str().into()];
            rows.extend(
                table
                    .coefficients
                    .iter()
                    .map(|coefficient| [lead.clone(), cells(coefficient)].concat()),
            );
        }
    }
    Grid::new(["estimator", "kind"].into_iter().chain(HEADINGS), rows).without_empty_columns()
}

/// The parameters and diagnostics that the fit has.
pub fn sections(fit: &Fit) -> Vec<Section> {
    let tables = fit.coefficients.iter().map(|table| {
        let grid = Grid::new(HEADINGS, table.coefficients.iter().map(cells));
        Section::new(&table.title).table(grid.without_empty_columns().showing(60))
    });

    let mut residuals: Vec<_> =
        fit.residuals.iter().filter(|pair| pair.residual.abs() >= 5e-4).collect();
    residuals.sort_by(|a, b| b.residual.abs().total_cmp(&a.residual.abs()));
    let residuals = residuals.iter().map(|pair| {
        vec![pair.from.as_str().into(), pair.to.as_str().into(), Cell::fixed(pair.residual, 3)]
    });
    let residuals = Grid::new(["variable", "with", "observed - fitted"], residuals).showing(15);

    let independences = fit.independences.iter().map(|claim| {
        let mut row =
            vec![claim.x.as_str().into(), claim.y.as_str().into(), claim.given.join(", ").into()];
        row.push(claim.partial_correlation.map(|correlation| Cell::fixed(correlation, 3)).into());
        row.extend(test_cells(Some(claim.test)));
        row
    });
    let independences = Grid::new(
        ["variable", "independent of", "given", "partial r", "deviance", "df", "p-value"],
        independences,
    );

    let diagnostics = [
        Section::new("Residual correlations, largest first").table(residuals),
        Section::new("Implied independences")
            .table(independences.without_empty_columns().showing(60)),
    ];
    tables.chain(diagnostics).filter(|section| !section.blocks.is_empty()).collect()
}
