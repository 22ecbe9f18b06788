//! Fitting a whole graph, piece by piece.
//!
//! With pieces A and separators B, K = Σ_A K_A − Σ_B (S_B)⁻¹, each term padded with zeros.

use rayon::prelude::*;
use sepset_core::Status;
use sepset_graph::undirected::atoms;
use sepset_graph::{Graph, Mark};
use sepset_linalg::Matrix;

use crate::GgmError;
use crate::factor::SparseFactor;
use crate::newton::maximize;
use crate::pattern::Pattern;

/// The maximum likelihood estimate of an undirected Gaussian model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GaussianFit {
    /// K, which is exactly 0 off the graph.
    pub precision: Matrix,
    /// Σ = K⁻¹.
    pub covariance: Matrix,
    /// log det Σ. The log-likelihood of n rows is −n/2 · (log det Σ + p + p log 2π).
    pub log_det_covariance: f64,
    /// Converged, or out of iterations.
    pub status: Status,
}

/// Fits an undirected graph to a covariance matrix, which need not have full rank.
///
/// # Errors
/// If the sizes differ, an edge is not undirected, or the likelihood is unbounded.
pub fn fit(covariance: &Matrix, graph: &Graph) -> Result<GaussianFit, GgmError> {
    let size = graph.len();
    if (covariance.rows(), covariance.columns()) != (size, size) {
        return Err(GgmError::Shape(size));
    }
    if let Some(edge) = graph.edges().find(|edge| edge.at_to != Mark::Tail) {
        return Err(GgmError::NotUndirected(graph.named(edge).to_string()));
    }
    let scale: Vec<f64> = (0..size).map(|i| covariance[(i, i)].sqrt()).collect();
    let inverse_scale: Vec<f64> = scale.iter().map(|scale| scale.recip()).collect();
    let mut correlation = covariance.clone();
    rescale(&mut correlation, &inverse_scale);
    let no_mle = |vertices: &[usize]| {
        GgmError::NoMle(vertices.iter().map(|&vertex| graph.name(vertex).to_owned()).collect())
    };

    let terms = atoms(graph, None)
        .into_iter()
        .flat_map(|piece| [(1.0, piece.vertices), (-1.0, piece.separator)]);
    let terms: Vec<_> = terms.filter(|(_, vertices)| !vertices.is_empty()).collect();
    let solve = |(_, vertices): &(f64, Vec<usize>)| {
        let pattern = Pattern::new(graph, vertices);
        maximize(&pattern, &correlation, None).map(|solution| (pattern, solution))
    };
    let solutions: Vec<_> = terms.par_iter().map(solve).collect();
    let (mut precision, mut objective, mut status) =
        (Matrix::zeros(size, size), 0.0, Status::Converged);
    for ((sign, vertices), solution) in terms.iter().zip(solutions) {
        let (pattern, solution) = solution.ok_or_else(|| no_mle(vertices))?;
        pattern
            .vertex_pairs()
            .zip(solution.precision)
            .for_each(|(pair, entry)| precision[pair] += sign * entry);
        objective += sign * solution.objective;
        status = status.max(solution.status);
    }
    let everything: Vec<usize> = (0..size).collect();
    let mut covariance = invert_on(graph, &precision).ok_or_else(|| no_mle(&everything))?;
    rescale(&mut precision, &inverse_scale);
    rescale(&mut covariance, &scale);
    let log_det_covariance =
        2.0 * scale.iter().map(|scale| scale.ln()).sum::<f64>() - objective - size as f64;
    Ok(GaussianFit { precision, covariance, log_det_covariance, status })
}

fn rescale(matrix: &mut Matrix, scale: &[f64]) {
    for (i, row_scale) in scale.iter().enumerate() {
        matrix
            .row_mut(i)
            .iter_mut()
            .zip(scale)
            .for_each(|(entry, column_scale)| *entry *= row_scale * column_scale);
    }
}

/// The inverse of a matrix that is 0 off the graph, if it is positive definite.
pub(crate) fn invert_on(graph: &Graph, precision: &Matrix) -> Option<Matrix> {
    let pattern = Pattern::new(graph, &(0..graph.len()).collect::<Vec<_>>());
    let (mut factor, mut permuted) = (SparseFactor::new(&pattern), Matrix::default());
    factor.factor(
        &pattern,
        &pattern.vertex_pairs().map(|pair| precision[pair]).collect::<Vec<_>>(),
    )?;
    factor.invert(&mut permuted);
    let mut row_of = vec![0; graph.len()];
    pattern.vertices.iter().enumerate().for_each(|(row, &vertex)| row_of[vertex] = row);
    Some(permuted.select(&row_of, &row_of))
}
