//! Rules R5 to R7: the tails that only selection explains.

use super::Marks;
use crate::Graph;
use crate::Mark::{Circle, Tail};
use crate::undirected::is_chordal;

pub(super) fn orient(marks: &mut Marks, mag: &Graph) {
    // Chordal undirected edges could be a DAG, so they force nothing.
    if is_chordal(&mag.with_edges(mag.edges().filter(|edge| edge.at_to == Tail))) {
        return;
    }
    let mut tails = on_uncovered_cycles(marks);
    tails.retain(|&end| marks.reveal(end));
    let mut has_only_tails = vec![false; mag.len()];
    while let Some(tail) = tails.pop() {
        let (alpha, beta) = (marks.vertex(tail), marks.to(tail));
        let forced: Vec<usize> = match marks.far(tail) {
            // R6: `α --- β o-* γ` gives a tail at β.
            Tail => [alpha, beta]
                .into_iter()
                .filter(|&vertex| !std::mem::replace(&mut has_only_tails[vertex], true))
                .flat_map(|vertex| marks.ends(vertex))
                .collect(),
            // R7: so does `α --o β o-* γ`, if α and γ are not adjacent.
            Circle => marks.ends(beta).filter(|&end| marks.apart(alpha, marks.to(end))).collect(),
            _ => continue,
        };
        tails.extend(forced.into_iter().filter(|&end| marks.reveal(end)));
    }
}

/// R5: the ends by which a walk can arrive, and then go on for ever through unshielded triples of
/// undirected edges.
///
/// An arrowhead there would be passed along by R1 until it closed a directed cycle. They are what
/// remains when the ends with no way on are peeled off. Each end relies on one way on at a time.
fn on_uncovered_cycles(marks: &Marks) -> Vec<usize> {
    let is_undirected = |end| marks.in_mag(end) == Tail && marks.in_mag(marks.twin(end)) == Tail;
    let mut goes_on: Vec<bool> = marks.all_ends().map(is_undirected).collect();
    let mut untried: Vec<_> = marks.all_ends().map(|end| marks.ends(marks.vertex(end))).collect();
    let mut relying: Vec<Vec<usize>> = vec![Vec::new(); goes_on.len()];
    let mut in_doubt: Vec<usize> = marks.all_ends().filter(|&end| goes_on[end]).collect();
    while let Some(end) = in_doubt.pop() {
        let from = marks.to(end);
        match untried[end].find(|&on| marks.apart(from, marks.to(on)) && goes_on[marks.twin(on)]) {
            Some(on) => relying[marks.twin(on)].push(end),
            None => {
                goes_on[end] = false;
                in_doubt.append(&mut relying[end]);
            }
        }
    }
    marks.all_ends().filter(|&end| goes_on[end]).collect()
}
