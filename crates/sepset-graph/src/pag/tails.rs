//! Rules R8 to R10, which turn `α o-> γ` into `α --> γ`.
//!
//! R9 and R10 are one rule here: two uncovered, potentially directed paths leave α through vertices
//! that are not adjacent, and each ends at γ or at a parent of γ. (In R9 one of them is the edge
//! itself.) One search backwards from γ finds the first edges of all such paths.

use super::Marks;
use crate::Mark::{Arrow, Circle, Tail};

pub(super) fn orient(marks: &mut Marks, order: &[usize]) {
    let mut paths = Paths { leads_to: vec![usize::MAX; marks.all_ends().len()], stack: Vec::new() };
    // In topological order the edges into γ's parents are final by the time that R8 reads them.
    for &gamma in order {
        let is_open = |&end: &usize| marks.near(end) == Arrow && marks.hides(marks.twin(end), Tail);
        let mut open: Vec<usize> = marks.ends(gamma).filter(is_open).collect();
        // Each rule needs a second edge at α that is not into α.
        open.retain(|&end| marks.ends(marks.to(end)).filter(|&e| may_leave(marks, e)).count() > 1);
        if open.is_empty() {
            continue;
        }
        marks.focus_on(gamma);
        let parents = marks.ends(gamma).filter(|&end| marks.is(end, Arrow, Tail));
        let mut targets: Vec<usize> = parents.map(|end| marks.to(end)).chain([gamma]).collect();
        while !targets.is_empty() && !open.is_empty() {
            targets.drain(..).for_each(|target| paths.extend(marks, gamma, target));
            open.retain(|&end| {
                let alpha = marks.to(end);
                let is_tail = is_ancestor(marks, alpha) || paths.fork(marks, gamma, alpha);
                if is_tail {
                    marks.reveal(marks.twin(end));
                    targets.push(alpha);
                }
                !is_tail
            });
        }
    }
}

/// Whether the edge could be directed away from this end.
fn may_leave(marks: &Marks, end: usize) -> bool {
    marks.near(end) != Arrow && marks.far(end) != Tail
}

/// R8: `α --> β --> γ` or `α --o β --> γ`.
fn is_ancestor(marks: &Marks, alpha: usize) -> bool {
    let is_parent = |beta| marks.end_towards(beta).is_some_and(|end| marks.is(end, Arrow, Tail));
    marks.ends(alpha).any(|end| {
        marks.near(end) == Tail
            && matches!(marks.far(end), Arrow | Circle)
            && is_parent(marks.to(end))
    })
}

struct Paths {
    /// For each end, the last γ for which a path starts there.
    leads_to: Vec<usize>,
    stack: Vec<usize>,
}

impl Paths {
    /// Records the paths that end at `target`.
    fn extend(&mut self, marks: &Marks, gamma: usize, target: usize) {
        self.step_back(marks, gamma, target, |_| true);
        while let Some(first) = self.stack.pop() {
            let uncovered = |before: usize| marks.apart(before, marks.to(first));
            self.step_back(marks, gamma, marks.vertex(first), uncovered);
        }
    }

    fn step_back(
        &mut self,
        marks: &Marks,
        gamma: usize,
        vertex: usize,
        allowed: impl Fn(usize) -> bool,
    ) {
        for end in marks.ends(vertex).filter(|&end| marks.near(end) != Tail) {
            let start = marks.twin(end);
            if self.leads_to[start] != gamma && may_leave(marks, start) && allowed(marks.to(end)) {
                self.leads_to[start] = gamma;
                self.stack.push(start);
            }
        }
    }

    /// R9 and R10.
    fn fork(&self, marks: &Marks, gamma: usize, alpha: usize) -> bool {
        let firsts = marks.ends(alpha).filter(|&end| self.leads_to[end] == gamma);
        marks.any_apart(&firsts.map(|end| marks.to(end)).collect::<Vec<_>>())
    }
}
