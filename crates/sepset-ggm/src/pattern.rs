//! The entries of a precision matrix that may be non-zero, and products restricted to them.

use sepset_graph::Graph;
use sepset_graph::undirected::chordal_cover;
use sepset_linalg::{Matrix, axpy, dot};

/// Below this size, or with a quarter of all edges, no ordering is sought, since the factor is dense.
const SMALL: usize = 40;

/// From this size on, a product is shared among threads.
const SHARED: usize = 96;

/// The most rows in a panel, whose transposition then stays within the cache.
const PANEL: usize = 128;

/// Some rows of a product, and scratch space for them.
pub(crate) struct Panel {
    rows: std::ops::Range<usize>,
    line: Vec<f64>,
    scratch: Matrix,
}

/// The diagonal and the edges of part of a graph, by rows and in both triangles.
///
/// A symmetric matrix on the pattern is a slice with a value for each entry, so that the dot product
/// of two such slices is the trace of their product.
#[derive(Debug)]
pub(crate) struct Pattern {
    /// The graph's vertex of each row, in an order of elimination that causes little fill.
    pub vertices: Vec<usize>,
    starts: Vec<usize>,
    columns: Vec<usize>,
    /// The position of each entry's mirror image.
    mirrors: Vec<usize>,
}

impl Pattern {
    pub fn new(graph: &Graph, vertices: &[usize]) -> Self {
        let degrees: usize = vertices.iter().map(|&vertex| graph.neighbors(vertex).len()).sum();
        let is_dense = vertices.len() == graph.len() && 4 * degrees >= vertices.len().pow(2);
        let vertices = if vertices.len() < SMALL || is_dense {
            vertices.to_vec()
        } else {
            elimination_order(graph, vertices)
        };
        let mut row_of = vec![None; graph.len()];
        vertices.iter().enumerate().for_each(|(row, &vertex)| row_of[vertex] = Some(row));
        let (mut starts, mut columns) = (vec![0], Vec::new());
        for (row, &vertex) in vertices.iter().enumerate() {
            columns.push(row);
            columns.extend(graph.neighbors(vertex).iter().filter_map(|other| row_of[other.vertex]));
            columns[starts[row]..].sort_unstable();
            starts.push(columns.len());
        }
        let mut next = starts.clone();
        let mirrors = columns.iter().map(|&column| {
            next[column] += 1;
            next[column] - 1
        });
        Self { vertices, starts, mirrors: mirrors.collect(), columns }
    }

    pub fn size(&self) -> usize {
        self.vertices.len()
    }

    pub fn entry_count(&self) -> usize {
        self.columns.len()
    }

    pub fn is_complete(&self) -> bool {
        self.columns.len() == self.size().pow(2)
    }

    /// The columns of a row's entries, ascending.
    #[inline]
    pub fn columns(&self, row: usize) -> &[usize] {
        &self.columns[self.starts[row]..self.starts[row + 1]]
    }

    /// The columns and values of a row of a matrix on the pattern.
    #[inline]
    pub fn row<'a>(
        &'a self,
        matrix: &'a [f64],
        row: usize,
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        self.columns(row).iter().copied().zip(matrix[self.starts[row]..].iter().copied())
    }

    /// The row and column of each entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.size()).flat_map(|row| self.columns(row).iter().map(move |&column| (row, column)))
    }

    /// The graph's two vertices of each entry.
    pub fn vertex_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.entries().map(|(row, column)| (self.vertices[row], self.vertices[column]))
    }

    /// Averages a matrix with its transpose.
    pub fn symmetrize(&self, matrix: &mut [f64]) {
        for (at, &mirror) in self.mirrors.iter().enumerate().filter(|&(at, &mirror)| at < mirror) {
            matrix[at] = 0.5 * (matrix[at] + matrix[mirror]);
            matrix[mirror] = matrix[at];
        }
    }

    /// Scratch space for the products below, which share the work out by these panels of rows.
    pub fn panels(&self) -> Vec<Panel> {
        let count = if self.size() < SHARED { 1 } else { 2 * self.size().div_ceil(2 * PANEL) };
        let panel = |index: usize| Panel {
            rows: self.size() * index / count..self.size() * (index + 1) / count,
            line: vec![0.0; self.size()],
            scratch: Default::default(),
        };
        (0..count).map(panel).collect()
    }

    /// `product = outer · inner · outer` on the pattern, for a dense symmetric `outer`.
    pub fn dense_sandwich(
        &self,
        outer: &Matrix,
        inner: &[f64],
        product: &mut [f64],
        panels: &mut [Panel],
    ) {
        self.by_panel(product, panels, |Panel { rows, line, scratch: transposed }, product| {
            transposed.reset(rows.len(), self.size());
            let line = &mut line[..rows.len()];
            for row in 0..self.size() {
                line.fill(0.0);
                for (column, value) in self.row(inner, row) {
                    axpy(value, &outer.row(column)[rows.clone()], line);
                }
                line.iter()
                    .enumerate()
                    .for_each(|(offset, &value)| transposed[(offset, row)] = value);
            }
            for (offset, row) in rows.clone().enumerate() {
                self.fill_half(
                    row,
                    &mut product[self.starts[row] - self.starts[rows.start]..],
                    |column| dot(transposed.row(offset), outer.row(column)),
                );
            }
        });
    }

    /// The same for an `outer` on the pattern.
    pub fn sparse_sandwich(
        &self,
        outer: &[f64],
        inner: &[f64],
        product: &mut [f64],
        panels: &mut [Panel],
    ) {
        self.by_panel(product, panels, |Panel { rows, line, .. }, product| {
            for row in rows.clone() {
                line.fill(0.0);
                for (middle, weight) in self.row(outer, row) {
                    self.row(inner, middle)
                        .for_each(|(column, value)| line[column] += weight * value);
                }
                self.fill_half(
                    row,
                    &mut product[self.starts[row] - self.starts[rows.start]..],
                    |column| self.row(outer, column).map(|(at, value)| line[at] * value).sum(),
                );
            }
        });
    }

    /// Lets each panel fill half of the entries in its rows, and mirrors them.
    fn by_panel(
        &self,
        product: &mut [f64],
        panels: &mut [Panel],
        fill: impl Fn(&mut Panel, &mut [f64]) + Sync,
    ) {
        self.split(product, panels, &fill);
        for (at, (row, column)) in self.entries().enumerate() {
            if !is_filled(row, column) {
                product[at] = product[self.mirrors[at]];
            }
        }
    }

    fn split(
        &self,
        entries: &mut [f64],
        panels: &mut [Panel],
        fill: &(impl Fn(&mut Panel, &mut [f64]) + Sync),
    ) {
        if let [panel] = panels {
            return fill(panel, entries);
        }
        let (first, second) = panels.split_at_mut(panels.len() / 2);
        let (left, right) = entries
            .split_at_mut(self.starts[second[0].rows.start] - self.starts[first[0].rows.start]);
        rayon::join(|| self.split(left, first, fill), || self.split(right, second, fill));
    }

    #[inline]
    fn fill_half(&self, row: usize, entries: &mut [f64], entry: impl Fn(usize) -> f64) {
        for (slot, &column) in entries.iter_mut().zip(self.columns(row)) {
            if is_filled(row, column) {
                *slot = entry(column);
            }
        }
    }
}

/// Picks one of each two mirrored entries, as on a chessboard, so that every row gets its share.
#[inline]
fn is_filled(row: usize, column: usize) -> bool {
    row == column || (row < column) == (row + column).is_multiple_of(2)
}

fn elimination_order(graph: &Graph, vertices: &[usize]) -> Vec<usize> {
    let mut inside = vec![false; graph.len()];
    vertices.iter().for_each(|&vertex| inside[vertex] = true);
    let part = graph.with_edges(graph.edges().filter(|edge| inside[edge.from] && inside[edge.to]));
    chordal_cover(&part).order.into_iter().filter(|&vertex| inside[vertex]).collect()
}
