//! The rows and cells on which edges rest.
