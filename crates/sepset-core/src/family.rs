//! The second seam: a class of models.

use rayon::prelude::*;
use sepset_graph::Graph;

use crate::{Change, Constraints, Fit, Moments, Move, Needs, Result, Scatter, Scorer};

/// The parts of a [`Fit`] that are computed only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FitOptions {
    /// List the parameters.
    pub coefficients: bool,
    /// List them with their standard errors.
    pub standard_errors: bool,
    /// Give residual correlations and test the implied independences.
    pub diagnostics: bool,
}

/// A class of models, indexed by graphs.
///
/// The moments given to it have passed [`Moments::check`], and graphs are on their variables.
pub trait Family: Send + Sync {
    /// The name of the class, as shown in reports.
    fn name(&self) -> &str;

    /// The second moments that it needs from an estimator.
    fn scatter(&self) -> Scatter {
        Scatter::Pooled
    }

    /// Fits the model of a graph.
    ///
    /// # Errors
    /// If the graph or the variables are not of this class, or the model has no MLE.
    fn fit(&self, moments: &Moments, graph: &Graph, options: FitOptions) -> Result<Fit>;

    /// Opens a scorer at `start`, whose moves keep to the class and to the constraints.
    ///
    /// # Errors
    /// As [`Scorer::reset`], and if the variables are not of this class.
    fn scorer<'a>(
        &self,
        moments: &'a Moments,
        constraints: &'a Constraints,
        start: &Graph,
    ) -> Result<Box<dyn Scorer + 'a>>;

    /// The smallest graph of the class that has the required edges.
    ///
    /// # Errors
    /// If there is none.
    fn smallest_graph(&self, moments: &Moments, constraints: &Constraints) -> Result<Graph>;

    /// The graph from which a backward search starts when it is given none.
    ///
    /// # Errors
    /// If the class has no single largest graph, so that the user must give one.
    fn largest_graph(&self, moments: &Moments, constraints: &Constraints) -> Result<Graph>;

    /// The marks that all graphs with the same model share, if several graphs can have one model.
    fn equivalence_class(&self, _graph: &Graph) -> Option<Graph> {
        None
    }

    /// What deleting each of [`Graph::edges`] alone would do; none where that cannot be fitted.
    ///
    /// # Errors
    /// As [`scorer`](Self::scorer).
    fn test_edges(
        &self,
        moments: &Moments,
        graph: &Graph,
        needs: Needs,
    ) -> Result<Vec<Option<Change>>> {
        let unconstrained = Constraints::default();
        let scorer = self.scorer(moments, &unconstrained, graph)?;
        let deletions: Vec<Move> =
            graph.edges().map(|edge| Move::delete(edge.from, edge.to)).collect();
        Ok(deletions.par_iter().map(|deletion| scorer.evaluate(deletion, needs).ok()).collect())
    }
}
