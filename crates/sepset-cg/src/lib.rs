//! Conditional Gaussian interaction models for mixed discrete and continuous data.
