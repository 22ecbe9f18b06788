//! The state of residual iterative conditional fitting (Drton and Richardson 2004).
//!
//! The model is ε = (I − B) X with Cov(ε) = Ω. With K = Ω⁻¹, the pseudo-variables are Z = K ε, and
//! row v of the tableau holds `[ K_v | Z_v as a combination of X | Cov(Z_v, X) ]`. Taking an equation
//! out of the system, or putting one in, is one step of Gaussian elimination on these rows, so Ω is
//! never inverted.

use sepset_linalg::{Matrix, axpy, dot};

/// Rows that are coupled more weakly than this to a pivot row are left as they are.
const NEGLIGIBLE: f64 = 1e-14;

/// The parameters that belong to one vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Equation {
    /// The parents, with their entries of B.
    pub parents: Vec<(usize, f64)>,
    /// The spouses, with their entries of Ω.
    pub spouses: Vec<(usize, f64)>,
    /// The diagonal entry of Ω.
    pub variance: f64,
}

/// The equations of the first variables of a covariance matrix.
pub(crate) struct Tableau<'a> {
    pub covariance: &'a Matrix,
    pub equations: Vec<Equation>,
    rows: Matrix,
    pivot: Vec<f64>,
    log_det: f64,
}

impl<'a> Tableau<'a> {
    /// The tableau of these equations; none if their Ω is not positive definite.
    pub fn new(covariance: &'a Matrix, equations: Vec<Equation>) -> Option<Self> {
        let (rows, pivot) = Default::default();
        let mut tableau = Self { covariance, equations, rows, pivot, log_det: 0.0 };
        tableau.rebuild().then_some(tableau)
    }

    /// Recomputes the rows from the equations, which clears rounding errors. False, with the rows
    /// spoiled, if Ω is not positive definite.
    pub fn rebuild(&mut self) -> bool {
        let size = self.equations.len();
        self.rows.reset(size, size + 2 * self.covariance.rows());
        self.log_det = 0.0;
        (0..size).all(|vertex| {
            let variance = self.equations[vertex].variance;
            let innovation = variance - self.explained_variance(vertex);
            let definite = innovation > 1e-13 * variance;
            if definite {
                self.enter(vertex, innovation);
            }
            definite
        })
    }

    /// An entry of K.
    #[inline]
    pub fn precision(&self, a: usize, b: usize) -> f64 {
        self.rows[(a, b)]
    }

    /// The covariances of Z_vertex with all of X.
    #[inline]
    pub fn with_variables(&self, vertex: usize) -> &[f64] {
        &self.rows.row(vertex)[self.equations.len() + self.covariance.rows()..]
    }

    /// The covariance of Z_vertex with ε_other.
    #[inline]
    pub fn with_error(&self, vertex: usize, other: usize) -> f64 {
        let row = self.with_variables(vertex);
        let parents = &self.equations[other].parents;
        parents.iter().fold(row[other], |sum, &(parent, slope)| sum - slope * row[parent])
    }

    /// The covariance of Z_a with Z_b.
    #[inline]
    pub fn with_pseudo(&self, a: usize, b: usize) -> f64 {
        let (a, b) = if self.equations[a].spouses.is_empty() { (b, a) } else { (a, b) };
        if self.equations[b].spouses.is_empty() {
            return self.precision(b, b) * self.with_error(a, b);
        }
        dot(&self.rows.row(b)[self.equations.len()..], self.with_variables(a))
    }

    /// log det Ω + tr(K Cov(ε)), which is −2ℓ/n up to a constant.
    pub fn cost(&self) -> f64 {
        self.log_det + (0..self.equations.len()).map(|v| self.with_error(v, v)).sum::<f64>()
    }

    /// Takes a vertex out, which leaves the tableau of the other equations.
    pub fn withdraw(&mut self, vertex: usize) {
        self.pivot.clear();
        self.pivot.extend_from_slice(self.rows.row(vertex));
        let precision = self.pivot[vertex];
        self.log_det += precision.ln();
        self.spread(vertex, -precision.recip());
        for other in 0..self.equations.len() {
            if self.pivot[other] != 0.0 {
                self.rows[(other, vertex)] = 0.0;
            }
        }
        self.rows.row_mut(vertex).fill(0.0);
    }

    /// Puts a vertex in, whose error has the variance `innovation` given the errors that are in.
    pub fn enter(&mut self, vertex: usize, innovation: f64) {
        self.equations[vertex].variance = innovation + self.explained_variance(vertex);
        let (size, equation) = (self.equations.len(), &self.equations[vertex]);
        self.pivot.clear();
        self.pivot.resize(self.rows.columns(), 0.0);
        self.pivot[vertex] = innovation.recip();
        let (weights, covariances) = self.pivot[size..].split_at_mut(self.covariance.rows());
        for &(variable, slope) in equation.parents.iter().chain(&[(vertex, -1.0)]) {
            weights[variable] = -slope / innovation;
            axpy(weights[variable], self.covariance.row(variable), covariances);
        }
        for &(spouse, covariance) in &equation.spouses {
            axpy(-covariance / innovation, self.rows.row(spouse), &mut self.pivot);
        }
        self.log_det += innovation.ln();
        self.spread(vertex, innovation);
        self.rows.row_mut(vertex).copy_from_slice(&self.pivot);
    }

    /// Copies the covariances in a vertex's equation to its spouses' equations, where they are due.
    pub fn link(&mut self, vertex: usize) {
        for at in 0..self.equations[vertex].spouses.len() {
            let (spouse, covariance) = self.equations[vertex].spouses[at];
            let theirs = &mut self.equations[spouse].spouses;
            match theirs.iter_mut().find(|entry| entry.0 == vertex) {
                Some(entry) => entry.1 = covariance,
                None => theirs.push((vertex, covariance)),
            }
        }
    }

    /// Removes every bidirected edge at a vertex.
    pub fn unlink(&mut self, vertex: usize) {
        while let Some((spouse, _)) = self.equations[vertex].spouses.pop() {
            self.equations[spouse].spouses.retain(|entry| entry.0 != vertex);
        }
    }

    /// Adds to each other row the pivot row times `factor` times their entry of K.
    fn spread(&mut self, vertex: usize, factor: f64) {
        for other in 0..self.equations.len() {
            let multiple = factor * self.pivot[other];
            if multiple.abs() > NEGLIGIBLE && other != vertex {
                axpy(multiple, &self.pivot, self.rows.row_mut(other));
            }
        }
    }

    /// The part of a withdrawn vertex's error variance that the errors in the tableau explain.
    fn explained_variance(&self, vertex: usize) -> f64 {
        let spouses = &self.equations[vertex].spouses;
        let with =
            |a| spouses.iter().map(|&(b, weight)| weight * self.precision(a, b)).sum::<f64>();
        spouses.iter().map(|&(a, weight)| weight * with(a)).sum()
    }
}
