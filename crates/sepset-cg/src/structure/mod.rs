//! A marked graph as a bit matrix, with one more vertex, the star, joined to all discrete ones.
//!
//! The complete separators of that graph are the strong separators of the marked one, and it is
//! chordal exactly when the marked one is decomposable (Leimer 1989).

mod decompose;

use sepset_core::{Error, Result, Schema};
use sepset_graph::{Edge, Graph};

pub(crate) use decompose::{Atom, junction_tree, region};

use crate::CgError;
use crate::engine::Space;
use crate::sets;

#[derive(Clone, Debug)]
pub(crate) struct Structure {
    /// The star's number, which is the number of variables.
    star: usize,
    words: usize,
    rows: Vec<u64>,
}

#[inline]
fn has(bits: &[u64], vertex: usize) -> bool {
    bits[vertex / 64] >> (vertex % 64) & 1 == 1
}

#[inline]
fn insert(bits: &mut [u64], vertex: usize) {
    bits[vertex / 64] |= 1 << (vertex % 64);
}

/// Appends the vertices that word number `word` of a set holds.
#[inline]
fn push_ones(vertices: &mut Vec<usize>, word: usize, mut bits: u64) {
    while bits != 0 {
        vertices.push(64 * word + bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

impl Structure {
    pub fn empty(schema: &Schema) -> Self {
        let (star, words) = (schema.len(), schema.len() / 64 + 1);
        let mut structure = Self { star, words, rows: vec![0; (star + 1) * words] };
        schema.discrete().iter().for_each(|&variable| structure.toggle(variable, star));
        structure
    }

    /// # Errors
    /// If the graph is not an undirected one on these variables.
    pub fn of(schema: &Schema, graph: &Graph) -> Result<Self> {
        if graph.names() != schema.empty_graph().names() {
            return Err(Error::Shape(
                "the graph must have the variables of the data, in their order".into(),
            ));
        }
        let mut structure = Self::empty(schema);
        for edge in graph.edges() {
            if edge != Edge::undirected(edge.from, edge.to) {
                return Err(Error::plugin(CgError::NotUndirected(graph.named(edge).to_string())));
            }
            structure.toggle(edge.from, edge.to);
        }
        Ok(structure)
    }

    pub fn to_graph(&self, schema: &Schema) -> Graph {
        schema.empty_graph().with_edges(self.edges().map(|(a, b)| Edge::undirected(a, b)))
    }

    #[inline]
    fn row(&self, vertex: usize) -> &[u64] {
        &self.rows[vertex * self.words..][..self.words]
    }

    #[inline]
    pub fn adjacent(&self, a: usize, b: usize) -> bool {
        has(self.row(a), b)
    }

    #[inline]
    pub fn is_discrete(&self, vertex: usize) -> bool {
        self.adjacent(self.star, vertex)
    }

    /// Adds an edge that is absent, or removes one that is present.
    pub fn toggle(&mut self, a: usize, b: usize) {
        for (from, to) in [(a, b), (b, a)] {
            self.rows[from * self.words + to / 64] ^= 1 << (to % 64);
        }
    }

    pub fn toggled(&self, a: usize, b: usize) -> Self {
        let mut other = self.clone();
        other.toggle(a, b);
        other
    }

    /// Joins every two of some vertices.
    pub fn complete(&mut self, vertices: &[usize]) {
        for (at, &a) in vertices.iter().enumerate() {
            for &b in &vertices[..at] {
                if !self.adjacent(a, b) {
                    self.toggle(a, b);
                }
            }
        }
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.star).flat_map(|a| {
            self.common(&[a]).into_iter().filter(move |&b| a < b).map(move |b| (a, b))
        })
    }

    /// The vertices next to all of some, the star among them.
    #[inline]
    fn starred_common(&self, vertices: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
        let mut common = Vec::new();
        for word in 0..self.words {
            push_ones(
                &mut common,
                word,
                vertices.clone().fold(!0, |bits, vertex| bits & self.row(vertex)[word]),
            );
        }
        common
    }

    /// The variables next to all of some.
    #[inline]
    pub fn common(&self, vertices: &[usize]) -> Vec<usize> {
        let mut common = self.starred_common(vertices.iter().copied());
        common.pop_if(|last| *last == self.star);
        common
    }

    /// The discrete variables next to all of some, which may be none.
    pub fn discrete_common(&self, vertices: impl Iterator<Item = usize> + Clone) -> Vec<usize> {
        self.starred_common(vertices.chain([self.star]))
    }

    #[inline]
    pub fn is_complete(&self, vertices: &[usize]) -> bool {
        vertices
            .iter()
            .enumerate()
            .all(|(at, &a)| vertices[..at].iter().all(|&b| self.adjacent(a, b)))
    }

    /// The common neighbours of a pair, if they are complete. In a decomposable graph, these are
    /// the edges that can be deleted.
    #[inline]
    pub fn complete_common(&self, a: usize, b: usize) -> Option<Vec<usize>> {
        let mut common = self.starred_common([a, b].into_iter());
        self.is_complete(&common).then(|| {
            common.pop_if(|last| *last == self.star);
            common
        })
    }

    /// The common neighbours of a pair, if they are complete and cut every other path between the
    /// two. The pair's edge then has a closed-form test. An excluded cell ties its variables
    /// together like edges.
    pub fn local_separator(&self, space: Space<'_>, a: usize, b: usize) -> Option<Vec<usize>> {
        let separator = self.complete_common(a, b)?;
        let mut seen: Vec<u64> = self.row(a).iter().zip(self.row(b)).map(|(x, y)| x & y).collect();
        insert(&mut seen, a);
        let mut waiting = vec![a];
        while let Some(vertex) = waiting.pop() {
            if vertex != a && self.adjacent(vertex, b) {
                return None;
            }
            for (word, (seen, &row)) in seen.iter_mut().zip(self.row(vertex)).enumerate() {
                let new = row & !*seen & !(u64::from(word == b / 64) << (b % 64));
                push_ones(&mut waiting, word, new);
                *seen |= new;
            }
            for (_, scope) in space.patterns().filter(|(_, scope)| scope.contains(&vertex)) {
                if scope.contains(&b) {
                    return None;
                }
                waiting.extend(scope.iter().filter(|&&other| !has(&seen, other)));
                scope.iter().for_each(|&other| insert(&mut seen, other));
            }
        }
        Some(separator)
    }

    /// The later variables that can be joined to `a` in a decomposable graph: those next to all of
    /// the neighbours of `a` through which they reach it.
    pub fn decomposable_partners(&self, a: usize) -> Vec<usize> {
        let mut seen = self.row(a).to_vec();
        insert(&mut seen, a);
        let (mut partners, mut component, mut boundary) =
            (Vec::new(), Vec::new(), vec![0; self.words]);
        for first in a + 1..self.star {
            if has(&seen, first) {
                continue;
            }
            insert(&mut seen, first);
            component.push(first);
            boundary.fill(0);
            let mut visited = 0;
            while let Some(&vertex) = component.get(visited) {
                visited += 1;
                for (word, &row) in self.row(vertex).iter().enumerate() {
                    boundary[word] |= row & self.row(a)[word];
                    push_ones(&mut component, word, row & !seen[word]);
                    seen[word] |= row;
                }
            }
            let meets_boundary =
                |b: usize| boundary.iter().zip(self.row(b)).all(|(needed, row)| needed & !row == 0);
            partners.extend(
                component.drain(..).filter(|&b| a < b && b < self.star && meets_boundary(b)),
            );
        }
        sets::collect(partners)
    }

    /// What identifies the subgraph on some variables in a cache.
    pub fn key(&self, vertices: &[usize]) -> Vec<u64> {
        let mut key = Vec::with_capacity((vertices.len() + 1) * self.words);
        key.resize(self.words, 0);
        vertices.iter().for_each(|&vertex| insert(&mut key, vertex));
        for word in 0..self.words {
            let mask = key[word];
            if mask != 0 {
                key.extend(vertices.iter().map(|&vertex| self.row(vertex)[word] & mask));
            }
        }
        key
    }
}
