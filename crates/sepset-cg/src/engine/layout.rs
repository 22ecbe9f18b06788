//! Where each term of a model acts: all the index work, done once before any iteration.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sepset_core::Status;

use super::{Space, Tree};
use crate::failure::{Failure, Fallible, listed};
use crate::grid::Grid;
use crate::potential::{Kind, Term};
use crate::sets;

/// The most means and covariance entries that one block may hold.
const MOMENT_LIMIT: usize = 1 << 26;

/// A term, with the cell of its grid that each state falls in.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    /// Its kind, with continuous variables numbered within their block.
    pub kind: Kind,
    pub offset: usize,
    /// The clique for a term of g, and the block for any other.
    pub home: usize,
    /// By state of the clique, by state of the block, or by the block's covariance.
    pub cells: Arc<[u32]>,
}

impl Placed {
    /// The parameter that acts on a state.
    #[inline]
    pub fn parameter(&self, state: usize) -> usize {
        self.offset + self.cells[state] as usize
    }
}

/// Continuous variables that K connects, which are independent of all others given the cell.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub variables: Vec<usize>,
    pub node: usize,
    /// The cells of the discrete variables on which its distribution depends.
    pub states: Grid,
    /// The state of the block for each state of its clique.
    pub state_of: Vec<u32>,
    /// The cells of those on which its covariance depends.
    pub groups: Grid,
    pub group_of: Vec<u32>,
    /// The numbers of its terms of h and of K.
    pub linear: Vec<usize>,
    pub quadratic: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub tree: Tree,
    pub blocks: Vec<Block>,
    /// One for each term.
    pub placed: Vec<Placed>,
    /// The numbers of the terms of g.
    pub discrete: Vec<usize>,
    /// The block of each continuous variable, and its position there.
    pub seats: FxHashMap<usize, (usize, usize)>,
}

impl Layout {
    pub fn new(space: Space<'_>, terms: &[Term]) -> Fallible<Self> {
        let members = connected_blocks(terms);
        let mut seats = FxHashMap::default();
        for (block, variables) in members.iter().enumerate() {
            seats.extend(
                variables.iter().enumerate().map(|(at, &variable)| (variable, (block, at))),
            );
        }
        let (mut discrete, mut by_block) =
            (Vec::new(), vec![[Vec::new(), Vec::new()]; members.len()]);
        for (index, term) in terms.iter().enumerate() {
            match term.kind {
                Kind::Discrete => discrete.push(index),
                Kind::Linear(y) => by_block[seats[&y].0][0].push(index),
                Kind::Quadratic(y, _) => by_block[seats[&y].0][1].push(index),
            }
        }
        let scope = |indices: &[usize]| {
            sets::collect(
                indices.iter().flat_map(|&index| terms[index].grid.variables.iter().copied()),
            )
        };
        let boundaries = by_block
            .iter()
            .map(|[linear, quadratic]| sets::union(&scope(linear), &scope(quadratic)));
        let boundaries: Vec<Vec<usize>> = boundaries.collect();
        let mut seen = rustc_hash::FxHashSet::default();
        let grids =
            terms.iter().map(|term| &term.grid).filter(|grid| seen.insert(Arc::as_ptr(grid)));
        let supports: Vec<&Grid> = grids.map(|grid| &**grid).collect();
        let scopes =
            supports.iter().map(|grid| grid.variables.clone()).chain(boundaries.iter().cloned());
        let tree = Tree::new(space, scopes.collect(), &supports)?;

        let mut blocks = Vec::new();
        for ((variables, [linear, quadratic]), boundary) in
            members.into_iter().zip(by_block).zip(&boundaries)
        {
            let node = tree.home(boundary);
            let (states, state_of) = tree.nodes[node].states.margin(boundary);
            let (groups, group_of) = states.margin(&scope(&quadratic));
            if variables.len() * (states.len() + groups.len() * variables.len()) > MOMENT_LIMIT {
                let reason = format!(
                    "the model is too large: {} need more than {MOMENT_LIMIT} means and covariances over \
                     the cells of {}; remove edges between these two sets",
                    listed(space.schema, &variables),
                    listed(space.schema, boundary)
                );
                return Err(Failure::new(Status::TooLarge, reason));
            }
            blocks.push(Block {
                variables,
                node,
                states,
                state_of,
                groups,
                group_of,
                linear,
                quadratic,
            });
        }

        let mut located: FxHashMap<_, Arc<[u32]>> = FxHashMap::default();
        let place = |term: &Term| {
            let (kind, home, states) = match term.kind {
                Kind::Discrete => {
                    let node = tree.home(&term.grid.variables);
                    (Kind::Discrete, node, &tree.nodes[node].states)
                }
                Kind::Linear(y) => {
                    (Kind::Linear(seats[&y].1), seats[&y].0, &blocks[seats[&y].0].states)
                }
                Kind::Quadratic(y, z) => (
                    Kind::Quadratic(seats[&y].1, seats[&z].1),
                    seats[&y].0,
                    &blocks[seats[&y].0].groups,
                ),
            };
            let key = (Arc::as_ptr(&term.grid), std::ptr::from_ref(states));
            let cells =
                located.entry(key).or_insert_with(|| term.grid.locate(states).into()).clone();
            Placed { kind, offset: term.offset, home, cells }
        };
        let placed = terms.iter().map(place).collect();
        Ok(Self { tree, blocks, placed, discrete, seats })
    }

    /// Some of the terms.
    pub fn terms<'a>(&'a self, indices: &'a [usize]) -> impl Iterator<Item = &'a Placed> + Clone {
        indices.iter().map(|&index| &self.placed[index])
    }
}

/// The connected components of the continuous variables under the terms of K.
fn connected_blocks(terms: &[Term]) -> Vec<Vec<usize>> {
    let variables = sets::collect(terms.iter().flat_map(|term| term.kind.continuous()));
    let mut leader: Vec<usize> = (0..variables.len()).collect();
    let find = |leader: &mut [usize], variable: usize| {
        let mut at = sets::position(&variables, variable);
        while leader[at] != at {
            leader[at] = leader[leader[at]];
            at = leader[at];
        }
        at
    };
    for term in terms {
        if let Kind::Quadratic(y, z) = term.kind {
            let (first, second) = (find(&mut leader, y), find(&mut leader, z));
            leader[first.max(second)] = first.min(second);
        }
    }
    let mut blocks = vec![Vec::new(); variables.len()];
    variables.iter().for_each(|&variable| blocks[find(&mut leader, variable)].push(variable));
    blocks.retain(|block| !block.is_empty());
    blocks
}
