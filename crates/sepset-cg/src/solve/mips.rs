//! Modified iterative proportional scaling (Frydenberg and Edwards 1989).
//!
//! For each generator, add to (g, h, K) the difference between the canonical parameters of its
//! observed and its fitted weak marginal, halving the step until K stays positive definite and the
//! likelihood rises.

use std::sync::Arc;

use super::Problem;
use super::step::Work;
use crate::data::Data;
use crate::engine::{Layout, State};
use crate::failure::Fallible;
use crate::potential::{Canonical, CellMoments, Generator, Kind, Potential, multiplicity};

/// What a sweep did.
#[derive(Default)]
pub(super) struct Progress {
    /// The rise of the objective.
    pub gain: f64,
    /// The summed divergences between observed and fitted marginals; 0 where the equations hold.
    pub misfit: f64,
}

/// One generator and its observed marginal.
pub(super) struct Target {
    node: usize,
    /// Its block, and the positions there of its continuous variables.
    block: Option<usize>,
    pub seats: Vec<usize>,
    /// Its cell for each state of the block, or of the clique if it has none.
    pub cells: Arc<[u32]>,
    /// Its terms, with the continuous variables numbered within it, and their offsets.
    pub terms: Vec<(Kind, usize)>,
    pub observed: CellMoments,
    pub canonical: Canonical,
}

#[derive(Default)]
pub(super) struct Mips {
    targets: Vec<Target>,
    work: Work,
}

/// Passes on each statistic of a marginal: the number of its term, its cell, the cell's share and
/// its mean.
#[inline]
pub(super) fn statistics(
    moments: &CellMoments,
    terms: &[(Kind, usize)],
    mut visit: impl FnMut(usize, usize, f64, f64),
) {
    let (shares, means) = (&moments.probabilities, &moments.means);
    for (index, &(kind, _)) in terms.iter().enumerate() {
        let between = |cell: usize| shares[cell] * kind.statistic(|j| means[(cell, j)]);
        match (kind, &moments.covariances[..]) {
            (Kind::Quadratic(j, k), [pooled]) => {
                visit(
                    index,
                    0,
                    1.0,
                    (0..shares.len()).map(between).sum::<f64>()
                        - multiplicity(j, k) * pooled[(j, k)],
                );
            }
            (Kind::Quadratic(j, k), each) => (0..shares.len()).for_each(|cell| {
                visit(
                    index,
                    cell,
                    shares[cell],
                    between(cell) - shares[cell] * multiplicity(j, k) * each[cell][(j, k)],
                );
            }),
            _ => (0..shares.len()).for_each(|cell| visit(index, cell, shares[cell], between(cell))),
        }
    }
}

impl Mips {
    /// Sets up a model's problem, with all parameters at 0.
    pub fn new(data: &Data, generators: &[Generator]) -> Fallible<(Self, Problem)> {
        let (mut potential, mut targets, mut leading) =
            (Potential::default(), Vec::new(), Vec::new());
        for generator in generators {
            let ((grid, observed), variables) = (data.observed(generator), &generator.continuous);
            let mut canonical = Canonical::default();
            canonical.assign(&observed).map_err(|_| data.unbounded(variables))?;
            let quadratic_grid = if generator.per_cell { &grid } else { &data.overall.grid };
            let mut terms = vec![(Kind::Discrete, potential.term(Kind::Discrete, &grid))];
            for (j, &y) in variables.iter().enumerate() {
                terms.push((Kind::Linear(j), potential.term(Kind::Linear(y), &grid)));
                for (k, &z) in variables.iter().enumerate().skip(j) {
                    terms.push((
                        Kind::Quadratic(j, k),
                        potential.term(Kind::Quadratic(y, z), quadratic_grid),
                    ));
                }
            }
            leading.push(terms[variables.len().min(1)].1);
            terms.iter_mut().for_each(|term| term.1 = potential.terms[term.1].offset);
            let (seats, cells) = (variables.clone(), Arc::default());
            targets.push(Target { node: 0, block: None, seats, cells, terms, observed, canonical });
        }
        let layout = Layout::new(data.space(), &potential.terms)?;
        let (mut observed, mut shares) = (potential.values.clone(), potential.values.clone());
        for (target, term) in targets.iter_mut().zip(layout.terms(&leading)) {
            target.block = (term.kind != Kind::Discrete).then_some(term.home);
            target.node = target.block.map_or(term.home, |block| layout.blocks[block].node);
            target.cells = term.cells.clone();
            target.seats.iter_mut().for_each(|seat| *seat = layout.seats[&*seat].1);
            statistics(&target.observed, &target.terms, |term, cell, share, mean| {
                let at = target.terms[term].1 + cell;
                (shares[at], observed[at]) = (share, mean);
            });
        }
        targets.sort_by_key(|target| target.node);
        let problem = Problem { state: State::new(&layout), layout, potential, observed, shares };
        Ok((Self { targets, work: Work::default() }, problem))
    }

    /// The rough cost of a sweep, in nanoseconds.
    pub fn cost(&self, layout: &Layout) -> f64 {
        let of_step = |target: &Target| {
            let gaussian = target.block.map_or(0, |block| {
                let (block, size) = (&layout.blocks[block], target.seats.len());
                let width = block.variables.len();
                block.states.len() * (30 + 2 * size * (3 * size + width))
                    + block.groups.len() * (500 + size * (4 * size * size + width * width))
            });
            100 + 4 * layout.tree.nodes[target.node].states.len()
                + 20 * target.observed.probabilities.len()
                + gaussian
        };
        self.targets.iter().map(of_step).sum::<usize>() as f64
    }

    /// Takes one step for each generator. The state is right again only after a refresh or, for a
    /// further sweep, at the first clique.
    pub fn sweep(&mut self, problem: &mut Problem) -> Progress {
        let Problem { layout, potential, state, observed, .. } = problem;
        let (mut progress, mut at) = (Progress::default(), 0);
        for target in &self.targets {
            layout.tree.carry(&mut state.tables, at, target.node, &mut state.scratch);
            at = target.node;
            let (table, values) = (&mut state.tables[at], &mut potential.values);
            let step = match target.block {
                None => self.work.scale(target, table, values),
                Some(block) => {
                    let parts = (&layout.blocks[block], &mut state.blocks[block]);
                    self.work
                        .tilt(target, parts, table, values, observed)
                        .unwrap_or(Progress { gain: 0.0, misfit: f64::NAN })
                }
            };
            progress.gain += step.gain;
            progress.misfit += step.misfit;
        }
        layout.tree.carry(&mut state.tables, at, 0, &mut state.scratch);
        progress
    }
}
