//! Tests of cg.
