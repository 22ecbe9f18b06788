//! The shared types against their definitions.

mod distribution;
mod knowledge;
mod moments;
