//! The JSON of `fit`, `select` and `compare`.

use sepset_core::{Result, Test};
use serde_json::{Value, json};

use crate::text::uncertainty::Uncertainty;
use crate::{Analysis, Cell, Grid, Run, SearchRecord};

/// The version of these reports. The model inside has its own.
const VERSION: u32 = 1;

/// One run's fields at the top level, or several under `runs` with their `differences`.
///
/// # Errors
/// If a model cannot be saved.
pub fn report(analysis: &Analysis) -> Result<Value> {
    let mut report = json!({ "version": VERSION });
    if let [only] = &analysis.runs[..] {
        merge(&mut report, run(only)?);
    } else {
        report["differences"] = differences(analysis);
        report["runs"] = analysis.runs.iter().map(run).collect::<Result<_>>()?;
    }
    report["data"] = json!(analysis.data);
    Ok(report)
}

/// A count as an integer if it is one, since scripts compare and print counts.
pub fn count(value: f64) -> Value {
    let whole = (value - value.round()).abs() < 1e-7 && value.abs() < 9e15;
    if whole { json!(value.round() as i64) } else { json!(value) }
}

/// A table as a list of objects, keyed by its headings. An empty cell is null.
pub fn records(grid: &Grid) -> Value {
    let value = |cell: &Cell| match cell.value {
        Some(number) if number.fract() == 0.0 => count(number),
        Some(number) => json!(number),
        None => json!(Some(&cell.text).filter(|text| !text.is_empty())),
    };
    let record = |row: &Vec<Cell>| {
        Value::Object(grid.header.iter().cloned().zip(row.iter().map(value)).collect())
    };
    grid.rows.iter().map(record).collect()
}

fn merge(target: &mut Value, fields: Value) {
    if let (Some(target), Value::Object(fields)) = (target.as_object_mut(), fields) {
        target.extend(fields);
    }
}

fn test(test: Test) -> Value {
    json!({ "deviance": test.deviance, "df": count(test.df), "p_value": test.p_value() })
}

fn run(run: &Run) -> Result<Value> {
    let fit = &run.fit;
    let edges = fit.graph.named_edges().into_iter().enumerate().map(|(index, edge)| {
        let mut edge = json!(edge);
        edge["strength"] = json!(fit.strengths.get(index));
        if let Some(&Some(tested)) = run.edge_tests.get(index) {
            merge(&mut edge, test(tested));
        }
        edge
    });
    let mut fields = json!({
        "estimator": run.estimator,
        "status": fit.status,
        "n": count(fit.sample.n),
        "log_likelihood": fit.log_likelihood(),
        "parameters": count(fit.parameters()),
        "deviance": fit.deviance,
        "df": count(fit.df.total()),
        "p_value": fit.test().and_then(|test| test.p_value()),
        "aic": fit.aic(),
        "bic": fit.bic(),
        "vertices": fit.graph.names(),
        "edges": edges.collect::<Value>(),
        "calibration": fit.sample.calibration,
        "set_aside": run.set_aside.iter().map(|row| row.row).collect::<Value>(),
        "suspect_cells": run.moments.suspect_cells,
        "notes": run.moments.notes.iter().chain(&fit.notes).collect::<Vec<_>>(),
    });
    let independences = fit.independences.iter().map(|claim| {
        let mut fields = json!({ "x": claim.x, "y": claim.y, "given": claim.given, "partial_correlation": claim.partial_correlation });
        merge(&mut fields, test(claim.test));
        fields
    });
    let coefficients = fit.coefficients.iter().flat_map(|table| {
        table.coefficients.iter().map(|coefficient| {
            let mut fields = json!({ "kind": table.title });
            merge(&mut fields, json!(coefficient));
            merge(
                &mut fields,
                json!(coefficient.interval().map(|interval| json!({ "interval": interval }))),
            );
            fields
        })
    });
    let on_request = [
        ("coefficients", coefficients.collect()),
        ("residuals", json!(fit.residuals)),
        ("independences", independences.collect()),
    ];
    for (name, list) in on_request.into_iter().filter(|(_, list)| *list != json!([])) {
        fields[name] = list;
    }
    if let Some(homogeneity) = run.homogeneity {
        fields["homogeneity"] = test(homogeneity);
    }
    if let Some(record) = &run.search {
        merge(&mut fields, search(record));
    }
    if let Some(uncertainty) = Uncertainty::of(run) {
        fields["uncertainty"] = json!(uncertainty);
    }
    if let Some(bootstrap) = &run.bootstrap {
        fields["bootstrap"] = json!(bootstrap);
    }
    fields["model"] = fit.model.save()?;
    Ok(fields)
}

fn search(search: &SearchRecord) -> Value {
    let outcome = &search.outcome;
    let steps = outcome.steps.iter().map(|step| {
        let mut fields = json!({ "removed": step.removed, "added": step.added, "log_likelihood": step.log_likelihood });
        merge(&mut fields, step.test.map_or_else(|| json!({ "score": step.score }), test));
        fields
    });
    let mut fields = json!({
        "finished": outcome.finished,
        "search": {
            "class": search.class,
            "strategy": search.strategy,
            "criterion": search.criterion,
            "steps": steps.collect::<Value>(),
            "skipped": outcome.skipped,
            "notes": outcome.notes,
        },
    });
    if let Some(class) = &search.equivalence_class {
        fields["pag"] = json!(class.named_edges());
    }
    fields
}

fn differences(analysis: &Analysis) -> Value {
    let disputed = analysis.differences().into_iter().filter(|difference| difference.is_disputed());
    let entries = disputed.filter_map(|difference| {
        let graph = &analysis.runs.first()?.fit.graph;
        let types = analysis.runs.iter().zip(&difference.edges).map(|(run, edge)| (run.estimator.clone(), json!(edge.map(|edge| edge.symbol()))));
        Some(json!({ "from": graph.name(difference.pair.0), "to": graph.name(difference.pair.1), "types": Value::Object(types.collect()) }))
    });
    entries.collect()
}
