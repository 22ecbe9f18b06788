//! The robust estimators against their definitions, by brute force and by simulation.

mod awkward;
mod calibration;
mod cells;
mod data;
mod invariance;
mod mcd;
mod mrcd;
mod outliers;
mod robust;
mod student;
