//! Tests of ancestral models and of the searches over them.

mod fit;
mod inference;
mod model;
mod scorer;
mod search;
mod support;
