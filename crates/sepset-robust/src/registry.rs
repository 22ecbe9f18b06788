//! The estimators by name.

use std::sync::Arc;

use sepset_core::{Error, Registry, Result, Settings};

use crate::{Classical, Detector, Mcd, Mrcd, Robust, Student};

/// Adds the estimators `robust`, `mcd`, `mrcd` and `student`.
pub fn register(registry: &mut Registry) {
    registry.estimators.add("robust", |settings| Ok(Arc::new(Robust::from(settings))));
    registry.estimators.add("mcd", |settings| Ok(Arc::new(Mcd::from(settings))));
    registry.estimators.add("mrcd", |settings| Ok(Arc::new(Mrcd::from(settings))));
    registry.estimators.add("student", |settings| Ok(Arc::new(Student::from(settings))));
}

/// The outlier detector of the estimator that the settings name.
///
/// # Errors
/// If that is neither `ml` nor one of this crate's.
pub fn detector(settings: &Settings) -> Result<Box<dyn Detector>> {
    Ok(match settings.estimator.as_str() {
        "robust" => Box::new(Robust::from(settings)),
        "mcd" => Box::new(Mcd::from(settings)),
        "mrcd" => Box::new(Mrcd::from(settings)),
        "student" => Box::new(Student::from(settings)),
        "ml" => Box::new(Classical),
        name => {
            let known = ["ml", "robust", "mcd", "mrcd", "student"].map(String::from).into();
            return Err(Error::NotRegistered { kind: "estimator", name: name.to_owned(), known });
        }
    })
}
