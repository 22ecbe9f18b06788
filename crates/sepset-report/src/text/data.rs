//! How a file was understood.

use sepset_io::DataSummary;

use crate::Section;

/// The section that opens every report on a data file.
pub fn section(summary: &DataSummary) -> Section {
    Section::new("Data").paragraph(format!("{summary:?}"))
}
