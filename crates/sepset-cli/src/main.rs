//! The sepset binary.
fn main() {}
