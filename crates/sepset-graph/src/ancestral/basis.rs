//! A basis of the independences that a MAG implies.
//!
//! For `x` before `y` and not adjacent to it, `x ⊥ y` given the Markov blanket of `y` among the
//! vertices anterior to the two: its district there, with that district's parents. By composition
//! and weak union these give the pairwise Markov property, and so the global one (Sadeghi and
//! Lauritzen 2014), with far smaller sets than the whole anterior set.

use fixedbitset::FixedBitSet;

use super::Mag;
use super::ancestry::Ancestry;
use crate::Neighbor;
use crate::relations::ranks;

/// The statement `x ⊥ y | given`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Independence {
    /// The vertex of lower index.
    pub x: usize,
    /// The vertex of higher index.
    pub y: usize,
    /// The conditioning set, in increasing order.
    pub given: Vec<usize>,
}

impl Mag {
    /// One independence for each missing edge, ordered by pair.
    ///
    /// A regular Gaussian distribution that has these has all that the graph implies. In a DAG the
    /// conditioning set is the parents of the later vertex.
    ///
    /// ```
    /// use sepset_graph::{Independence, Mag};
    ///
    /// let chain = Mag::new("a -> b -> c".parse()?)?;
    /// assert!(chain.independences().eq([Independence { x: 0, y: 2, given: vec![1] }]));
    /// # Ok::<(), sepset_graph::GraphError>(())
    /// ```
    pub fn independences(&self) -> impl Iterator<Item = Independence> + '_ {
        let rank = ranks(self.order());
        let with_spouse = (0..self.len()).filter(|&v| self.spouses(v).next().is_some()).collect();
        let ancestry = Ancestry::new(self, self.order(), with_spouse);
        let mut seen = FixedBitSet::with_capacity(self.len());
        let pairs = (0..self.len()).flat_map(|x| (x + 1..self.len()).map(move |y| (x, y)));
        pairs.filter(|&(x, y)| !self.adjacent(x, y)).map(move |(x, y)| {
            let later = if rank[x] > rank[y] { x } else { y };
            let is_anterior = |v: usize| ancestry.holds(v, x) || ancestry.holds(v, y);
            let within = |step: &Neighbor| step.is_spouse() && is_anterior(step.vertex);
            let district = self.spread(&[later], within, &mut seen);
            let mut given = district[1..].to_vec();
            for &member in &district {
                let points_here = |step: &Neighbor| step.is_parent() || step.is_undirected();
                given.extend(self.related(member, points_here).filter(|&v| !seen.put(v)));
            }
            given.iter().chain([&later]).for_each(|&vertex| seen.remove(vertex));
            given.sort_unstable();
            Independence { x, y, given }
        })
    }
}
