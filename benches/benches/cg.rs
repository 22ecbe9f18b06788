//! Benchmarks of cg.

fn main() {}
