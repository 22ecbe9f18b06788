//! The PAG under construction. Each edge is two *ends*, and the rules turn circles into the MAG's marks.

use std::ops::Range;

use crate::{Edge, Graph, Mark};

pub(super) struct Marks {
    /// Where each vertex's ends start. They are ordered by the vertex opposite.
    starts: Vec<usize>,
    opposite: Vec<usize>,
    twin: Vec<usize>,
    in_mag: Vec<Mark>,
    in_pag: Vec<Mark>,
    /// For each vertex, the last end leading to it from a vertex in focus.
    from_focus: Vec<usize>,
    focus: Range<usize>,
}

impl Marks {
    pub fn circles(mag: &Graph) -> Self {
        let all = || (0..mag.len()).flat_map(|vertex| mag.neighbors(vertex));
        let mut starts = vec![0];
        (0..mag.len()).for_each(|v| starts.push(starts[v] + mag.neighbors(v).len()));
        let mut next = starts.clone();
        let twin = all().map(|other| {
            next[other.vertex] += 1;
            next[other.vertex] - 1
        });
        Self {
            twin: twin.collect(),
            starts,
            opposite: all().map(|other| other.vertex).collect(),
            in_mag: all().map(|other| other.near).collect(),
            in_pag: vec![Mark::Circle; 2 * mag.edge_count()],
            from_focus: vec![usize::MAX; mag.len()],
            focus: 0..0,
        }
    }

    pub fn to_graph(&self, mag: &Graph) -> Graph {
        let edge = |end| Edge::new(self.vertex(end), self.to(end), self.near(end), self.far(end));
        mag.with_edges(self.all_ends().filter(|&end| end < self.twin(end)).map(edge))
    }

    pub fn all_ends(&self) -> Range<usize> {
        0..self.twin.len()
    }

    /// The ends at `vertex`.
    #[inline]
    pub fn ends(&self, vertex: usize) -> Range<usize> {
        self.starts[vertex]..self.starts[vertex + 1]
    }

    /// The other end of the same edge.
    #[inline]
    pub fn twin(&self, end: usize) -> usize {
        self.twin[end]
    }

    /// The vertex at this end.
    #[inline]
    pub fn vertex(&self, end: usize) -> usize {
        self.opposite[self.twin[end]]
    }

    /// The vertex at the other end.
    #[inline]
    pub fn to(&self, end: usize) -> usize {
        self.opposite[end]
    }

    /// The PAG's mark at this end.
    #[inline]
    pub fn near(&self, end: usize) -> Mark {
        self.in_pag[end]
    }

    /// The PAG's mark at the other end.
    #[inline]
    pub fn far(&self, end: usize) -> Mark {
        self.in_pag[self.twin[end]]
    }

    /// Whether the PAG has these marks at this end and the other.
    #[inline]
    pub fn is(&self, end: usize, near: Mark, far: Mark) -> bool {
        self.near(end) == near && self.far(end) == far
    }

    /// The MAG's mark at this end.
    #[inline]
    pub fn in_mag(&self, end: usize) -> Mark {
        self.in_mag[end]
    }

    /// Whether this end is a circle that could become `mark`. The rules are sound, so no other can.
    #[inline]
    pub fn hides(&self, end: usize, mark: Mark) -> bool {
        self.in_pag[end] == Mark::Circle && self.in_mag[end] == mark
    }

    /// Gives this end the MAG's mark, and says whether it was a circle.
    pub fn reveal(&mut self, end: usize) -> bool {
        std::mem::replace(&mut self.in_pag[end], self.in_mag[end]) == Mark::Circle
    }

    /// Whether `a` and `b` are two vertices that are not adjacent.
    #[inline]
    pub fn apart(&self, a: usize, b: usize) -> bool {
        a != b && self.opposite[self.ends(a)].binary_search(&b).is_err()
    }

    /// Makes [`end_towards`](Self::end_towards) answer for `vertex`.
    pub fn focus_on(&mut self, vertex: usize) {
        self.focus = self.ends(vertex);
        for end in self.ends(vertex) {
            self.from_focus[self.opposite[end]] = end;
        }
    }

    /// The end at the vertex in focus of its edge to `other`.
    #[inline]
    pub fn end_towards(&self, other: usize) -> Option<usize> {
        Some(self.from_focus[other]).filter(|end| self.focus.contains(end))
    }

    /// Whether some two of `vertices` are not adjacent.
    pub fn any_apart(&self, vertices: &[usize]) -> bool {
        (0..vertices.len()).any(|i| vertices[..i].iter().any(|&b| self.apart(vertices[i], b)))
    }
}
