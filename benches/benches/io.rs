//! Benchmarks of io.

fn main() {}
