//! The definition of a hierarchical CG model, on the full table, with none of the crate's code.

use std::f64::consts::TAU;

use sepset_core::{Schema, Slot, Table};
use sepset_graph::Graph;
use sepset_linalg::{Cholesky, Matrix, dot};

/// The indicator of some levels, none of them the first, times up to two continuous variables.
#[derive(Clone, Debug)]
pub struct Statistic {
    levels: Vec<(usize, u32)>,
    pub columns: Vec<usize>,
}

impl Statistic {
    fn holds(&self, cell: &[u32]) -> bool {
        self.levels.iter().all(|&(position, level)| cell[position] == level)
    }
}

pub fn all_cells(schema: &Schema) -> Vec<Vec<u32>> {
    schema.discrete().iter().fold(vec![Vec::new()], |cells, &variable| {
        let levels = 0..schema.levels(variable).len() as u32;
        cells
            .iter()
            .flat_map(|cell| levels.clone().map(move |level| [&cell[..], &[level]].concat()))
            .collect()
    })
}

/// The statistics whose discrete and continuous variables `holds` accepts. The constant is first.
pub fn statistics(schema: &Schema, holds: impl Fn(&[usize], &[usize]) -> bool) -> Vec<Statistic> {
    let size = schema.continuous().len();
    let products = (0..size).flat_map(|j| (j..size).map(move |k| vec![j, k]));
    let mut statistics = Vec::new();
    for columns in std::iter::once(Vec::new()).chain((0..size).map(|j| vec![j])).chain(products) {
        for cell in all_cells(schema) {
            let levels: Vec<(usize, u32)> =
                cell.into_iter().enumerate().filter(|pair| pair.1 > 0).collect();
            let discrete: Vec<usize> =
                levels.iter().map(|pair| schema.discrete()[pair.0]).collect();
            if holds(
                &discrete,
                &columns.iter().map(|&column| schema.continuous()[column]).collect::<Vec<_>>(),
            ) {
                statistics.push(Statistic { levels, columns: columns.clone() });
            }
        }
    }
    statistics
}

pub fn of_graph(schema: &Schema, graph: &Graph, heterogeneous: bool) -> Vec<Statistic> {
    statistics(schema, |discrete, continuous| {
        let all = [discrete, continuous].concat();
        let complete = all.iter().all(|&a| all.iter().all(|&b| a == b || graph.adjacent(a, b)));
        complete && (heterogeneous || continuous.len() < 2 || discrete.is_empty())
    })
}

/// The log of the normalising constant and the mean of each statistic.
fn expect(
    statistics: &[Statistic],
    cells: &[Vec<u32>],
    size: usize,
    theta: &[f64],
) -> Option<(f64, Vec<f64>)> {
    let (mut total, mut means) = (0.0, vec![0.0; theta.len()]);
    for cell in cells {
        let (mut g, mut h, mut k) = (0.0, vec![0.0; size], Matrix::zeros(size, size));
        for (statistic, value) in statistics.iter().zip(theta).filter(|pair| pair.0.holds(cell)) {
            match statistic.columns[..] {
                [i, j] => [(i, j), (j, i)].into_iter().for_each(|at| k[at] -= value),
                [i] => h[i] += value,
                _ => g += value,
            }
        }
        let factor = Cholesky::of(&k).ok()?;
        let sigma = factor.inverse();
        let mu = sigma.times_vector(&h);
        let mass = (g + 0.5 * (dot(&h, &mu) - factor.log_det() + size as f64 * TAU.ln())).exp();
        total += mass;
        for (statistic, mean) in statistics.iter().zip(&mut means).filter(|pair| pair.0.holds(cell))
        {
            *mean += mass
                * match statistic.columns[..] {
                    [i, j] => sigma[(i, j)] + mu[i] * mu[j],
                    [i] => mu[i],
                    _ => 1.0,
                };
        }
    }
    total.is_finite().then(|| (total.ln(), means.iter().map(|mean| mean / total).collect()))
}

/// The maximised log-likelihood over these cells, by damped Newton steps with a numerical Hessian.
pub fn maximize(table: &Table, statistics: &[Statistic], cells: &[Vec<u32>]) -> f64 {
    let (statistics, size) = (&statistics[1..], table.values().columns());
    let observe = |statistic: &Statistic| {
        let rows = (0..table.rows()).filter(|&row| statistic.holds(table.levels(row)));
        let value = |row| {
            statistic.columns.iter().map(|&column| table.values()[(row, column)]).product::<f64>()
        };
        rows.map(|row| table.weight(row) * value(row)).sum::<f64>() / table.n()
    };
    let observed: Vec<f64> = statistics.iter().map(observe).collect();
    let at = |theta: &[f64]| {
        expect(statistics, cells, size, theta)
            .map(|(log_mass, means)| (dot(theta, &observed) - log_mass, means))
    };
    let is_square = |statistic: &Statistic| {
        statistic.levels.is_empty() && matches!(statistic.columns[..], [i, j] if i == j)
    };
    let mut theta: Vec<f64> =
        statistics.iter().map(|statistic| if is_square(statistic) { -0.1 } else { 0.0 }).collect();
    let (mut best, mut means) = at(&theta).unwrap();
    let mut damping = 1e-2;
    for _ in 0..300 {
        let slopes = |j: usize| {
            let nudged = |by: f64| {
                let mut theta = theta.clone();
                theta[j] += by;
                at(&theta).map_or(means.clone(), |found| found.1)
            };
            nudged(1e-6)
                .iter()
                .zip(nudged(-1e-6))
                .map(|(up, down)| (up - down) / 2e-6)
                .collect::<Vec<_>>()
        };
        let hessian: Vec<Vec<f64>> = (0..theta.len()).map(slopes).collect();
        let before = best;
        while damping < 1e6 {
            let mut step: Vec<f64> =
                observed.iter().zip(&means).map(|(observed, mean)| observed - mean).collect();
            let mut factor = Cholesky::default();
            let solvable = factor
                .factor_fn(theta.len(), |i, j| hessian[i][j] + damping * f64::from(i == j))
                .is_ok();
            factor.solve(&mut step);
            let next: Vec<f64> = theta.iter().zip(step).map(|(value, step)| value + step).collect();
            if let Some(found) = at(&next).filter(|found| solvable && found.0 > best) {
                (theta, (best, means), damping) = (next, found, damping / 5.0);
                break;
            }
            damping *= 8.0;
        }
        if best - before < 1e-11 {
            break;
        }
    }
    table.n() * best
}

/// The rank of the indicators of some statistics on some cells, by Gram–Schmidt.
pub fn rank<'a>(statistics: impl Iterator<Item = &'a Statistic>, cells: &[Vec<u32>]) -> f64 {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for statistic in statistics {
        let mut vector: Vec<f64> =
            cells.iter().map(|cell| f64::from(statistic.holds(cell))).collect();
        basis.iter().for_each(|unit| sepset_linalg::axpy(-dot(unit, &vector), unit, &mut vector));
        let length = dot(&vector, &vector).sqrt();
        basis.extend((length > 1e-7).then(|| vector.iter().map(|entry| entry / length).collect()));
    }
    basis.len() as f64
}

/// The cells among these that plain IPS, with each occupied cell counted once, does not drive to 0.
pub fn facial_set(table: &Table, graph: &Graph, cells: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let schema = table.schema();
    let discrete = graph.induced(schema.discrete()).unwrap();
    let counts: Vec<f64> =
        cells.iter().map(|cell| f64::from(table.cells().find(cell).is_some())).collect();
    let position = |vertex: usize| match schema.slot(schema.discrete()[vertex]) {
        Slot::Discrete(position) | Slot::Continuous(position) => position,
    };
    let keys = |clique: &Vec<usize>| -> Vec<usize> {
        cells
            .iter()
            .map(|cell| {
                clique.iter().fold(0, |key, &vertex| 3 * key + cell[position(vertex)] as usize)
            })
            .collect()
    };
    let margins: Vec<Vec<usize>> = sepset_graph::undirected::maximal_cliques(&discrete, 100)
        .unwrap()
        .iter()
        .map(keys)
        .collect();
    let (mut fitted, mut early) = (vec![1.0; cells.len()], Vec::new());
    for sweep in 0..1500 {
        for keys in &margins {
            let mut sums = vec![(0.0, 0.0); keys.iter().max().unwrap() + 1];
            for (cell, &key) in keys.iter().enumerate() {
                sums[key] = (sums[key].0 + counts[cell], sums[key].1 + fitted[cell]);
            }
            keys.iter()
                .zip(&mut fitted)
                .for_each(|(&key, fitted)| *fitted *= sums[key].0 / f64::max(sums[key].1, 1e-300));
        }
        if sweep == 300 {
            early.clone_from(&fitted);
        }
    }
    (0..cells.len())
        .filter(|&cell| fitted[cell] > 0.7 * early[cell])
        .map(|cell| cells[cell].clone())
        .collect()
}
