//! Rules R8 to R10, which turn `α o-> γ` into `α --> γ`.
//!
//! R8 applies when α is surely an ancestor of γ. R9 and R10 are one rule here: two uncovered,
//! potentially directed paths leave α through vertices that are not adjacent, and each ends at a
//! sure ancestor of γ. (In R9 one of them is the edge itself.) After its first arrowhead such a path
//! is directed, by R1, so only its start among the circles has to be searched for.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Marks;
use crate::Mag;
use crate::Mark::{Arrow, Circle, Tail};
use crate::relations::ranks;

const NEVER: usize = usize::MAX;

pub(super) fn orient(marks: &mut Marks, mag: &Mag) {
    let rank = ranks(mag.order());
    let mut search = Search {
        gamma: NEVER,
        parents: vec![Vec::new(); mag.len()],
        ancestor_of: vec![NEVER; mag.len()],
        near_to: vec![NEVER; mag.len()],
        leads_to: vec![NEVER; marks.all_ends().len()],
    };
    // In topological order, the edges into γ's ancestors are final by the time that they are read.
    for &gamma in mag.order() {
        let is_open = |&end: &usize| marks.near(end) == Arrow && marks.hides(marks.twin(end), Tail);
        let mut open: Vec<usize> = marks.ends(gamma).filter(is_open).collect();
        // Each rule needs a second edge that may leave α.
        open.retain(|&end| leaving(marks, marks.to(end)).nth(1).is_some());
        let parents = marks.ends(gamma).filter(|&end| marks.is(end, Arrow, Tail));
        let mut parents: Vec<usize> = parents.map(|end| marks.to(end)).collect();
        if open.is_empty() {
            search.parents[gamma] = parents;
            continue;
        }
        (search.gamma, search.ancestor_of[gamma]) = (gamma, gamma);
        parents.sort_unstable_by_key(|&parent| Reverse(rank[parent]));
        parents.into_iter().for_each(|parent| _ = search.add_parent(parent));
        open.sort_unstable_by_key(|&end| Reverse(rank[marks.to(end)]));
        let region = search.region(marks, open.iter().map(|&end| marks.to(end)));
        let mut has_new_ancestors = true;
        while std::mem::take(&mut has_new_ancestors) && !open.is_empty() {
            search.find_paths(marks, &region);
            open.retain(|&end| {
                let is_tail = search.forces_tail(marks, marks.to(end));
                if is_tail {
                    marks.reveal(marks.twin(end));
                    has_new_ancestors |= search.add_parent(marks.to(end));
                }
                !is_tail
            });
        }
    }
}

/// The ends at `vertex` whose edge could be directed away from it.
fn leaving(marks: &Marks, vertex: usize) -> impl Iterator<Item = usize> {
    marks.ends(vertex).filter(|&end| marks.near(end) != Arrow && marks.far(end) != Tail)
}

/// The lists that hold a γ mark their entries for that γ only, so they need no clearing.
struct Search {
    gamma: usize,
    /// Enough of each earlier vertex's parents in the PAG to reach all its ancestors.
    parents: Vec<Vec<usize>>,
    ancestor_of: Vec<usize>,
    near_to: Vec<usize>,
    /// The ends at which a path to an ancestor starts.
    leads_to: Vec<usize>,
}

impl Search {
    fn is_ancestor(&self, vertex: usize) -> bool {
        self.ancestor_of[vertex] == self.gamma
    }

    /// Marks the ancestors of a parent of γ, and says whether any is new.
    fn add_parent(&mut self, parent: usize) -> bool {
        if self.is_ancestor(parent) {
            return false;
        }
        self.parents[self.gamma].push(parent);
        let mut stack = vec![parent];
        while let Some(vertex) = stack.pop() {
            if std::mem::replace(&mut self.ancestor_of[vertex], self.gamma) != self.gamma {
                stack.extend(&self.parents[vertex]);
            }
        }
        true
    }

    /// The vertices that a path from `starts` can reach before its first arrowhead.
    fn region(&mut self, marks: &Marks, starts: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut region: Vec<usize> = starts.collect();
        region.iter().for_each(|&start| self.near_to[start] = self.gamma);
        let mut done = 0;
        while let Some(&vertex) = region.get(done) {
            done += 1;
            let beside = leaving(marks, vertex).filter(|&end| marks.far(end) == Circle);
            let is_new = |&other: &usize| {
                std::mem::replace(&mut self.near_to[other], self.gamma) != self.gamma
            };
            region.extend(beside.map(|end| marks.to(end)).filter(is_new));
        }
        region
    }

    /// Follows the paths backwards from their last edge.
    fn find_paths(&mut self, marks: &Marks, region: &[usize]) {
        let lasts = region.iter().flat_map(|&vertex| leaving(marks, vertex));
        let mut stack: Vec<usize> = lasts.filter(|&end| self.is_ancestor(marks.to(end))).collect();
        stack.retain(|&end| std::mem::replace(&mut self.leads_to[end], self.gamma) != self.gamma);
        // For each vertex, the edges by which a path may come and is not yet known to.
        let mut unmarked: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for &vertex in region {
            let coming = marks
                .ends(vertex)
                .filter(|&end| marks.near(end) == Circle && marks.far(end) != Arrow);
            let coming: Vec<usize> =
                coming.filter(|&end| self.leads_to[marks.twin(end)] != self.gamma).collect();
            unmarked.extend((!coming.is_empty()).then_some((vertex, coming)));
        }
        while let Some(first) = stack.pop() {
            let Some(coming) = unmarked.get_mut(&marks.vertex(first)) else { continue };
            for end in coming.extract_if(.., |&mut end| marks.apart(marks.to(first), marks.to(end)))
            {
                self.leads_to[marks.twin(end)] = self.gamma;
                stack.push(marks.twin(end));
            }
        }
    }

    fn forces_tail(&self, marks: &Marks, alpha: usize) -> bool {
        // R8: `α --> β --> γ` or `α --o β --> γ`.
        let leads_there = |end| marks.near(end) == Tail && self.is_ancestor(marks.to(end));
        self.is_ancestor(alpha) || leaving(marks, alpha).any(leads_there) || {
            let firsts = marks.ends(alpha).filter(|&end| self.leads_to[end] == self.gamma);
            marks.any_apart(&firsts.map(|end| marks.to(end)).collect::<Vec<_>>())
        }
    }
}
