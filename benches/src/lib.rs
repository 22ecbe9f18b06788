//! Benchmarks of sepset.
