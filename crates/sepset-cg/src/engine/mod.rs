//! From canonical parameters to moments, without the full table.
//!
//! The continuous variables fall into connected blocks. Integrating one out leaves a factor on the
//! discrete variables next to it, and a junction tree over those factors and the terms of g gives
//! the cell probabilities.

mod information;
mod layout;
mod state;
mod tree;

pub(crate) use information::Basis;
pub(crate) use layout::{Block, Layout, Placed};
pub(crate) use state::{Gaussians, State};
pub(crate) use tree::{Space, Tree, scale_by};
