//! Rules R0 to R4, each applied to the edges at one vertex γ. A `*` is any mark.

use super::Marks;
use crate::Mag;
use crate::Mark::{Arrow, Circle, Tail};
use crate::relations::ranks;

pub(super) fn orient(marks: &mut Marks, mag: &Mag) {
    // R0: the MAG has `α *-> β <-* γ`, with α and γ not adjacent.
    for beta in 0..mag.len() {
        let heads: Vec<usize> =
            marks.ends(beta).filter(|&end| marks.in_mag(end) == Arrow).collect();
        for &end in &heads {
            if heads.iter().any(|&other| marks.apart(marks.to(end), marks.to(other))) {
                marks.reveal(end);
            }
        }
    }

    // Orientations spread mostly from parents to children, so each sweep follows that order.
    let rank = ranks(mag.order());
    let mut due = mag.order().to_vec();
    let mut is_led_to = vec![false; mag.len()];
    while !due.is_empty() {
        let mut changed = Vec::new();
        for &gamma in &due {
            apply_rules(marks, gamma, &mut is_led_to, &mut changed);
        }
        changed.sort_unstable();
        changed.dedup();
        // The rules at a vertex read only the edges at its neighbours.
        due = changed.iter().flat_map(|&vertex| mag.adjacents(vertex)).collect();
        due.sort_unstable_by_key(|&vertex| rank[vertex]);
        due.dedup();
    }
}

fn apply_rules(marks: &mut Marks, gamma: usize, is_led_to: &mut [bool], changed: &mut Vec<usize>) {
    marks.focus_on(gamma);
    for end in marks.ends(gamma) {
        // R1: `α *-> β o-* γ`, with α and γ not adjacent, gives `β --> γ`.
        if marks.hides(marks.twin(end), Tail) && is_entered_apart(marks, marks.to(end), gamma) {
            reveal_edge(marks, end, changed);
        } else if marks.hides(end, Arrow)
            && (avoids_cycle(marks, end) || lies_between_colliding(marks, end))
        {
            marks.reveal(end);
            changed.extend([gamma, marks.to(end)]);
        }
    }
    if marks.ends(gamma).any(|end| marks.far(end) == Circle) {
        discriminate(marks, gamma, is_led_to, changed);
    }
}

fn reveal_edge(marks: &mut Marks, end: usize, changed: &mut Vec<usize>) {
    if marks.reveal(end) | marks.reveal(marks.twin(end)) {
        changed.extend([marks.vertex(end), marks.to(end)]);
    }
}

/// Whether the PAG has `α *-> β` for some α that is not adjacent to γ.
fn is_entered_apart(marks: &Marks, beta: usize, gamma: usize) -> bool {
    marks.pointing_at(beta).iter().any(|&alpha| marks.apart(gamma, alpha))
}

/// R2: `α --> β *-> γ` or `α *-> β --> γ` turns `α *-o γ` into `α *-> γ`.
fn avoids_cycle(marks: &Marks, end: usize) -> bool {
    marks.triangles(end).any(|(at_alpha, at_gamma)| {
        (marks.far(at_alpha), marks.near(at_gamma)) == (Arrow, Arrow)
            && (marks.near(at_alpha) == Tail || marks.far(at_gamma) == Tail)
    })
}

/// R3: `β *-> γ <-* δ` and `β *-o α o-* δ`, with β and δ not adjacent, turn `α *-o γ` into `α *-> γ`.
fn lies_between_colliding(marks: &Marks, end: usize) -> bool {
    let sides = marks.triangles(end).filter(|&(at_alpha, at_gamma)| {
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
        .filter(|&parent| is_entered_apart(marks, parent, gamma))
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
