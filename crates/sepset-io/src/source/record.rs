//! One row of a file, before its fields are understood.

use crate::text;

/// The fields of one row, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// The values of fields that came as numbers and have no text; not a number for the others.
    numbers: Vec<f64>,
    /// The line on which it starts; 0 in a format that has no lines.
    pub line: usize,
    /// Whether empty fields at its end may have been left off, as in a sheet.
    pub open_ended: bool,
}

impl Record {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
        self.numbers.clear();
    }

    #[cfg(feature = "parquet")]
    pub fn push_number(&mut self, number: f64) {
        self.numbers.resize(self.len(), f64::NAN);
        self.numbers.push(number);
        self.push(b"");
    }

    #[inline]
    pub fn number(&self, index: usize) -> Option<f64> {
        self.numbers.get(index).copied().filter(|number| !number.is_nan())
    }

    pub fn push(&mut self, field: &[u8]) {
        self.bytes.extend_from_slice(field);
        self.ends.push(self.bytes.len());
    }

    #[cfg(any(feature = "xlsx", feature = "parquet"))]
    pub fn push_display(&mut self, value: impl std::fmt::Display) {
        // Writing to memory cannot fail.
        let _ = std::io::Write::write_fmt(&mut self.bytes, format_args!("{value}"));
        self.ends.push(self.bytes.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The memory that its contents take.
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.ends[..])
    }

    /// A field, which is empty past the last.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        &self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The number of fields with something in them.
    pub fn filled(&self) -> usize {
        self.fields().filter(|field| !field.is_empty()).count()
    }

    /// The number of fields up to the last with something in it.
    pub fn extent(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.get(index).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Its first field with something in it, for a message.
    pub fn start(&self) -> String {
        text::excerpt(self.fields().find(|field| !field.is_empty()).unwrap_or_default())
    }
}
