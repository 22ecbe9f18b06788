//! One table as CSV or LaTeX.

use crate::{Cell, Grid};

impl Grid {
    /// Writes CSV with numbers in full. Text that a spreadsheet would run as a formula gets a leading
    /// apostrophe.
    ///
    /// # Errors
    /// If the writer fails.
    #[cfg(feature = "analysis")]
    pub fn write_csv(&self, writer: impl std::io::Write) -> std::io::Result<()> {
        let text = |text: &str| sepset_io::inert(text).into_owned();
        let mut writer = csv::Writer::from_writer(writer);
        writer.write_record(self.header.iter().map(|heading| text(heading)))?;
        for row in &self.rows {
            writer.write_record(row.iter().map(|cell| {
                cell.value.map_or_else(|| text(&cell.text), |value| value.to_string())
            }))?;
        }
        writer.flush()
    }

    /// A `tabular` environment, which needs no package.
    pub fn to_latex(&self) -> String {
        let alignment: String = (0..self.header.len())
            .map(|column| if self.is_numeric(column) { 'r' } else { 'l' })
            .collect();
        // The braces keep a leading `[` or `*` from being read as part of the line break before it.
        let line = |cells: Vec<String>| format!("{{}}{} \\\\\n", cells.join(" & "));
        let header = line(self.header.iter().map(|heading| latex_text(heading)).collect());
        let body: String =
            self.rows.iter().map(|row| line(row.iter().map(latex_cell).collect())).collect();
        format!(
            "\\begin{{tabular}}{{{alignment}}}\n\\hline\n{header}\\hline\n{body}\\hline\n\\end{{tabular}}\n"
        )
    }
}

fn latex_cell(cell: &Cell) -> String {
    match cell.value {
        Some(_) => latex_text(&cell.text).replace("-{}", "$-$"),
        None => latex_text(&cell.text),
    }
}

fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped.push_str("\\textbackslash{}"),
            '~' => escaped.push_str("\\textasciitilde{}"),
            '^' => escaped.push_str("\\textasciicircum{}"),
            '<' => escaped.push_str("\\textless{}"),
            '>' => escaped.push_str("\\textgreater{}"),
            '|' => escaped.push_str("\\textbar{}"),
            '"' => escaped.push_str("\\texttt{\"}"),
            // TeX would join hyphens into a dash, and `-->` into another edge.
            '-' => escaped.push_str("-{}"),
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}
