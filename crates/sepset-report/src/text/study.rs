//! Contamination studies.
