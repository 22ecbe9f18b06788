//! The crates together.

mod cg;
mod drawing;
mod exhaustive;
mod robust;
mod search;
mod sensitivity;
