//! The size and power of 5% edge tests on clean data, from closed-form deviances.
//!
//! Mixed data have a factor `a` with three unequal levels that move the last continuous variable,
//! and a factor `b` with two. The edges tested are y0 — y1, b — y0 and a — b.

use rand::RngExt;
use rayon::prelude::*;
use sepset::linalg::Cholesky;
use sepset::random::stream;
use sepset::robust::{Mcd, Robust, Student};
use sepset::{Blocks, Estimator, Ml, Moments, Scatter, Schema, Table, Variable};

use super::{pair_deviances, samples, standard_normal};
use crate::Result;

const KINDS: [&str; 3] = ["continuous", "mixed", "discrete"];

#[derive(Clone, Copy)]
struct Design {
    n: usize,
    dimension: usize,
    mixed: bool,
    /// The size of all three edges, in standard errors.
    effect: f64,
}

impl Design {
    fn draw(self, sample: u64) -> Result<Table> {
        let mut random = stream((7919 * self.n + self.dimension) as u64, sample);
        let mut values = standard_normal(self.n, self.dimension, &mut random);
        let (step, mut levels) = (self.effect / (self.n as f64).sqrt(), Vec::new());
        for row in 0..self.n {
            values[(row, 0)] += step * values[(row, 1)];
            if self.mixed {
                let a = [0, 0, 0, 1, 1, 2][random.random_range(0..6)];
                let b =
                    random.random_bool(if a == 0 { 0.5 + step / 2.0 } else { 0.5 - step / 2.0 });
                values[(row, self.dimension - 1)] += 3.0 * f64::from(a);
                values[(row, 0)] += 2.0 * step * f64::from(b);
                levels.extend([a, u32::from(b)]);
            }
        }
        let mut variables: Vec<_> =
            (0..self.dimension).map(|j| Variable::continuous(format!("y{j}"))).collect();
        if self.mixed {
            variables.extend([
                Variable::discrete("a", ["1", "2", "3"]),
                Variable::discrete("b", ["1", "2"]),
            ]);
        }
        Ok(Table::new(Schema::new(variables)?, &levels, values)?)
    }

    /// The share of each kind of test that rejects, and the share of samples that lose no row.
    fn rejections(self, estimator: &dyn Estimator, count: u64) -> Result<[f64; 4]> {
        let of_sample = |sample| {
            let moments = estimator.estimate(&self.draw(sample)?, Scatter::Pooled)?;
            let rejects = |deviance, df| {
                f64::from(moments.sample().test(deviance, df).p_value().is_some_and(|p| p < 0.05))
            };
            let mut pairs = pair_deviances(&moments.scatter, moments.n())?;
            pairs.truncate(if self.effect > 0.0 { 1 } else { usize::MAX });
            let continuous =
                pairs.iter().map(|&deviance| rejects(deviance, Blocks::new(0.0, 0.0, 1.0)));
            let mut shares = [continuous.sum::<f64>() / pairs.len() as f64, 0.0, 0.0, 0.0];
            if self.mixed {
                let [(means, means_df), (counts, counts_df)] = mixed_deviances(&moments)?;
                shares[1] = rejects(means, Blocks::new(0.0, means_df, 0.0));
                shares[2] = rejects(counts, Blocks::new(counts_df, 0.0, 0.0));
            }
            shares[3] = f64::from(moments.set_aside.is_empty());
            Ok(shares)
        };
        let shares: Vec<[f64; 4]> =
            (0..count).into_par_iter().map(of_sample).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|k| {
            100.0 * shares.iter().map(|share| share[k]).sum::<f64>() / count as f64
        }))
    }
}

/// The deviances and degrees of freedom of b — y0 given the rest, and of a — b in their own table.
fn mixed_deviances(moments: &Moments) -> Result<[(f64, f64); 2]> {
    let (a, b) = (moments.schema.variable("a")?, moments.schema.variable("b")?);
    let without_b = moments.margin(&(0..b).collect::<Vec<_>>())?;
    let precision =
        |moments: &Moments| Cholesky::of(&moments.scatter).map(|factor| factor.inverse()[(0, 0)]);
    let means = moments.n() * (precision(moments)? / precision(&without_b)?).ln();
    let entropy = |variables: &[usize]| -> Result<f64> {
        Ok(moments
            .margin(variables)?
            .counts
            .iter()
            .map(|count| count * (count / moments.n()).ln())
            .sum())
    };
    let counts = 2.0 * (entropy(&[a, b])? - entropy(&[a])? - entropy(&[b])?);
    Ok([(means, (moments.cells.len() - without_b.cells.len()) as f64), (counts, 2.0)])
}

fn estimators() -> [Box<dyn Estimator>; 4] {
    [
        Box::new(Ml),
        Box::new(Robust::default()),
        Box::new(Mcd::default()),
        Box::new(Student::default()),
    ]
}

/// Prints a Markdown row for each kind of edge, with a percentage for each estimator.
fn print_table(designs: &[(Design, usize)], effort: f64) -> Result {
    println!(
        "| n | p | Data | Edge | Samples | ml | robust | mcd | student | robust loses no row |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for &(design, usual) in designs {
        let count = samples(usual, effort);
        let rates = estimators()
            .iter()
            .map(|estimator| design.rejections(&**estimator, count))
            .collect::<Result<Vec<_>>>()?;
        let (data, kinds) = if design.mixed { ("mixed", 3) } else { ("Gaussian", 1) };
        for (k, kind) in KINDS.iter().enumerate().take(kinds) {
            let entries: Vec<_> = rates.iter().map(|rates| format!("{:.1}", rates[k])).collect();
            let Design { n, dimension, .. } = design;
            println!(
                "| {n} | {dimension} | {data} | {kind} | {count} | {} | {:.0} |",
                entries.join(" | "),
                rates[1][3]
            );
        }
    }
    Ok(())
}

pub fn print_sizes(effort: f64) -> Result {
    let gaussian = [
        (50, 3, 2000),
        (50, 5, 1000),
        (80, 8, 400),
        (100, 5, 600),
        (100, 10, 300),
        (150, 15, 150),
        (200, 20, 100),
        (500, 3, 1200),
        (1000, 10, 120),
        (5000, 4, 400),
        (5000, 20, 30),
    ];
    let mixed = [(100, 3, 1500), (300, 6, 1000), (1000, 3, 1000)];
    let design =
        |mixed| move |(n, dimension, usual)| (Design { n, dimension, mixed, effect: 0.0 }, usual);
    print_table(&[&gaussian.map(design(false))[..], &mixed.map(design(true))].concat(), effort)
}

pub fn print_power(effort: f64) -> Result {
    let design = |(n, dimension, mixed)| (Design { n, dimension, mixed, effect: 2.3 }, 1000);
    print_table(
        &[(50, 5, false), (500, 5, false), (100, 3, true), (1000, 3, true)].map(design),
        effort,
    )
}
