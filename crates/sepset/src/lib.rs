//! Finds which variables depend directly on which, and whether the answer survives bad data.
