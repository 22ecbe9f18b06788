//! Seeded inputs, written as files that every tool can read.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use rand::RngExt;
use rand_distr::StandardNormal;
use sepset::graph::formats::{self, Format};
use sepset::graph::{Edge, Graph};
use sepset::linalg::{Cholesky, Matrix, add_gram};
use sepset::random::{ChaCha8Rng, stream};

use crate::Result;

/// Binary factors `f0`, `f1`, … and then continuous variables `x0`, `x1`, ….
pub fn vertices(factors: usize, continuous: usize) -> Result<Graph> {
    let names = (0..factors).map(|index| format!("f{index}"));
    Ok(Graph::new(names.chain((0..continuous).map(|index| format!("x{index}"))))?)
}

pub struct Inputs<'a> {
    folder: &'a Path,
    generator: ChaCha8Rng,
}

impl<'a> Inputs<'a> {
    pub fn new(folder: &'a Path, seed: u64) -> Self {
        Self { folder, generator: stream(seed, 0) }
    }

    fn normal(&mut self) -> f64 {
        self.generator.sample(StandardNormal)
    }

    fn weight(&mut self) -> f64 {
        self.generator.random_range(0.3..0.8) * if self.generator.random() { 1.0 } else { -1.0 }
    }

    /// A random graph with this mean degree, whose edges `make` marks.
    pub fn random_graph(
        &mut self,
        vertices: &Graph,
        degree: f64,
        make: fn(usize, usize) -> Edge,
    ) -> Graph {
        let mut graph = vertices.emptied();
        let size = graph.len();
        while (graph.edge_count() as f64) < 0.5 * degree * size as f64 {
            let (a, b) =
                (self.generator.random_range(0..size), self.generator.random_range(0..size));
            if a < b {
                graph.set_edge(make(a, b));
            }
        }
        graph
    }

    /// A DAG of mean degree 2 with as many as half that many bidirected edges, all ancestral.
    pub fn ancestral_graph(&mut self, size: usize) -> Result<Graph> {
        let mut graph = self.random_graph(&vertices(0, size)?, 2.0, Edge::directed);
        for edge in self.random_graph(&graph, 1.0, Edge::bidirected).edges() {
            if !graph.ancestors(&[edge.to]).contains(&edge.from) {
                graph.set_edge(edge);
            }
        }
        Ok(graph)
    }

    pub fn write_graph(&self, name: &str, graph: &Graph) -> Result {
        Ok(std::fs::write(
            self.folder.join(name),
            formats::write(&graph.clone().into(), Format::Tetrad)?,
        )?)
    }

    /// `rows.csv`: each variable is linear in its earlier neighbours, and a factor is the sign of that.
    /// A share of the rows is shifted by 6 in every continuous variable.
    pub fn write_rows(&mut self, graph: &Graph, rows: usize, outlying: f64) -> Result {
        let mut parents = vec![Vec::new(); graph.len()];
        for (earlier, later) in graph.edges().map(Edge::pair) {
            parents[later].push((earlier, self.weight()));
        }
        let mut file = BufWriter::new(File::create(self.folder.join("rows.csv"))?);
        writeln!(file, "{}", graph.names().join(","))?;
        let mut values = vec![0.0; graph.len()];
        for _ in 0..rows {
            let shift = if self.generator.random_bool(outlying) { 6.0 } else { 0.0 };
            for vertex in 0..graph.len() {
                let value = self.normal()
                    + parents[vertex]
                        .iter()
                        .map(|&(parent, weight)| weight * values[parent])
                        .sum::<f64>();
                let end = if vertex + 1 == graph.len() { '\n' } else { ',' };
                if graph.name(vertex).starts_with('f') {
                    values[vertex] = 0.5f64.copysign(value);
                    write!(file, "{}{end}", if value > 0.0 { "yes" } else { "no" })?;
                } else {
                    values[vertex] = value;
                    write!(file, "{:.6}{end}", value + shift)?;
                }
            }
        }
        Ok(file.flush()?)
    }

    /// `covariance.csv`: that of rows drawn from a random model of an undirected or ancestral graph.
    pub fn write_covariance(&mut self, graph: &Graph, rows: usize) -> Result {
        let size = graph.len();
        let (mut symmetric, mut slopes) = (Matrix::identity(size), Vec::new());
        for edge in graph.edges() {
            let weight = self.weight();
            if edge.at_from != edge.at_to {
                slopes.push((edge.to, edge.from, weight));
                continue;
            }
            // A dominant diagonal keeps the matrix positive definite.
            for (a, b) in [(edge.from, edge.to), (edge.to, edge.from)] {
                symmetric[(a, b)] = weight;
                symmetric[(a, a)] += weight.abs();
            }
        }
        slopes.sort_by_key(|&(child, ..)| child);
        let factor = Cholesky::of(&symmetric)?;
        let mut data = Matrix::from_fn(rows, size, |_, _| self.normal());
        for row in data.as_mut_slice().chunks_exact_mut(size) {
            if graph.is_undirected() {
                factor.back_substitute(row);
            } else {
                factor.color(row);
                slopes
                    .iter()
                    .for_each(|&(child, parent, weight)| row[child] += weight * row[parent]);
            }
        }
        let mut covariance = Matrix::zeros(size, size);
        add_gram(1.0 / rows as f64, data.view(), &mut covariance);
        let line = |row| {
            covariance.row(row).iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n"
        };
        let text = graph.names().join(",") + "\n" + &(0..size).map(line).collect::<String>();
        Ok(std::fs::write(self.folder.join("covariance.csv"), text)?)
    }
}
