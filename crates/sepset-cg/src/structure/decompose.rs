//! Atoms, cliques and chordal covers of subgraphs.

use sepset_core::Status;
use sepset_graph::{Edge, Graph, undirected};

use super::Structure;
use crate::engine::Space;
use crate::failure::{Failure, Fallible};
use crate::sets;

/// The most cliques that one atom may have.
const CLIQUE_LIMIT: usize = 50_000;

/// A subgraph that no strong separator splits. The first has an empty separator.
#[derive(Clone, Debug)]
pub(crate) struct Atom {
    pub variables: Vec<usize>,
    /// What it shares with the earlier atoms, which all lies in its parent.
    pub separator: Vec<usize>,
    pub parent: usize,
}

/// The graph on the positions of a list, with an edge where `adjacent` says so.
fn graph_on(vertices: &[usize], adjacent: impl Fn(usize, usize) -> bool) -> Option<Graph> {
    let mut graph = Graph::new((0..vertices.len()).map(|position| position.to_string())).ok()?;
    for (j, &b) in vertices.iter().enumerate() {
        (0..j)
            .filter(|&i| adjacent(vertices[i], b))
            .for_each(|i| graph.set_edge(Edge::undirected(i, j)));
    }
    Some(graph)
}

/// The members of a list at some positions, leaving out those beyond it.
fn at_positions(vertices: &[usize], positions: &[usize]) -> Vec<usize> {
    positions.iter().filter_map(|&position| vertices.get(position).copied()).collect()
}

impl Structure {
    /// The atoms of the subgraph on some variables, in a perfect sequence. Each excluded cell has
    /// its variables in one atom.
    pub fn atoms(&self, space: Space<'_>, variables: &[usize]) -> Vec<Atom> {
        let whole =
            || vec![Atom { variables: variables.to_vec(), separator: Vec::new(), parent: 0 }];
        if self.is_complete(variables) {
            return whole();
        }
        let ties: Vec<Vec<usize>> = space.patterns().map(|pair| pair.1).collect();
        let joined = |a, b| {
            self.adjacent(a, b) || ties.iter().any(|tie| tie.contains(&a) && tie.contains(&b))
        };
        let Some(graph) = graph_on(&[variables, &[self.star]].concat(), joined) else {
            return whole();
        };
        let (mut atoms, mut atom_of): (Vec<Atom>, Vec<usize>) = Default::default();
        for piece in undirected::atoms(&graph, Some(variables.len())) {
            let [members, separator] =
                [&piece.vertices, &piece.separator].map(|set| at_positions(variables, set));
            let parent = piece.parent.map_or(0, |parent| atom_of[parent]);
            if ties.is_empty() || self.is_complete(&separator) {
                atom_of.push(atoms.len());
                atoms.push(Atom { variables: members, separator, parent });
            } else {
                atom_of.push(parent);
                atoms[parent].variables = sets::union(&atoms[parent].variables, &members);
            }
        }
        atoms
    }

    /// The variables of the atoms that hold both ends of an edge: all that its deletion changes.
    pub fn around_edge(
        &self,
        space: Space<'_>,
        variables: &[usize],
        a: usize,
        b: usize,
    ) -> Vec<usize> {
        region(&self.atoms(space, variables), [(a, b)])
    }

    /// The maximal cliques of the subgraph on some variables.
    pub fn cliques(&self, variables: &[usize]) -> Fallible<Vec<Vec<usize>>> {
        if self.is_complete(variables) {
            return Ok(vec![variables.to_vec()]);
        }
        let graph = graph_on(variables, |a, b| self.adjacent(a, b));
        let cliques = graph.and_then(|graph| undirected::maximal_cliques(&graph, CLIQUE_LIMIT).ok()).ok_or_else(|| {
            let reason = format!("the graph has more than {CLIQUE_LIMIT} cliques, which is the limit; remove edges");
            Failure::new(Status::TooLarge, reason)
        })?;
        Ok(cliques.iter().map(|clique| at_positions(variables, clique)).collect())
    }

    /// Adds edges among some variables until their subgraph is decomposable. Returns each variable
    /// with the complete set that it depends on, given which it is independent of the later ones.
    pub fn triangulate(&mut self, variables: &[usize]) -> Vec<(usize, Vec<usize>)> {
        let (mut left, mut families) = (variables.to_vec(), Vec::with_capacity(variables.len()));
        let mut others = Vec::with_capacity(variables.len());
        loop {
            let find_others = |vertex, others: &mut Vec<usize>| {
                others.clear();
                others.extend(left.iter().filter(|&&other| self.adjacent(vertex, other)));
            };
            let cost = |&vertex: &usize| {
                find_others(vertex, &mut others);
                // A discrete variable must wait for its continuous neighbours.
                let ready = !self.is_discrete(vertex)
                    || others.iter().all(|&other| self.is_discrete(other));
                ready.then(|| (!self.is_complete(&others), others.len(), vertex))
            };
            let Some((.., vertex)) = left.iter().filter_map(cost).min() else { return families };
            find_others(vertex, &mut others);
            self.complete(&others);
            left.retain(|&other| other != vertex);
            families.push((vertex, others.clone()));
        }
    }
}

/// The variables of the least connected set of atoms within which these pairs can gain or lose edges.
pub(crate) fn region(
    atoms: &[Atom],
    pairs: impl IntoIterator<Item = (usize, usize)>,
) -> Vec<usize> {
    let holds = |atom: usize, variable: usize| sets::contains(&atoms[atom].variables, variable);
    let path = |from: usize, to: usize| {
        let (mut up, mut down) = (vec![from], vec![to]);
        loop {
            match (up[up.len() - 1], down[down.len() - 1]) {
                (left, right) if left > right => up.push(atoms[left].parent),
                (left, right) if left < right => down.push(atoms[right].parent),
                _ => {
                    return up
                        .into_iter()
                        .chain(down.into_iter().rev().skip(1))
                        .collect::<Vec<_>>();
                }
            }
        }
    };
    let mut chosen: Vec<usize> = Vec::new();
    for (a, b) in pairs {
        let mut own: Vec<usize> =
            (0..atoms.len()).filter(|&atom| holds(atom, a) && holds(atom, b)).collect();
        if own.is_empty() {
            let [from, to] =
                [a, b].map(|end| (0..atoms.len()).find(|&atom| holds(atom, end)).unwrap_or(0));
            own = path(from, to);
            own.truncate(
                own.iter().position(|&atom| holds(atom, b)).map_or(own.len(), |first| first + 1),
            );
            own.drain(..own.iter().rposition(|&atom| holds(atom, a)).unwrap_or(0));
        }
        if let Some(&earlier) = chosen.first() {
            own.extend(path(earlier, own[0]));
        }
        chosen.extend(own);
    }
    sets::collect(chosen.iter().flat_map(|&atom| atoms[atom].variables.iter().copied()))
}

/// The cliques of a chordal graph in which each scope is complete, each with an earlier one as
/// its parent.
pub(crate) fn junction_tree(
    variables: &[usize],
    scopes: &[Vec<usize>],
) -> Vec<(Vec<usize>, usize)> {
    let size = variables.len();
    let mut joined = vec![false; size * size];
    for scope in scopes {
        let positions: Vec<usize> =
            scope.iter().map(|&variable| sets::position(variables, variable)).collect();
        positions.iter().for_each(|&a| positions.iter().for_each(|&b| joined[a * size + b] = true));
    }
    let graph = graph_on(&(0..size).collect::<Vec<_>>(), |a, b| joined[a * size + b]);
    let cover = graph.map(|graph| graph.with_edges(undirected::chordal_cover(&graph).edges()));
    let Some(cliques) = cover.and_then(|cover| undirected::clique_sequence(&cover, None)) else {
        return vec![(variables.to_vec(), 0)];
    };
    cliques
        .iter()
        .map(|clique| (at_positions(variables, &clique.vertices), clique.parent.unwrap_or(0)))
        .collect()
}
