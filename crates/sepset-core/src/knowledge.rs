//! Background knowledge: what the user knows about the graph before seeing the data.

use rustc_hash::FxHashMap;
use sepset_graph::{Edge, Graph, Mark};
use wildmatch::WildMatchPattern;

use crate::{Error, Result, Schema};

/// One thing that the user knows, about variables given by name. In a name that no variable has,
/// `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// These variables are in this tier. No directed edge points from a later tier to an earlier one.
    Tier(u32, Vec<String>),
    /// There is no edge from the first to the second; `<->` and the reverse edge are still allowed.
    ForbidDirected(String, String),
    /// There is an edge from the first to the second. In an undirected model they are adjacent.
    RequireDirected(String, String),
    /// No edge of any kind joins the two.
    ForbidAdjacent(String, String),
    /// Some edge joins the two.
    RequireAdjacent(String, String),
}

/// Statements, each with the line on which it was made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Knowledge {
    /// The line numbers and statements.
    pub statements: Vec<(usize, Statement)>,
}

/// Knowledge resolved to vertices. Each entry keeps its line, for messages.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    tiers: FxHashMap<usize, (u32, usize)>,
    forbidden_arrows: FxHashMap<(usize, usize), usize>,
    required_arrows: FxHashMap<(usize, usize), usize>,
    forbidden_pairs: FxHashMap<(usize, usize), usize>,
    required_pairs: FxHashMap<(usize, usize), usize>,
}

impl Knowledge {
    /// The most pairs of variables that the statements may be about.
    pub const MOST_PAIRS: usize = 2_000_000;

    /// Resolves the names, and checks that some graph can satisfy the statements.
    ///
    /// # Errors
    /// If a name is unknown, or statements contradict each other; the error names their lines.
    pub fn resolve(&self, schema: &Schema) -> Result<Constraints> {
        let (mut known, mut pairs) = (Constraints::default(), 0);
        for &(line, ref statement) in &self.statements {
            let (a, b) = match statement {
                Statement::Tier(tier, names) => {
                    known.place(schema, names, *tier, line)?;
                    continue;
                }
                Statement::ForbidDirected(a, b)
                | Statement::RequireDirected(a, b)
                | Statement::ForbidAdjacent(a, b)
                | Statement::RequireAdjacent(a, b) => (a, b),
            };
            if a == b && !a.contains('*') {
                return Err(Error::Contradiction(format!("line {line} joins `{a}` to itself")));
            }
            let (causes, effects) = (matching(schema, a)?, matching(schema, b)?);
            pairs += causes.len() * effects.len();
            if pairs > Self::MOST_PAIRS {
                return Err(Error::TooLarge(format!(
                    "with line {line}, the knowledge is about more than {} pairs; use tiers",
                    Self::MOST_PAIRS
                )));
            }
            let all = causes.iter().flat_map(|&a| effects.iter().map(move |&b| (a, b)));
            for ends in all.filter(|(a, b)| a != b) {
                match statement {
                    Statement::ForbidDirected(..) => known.forbidden_arrows.insert(ends, line),
                    Statement::ForbidAdjacent(..) => {
                        known.forbidden_pairs.insert(sorted(ends), line)
                    }
                    _ => known.required_pairs.insert(sorted(ends), line),
                };
                if matches!(statement, Statement::RequireDirected(..)) {
                    known.required_arrows.insert(ends, line);
                }
            }
        }
        known.check(schema)?;
        Ok(known)
    }
}

/// The variable with this name, or else those that it matches as a pattern.
fn matching(schema: &Schema, name: &str) -> Result<Vec<usize>> {
    schema.variable(name).map(|variable| vec![variable]).or_else(|unknown| {
        let pattern = WildMatchPattern::<'*', '\0'>::new(name);
        let found: Vec<usize> =
            (0..schema.len()).filter(|&variable| pattern.matches(schema.name(variable))).collect();
        if found.is_empty() { Err(unknown.into()) } else { Ok(found) }
    })
}

fn sorted((a, b): (usize, usize)) -> (usize, usize) {
    (a.min(b), a.max(b))
}

impl Constraints {
    /// Whether nothing is known.
    pub fn is_empty(&self) -> bool {
        self.tiers.is_empty()
            && self.forbidden_arrows.is_empty()
            && self.forbidden_pairs.is_empty()
            && self.required_pairs.is_empty()
    }

    /// The tier of a vertex.
    pub fn tier(&self, vertex: usize) -> Option<u32> {
        self.tiers.get(&vertex).map(|&(tier, _)| tier)
    }

    /// Whether an edge may be in the graph. In an undirected model, where direction means nothing,
    /// ask [`allows_adjacency`](Self::allows_adjacency).
    #[inline]
    pub fn allows(&self, edge: Edge) -> bool {
        self.is_empty() || self.line_against(edge.canonical()).is_none()
    }

    /// Whether two vertices may be joined in an undirected model: not if their adjacency is
    /// forbidden, or the edge in both directions.
    #[inline]
    pub fn allows_adjacency(&self, a: usize, b: usize) -> bool {
        let forbidden = |from, to| self.forbidden_arrows.contains_key(&(from, to));
        !(self.forbidden_pairs.contains_key(&sorted((a, b))) || forbidden(a, b) && forbidden(b, a))
    }

    /// Whether two vertices must be joined.
    #[inline]
    pub fn requires(&self, a: usize, b: usize) -> bool {
        self.required_pairs.contains_key(&sorted((a, b)))
    }

    /// The required edges, sorted: directed where the direction is required, else undirected.
    pub fn required_edges(&self) -> Vec<Edge> {
        let edge = |&(a, b): &(usize, usize)| {
            let arrow =
                [(a, b), (b, a)].into_iter().find(|ends| self.required_arrows.contains_key(ends));
            arrow.map_or(Edge::undirected(a, b), |(from, to)| Edge::directed(from, to))
        };
        let mut edges: Vec<Edge> = self.required_pairs.keys().map(edge).collect();
        edges.sort_unstable();
        edges
    }

    /// Checks a start graph.
    ///
    /// # Errors
    /// If it has a forbidden edge or lacks a required one.
    pub fn check_graph(&self, graph: &Graph) -> Result<()> {
        let undirected = graph.is_undirected();
        let forbidden = |edge: &Edge| {
            if undirected {
                !self.allows_adjacency(edge.from, edge.to)
            } else {
                !self.allows(*edge)
            }
        };
        let fault = if let Some(edge) = graph.edges().find(forbidden) {
            format!("has the forbidden edge {}", graph.named(edge))
        } else if let Some(edge) =
            self.required_edges().into_iter().find(|edge| !graph.adjacent(edge.from, edge.to))
        {
            format!("lacks the required edge {}", graph.named(edge))
        } else {
            return Ok(());
        };
        Err(Error::Contradiction(format!("the start graph {fault}")))
    }

    fn place(&mut self, schema: &Schema, names: &[String], tier: u32, line: usize) -> Result<()> {
        for name in names {
            for variable in matching(schema, name)? {
                let earlier = self.tiers.insert(variable, (tier, line));
                if let Some((_, other)) = earlier.filter(|earlier| earlier.0 != tier) {
                    return Err(Error::Contradiction(format!(
                        "lines {other} and {line} put `{}` in two tiers",
                        schema.name(variable)
                    )));
                }
            }
        }
        Ok(())
    }

    /// The line of a statement that rules out an edge in canonical form.
    fn line_against(&self, edge: Edge) -> Option<usize> {
        let (ends, reverse) = ((edge.from, edge.to), (edge.to, edge.from));
        let against = self.forbidden_pairs.get(&edge.pair()).or(self.required_arrows.get(&reverse));
        if (edge.at_from, edge.at_to) != (Mark::Tail, Mark::Arrow) {
            return against.or(self.required_arrows.get(&ends)).copied();
        }
        let backwards = match (self.tiers.get(&edge.from), self.tiers.get(&edge.to)) {
            (Some((late, line)), Some((early, _))) if late > early => Some(line),
            _ => None,
        };
        against.or(self.forbidden_arrows.get(&ends)).or(backwards).copied()
    }

    fn check(&self, schema: &Schema) -> Result<()> {
        let required = self.required_edges();
        let mut children = vec![Vec::new(); schema.len()];
        for &edge in &required {
            let (line, against) = match self.required_arrows.get(&(edge.from, edge.to)) {
                Some(&line) => {
                    children[edge.from].push((edge.to, line));
                    (line, self.line_against(edge))
                }
                None => (
                    self.required_pairs[&edge.pair()],
                    self.forbidden_pairs.get(&edge.pair()).copied(),
                ),
            };
            if let Some(other) = against {
                let edge = schema.empty_graph().named(edge);
                return Err(Error::Contradiction(format!(
                    "line {line} requires {edge}, which line {other} rules out; remove one"
                )));
            }
        }
        required_cycle(&children).map_or(Ok(()), |lines| {
            let lines: Vec<String> = lines.iter().map(usize::to_string).collect();
            Err(Error::Contradiction(format!(
                "lines {} require a directed cycle; remove one",
                lines.join(", ")
            )))
        })
    }
}

/// The lines of the edges of a directed cycle, by depth-first search.
fn required_cycle(children: &[Vec<(usize, usize)>]) -> Option<Vec<usize>> {
    let mut next_child = vec![0; children.len()];
    for root in 0..children.len() {
        let mut path = vec![(root, 0)];
        while let Some(&(vertex, _)) = path.last() {
            let Some(&(child, line)) = children[vertex].get(next_child[vertex]) else {
                path.pop();
                continue;
            };
            next_child[vertex] += 1;
            if let Some(at) = path.iter().position(|&(on_path, _)| on_path == child) {
                return Some(path[at + 1..].iter().map(|&(_, line)| line).chain([line]).collect());
            }
            path.push((child, line));
        }
    }
    None
}
