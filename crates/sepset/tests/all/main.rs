//! The crates together.

mod cg;
mod graph;
mod io;
mod mag;
mod robust;
mod search;
