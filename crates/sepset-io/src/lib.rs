//! Reads tables, covariance matrices and background knowledge for sepset.
//!
//! [`read`] keeps the rows, [`read_streaming`] keeps only their moments, and [`describe`] keeps
//! neither. All three understand a file in the same way, and say how in a [`DataSummary`]. Where a
//! file could mean two things they stop, and the error names the option that decides.

mod covariance;
mod error;
mod knowledge;
pub mod limits;
mod number;
mod options;
mod read;
mod rows;
mod source;
mod summary;
mod text;
mod write;

pub use error::{Place, Problem, ReadError};
pub use knowledge::{parse_knowledge, read_knowledge};
pub use options::{ColumnChooser, Decimal, Header, ReadOptions, Spellings};
pub use read::{Content, Data, describe, read, read_bytes, read_streaming, read_text};
pub use summary::{ColumnSummary, DataSummary, Level, Role};
pub use text::inert;
pub use write::write_csv;
