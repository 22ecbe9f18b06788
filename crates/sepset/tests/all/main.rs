//! The crates together.

mod cg;
mod graph;
mod mag;
mod robust;
mod search;
mod sensitivity;
