//! The minimum covariance determinant, robust estimators for mixed data, and outlier reports.
//!
//! ```
//! use sepset_robust::{Matrix, Mcd};
//!
//! let mut data = Matrix::from_fn(60, 2, |i, j| ((i * (7 + 4 * j)) % 23) as f64);
//! data.row_mut(5).copy_from_slice(&[400.0, -300.0]);
//! let fit = Mcd::default().fit(&data)?;
//! assert!(fit.outliers.contains(&5) && fit.reweighted.covariance[(0, 0)] < 100.0);
//! # Ok::<(), sepset_robust::RobustError>(())
//! ```
//!
//! | Type | Use it for |
//! |---|---|
//! | [`Robust`] | any table: it loses nothing on clean data, and answers on ties and tiny cells |
//! | [`Mcd`] | the classical estimate, raw and reweighted, from a matrix or a table |
//! | [`Mrcd`] | as many variables as rows, or more |
//! | [`Student`] | heavy tails |
//!
//! Each is an [`Estimator`] of moments for a search, and a [`Detector`] of [`Outliers`]. On mixed
//! data a row is judged within its cell, the combination of its discrete values.

mod error;
mod mcd;
mod method;
mod mrcd;
mod numeric;
mod outliers;
mod registry;
mod robust;
mod search;
mod student;
mod suspect;
mod within;

pub use error::{Hyperplane, RobustError};
pub use mcd::{Estimate, Mcd, McdFactors, McdFit, McdSubset};
pub use mrcd::Mrcd;
pub use outliers::{Blame, Classical, Detector, Outliers, RowReport};
pub use registry::{detector, register};
pub use robust::Robust;
pub use sepset_core::{Column, Estimator, Moments, Scatter, SuspectCell, Table};
pub use sepset_linalg::Matrix;
pub use student::Student;
