//! Tests of mag.
