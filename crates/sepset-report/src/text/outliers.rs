//! Outlying rows and cells.
