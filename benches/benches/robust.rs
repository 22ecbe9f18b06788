//! Benchmarks of robust.

fn main() {}
