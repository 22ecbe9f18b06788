//! Timing the binary: beside its peers, and by itself on growing inputs.

mod inputs;
pub mod peers;
mod process;
pub mod scale;
