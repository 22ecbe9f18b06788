//! Scoring every graph of the class.

pub(crate) fn register(_registry: &mut sepset_core::Registry) {}
