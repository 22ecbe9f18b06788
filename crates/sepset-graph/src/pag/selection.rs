//! Rules R5 to R7: the tails that only selection explains.

use super::Marks;
use crate::Mark::{Circle, Tail};

pub(super) fn orient(marks: &mut Marks) {
    let mut tails = on_uncovered_cycles(marks);
    tails.retain(|&end| marks.reveal(end));
    while let Some(tail) = tails.pop() {
        // R6: `α --- β o-* γ` gives a tail at β. R7: so does `α --o β o-* γ`, if it is unshielded.
        let is_undirected = marks.far(tail) == Tail;
        if marks.far(tail) == Circle || is_undirected {
            let (alpha, beta) = (marks.vertex(tail), marks.to(tail));
            let also_alpha = if is_undirected { marks.ends(alpha) } else { 0..0 };
            for end in marks.ends(beta).chain(also_alpha) {
                let is_open = marks.near(end) == Circle;
                if is_open && (is_undirected || marks.apart(alpha, marks.to(end))) {
                    marks.reveal(end);
                    tails.push(end);
                }
            }
        }
    }
}

/// R5: the ends from which a walk of unshielded triples can go on for ever among the undirected edges.
///
/// An arrowhead there would be passed along by R1 until it closed a directed cycle. They are what
/// remains when the ends with no way on are peeled off.
fn on_uncovered_cycles(marks: &Marks) -> Vec<usize> {
    let is_undirected =
        |end: usize| marks.in_mag(end) == Tail && marks.in_mag(marks.twin(end)) == Tail;
    let unshielded_with = |end: usize| {
        let beside = marks.ends(marks.vertex(end));
        beside.filter(move |&other| {
            is_undirected(other) && marks.apart(marks.to(end), marks.to(other))
        })
    };
    let ends: Vec<usize> = marks.all_ends().filter(|&end| is_undirected(end)).collect();
    let mut ways_on = vec![0; marks.all_ends().len()];
    ends.iter().for_each(|&end| ways_on[end] = unshielded_with(end).count());
    let mut dead: Vec<usize> = ends.iter().copied().filter(|&end| ways_on[end] == 0).collect();
    while let Some(end) = dead.pop() {
        for before in unshielded_with(marks.twin(end)) {
            ways_on[before] -= 1;
            if ways_on[before] == 0 {
                dead.push(before);
            }
        }
    }
    ends.into_iter().filter(|&end| ways_on[end] > 0).collect()
}
