//! A table that says at once whether one of some chosen vertices is an ancestor of another vertex.

use fixedbitset::FixedBitSet;

use crate::Graph;

pub(super) struct Ancestry {
    chosen: Vec<usize>,
    column: Vec<usize>,
    /// The chosen ancestors of each vertex, itself included. A row with none takes no memory.
    rows: Vec<FixedBitSet>,
}

impl Ancestry {
    /// Takes edges × `chosen.len()` / 64 steps, given a topological `order`.
    pub fn new(graph: &Graph, order: &[usize], chosen: Vec<usize>) -> Self {
        let mut column = vec![usize::MAX; graph.len()];
        let mut rows = vec![FixedBitSet::new(); graph.len()];
        for (place, &vertex) in chosen.iter().enumerate() {
            column[vertex] = place;
            rows[vertex].grow_and_insert(place);
        }
        for &vertex in order {
            let mut row = std::mem::take(&mut rows[vertex]);
            graph.parents(vertex).for_each(|parent| row.union_with(&rows[parent]));
            rows[vertex] = row;
        }
        Self { chosen, column, rows }
    }

    /// Whether `ancestor` was chosen and is an ancestor of `vertex`.
    #[inline]
    pub fn holds(&self, ancestor: usize, vertex: usize) -> bool {
        self.rows[vertex].contains(self.column[ancestor])
    }

    /// The chosen ancestors of `vertex`.
    pub fn of(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.rows[vertex].ones().map(|place| self.chosen[place])
    }
}
