//! Benchmarks of mag.

fn main() {}
