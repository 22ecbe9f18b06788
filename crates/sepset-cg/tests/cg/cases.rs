//! Seeded random data and graphs.

use rand::RngExt;
use rand_distr::StandardNormal;
use sepset_cg::Interaction;
use sepset_core::random::{self, ChaCha8Rng};
use sepset_core::{Column, Family, Fit, FitOptions, Moments, Result, Scatter, Table};
use sepset_graph::{Edge, Graph};

pub fn generator(seed: u64) -> ChaCha8Rng {
    random::stream(seed, 0)
}

/// Rows of the factors a, b, … with these numbers of levels, and the continuous variables x0, x1, ….
/// Each variable depends on all earlier ones; with a larger `skew`, more cells are empty.
pub fn table(
    generator: &mut ChaCha8Rng,
    levels: &[usize],
    continuous: usize,
    rows: usize,
    skew: f64,
) -> Table {
    let (mut numbers, mut columns): (Vec<Vec<f64>>, Vec<_>) = Default::default();
    for index in 0..levels.len() + continuous {
        let slopes: Vec<f64> = numbers.iter().map(|_| generator.random_range(-1.0..1.0)).collect();
        let mut values = Vec::new();
        for row in 0..rows {
            let center: f64 =
                numbers.iter().zip(&slopes).map(|(column, slope)| slope * column[row]).sum();
            let noise: f64 = generator.sample(StandardNormal);
            values.push(match levels.get(index) {
                // The first rows make sure that every level occurs.
                Some(&size) if row < size => row as f64,
                Some(&size) => (skew * center + size as f64 * (0.5 + 0.35 * noise))
                    .floor()
                    .clamp(0.0, size as f64 - 1.0),
                None => center + noise,
            });
        }
        columns.push(match index.checked_sub(levels.len()) {
            None => (
                char::from(b'a' + index as u8).to_string(),
                Column::Discrete(values.iter().map(f64::to_string).collect()),
            ),
            Some(number) => (format!("x{number}"), Column::Continuous(values.clone())),
        });
        numbers.push(values);
    }
    Table::from_columns(columns).unwrap()
}

/// A small table of a random shape.
pub fn any_table(generator: &mut ChaCha8Rng, rows: usize, skew: f64) -> Table {
    let discrete = generator.random_range(0..=4u32) as usize;
    let continuous = (generator.random_range(4..=5u32) as usize - discrete).min(4);
    let levels: Vec<usize> =
        (0..discrete).map(|_| generator.random_range(2..=3u32) as usize).collect();
    table(generator, &levels, continuous, rows, skew)
}

pub fn any_graph(generator: &mut ChaCha8Rng, table: &Table, density: f64) -> Graph {
    let empty = table.schema().empty_graph();
    let edges: Vec<Edge> =
        empty.completed().edges().filter(|_| generator.random_bool(density)).collect();
    empty.with_edges(edges)
}

pub fn graph(table: &Table, text: &str) -> Graph {
    text.parse::<Graph>().unwrap().on_vertices_of(table.schema().empty_graph()).unwrap()
}

pub fn moments(table: &Table) -> Moments {
    Moments::of(table, Scatter::PerCell)
}

pub fn family(heterogeneous: bool) -> Interaction {
    Interaction { decomposable: false, heterogeneous }
}

pub fn fit(moments: &Moments, graph: &Graph, heterogeneous: bool) -> Result<Fit> {
    family(heterogeneous).fit(moments, graph, FitOptions::default())
}

/// Factors whose levels are the characters of a text, with one column of numbers if any are given.
pub fn typed(factors: &[(&str, &str)], numbers: &[f64]) -> Table {
    let discrete = factors.iter().map(|&(name, levels)| {
        (name, Column::Discrete(levels.chars().map(String::from).collect()))
    });
    let continuous = (!numbers.is_empty()).then(|| ("x", Column::Continuous(numbers.to_vec())));
    Table::from_columns(discrete.chain(continuous)).unwrap()
}
