//! The crates together.

mod cg;
mod io;
mod mag;
mod robust;
mod search;
