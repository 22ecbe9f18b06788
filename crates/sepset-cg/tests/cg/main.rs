//! CG models against brute force on the full table, and against published results.

mod brute_force;
mod cases;
mod degrees_of_freedom;
mod fits;
mod formulas;
mod models;
mod moves;
mod small_samples;
mod standard_errors;
mod wide;
