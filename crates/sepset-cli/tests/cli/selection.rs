//! `select`, `fit` and `compare`.
