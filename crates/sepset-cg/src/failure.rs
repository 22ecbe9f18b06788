//! Why a model cannot be fitted, in a form that can be cached.

use std::sync::Arc;

use sepset_core::{Error, Schema, Status};

/// The most cells that the tables of one fit may hold together.
pub const CELL_LIMIT: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub status: Status,
    reason: Arc<str>,
}

pub(crate) type Fallible<T> = Result<T, Failure>;

impl Failure {
    pub fn new(status: Status, reason: String) -> Self {
        Self { status, reason: reason.into() }
    }

    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub fn too_large(schema: &Schema, variables: &[usize]) -> Self {
        let reason = format!(
            "the model is too large: it needs the joint table of {}, and the limit is \
             {CELL_LIMIT} cells in all; remove edges among these variables, or merge levels",
            listed(schema, variables)
        );
        Self::new(Status::TooLarge, reason)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let reason = failure.reason.to_string();
        match failure.status {
            Status::TooLarge => Self::TooLarge(reason),
            Status::NoMle => Self::NoMle(reason),
            _ => Self::plugin(crate::CgError::NotConverged(reason)),
        }
    }
}

/// The names of some variables, cut short if they are many.
pub(crate) fn listed(schema: &Schema, variables: &[usize]) -> String {
    const SHOWN: usize = 8;
    let names =
        variables.iter().take(SHOWN).map(|&variable| format!("`{}`", schema.name(variable)));
    let names = names.collect::<Vec<_>>().join(", ");
    match variables.len().saturating_sub(SHOWN) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
