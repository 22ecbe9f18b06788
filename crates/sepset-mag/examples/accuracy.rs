//! Measures the MAG search on simulated problems.
//!
//! `accuracy MEASURE VARIABLES PROBLEMS`, where the measure is `errors`, `outliers`, `best-score` or
//! `exhaustive`. A problem is 2,000 rows from a random linear DAG with hidden variables.

use std::error::Error;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;
use sepset_core::random::stream;
use sepset_core::{Aim, Alternative, FitOptions, Ml, Model, Pipeline, Strategy, Table};
use sepset_graph::{Graph, Mag, Mark};
use sepset_mag::{Ancestral, AncestralModel};
use sepset_robust::Robust;
use sepset_search::Bic;
use sepset_search::annealing::Annealing;
use sepset_search::exhaustive::Exhaustive;
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROWS: usize = 2000;
/// Seeds below this were used in tuning.
const FIRST_SEED: u64 = 1000;
const OUTLIER_EVERY: usize = 20;

/// Rows and their MAG. The mean degree is 3.5, and vertices with two children are hidden first.
fn problem(observed: usize, seed: u64) -> Result<(Table, Mag)> {
    let (hidden, mut random) = ((observed / 5).max(2), stream(seed, 0));
    let size = observed + hidden;
    let mut names: Vec<String> = (0..size).map(|vertex| format!("X{vertex}")).collect();
    names.shuffle(&mut random);
    let (mut edges, mut children) = (Vec::new(), vec![0; size]);
    for (from, to) in (0..size).flat_map(|to| (0..to).map(move |from| (from, to))) {
        if random.random_bool((3.5 / (size - 1) as f64).min(0.5)) {
            let value = random.random_range(0.4..0.9) * if random.random() { 1.0 } else { -1.0 };
            edges.push(json!({"from": names[from], "to": names[to], "value": value}));
            children[from] += 1;
        }
    }
    let mut vertices: Vec<usize> = (0..size).collect();
    vertices.shuffle(&mut random);
    vertices.sort_by_key(|&vertex| children[vertex] < 2);
    let latent: Vec<_> = vertices[..hidden].iter().map(|&vertex| &names[vertex]).collect();
    let variable = |name| json!({"name": name, "variance": random.random_range(0.7..1.3)});
    let variables: Vec<_> = names.iter().map(variable).collect();
    let model =
        AncestralModel::load(&json!({"variables": variables, "edges": edges, "latent": latent}))?;
    Ok((model.sample(ROWS, seed)?, model.to_mag()?))
}

/// Replaces 5% of the rows by values spread evenly over ±30.
fn contaminated(table: &Table, seed: u64) -> Result<Table> {
    let (mut values, mut random) = (table.values().clone(), stream(seed, 1));
    for row in (0..table.rows()).step_by(OUTLIER_EVERY) {
        values.row_mut(row).fill_with(|| random.random_range(-30.0..30.0));
    }
    Ok(Table::new(table.schema().clone(), &[], values)?)
}

fn pipeline(family: Ancestral, strategy: impl Strategy + 'static) -> Pipeline {
    Pipeline::new(Arc::new(Ml), Arc::new(family), Arc::new(Bic), Arc::new(strategy))
}

fn ends(graph: &Graph) -> impl Iterator<Item = (usize, usize)> + '_ {
    (0..graph.len()).flat_map(|a| (0..graph.len()).map(move |b| (a, b)))
}

fn mark(graph: &Graph, (a, b): (usize, usize)) -> Option<Mark> {
    graph.edge(a, b).map(|edge| edge.at_to)
}

fn errors(pipeline: &Pipeline, table: &Table, truth: &Graph) -> Result<usize> {
    let found = Mag::new(pipeline.select(table)?.fit.graph)?.to_pag();
    Ok(ends(truth).filter(|&end| mark(&found, end) != mark(truth, end)).count())
}

/// Counts the marks, and the right ones, with a support below 50%, 70%, 90%, 99% and the rest.
fn tally(class: &Graph, alternatives: &[Alternative], truth: &Graph, bands: &mut [[usize; 2]; 5]) {
    for end in ends(class).filter(|&end| mark(class, end).is_some()) {
        let agreeing = alternatives.iter().filter(|one| mark(&one.graph, end) == mark(class, end));
        let support: f64 = agreeing.map(|one| one.weight).sum();
        let band = &mut bands[[0.5, 0.7, 0.9, 0.99].partition_point(|&limit| limit <= support)];
        band[0] += 1;
        band[1] += usize::from(mark(class, end) == mark(truth, end));
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [measure, variables, problems] = &arguments[..] else {
        return Err(
            "usage: accuracy errors|outliers|best-score|exhaustive VARIABLES PROBLEMS".into()
        );
    };
    let default = pipeline(Ancestral::mag(), Annealing::new(Aim::Structure, 1.0)?);
    let best = pipeline(Ancestral::mag(), Annealing::new(Aim::Score, 1.0)?);
    let dag = pipeline(Ancestral::dag(), Annealing::new(Aim::Structure, 0.25)?);
    let (mut totals, mut bands) = ([0; 2], [[0; 2]; 5]);
    for seed in FIRST_SEED..FIRST_SEED + problems.parse::<u64>()? {
        let (table, mag) = problem(variables.parse()?, seed)?;
        let truth = mag.to_pag();
        let beats =
            |bic: f64| Result::Ok([usize::from(best.select(&table)?.fit.bic() <= bic + 1e-4), 1]);
        let counts = match measure.as_str() {
            "errors" => {
                let selection = default.select(&table)?;
                let class = selection.equivalence_class.ok_or("a MAG has a PAG")?;
                tally(&class, &selection.outcome.alternatives, &truth, &mut bands);
                let wrong = ends(&truth).filter(|&end| mark(&class, end) != mark(&truth, end));
                [wrong.count(), errors(&dag, &table, &truth)?]
            }
            "outliers" => {
                let robust = default.with_estimator(Arc::new(Robust::default()));
                [
                    errors(&robust, &contaminated(&table, seed)?, &truth)?,
                    errors(&default, &table, &truth)?,
                ]
            }
            "best-score" => {
                beats(best.family.fit(&best.moments(&table)?, &mag, FitOptions::default())?.bic())?
            }
            "exhaustive" => {
                beats(pipeline(Ancestral::mag(), Exhaustive).select(&table)?.fit.bic())?
            }
            other => return Err(format!("there is no measure `{other}`").into()),
        };
        totals = [totals[0] + counts[0], totals[1] + counts[1]];
    }
    let [first, second] = totals;
    match measure.as_str() {
        "errors" => {
            println!("mark errors: mag {first}, dag {second}; [marks, right] by support: {bands:?}")
        }
        "outliers" => {
            println!("mark errors: robust with outliers {first}, ml on clean rows {second}")
        }
        _ => println!("reached in {first} of {second} problems"),
    }
    Ok(())
}
