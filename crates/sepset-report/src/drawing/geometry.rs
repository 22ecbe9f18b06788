//! Points, boxes and curves, in pixels with y running down.

use std::fmt;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(super) const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn at_angle(angle: f64) -> Self {
        point(angle.cos(), angle.sin())
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// Turned by a right angle.
    pub fn normal(self) -> Self {
        point(-self.y, self.x)
    }

    pub fn distance_to_segment(self, [a, b]: [Self; 2]) -> f64 {
        let along = (self - a).dot(b - a) / (b - a).dot(b - a).max(1e-9);
        (self - (a + (b - a) * along.clamp(0.0, 1.0))).length()
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

pub(super) fn segments_cross([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let side = |from: Point, to: Point, other: Point| (to - from).normal().dot(other - from);
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame {
    pub center: Point,
    /// Half its width and height.
    pub reach: Point,
}

impl Frame {
    pub fn square(center: Point, reach: f64) -> Self {
        Self { center, reach: point(reach, reach) }
    }

    /// The smallest frame that holds `points`.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let widen = |(low, high): (Point, Point), (p, _): (Point, Point)| {
            (point(low.x.min(p.x), low.y.min(p.y)), point(high.x.max(p.x), high.y.max(p.y)))
        };
        let (low, high) = points.into_iter().map(|p| (p, p)).reduce(widen).unwrap_or_default();
        Self { center: (low + high) * 0.5, reach: (high - low) * 0.5 }
    }

    pub fn corners(self) -> [Point; 2] {
        [self.center - self.reach, self.center + self.reach]
    }

    pub fn overlaps(self, other: Self) -> bool {
        let (gap, reach) = (self.center - other.center, self.reach + other.reach);
        gap.x.abs() < reach.x && gap.y.abs() < reach.y
    }

    pub fn meets(self, [a, b]: [Point; 2]) -> bool {
        let normal = (b - a).normal();
        let reach = normal.x.abs() * self.reach.x + normal.y.abs() * self.reach.y;
        normal.dot(self.center - a).abs() < reach && self.overlaps(Self::around([a, b]))
    }
}

/// A quadratic Bézier curve.
#[derive(Clone, Copy, Debug)]
pub(super) struct Curve {
    pub from: Point,
    pub control: Point,
    pub to: Point,
}

impl Curve {
    /// The curve whose middle lies `bend` to the side of the straight line.
    pub fn bent(from: Point, to: Point, bend: f64) -> Self {
        Self { from, control: (from + to) * 0.5 + (to - from).unit().normal() * (2.0 * bend), to }
    }

    fn at(self, t: f64) -> Point {
        self.from * (1.0 - t).powi(2) + self.control * (2.0 * t * (1.0 - t)) + self.to * (t * t)
    }

    /// Straight pieces that follow it closely.
    pub fn segments(self) -> impl Iterator<Item = [Point; 2]> {
        let is_straight = self.control.distance_to_segment([self.from, self.to]) < 0.5;
        let pieces: u8 = if is_straight { 1 } else { 6 };
        (0..pieces).map(move |i| [i, i + 1].map(|end| self.at(f64::from(end) / f64::from(pieces))))
    }
}
