//! Standard errors come by the delta method from I⁻¹MI⁻¹/n, where I is the Fisher information and
//! M is the same with its parts for counts, means and scatter multiplied by their calibration factors.

use sepset_core::Calibration;
use sepset_linalg::{Cholesky, Matrix, dot};

use crate::engine::Basis;
use crate::model::{CgModel, Compiled};

/// The derivatives of a quantity in some of the terms' values.
pub(super) type Gradient = Vec<(usize, f64)>;

pub(super) struct Uncertainty {
    basis: Basis,
    information: Cholesky,
    /// None under maximum likelihood, where it is the information.
    middle: Option<Matrix>,
}

impl Uncertainty {
    pub fn new(
        model: &CgModel,
        Compiled { layout, state }: &Compiled,
        calibration: Calibration,
    ) -> Option<Self> {
        let mut shares = vec![0.0; model.potential.values.len()];
        state.subtract_expected(layout, &mut shares);
        shares.iter_mut().for_each(|share| *share = -*share);
        let basis = Basis::new(layout, &model.potential.terms, &shares)?;
        let mut information = Cholesky::with_tolerance(1e-14);
        information.factor(&state.information(layout, &basis, Calibration::EXACT.factors)).ok()?;
        let middle = (calibration != Calibration::EXACT)
            .then(|| state.information(layout, &basis, calibration.factors));
        Some(Self { basis, information, middle })
    }

    /// The variance of a quantity estimated from one observation.
    pub fn variance(&self, gradient: &Gradient) -> f64 {
        let mut vector = vec![0.0; self.basis.parameters.len()];
        gradient
            .iter()
            .for_each(|&(parameter, slope)| self.basis.add(&mut vector, parameter, slope));
        self.information.whiten(&mut vector);
        let Some(middle) = &self.middle else { return dot(&vector, &vector) };
        self.information.back_substitute(&mut vector);
        dot(&vector, &middle.times_vector(&vector))
    }
}
