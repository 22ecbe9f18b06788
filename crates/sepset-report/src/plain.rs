//! Reports for a terminal.

use comfy_table::{CellAlignment, Table, presets};

use crate::{Block, Grid, Section};

const WIDTH: usize = 96;

/// Writes sections as plain text.
pub fn plain_text(sections: &[Section]) -> String {
    let wrapping = textwrap::Options::new(WIDTH)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    let section = |section: &Section| {
        let blocks = section.blocks.iter().map(|block| match block {
            Block::Paragraph(text) => textwrap::fill(&printable(text), &wrapping),
            Block::Table(grid) => table(grid),
        });
        let body = textwrap::indent(&blocks.collect::<Vec<_>>().join("\n\n"), "  ");
        format!("{}\n{body}\n", printable(&section.title))
    };
    sections.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// A name from a file must not be able to move the cursor or recolour the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn table(grid: &Grid) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(grid.header.iter().map(|heading| printable(heading)));
    table.add_rows(
        grid.rows.iter().take(grid.shown).map(|row| row.iter().map(|cell| printable(&cell.text))),
    );
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if grid.is_numeric(index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    match grid.rows.len().saturating_sub(grid.shown) {
        0 => table.trim_fmt(),
        hidden => format!("{}\n… and {hidden} more, which --json lists", table.trim_fmt()),
    }
}
