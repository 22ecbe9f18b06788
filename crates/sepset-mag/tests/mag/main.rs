//! Tests of ancestral models.
