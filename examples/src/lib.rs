//! Examples of using and extending sepset.
