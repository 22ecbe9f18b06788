//! Rules R0 to R4, each applied to the edges at one vertex γ. A `*` is any mark.

use std::collections::VecDeque;

use super::Marks;
use crate::Mark::{Arrow, Circle, Tail};

pub(super) fn orient(marks: &mut Marks, order: &[usize]) {
    for &gamma in order {
        marks.focus_on(gamma);
        for end in marks.ends(gamma) {
            if is_unshielded_collider(marks, gamma, end) {
                marks.reveal(marks.twin(end));
            }
        }
    }

    let mut queue = VecDeque::from(order.to_vec());
    let mut is_queued = vec![true; order.len()];
    let mut is_led_to = vec![false; order.len()];
    let mut changed = Vec::new();
    while let Some(gamma) = queue.pop_front() {
        is_queued[gamma] = false;
        if marks.ends(gamma).all(|end| marks.near(end) != Circle && marks.far(end) != Circle) {
            continue;
        }
        marks.focus_on(gamma);
        for end in marks.ends(gamma) {
            if avoids_collider(marks, gamma, end) {
                reveal_edge(marks, end, &mut changed);
            } else if marks.hides(end, Arrow)
                && (avoids_cycle(marks, end) || lies_between_colliding(marks, end))
            {
                marks.reveal(end);
                changed.push(marks.to(end));
            }
        }
        discriminate(marks, gamma, &mut is_led_to, &mut changed);

        // The rules at a vertex read only the edges at its neighbours.
        changed.extend(changed.first().map(|_| gamma));
        for end in changed.drain(..).flat_map(|vertex| marks.ends(vertex)) {
            if !std::mem::replace(&mut is_queued[marks.to(end)], true) {
                queue.push_back(marks.to(end));
            }
        }
    }
}

fn reveal_edge(marks: &mut Marks, end: usize, changed: &mut Vec<usize>) {
    if marks.reveal(end) | marks.reveal(marks.twin(end)) {
        changed.extend([marks.vertex(end), marks.to(end)]);
    }
}

/// Whether `beta` has an end that passes `wanted` and leads to a vertex not adjacent to γ.
fn is_unshielded(marks: &Marks, gamma: usize, beta: usize, wanted: impl Fn(usize) -> bool) -> bool {
    let is_apart = |alpha: usize| alpha != gamma && marks.end_towards(alpha).is_none();
    marks.ends(beta).any(|end| wanted(end) && is_apart(marks.to(end)))
}

/// R0: the MAG has `α *-> β <-* γ`, with α and γ not adjacent.
fn is_unshielded_collider(marks: &Marks, gamma: usize, end: usize) -> bool {
    marks.in_mag(marks.twin(end)) == Arrow
        && is_unshielded(marks, gamma, marks.to(end), |other| marks.in_mag(other) == Arrow)
}

/// R1: `α *-> β o-* γ`, with α and γ not adjacent, gives `β --> γ`.
fn avoids_collider(marks: &Marks, gamma: usize, end: usize) -> bool {
    marks.hides(marks.twin(end), Tail)
        && is_unshielded(marks, gamma, marks.to(end), |other| marks.near(other) == Arrow)
}

/// The triangles on the edge from γ to α, as the ends at α and at γ that lead to the third vertex.
fn triangles(marks: &Marks, end: usize) -> impl Iterator<Item = (usize, usize)> {
    let ends = marks.ends(marks.to(end));
    ends.filter_map(|at_alpha| Some((at_alpha, marks.end_towards(marks.to(at_alpha))?)))
}

/// R2: `α --> β *-> γ` or `α *-> β --> γ` turns `α *-o γ` into `α *-> γ`.
fn avoids_cycle(marks: &Marks, end: usize) -> bool {
    triangles(marks, end).any(|(at_alpha, at_gamma)| {
        (marks.far(at_alpha), marks.near(at_gamma)) == (Arrow, Arrow)
            && (marks.near(at_alpha) == Tail || marks.far(at_gamma) == Tail)
    })
}

/// R3: `β *-> γ <-* δ` and `β *-o α o-* δ`, with β and δ not adjacent, turn `α *-o γ` into `α *-> γ`.
fn lies_between_colliding(marks: &Marks, end: usize) -> bool {
    let sides = triangles(marks, end).filter(|&(at_alpha, at_gamma)| {
        (marks.near(at_alpha), marks.near(at_gamma)) == (Circle, Arrow)
    });
    marks.any_apart(&sides.map(|(at_alpha, _)| marks.to(at_alpha)).collect::<Vec<_>>())
}

/// R4: on `θ *-> … <-> α <-* β o-* γ`, where θ is not adjacent to γ and the vertices from there to α
/// are its parents, the separations tell whether β is a collider.
fn discriminate(marks: &mut Marks, gamma: usize, is_led_to: &mut [bool], changed: &mut Vec<usize>) {
    let parents = marks.ends(gamma).filter(|&end| marks.is(end, Arrow, Tail));
    let mut led_to: Vec<usize> = parents
        .map(|end| marks.to(end))
        .filter(|&parent| is_unshielded(marks, gamma, parent, |end| marks.near(end) == Arrow))
        .collect();
    led_to.iter().for_each(|&parent| is_led_to[parent] = true);
    let mut done = 0;
    while let Some(&alpha) = led_to.get(done) {
        done += 1;
        for at_alpha in marks.ends(alpha) {
            let beta = marks.to(at_alpha);
            let Some(at_gamma) = marks.end_towards(beta) else { continue };
            if marks.near(at_alpha) != Arrow {
                continue;
            }
            if marks.far(at_gamma) == Circle {
                reveal_edge(marks, at_gamma, changed);
                if marks.far(at_gamma) == Arrow {
                    reveal_edge(marks, at_alpha, changed);
                }
            }
            let continues = marks.far(at_alpha) == Arrow && marks.is(at_gamma, Arrow, Tail);
            if continues && !std::mem::replace(&mut is_led_to[beta], true) {
                led_to.push(beta);
            }
        }
    }
    led_to.iter().for_each(|&parent| is_led_to[parent] = false);
}
