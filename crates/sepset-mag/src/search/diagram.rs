//! The state of a chain: an acyclic path diagram with fitted equations.
//!
//! It need not be ancestral. A confounded pair `a <-> b` in which `a` is also an ancestor of `b`
//! costs a diagram one parameter, but costs its MAG an edge from each parent of `a` to `b`. Those
//! edges are often too weak to be found one by one, so the chain looks for the diagram.

use rustc_hash::FxHashMap;
use sepset_core::Status;
use sepset_graph::{AncestralGraph, Edge, Graph, Mark};

use super::block::{Block, PARTNER, Term};
use crate::fit::{Data, Equation, Icf, Tableau};

/// A path diagram, with the tableau of its equations.
pub(super) struct Diagram<'a> {
    pub tableau: Tableau<'a>,
    pub children: Vec<Vec<usize>>,
}

impl<'a> Diagram<'a> {
    /// Roughly fits the directed and bidirected edges of a graph.
    pub fn of(data: &'a Data, graph: &Graph) -> Option<Self> {
        let equation = |vertex: usize| Equation {
            parents: graph.parents(vertex).map(|parent| (parent, 0.0)).collect(),
            spouses: graph.spouses(vertex).map(|spouse| (spouse, 0.0)).collect(),
            variance: 1.0,
        };
        let mut tableau =
            Tableau::new(&data.correlation, (0..graph.len()).map(equation).collect())?;
        let status = Icf::default().run(&mut tableau, 1e-4, 20);
        let children = (0..graph.len()).map(|vertex| graph.children(vertex).collect()).collect();
        (status != Status::NoMle).then_some(Self { tableau, children })
    }

    pub fn parents(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        self.tableau.equations[vertex].parents.iter().map(|term| term.0)
    }

    pub fn spouses(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        self.tableau.equations[vertex].spouses.iter().map(|term| term.0)
    }

    pub fn adjacents(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        self.parents(vertex)
            .chain(self.spouses(vertex))
            .chain(self.children[vertex].iter().copied())
    }

    pub fn has_arrow(&self, from: usize, to: usize) -> bool {
        self.parents(to).any(|parent| parent == from)
    }

    pub fn are_spouses(&self, a: usize, b: usize) -> bool {
        self.spouses(a).any(|spouse| spouse == b)
    }

    /// Every edge once. A pair may have both a directed and a bidirected one.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        (0..self.children.len()).flat_map(move |to| {
            let earlier = self.spouses(to).filter(move |&spouse| spouse < to);
            let arrows = self.parents(to).map(move |from| Edge::directed(from, to));
            arrows.chain(earlier.map(move |from| Edge::bidirected(from, to)))
        })
    }

    /// The number of these terms, with the districts of the spouses among them and their parents.
    pub fn reach(&self, terms: impl Iterator<Item = Term>) -> usize {
        let (mut pending, mut reached) = (Vec::from_iter(terms), FxHashMap::default());
        while let Some(Term { vertex, spouse }) = pending.pop() {
            let expanded = reached.entry(vertex).or_insert(false);
            if spouse && !std::mem::replace(expanded, true) {
                pending.extend(self.spouses(vertex).map(|vertex| Term { vertex, spouse: true }));
                pending.extend(self.parents(vertex).map(|vertex| Term { vertex, spouse: false }));
            }
        }
        reached.len()
    }

    /// Replaces the equations of a block's pair.
    pub fn commit(&mut self, block: &Block) {
        let pair = [block.terms[0].vertex, block.terms[1].vertex];
        for vertex in pair {
            self.tableau.withdraw(vertex);
            self.tableau.unlink(vertex);
            while let Some((parent, _)) = self.tableau.equations[vertex].parents.pop() {
                self.children[parent].retain(|&child| child != vertex);
            }
        }
        for (own, (vertex, side)) in pair.into_iter().zip(&block.sides).enumerate() {
            let equation = &mut self.tableau.equations[vertex];
            for at in side.offers.iter().filter(|offer| offer.chosen).map(|offer| offer.term) {
                let (term, slope) = (block.terms[at], side.slopes[at]);
                if at == PARTNER {
                    // The second equation, which was fitted last, brings this covariance.
                    equation.spouses.extend((own == 1).then_some((pair[0], slope)));
                } else if term.spouse {
                    equation.spouses.push((term.vertex, slope));
                } else {
                    equation.parents.push((term.vertex, slope));
                    self.children[term.vertex].push(vertex);
                }
            }
            self.tableau.link(vertex);
            self.tableau.enter(vertex, if own == 0 { side.variance } else { side.innovation });
        }
    }

    /// Clears the rounding errors of many commits. If they have spoiled Ω, it starts again from its
    /// diagonal.
    pub fn refresh(&mut self) {
        if !self.tableau.rebuild() {
            for equation in &mut self.tableau.equations {
                equation.spouses.iter_mut().for_each(|term| term.1 = 0.0);
                equation.variance = 1.0;
            }
            self.tableau.rebuild();
        }
    }

    /// The MAG with the same independences, on the vertices of `empty`.
    pub fn to_mag(&self, empty: &Graph) -> Option<Graph> {
        let (confounded, arrows): (Vec<Edge>, Vec<Edge>) =
            self.edges().partition(|edge| edge.at_from == Mark::Arrow);
        if confounded.is_empty() {
            return Some(empty.with_edges(arrows));
        }
        let latent: Vec<usize> = (empty.len()..empty.len() + confounded.len()).collect();
        let causes = latent.iter().zip(&confounded);
        let causes = causes
            .flat_map(|(&cause, edge)| [edge.from, edge.to].map(|to| Edge::directed(cause, to)));
        let vertices = Graph::new((0..empty.len() + latent.len()).map(|v| v.to_string())).ok()?;
        let dag =
            AncestralGraph::new(vertices.with_edges(arrows.into_iter().chain(causes))).ok()?;
        Some(empty.with_edges(dag.to_mag(&latent, &[]).ok()?.edges()))
    }
}
