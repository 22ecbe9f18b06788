//! The moves of an unrestricted search over undirected Gaussian models.

use std::collections::VecDeque;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sepset_core::{
    Blocks, Change, Constraints, Edit, Error, Moments, Move, MoveKind, Needs, Result, Sample,
    Scorer, Screen, Status, Summary,
};
use sepset_graph::undirected::atoms;
use sepset_graph::{Edge, Graph};
use sepset_linalg::{Cholesky, Matrix, dot};

use crate::bounds::Current;
use crate::curvature::Curvature;
use crate::fit::{fit, invert_on};
use crate::newton::maximize;
use crate::pattern::Pattern;

/// How many refits are kept, so that making a move that was just evaluated repeats no work.
const REMEMBERED: usize = 32;

/// The bounds assume an exact fit, so they are widened by this share.
const SLACK: f64 = 1e-4;

/// Opens a scorer over all undirected graphs on the continuous variables of `moments`.
/// It gives no small-sample p-values.
///
/// # Errors
/// If there are discrete variables, or `start` cannot be fitted.
pub fn scorer<'a>(
    moments: &'a Moments,
    constraints: &'a Constraints,
    start: &Graph,
) -> Result<Box<dyn Scorer + 'a>> {
    if let Some(&discrete) = moments.schema.discrete().first() {
        let column = format!("the discrete column `{}`", moments.schema.name(discrete));
        return Err(Error::incompatible(
            column,
            "covariance selection",
            "use a conditional Gaussian family",
        ));
    }
    let (standard, scaling) = moments.standardized();
    let correlation = Arc::new(standard.covariance());
    let constant = scaling.log_jacobian() - 0.5 * correlation.rows() as f64 * TAU.ln();
    let model = Arc::new(Fitted::new(&correlation, start)?);
    let sample = moments.sample();
    Ok(Box::new(GaussianScorer {
        correlation,
        sample,
        constant,
        constraints,
        model,
        refits: Mutex::default(),
    }))
}

/// A fitted model on the scale of correlations.
struct Fitted {
    graph: Graph,
    precision: Matrix,
    covariance: Matrix,
    /// log det K − tr(S K).
    objective: f64,
    curvature: OnceLock<Option<Curvature>>,
}

impl Fitted {
    fn new(correlation: &Matrix, graph: &Graph) -> Result<Self> {
        let fit = fit(correlation, graph)?;
        if !fit.status.is_maximum() {
            return Err(Error::NoMle(
                "the fit of the start graph does not converge; start from a sparser one".into(),
            ));
        }
        let objective = -fit.log_det_covariance - graph.len() as f64;
        Ok(Self {
            graph: graph.clone(),
            precision: fit.precision,
            covariance: fit.covariance,
            objective,
            curvature: OnceLock::new(),
        })
    }
}

/// What a move does to the objective, and the entries of K after it.
struct Refit {
    gain: f64,
    entries: Vec<((usize, usize), f64)>,
}

struct GaussianScorer<'a> {
    correlation: Arc<Matrix>,
    sample: Sample,
    /// The log-likelihood of one row, less half the objective.
    constant: f64,
    constraints: &'a Constraints,
    model: Arc<Fitted>,
    refits: Mutex<VecDeque<(Move, Arc<Refit>)>>,
}

impl GaussianScorer<'_> {
    fn current(&self) -> Current<'_> {
        Current {
            observed: &self.correlation,
            precision: &self.model.precision,
            covariance: &self.model.covariance,
        }
    }

    fn summary_after(&self, gain: f64, edges: usize) -> Summary {
        let (size, objective) = (self.graph().len() as f64, self.model.objective + gain);
        Summary::new(
            self.sample.n * (self.constant + 0.5 * objective),
            Blocks::new(0.0, size, size + edges as f64),
            edges,
        )
    }

    fn change(&self, step: &Move, gain: f64) -> Change {
        let added =
            step.edits().map(|edit| if matches!(edit, Edit::Set(_)) { 1 } else { -1 }).sum();
        let after =
            self.summary_after(gain, self.graph().edge_count().saturating_add_signed(added));
        Change::new(self.sample, self.summary(), after)
    }

    /// The screen of a move whose gain in the objective has these bounds.
    fn between(&self, step: &Move, least: f64, most: f64) -> Option<Screen> {
        let guess = match (least.is_finite(), most.is_finite()) {
            (true, true) => (least * most).abs().sqrt().copysign(least),
            (true, false) => least,
            (false, true) => most,
            (false, false) => return None,
        };
        let (before, half_n) = (self.summary().log_likelihood, 0.5 * self.sample.n);
        let widened =
            |gain: f64, side: f64| before + half_n * (gain + side * (SLACK * gain.abs() + 1e-12));
        let at_least = if least.is_finite() { widened(least, -1.0) } else { f64::NEG_INFINITY };
        let at_most = if most.is_finite() { widened(most, 1.0) } else { f64::INFINITY };
        Some(Screen { guess: self.change(step, guess), at_least, at_most })
    }

    fn remembered_refit(&self, step: &Move) -> Result<Arc<Refit>, Status> {
        let lock = || self.refits.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, refit)) = lock().iter().find(|(known, _)| known == step) {
            return Ok(refit.clone());
        }
        let refit = Arc::new(self.refit(step)?);
        let mut refits = lock();
        refits.truncate(REMEMBERED);
        refits.push_front((step.clone(), refit.clone()));
        Ok(refit)
    }

    /// Refits the pieces that the move touches, from their current fit.
    fn refit(&self, step: &Move) -> Result<Refit, Status> {
        let Fitted { graph, precision, covariance, .. } = &*self.model;
        let mut after = graph.clone();
        step.apply_to(&mut after);
        let pattern = Pattern::new(&after, &touched_vertices(graph, step));

        // The pieces' marginal precision is K less what the other variables contribute to it.
        let mut factor = Cholesky::with_tolerance(0.0);
        factor.factor_selection(covariance, &pattern.vertices).map_err(|_| Status::NoMle)?;
        let marginal = factor.inverse();
        let observed = self.correlation.select(&pattern.vertices, &pattern.vertices);
        let objective = -factor.log_det() - dot(marginal.as_slice(), observed.as_slice());

        let mut updates = vec![None; graph.len()];
        for (edit, (a, b)) in step.edits().map(|edit| (edit, edit.pair())) {
            let update = self.current().pair_update(a, b, matches!(edit, Edit::Set(_)));
            if update.gain.is_finite() && updates[a].is_none() && updates[b].is_none() {
                (updates[a], updates[b]) = (Some((b, update)), Some((a, update)));
            }
        }
        let start = pattern.entries().zip(pattern.vertex_pairs()).map(|(at, (a, b))| {
            marginal[at]
                + match updates[a] {
                    Some((_, update)) if a == b => update.diagonal,
                    Some((partner, update)) if partner == b => update.off_diagonal,
                    _ => 0.0,
                }
        });
        let solution =
            maximize(&pattern, &self.correlation, Some(start.collect())).ok_or(Status::NoMle)?;
        if !solution.status.is_maximum() {
            return Err(solution.status);
        }
        let entries = pattern.entries().zip(pattern.vertex_pairs()).zip(solution.precision);
        let entries = entries
            .map(|((at, pair), entry)| (pair, precision[pair] - marginal[at] + entry))
            .collect();
        Ok(Refit { gain: solution.objective - objective, entries })
    }

    /// Each edge, with one end moved to a neighbour of that end.
    fn swaps(&self) -> impl Iterator<Item = Move> {
        let graph = self.graph();
        graph.edges().flat_map(|edge| [edge, edge.reversed()]).flat_map(
            move |Edge { from: pivot, to: old, .. }| {
                let targets = graph.neighbors(old).iter().filter(move |new| new.vertex != pivot);
                targets.map(move |new| {
                    Move::delete(pivot, old).and(Move::set(Edge::undirected(pivot, new.vertex)))
                })
            },
        )
    }

    /// The pivot, old end and new end of a move that is one of the swaps.
    fn as_swap(&self, step: &Move) -> Option<(usize, usize, usize)> {
        let mut edits = step.edits();
        let (Edit::Delete(a, b), Edit::Set(edge), None) =
            (edits.next()?, edits.next()?, edits.next())
        else {
            return None;
        };
        let (pivot, old) = if edge.from == a || edge.to == a { (a, b) } else { (b, a) };
        let new = [(edge.from, edge.to), (edge.to, edge.from)]
            .into_iter()
            .find(|ends| ends.0 == pivot)?
            .1;
        self.graph().adjacent(old, new).then_some((pivot, old, new))
    }
}

/// The vertices of the pieces that hold an edited pair, once the added edges are in. Complete
/// separators cut them off from the rest, both before and after the move.
fn touched_vertices(graph: &Graph, step: &Move) -> Vec<usize> {
    let mut union = graph.clone();
    let mut ends = Vec::new();
    for (a, b) in step.edits().map(Edit::pair) {
        union.set_edge(Edge::undirected(a, b));
        ends.extend([a, b]);
    }
    // Pairs in one clique lie in pieces that are connected to each other; others may not.
    if !ends.iter().all(|&a| ends.iter().all(|&b| a == b || union.adjacent(a, b))) {
        return (0..graph.len()).collect();
    }
    let holds_a_pair =
        |piece: &Vec<usize>| ends.chunks(2).any(|pair| pair.iter().all(|end| piece.contains(end)));
    let mut vertices: Vec<usize> = atoms(&union, None)
        .into_iter()
        .map(|piece| piece.vertices)
        .filter(holds_a_pair)
        .flatten()
        .collect();
    vertices.sort_unstable();
    vertices.dedup();
    vertices
}

impl Scorer for GaussianScorer<'_> {
    fn sample(&self) -> Sample {
        self.sample
    }

    fn graph(&self) -> &Graph {
        &self.model.graph
    }

    fn summary(&self) -> Summary {
        self.summary_after(0.0, self.graph().edge_count())
    }

    fn reset(&mut self, graph: &Graph) -> Result<()> {
        (self.model, self.refits) =
            (Arc::new(Fitted::new(&self.correlation, graph)?), Mutex::default());
        Ok(())
    }

    fn moves(&self, kind: MoveKind) -> Vec<Move> {
        let size = self.graph().len();
        let allowed = |step: &Move| self.allows(step);
        match kind {
            MoveKind::Delete => self
                .graph()
                .edges()
                .map(|edge| Move::delete(edge.from, edge.to))
                .filter(allowed)
                .collect(),
            MoveKind::Add => {
                let pairs =
                    (0..size).flat_map(|a| (a + 1..size).map(move |b| Edge::undirected(a, b)));
                pairs.map(Move::set).filter(allowed).collect()
            }
            MoveKind::Rearrange => self.swaps().filter(allowed).collect(),
        }
    }

    fn allows(&self, step: &Move) -> bool {
        step.edits().all(|edit| match (edit, edit.pair()) {
            (Edit::Delete(..), (a, b)) => {
                self.graph().adjacent(a, b) && !self.constraints.requires(a, b)
            }
            (Edit::Set(edge), (a, b)) => {
                edge.canonical() == Edge::undirected(a, b)
                    && !self.graph().adjacent(a, b)
                    && self.constraints.allows_adjacency(a, b)
            }
        })
    }

    fn screen(&self, step: &Move, _needs: Needs) -> Option<Screen> {
        let current = self.current();
        let (least, most) = match step.single() {
            Some(Edit::Delete(a, b)) => {
                (current.pair_update(a, b, false).gain, current.most_from_deleting(a, b))
            }
            Some(Edit::Set(Edge { from, to, .. })) => {
                (current.pair_update(from, to, true).gain, current.most_from_adding(from, to))
            }
            None => {
                let (pivot, old, new) = self.as_swap(step)?;
                (f64::NEG_INFINITY, current.most_from_swapping(pivot, old, new))
            }
        };
        self.between(step, least, most)
    }

    fn screen_closely(&self, step: &Move, _needs: Needs) -> Option<Screen> {
        let current = self.current();
        let curvature =
            self.model.curvature.get_or_init(|| Curvature::new(self.graph(), current)).as_ref()?;
        let (least, most) = match step.single() {
            Some(edit) => curvature.bounds(current, edit.pair(), matches!(edit, Edit::Set(_)))?,
            None => {
                let (pivot, old, new) = self.as_swap(step)?;
                let [old, new] = [old, new].map(|end| (pivot.min(end), pivot.max(end)));
                (f64::NEG_INFINITY, curvature.most_from_swapping(current, old, new)?)
            }
        };
        self.between(step, least, most)
    }

    fn evaluate(&self, step: &Move, _needs: Needs) -> Result<Change, Status> {
        Ok(self.change(step, self.remembered_refit(step)?.gain))
    }

    fn apply(&mut self, step: &Move) -> Result<(), Status> {
        let refit = self.remembered_refit(step)?;
        let (mut graph, mut precision) = (self.graph().clone(), self.model.precision.clone());
        step.apply_to(&mut graph);
        for (a, b) in step.edits().map(Edit::pair) {
            (precision[(a, b)], precision[(b, a)]) = (0.0, 0.0);
        }
        refit.entries.iter().for_each(|&(pair, entry)| precision[pair] = entry);
        let covariance = invert_on(&graph, &precision).ok_or(Status::NoMle)?;
        let objective = self.model.objective + refit.gain;
        let model = Fitted { graph, precision, covariance, objective, curvature: OnceLock::new() };
        (self.model, self.refits) = (Arc::new(model), Mutex::default());
        Ok(())
    }

    fn fork(&self) -> Box<dyn Scorer + '_> {
        let (correlation, model) = (self.correlation.clone(), self.model.clone());
        Box::new(GaussianScorer { correlation, model, refits: Mutex::default(), ..*self })
    }
}
