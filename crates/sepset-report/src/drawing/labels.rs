//! Puts each name beside its vertex, where it covers no other name or vertex, and few edges.

use std::f64::consts::TAU;

use super::geometry::{Curve, Frame, Point, point};
use super::shapes::RADIUS;

pub(super) const FONT_SIZE: f64 = 13.0;
const MOST_CHARACTERS: usize = 40;

/// A long name loses its middle, since names tend to differ at one end.
pub(super) fn shortened(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= MOST_CHARACTERS {
        return name.to_owned();
    }
    let (start, end) = (
        &characters[..MOST_CHARACTERS / 2],
        &characters[characters.len() - MOST_CHARACTERS / 2 + 1..],
    );
    start.iter().chain(&['…']).chain(end).collect()
}

/// An upper estimate for the usual sans-serif fonts, since the reader's is not known.
pub(super) fn text_width(text: &str) -> f64 {
    let width = |character| match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.32,
        'f' | 't' | 'r' | '-' | '(' | ')' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{2000}'.. => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.63,
        _ => 0.78,
    };
    FONT_SIZE * text.chars().map(width).sum::<f64>()
}

/// A frame for each name, and whether none of them collides.
pub(super) fn place(names: &[String], places: &[Point], curves: &[Curve]) -> (Vec<Frame>, bool) {
    const COLLISION: f64 = 1000.0;
    let segments: Vec<[Point; 2]> = curves.iter().flat_map(|curve| curve.segments()).collect();
    let mark = |end: Point, control: Point| {
        Frame::square(end + (control - end).unit() * (RADIUS + 7.0), 4.0)
    };
    let marks: Vec<Frame> =
        curves.iter().flat_map(|c| [mark(c.from, c.control), mark(c.to, c.control)]).collect();
    let options: Vec<Vec<Frame>> =
        names.iter().zip(places).map(|(name, &at)| options(name, at)).collect();
    let regions: Vec<Frame> =
        options.iter().map(|o| Frame::around(o.iter().flat_map(|f| f.corners()))).collect();
    let mut rivals = Vec::new();
    let mut fixed_costs: Vec<Vec<f64>> = Vec::new();
    for (vertex, &region) in regions.iter().enumerate() {
        let near: Vec<usize> =
            (0..places.len()).filter(|&v| v != vertex && regions[v].overlaps(region)).collect();
        let passing: Vec<_> = segments.iter().filter(|&&segment| region.meets(segment)).collect();
        let near_marks: Vec<_> = marks.iter().filter(|&&mark| region.overlaps(mark)).collect();
        let cost = |(rank, frame): (usize, &Frame)| {
            let within = |reach| {
                near.iter().filter(|&&v| frame.overlaps(Frame::square(places[v], reach))).count()
                    as f64
            };
            let crossed = passing.iter().filter(|&&&segment| frame.meets(segment)).count();
            let hidden = near_marks.iter().filter(|&&&mark| frame.overlaps(mark)).count();
            // A name close to another vertex could be taken for its name.
            let clutter =
                (crossed + 3 * hidden) as f64 + 4.0 * within(3.0 * RADIUS) + 0.02 * rank as f64;
            COLLISION * within(RADIUS + 3.0) + clutter.min(COLLISION / 2.0)
        };
        fixed_costs.push(options[vertex].iter().enumerate().map(cost).collect());
        rivals.push(near);
    }

    let mut chosen: Vec<Frame> = places.iter().map(|&at| Frame::square(at, 0.0)).collect();
    let mut is_clear = false;
    for _ in 0..4 {
        is_clear = true;
        for vertex in 0..places.len() {
            let costs = options[vertex].iter().zip(&fixed_costs[vertex]).map(|(&frame, fixed)| {
                let covered = rivals[vertex].iter().filter(|&&v| frame.overlaps(chosen[v])).count();
                (fixed + COLLISION * covered as f64, frame)
            });
            let (cost, frame) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            chosen[vertex] = frame;
            is_clear &= cost < COLLISION;
        }
    }
    (chosen, is_clear)
}

/// Frames all round a vertex, the most natural first, and then the same beyond its end marks.
fn options(name: &str, at: Point) -> Vec<Frame> {
    const SIXTEENTHS: [u8; 16] = [12, 4, 0, 8, 14, 10, 2, 6, 13, 11, 3, 5, 15, 9, 1, 7];
    let reach = point(text_width(name) / 2.0 + 2.0, FONT_SIZE * 0.6);
    let option = |gap: f64, turn: u8| {
        let direction = Point::at_angle(TAU * f64::from(turn) / 16.0);
        let outward = |component: f64| (1.5 * component).clamp(-1.0, 1.0);
        let offset = point(reach.x * outward(direction.x), reach.y * outward(direction.y));
        Frame { center: at + direction * (RADIUS + gap) + offset, reach }
    };
    [4.0, 13.0].into_iter().flat_map(|gap| SIXTEENTHS.map(|turn| option(gap, turn))).collect()
}
