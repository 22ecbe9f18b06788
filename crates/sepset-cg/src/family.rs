//! The classes of graphical CG models.

use sepset_core::{
    Constraints, Error, Family, Fit, FitOptions, Moments, Result, Scatter, Scorer, Test,
};
use sepset_graph::Graph;

use crate::data::Data;
use crate::engine::Space;
use crate::scorer::{CgScorer, GaussianScorer, require_decomposable};
use crate::structure::Structure;

/// Graphical interaction models for discrete and continuous variables, in which two variables
/// with no edge are independent given all the others.
///
/// With only discrete variables these are the graphical log-linear models, and with only continuous
/// ones the covariance selection models.
///
/// ```
/// use sepset_cg::Interaction;
/// use sepset_core::{Column, Family, FitOptions, Moments, Scatter, Table};
///
/// let table = Table::from_columns([
///     ("dose", Column::Discrete(["low", "low", "high", "high"].map(String::from).into())),
///     ("gain", Column::Continuous(vec![1.0, 2.0, 5.0, 7.0])),
/// ])?;
/// let moments = Moments::of(&table, Scatter::Pooled);
/// let graph = table.schema().empty_graph().completed();
/// let fit = Interaction::default().fit(&moments, &graph, FitOptions::default())?;
/// assert_eq!(fit.parameters(), 4.0);
/// # Ok::<(), sepset_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interaction {
    /// Keep to decomposable graphs, whose fits and tests all have closed forms. Default: off.
    pub decomposable: bool,
    /// Let the covariance depend on the cell, as the means do. Default: off.
    pub heterogeneous: bool,
}

impl Family for Interaction {
    fn name(&self) -> &str {
        if self.decomposable { "decomposable" } else { "undirected" }
    }

    fn scatter(&self) -> Scatter {
        if self.heterogeneous { Scatter::PerCell } else { Scatter::Pooled }
    }

    fn fit(&self, moments: &Moments, graph: &Graph, options: FitOptions) -> Result<Fit> {
        let (data, structure) =
            (Data::new(moments, self.heterogeneous)?, Structure::of(&moments.schema, graph)?);
        if self.decomposable {
            require_decomposable(&data, &structure)?;
        }
        crate::fit::graphical(&data, &structure, options)
    }

    fn scorer<'a>(
        &self,
        moments: &'a Moments,
        constraints: &'a Constraints,
        start: &Graph,
    ) -> Result<Box<dyn Scorer + 'a>> {
        if !self.decomposable && moments.schema.discrete().is_empty() {
            return Ok(Box::new(GaussianScorer::new(
                moments,
                sepset_ggm::scorer(moments, constraints, start)?,
            )));
        }
        let data = Data::new(moments, self.heterogeneous)?;
        Ok(Box::new(CgScorer::open(data, constraints, self.decomposable, start)?))
    }

    fn smallest_graph(&self, moments: &Moments, constraints: &Constraints) -> Result<Graph> {
        let (schema, mut structure) = (&*moments.schema, Structure::empty(&moments.schema));
        constraints
            .required_edges()
            .iter()
            .for_each(|edge| structure.complete(&[edge.from, edge.to]));
        if !self.decomposable || constraints.is_empty() {
            return Ok(structure.to_graph(schema));
        }
        for atom in
            structure.atoms(Space { schema, excluded: &[] }, &(0..schema.len()).collect::<Vec<_>>())
        {
            structure.complete(&atom.variables);
        }
        // Of the chords, first the forbidden ones go, and then all that can.
        let spare = |structure: &Structure| {
            let free = |&(a, b): &(usize, usize)| {
                !constraints.requires(a, b) && structure.complete_common(a, b).is_some()
            };
            structure.edges().filter(free).min_by_key(|&(a, b)| constraints.allows_adjacency(a, b))
        };
        while let Some((a, b)) = spare(&structure) {
            structure.toggle(a, b);
        }
        if let Some((a, b)) = structure.edges().find(|&(a, b)| !constraints.allows_adjacency(a, b))
        {
            let (a, b) = (schema.name(a), schema.name(b));
            return Err(Error::Contradiction(format!(
                "making the required edges decomposable needs the forbidden edge {a} --- {b}; \
                 give a start graph, or use the class `undirected`"
            )));
        }
        Ok(structure.to_graph(schema))
    }

    fn largest_graph(&self, moments: &Moments, constraints: &Constraints) -> Result<Graph> {
        let schema = &*moments.schema;
        if constraints.is_empty() {
            return Ok(schema.empty_graph().completed());
        }
        let mut structure = Structure::of(schema, &self.smallest_graph(moments, constraints)?)?;
        // With forbidden edges, the decomposable class may have several maximal graphs; this is one.
        loop {
            let mut grown = false;
            for (a, b) in (0..schema.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
                if !structure.adjacent(a, b)
                    && constraints.allows_adjacency(a, b)
                    && (!self.decomposable
                        || structure
                            .local_separator(Space { schema, excluded: &[] }, a, b)
                            .is_some())
                {
                    structure.toggle(a, b);
                    grown = true;
                }
            }
            if !grown {
                return Ok(structure.to_graph(schema));
            }
        }
    }
}

/// Tests the homogeneous model of a graph within the heterogeneous one: whether the covariance of
/// the continuous variables is the same in every cell.
///
/// # Errors
/// If the moments lack each cell's scatter, the graph is not undirected, or the heterogeneous
/// model has no MLE.
pub fn test_homogeneity(moments: &Moments, graph: &Graph) -> Result<Test> {
    crate::fit::homogeneity(&Data::new(moments, true)?, &Structure::of(&moments.schema, graph)?)
}
