//! Text, SVG, HTML and table output for the results of sepset.
//!
//! The modules under [`text`] put a result into words and tables, as [`Section`]s. Those are then
//! written for a terminal, as a web page, or table by table as CSV or LaTeX.
//!
//! Without the default feature `analysis` the crate knows no results, and needs only `sepset-graph`:
//! it then has the drawings, the charts, the page and the text and LaTeX writers.

#[cfg(feature = "analysis")]
mod analysis;
pub mod charts;
mod document;
pub mod drawing;
pub mod html;
#[cfg(feature = "analysis")]
pub mod json;
pub mod number;
mod plain;
mod tables;
#[cfg(feature = "analysis")]
pub mod text;

#[cfg(feature = "analysis")]
pub use analysis::{Analysis, Difference, RowName, Run, SearchRecord};
pub use document::{Block, Cell, Grid, Section};
pub use plain::plain_text;
