//! The PAG under construction. Each edge is two *ends*, and the rules turn circles into the MAG's marks.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::{Edge, Graph, Mark};

pub(super) struct Marks {
    /// Where each vertex's ends start. They are ordered by the vertex opposite.
    starts: Vec<usize>,
    opposite: Vec<usize>,
    twin: Vec<usize>,
    in_mag: Vec<Mark>,
    in_pag: Vec<Mark>,
    /// The neighbours of each vertex that has so many that bits take less room than a list.
    rows: Vec<Option<FixedBitSet>>,
    /// For each vertex, the vertices whose edge has an arrowhead here in the PAG.
    pointing_at: Vec<Vec<usize>>,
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
        let row = |vertex| {
            (mag.neighbors(vertex).len() * 256 >= mag.len())
                .then(|| mag.adjacents(vertex).chain([vertex]).collect())
        };
        Self {
            rows: (0..mag.len()).map(row).collect(),
            pointing_at: vec![Vec::new(); mag.len()],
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
        let was_circle = std::mem::replace(&mut self.in_pag[end], self.in_mag[end]) == Mark::Circle;
        if was_circle && self.in_mag[end] == Mark::Arrow {
            let vertex = self.vertex(end);
            self.pointing_at[vertex].push(self.opposite[end]);
        }
        was_circle
    }

    /// The vertices `α` with `α *-> vertex` in the PAG.
    pub fn pointing_at(&self, vertex: usize) -> &[usize] {
        &self.pointing_at[vertex]
    }

    /// Whether `a` and `b` are two vertices that are not adjacent.
    #[inline]
    pub fn apart(&self, a: usize, b: usize) -> bool {
        match &self.rows[a] {
            Some(row) => !row.contains(b),
            None => a != b && self.opposite[self.ends(a)].binary_search(&b).is_err(),
        }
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

    /// The triangles on an edge at the vertex in focus, as the two ends that lead to the third
    /// vertex: the one from this edge's other vertex, and the one from the focus.
    pub fn triangles(&self, end: usize) -> impl Iterator<Item = (usize, usize)> {
        let theirs = self.ends(self.to(end));
        // Beside a hub it is cheaper to look up our few neighbours than to pass over all of its.
        let is_hub = theirs.len() > 16 * self.focus.len();
        let (scanned, sought) =
            if is_hub { (0..0, self.focus.clone()) } else { (theirs.clone(), 0..0) };
        let sought = sought.filter_map(move |ours| {
            let place = self.opposite[theirs.clone()].binary_search(&self.to(ours)).ok()?;
            Some((theirs.start + place, ours))
        });
        scanned
            .filter_map(|theirs| Some((theirs, self.end_towards(self.to(theirs))?)))
            .chain(sought)
    }

    /// Whether some two of `vertices` are not adjacent.
    pub fn any_apart(&self, vertices: &[usize]) -> bool {
        (0..vertices.len()).any(|i| vertices[..i].iter().any(|&b| self.apart(vertices[i], b)))
    }
}
