//! The factors of the likelihood: one for each connected set of undirected edges, and one for each
//! district (connected set of bidirected edges) given its parents.

use sepset_core::Status;
use sepset_graph::{Edge, Graph, Mark, Neighbor};
use sepset_linalg::{Cholesky, Matrix};

use super::district::{self, Maximizer, Mode};
use super::icf::SINGULAR;
use super::tableau::Equation;

/// All that one factor of the likelihood depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Component {
    /// Its vertices, ascending.
    pub members: Vec<usize>,
    /// Its symmetric edges and the directed edges into it, each written towards a member.
    pub edges: Vec<Edge>,
}

/// Whether an edge is undirected or bidirected.
fn is_symmetric(neighbor: &Neighbor) -> bool {
    neighbor.near == neighbor.far
}

impl Component {
    /// The component of a vertex, in the graph whose edges `neighbors` lists.
    pub fn of<'a>(vertex: usize, neighbors: impl Fn(usize) -> &'a [Neighbor]) -> Self {
        let (mut members, mut pending) = (vec![vertex], vec![vertex]);
        while let Some(member) = pending.pop() {
            for other in neighbors(member).iter().filter(|other| is_symmetric(other)) {
                if let Err(at) = members.binary_search(&other.vertex) {
                    members.insert(at, other.vertex);
                    pending.push(other.vertex);
                }
            }
        }
        let mut edges = Vec::new();
        for &member in &members {
            let own = |other: &&Neighbor| is_symmetric(other) || other.near == Mark::Arrow;
            let edge = |other: &Neighbor| Edge::new(other.vertex, member, other.far, other.near);
            edges.extend(neighbors(member).iter().filter(own).map(edge));
        }
        Self { members, edges }
    }

    /// The components of an ancestral graph.
    pub fn all(graph: &Graph) -> Vec<Self> {
        let (mut seen, mut components) = (vec![false; graph.len()], Vec::new());
        for vertex in 0..graph.len() {
            if !seen[vertex] {
                let component = Self::of(vertex, |vertex| graph.neighbors(vertex));
                component.members.iter().for_each(|&member| seen[member] = true);
                components.push(component);
            }
        }
        components
    }

    /// Whether its edges are undirected.
    pub fn is_undirected(&self) -> bool {
        self.edges.first().is_some_and(|edge| edge.at_to == Mark::Tail)
    }

    /// The members, then their other parents.
    pub fn variables(&self) -> Vec<usize> {
        let sources = self.edges.iter().map(|edge| edge.from);
        let mut outside: Vec<usize> =
            sources.filter(|from| self.members.binary_search(from).is_err()).collect();
        outside.sort_unstable();
        outside.dedup();
        [self.members.as_slice(), &outside].concat()
    }

    /// Maximises this factor; none if it is unbounded. The equations are on the positions in
    /// [`variables`](Self::variables). Those of an undirected component hold Λ in place of Ω.
    pub fn fit(&self, correlation: &Matrix, maximizer: Maximizer, restarts: usize) -> Option<Mode> {
        if self.members.len() == 1 {
            return self.regress(correlation);
        }
        let variables = self.variables();
        let (local, blank) = (correlation.select(&variables, &variables), self.blank(&variables));
        if self.is_undirected() {
            return select_covariance(&local, blank);
        }
        district::fit(&local, blank, maximizer, restarts)
    }

    fn regress(&self, correlation: &Matrix) -> Option<Mode> {
        let count = self.edges.len();
        let variable = |i: usize| self.edges.get(i).map_or(self.members[0], |edge| edge.from);
        let mut factor = Cholesky::with_tolerance(SINGULAR);
        factor.factor_fn(count + 1, |i, j| correlation[(variable(i), variable(j))]).ok()?;
        let mut slopes = factor.row(count).to_vec();
        let variance = slopes.pop()?.powi(2);
        factor.truncate(count);
        factor.back_substitute(&mut slopes);
        let parents = (1..).zip(slopes).collect();
        Some(Mode {
            equations: vec![Equation { parents, spouses: Vec::new(), variance }],
            cost: variance.ln() + 1.0,
            status: Status::Converged,
            has_rival: false,
        })
    }

    /// The members' equations, with B = 0 and Ω = I.
    fn blank(&self, variables: &[usize]) -> Vec<Equation> {
        let (members, outside) = variables.split_at(self.members.len());
        let position = |vertex: usize| {
            let elsewhere = |_| members.len() + outside.partition_point(|&other| other < vertex);
            members.binary_search(&vertex).unwrap_or_else(elsewhere)
        };
        let mut equations = vec![Equation { variance: 1.0, ..Equation::default() }; members.len()];
        for edge in &self.edges {
            let Equation { parents, spouses, .. } = &mut equations[position(edge.to)];
            let terms = if edge.at_from == edge.at_to { spouses } else { parents };
            terms.push((position(edge.from), 0.0));
        }
        equations
    }
}

fn select_covariance(correlation: &Matrix, mut equations: Vec<Equation>) -> Option<Mode> {
    let mut graph = Graph::new((0..equations.len()).map(|vertex| vertex.to_string())).ok()?;
    for (vertex, equation) in equations.iter().enumerate() {
        equation.spouses.iter().for_each(|term| graph.set_edge(Edge::undirected(vertex, term.0)));
    }
    let fit =
        sepset_ggm::fit(correlation, &graph).ok().filter(|fit| fit.status != Status::NoMle)?;
    for (vertex, equation) in equations.iter_mut().enumerate() {
        equation.variance = fit.precision[(vertex, vertex)];
        equation.spouses.iter_mut().for_each(|term| term.1 = fit.precision[(vertex, term.0)]);
    }
    let cost = fit.log_det_covariance + equations.len() as f64;
    Some(Mode { equations, cost, status: fit.status, has_rival: false })
}
