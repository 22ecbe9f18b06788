//! Families of a vertex: parents, ancestors, anterior sets, districts and components.
//!
//! The terms are those of Richardson and Spirtes (2002). Each call is linear in the graph, and
//! gives its vertices in increasing order.

use fixedbitset::FixedBitSet;

use crate::path::shortest;
use crate::{Graph, GraphError, Mark, Neighbor, NotAncestral, Path};

impl Graph {
    /// The vertices `p` with `p --> vertex`.
    pub fn parents(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.related(vertex, Neighbor::is_parent)
    }

    /// The vertices `c` with `vertex --> c`.
    pub fn children(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.related(vertex, Neighbor::is_child)
    }

    /// The vertices `s` with `vertex <-> s`.
    pub fn spouses(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.related(vertex, Neighbor::is_spouse)
    }

    /// The vertices joined to `vertex` by any edge.
    pub fn adjacents(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.related(vertex, |_| true)
    }

    /// `vertices` and all that have a directed path to one of them.
    pub fn ancestors(&self, vertices: &[usize]) -> Vec<usize> {
        self.closure(vertices, Neighbor::is_parent).ones().collect()
    }

    /// `vertices` and all that have a directed path from one of them.
    pub fn descendants(&self, vertices: &[usize]) -> Vec<usize> {
        self.closure(vertices, Neighbor::is_child).ones().collect()
    }

    /// `vertices` and all that have a path of `---` and `-->` edges to one of them.
    pub fn anteriors(&self, vertices: &[usize]) -> Vec<usize> {
        self.anterior_set(vertices).ones().collect()
    }

    /// `vertices` and all that have a path of `<->` edges to one of them.
    pub fn district(&self, vertices: &[usize]) -> Vec<usize> {
        self.closure(vertices, Neighbor::is_spouse).ones().collect()
    }

    /// The connected components, whatever the marks, ordered by their first vertex.
    pub fn components(&self) -> Vec<Vec<usize>> {
        self.components_by(|_| true)
    }

    /// The components of the `<->` edges. A vertex with no spouse is a district alone.
    pub fn districts(&self) -> Vec<Vec<usize>> {
        self.components_by(Neighbor::is_spouse)
    }

    /// The components of the edges that pass `joins`, which must not depend on their direction.
    pub fn components_by(&self, joins: impl Fn(&Neighbor) -> bool) -> Vec<Vec<usize>> {
        let mut seen = FixedBitSet::with_capacity(self.len());
        let components = (0..self.len()).map(|start| self.spread(&[start], &joins, &mut seen));
        let mut components: Vec<_> = components.filter(|found| !found.is_empty()).collect();
        components.iter_mut().for_each(|component| component.sort_unstable());
        components
    }

    /// The vertices, each after its parents, those with no parent first.
    ///
    /// # Errors
    /// If there is a directed cycle; the error holds one.
    pub fn topological_order(&self) -> Result<Vec<usize>, NotAncestral> {
        let mut waiting: Vec<usize> = (0..self.len()).map(|v| self.parents(v).count()).collect();
        let mut order: Vec<usize> = (0..self.len()).filter(|&v| waiting[v] == 0).collect();
        let mut done = 0;
        while let Some(&vertex) = order.get(done) {
            done += 1;
            for child in self.children(vertex) {
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    order.push(child);
                }
            }
        }
        let Some(mut vertex) = waiting.iter().position(|&count| count > 0) else {
            return Ok(order);
        };
        // Every waiting vertex has a waiting parent, so climbing must end on a cycle.
        let mut seen = FixedBitSet::with_capacity(self.len());
        while !seen.put(vertex) {
            vertex = self.parents(vertex).find(|&parent| waiting[parent] > 0).unwrap_or(vertex);
        }
        let cycle = shortest(self, vertex, vertex, Neighbor::is_child).unwrap_or_default();
        Err(NotAncestral::DirectedCycle(Path::through(self, cycle)))
    }

    pub(crate) fn anterior_set(&self, vertices: &[usize]) -> FixedBitSet {
        self.closure(vertices, |step| step.far == Mark::Tail && step.near != Mark::Circle)
    }

    fn closure(&self, starts: &[usize], follows: impl Fn(&Neighbor) -> bool) -> FixedBitSet {
        let mut seen = FixedBitSet::with_capacity(self.len());
        self.spread(starts, follows, &mut seen);
        seen
    }

    /// The vertices that allowed steps reach from `starts` without meeting `seen`, which gains them.
    pub(crate) fn spread(
        &self,
        starts: &[usize],
        follows: impl Fn(&Neighbor) -> bool,
        seen: &mut FixedBitSet,
    ) -> Vec<usize> {
        let mut found: Vec<usize> = starts.iter().copied().filter(|&v| !seen.put(v)).collect();
        let mut done = 0;
        while let Some(&vertex) = found.get(done) {
            done += 1;
            found.extend(self.related(vertex, &follows).filter(|&other| !seen.put(other)));
        }
        found
    }

    /// One set for each role, after checking that the roles hold vertices and share none.
    pub(crate) fn disjoint_sets<const N: usize>(
        &self,
        roles: [(&'static str, &[usize]); N],
    ) -> Result<[FixedBitSet; N], GraphError> {
        let mut sets = roles.map(|_| FixedBitSet::with_capacity(self.len()));
        for (role, &(second, vertices)) in roles.iter().enumerate() {
            for &index in vertices {
                if index >= self.len() {
                    return Err(GraphError::NoSuchVertex { index, vertices: self.len() });
                }
                if let Some(other) = sets[..role].iter().position(|set| set[index]) {
                    let name = self.name(index).to_owned();
                    return Err(GraphError::TwoRoles { name, first: roles[other].0, second });
                }
                sets[role].insert(index);
            }
        }
        Ok(sets)
    }

    pub(crate) fn related(
        &self,
        vertex: usize,
        keeps: impl Fn(&Neighbor) -> bool,
    ) -> impl Iterator<Item = usize> {
        self.neighbors(vertex).iter().filter(move |other| keeps(other)).map(|other| other.vertex)
    }
}

/// The place of each vertex in `order`.
pub(crate) fn ranks(order: &[usize]) -> Vec<usize> {
    let mut rank = vec![0; order.len()];
    for (place, &vertex) in order.iter().enumerate() {
        rank[vertex] = place;
    }
    rank
}
