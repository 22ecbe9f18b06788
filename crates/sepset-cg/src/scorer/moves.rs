//! The legal moves: single edges, and swaps of one edge for another.

use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sepset_core::{Edit, Move, random};
use sepset_graph::{Edge, Graph};

use super::CgScorer;
use crate::grid::table_size;
use crate::sets;
use crate::structure::Structure;

/// Up to this many variables, an edge's end may move to any vertex; beyond, only to a neighbour.
const FREE_SWAPS: usize = 10;

/// From this many variables on, listing the additions is worth sharing among threads.
const PARALLEL: usize = 128;

/// A full table of at most this many cells is cheap whatever the graph.
const SMALL_TABLE: f64 = 1000.0;

fn addition(a: usize, b: usize) -> Move {
    Move::set(Edge::undirected(a, b))
}

impl CgScorer<'_> {
    /// Whether an edit is legal in a graph of the class.
    fn permits(&self, structure: &Structure, edit: Edit) -> bool {
        let (a, b) = edit.pair();
        if a == b || b >= self.graph.len() {
            return false;
        }
        match edit {
            Edit::Delete(..) => {
                structure.adjacent(a, b)
                    && !self.constraints.requires(a, b)
                    && (!self.decomposable || structure.complete_common(a, b).is_some())
            }
            Edit::Set(edge) => {
                edge.canonical() == Edge::undirected(a, b)
                    && !structure.adjacent(a, b)
                    && self.constraints.allows_adjacency(a, b)
                    && (!self.decomposable
                        || structure
                            .local_separator(self.data.space().unrestricted(), a, b)
                            .is_some())
            }
        }
    }

    pub(super) fn is_legal(&self, step: &Move) -> bool {
        match step.single() {
            Some(edit) => self.permits(&self.structure, edit),
            None => self.permits_in_turn(&mut self.structure.clone(), step),
        }
    }

    /// Leaves the structure as it was.
    fn permits_in_turn(&self, structure: &mut Structure, step: &Move) -> bool {
        let mut make = |edit: Edit| {
            let (permitted, (a, b)) = (self.permits(structure, edit), edit.pair());
            permitted.then(|| structure.toggle(a, b))
        };
        let made = step.edits().map_while(&mut make).count();
        step.edits().take(made).map(Edit::pair).for_each(|(a, b)| structure.toggle(a, b));
        made == step.edits().count()
    }

    pub(super) fn deletions(&self) -> Vec<Move> {
        let legal = self
            .structure
            .edges()
            .filter(|&(a, b)| self.permits(&self.structure, Edit::Delete(a, b)));
        legal.map(|(a, b)| Move::delete(a, b)).collect()
    }

    pub(super) fn additions(&self) -> Vec<Move> {
        let size = self.graph.len();
        let from = |a: usize| {
            let partners = match self.decomposable {
                true => self.structure.decomposable_partners(a),
                false => (a + 1..size).filter(|&b| !self.structure.adjacent(a, b)).collect(),
            };
            partners
                .into_iter()
                .filter(move |&b| self.constraints.allows_adjacency(a, b))
                .map(move |b| addition(a, b))
        };
        if size < PARALLEL {
            (0..size).flat_map(from).collect()
        } else {
            (0..size).into_par_iter().flat_map_iter(from).collect()
        }
    }

    /// The graph without the edges at two neighbouring variables, for sparse mixed data. There, a
    /// restart from random additions would join up large tables, whose fits take seconds each.
    pub(super) fn thinned(&self, seed: u64) -> Option<Graph> {
        let schema = self.data.schema();
        let sparse = table_size(schema, schema.discrete()) > self.data.n.max(SMALL_TABLE);
        if self.decomposable || schema.continuous().is_empty() || !sparse {
            return None;
        }
        let edges: Vec<Edge> = self.graph.edges().collect();
        let (a, b) = edges.choose(&mut random::stream(seed, 0))?.pair();
        let stays = |edge: &Edge| {
            self.constraints.requires(edge.from, edge.to)
                || ![edge.from, edge.to].iter().any(|end| [a, b].contains(end))
        };
        Some(self.graph.with_edges(edges.into_iter().filter(stays)))
    }

    /// Each edge with one end moved, and each chord turned the other way.
    pub(super) fn swaps(&self) -> Vec<Move> {
        let (mut swaps, mut scratch) = (Vec::new(), self.structure.clone());
        for (a, b) in self.structure.edges() {
            let mut pairs = Vec::new();
            for (kept, moved) in [(a, b), (b, a)] {
                let places = match self.graph.len() <= FREE_SWAPS {
                    true => self.data.variables(),
                    false => self.structure.common(&[moved]),
                };
                pairs.extend(
                    sets::difference(&places, &[a, b]).into_iter().map(|place| (kept, place)),
                );
            }
            if let [c, d] = self.structure.common(&[a, b])[..] {
                pairs.push((c, d));
            }
            for (c, d) in pairs.into_iter().filter(|&(c, d)| !self.structure.adjacent(c, d)) {
                // In the decomposable class, only one order may lead through a legal graph.
                let orders = [
                    Move::delete(a, b).and(addition(c, d)),
                    addition(c, d).and(Move::delete(a, b)),
                ];
                swaps.extend(
                    orders.into_iter().find(|swap| self.permits_in_turn(&mut scratch, swap)),
                );
            }
        }
        swaps
    }
}
