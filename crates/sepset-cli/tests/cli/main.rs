//! The binary, as a user runs it.

mod docs;
mod graph;
mod io;
mod mag;
mod robust;
mod run;
mod selection;
