//! Sections and figures as HTML.

use crate::drawing::{DrawingError, escaped};
use crate::{Block, Grid, Section};

const STYLE: &str = include_str!("style.css");
/// A browser lays out far larger tables slowly, and nobody reads them there.
const MOST_ROWS: usize = 2_000;

/// A web page in the making.
///
/// ```
/// use sepset_report::{Section, html::Page};
///
/// let mut page = Page::new("study");
/// page.section(&Section::new("Result").paragraph("a < b"));
/// assert!(page.finish().contains("<p>a &lt; b</p>"));
/// ```
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    links: Vec<String>,
    body: String,
}

impl Page {
    /// A page with a title and nothing else.
    pub fn new(title: &str) -> Self {
        Self { title: escaped(title), links: Vec::new(), body: String::new() }
    }

    /// Appends a section, and lists it at the top.
    pub fn section(&mut self, section: &Section) {
        let (id, title) = (format!("part{}", self.links.len() + 1), escaped(&section.title));
        self.links.push(format!("<a href=\"#{id}\">{title}</a>"));
        self.body += &format!("<h2 id=\"{id}\">{title}</h2>\n{}", blocks(section));
    }

    /// Appends a section that shows only its title until it is opened.
    pub fn folded(&mut self, section: &Section) {
        let title = escaped(&section.title);
        self.body +=
            &format!("<details><summary>{title}</summary>\n{}</details>\n", blocks(section));
    }

    /// Appends what [`drawing`](crate::drawing) or [`charts`](crate::charts) gave: the SVG as it
    /// is, or why there is none.
    pub fn figure(&mut self, svg: Result<String, DrawingError>, caption: &str) {
        self.body += &match svg {
            Ok(svg) => {
                format!("<figure>\n{svg}<figcaption>{}</figcaption></figure>\n", escaped(caption))
            }
            Err(error) => paragraph(&format!("Not drawn: {error}.")),
        };
    }

    /// The whole file.
    pub fn finish(self) -> String {
        let Self { title, links, body } = self;
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta name=\"generator\" content=\"sepset {}\">\n\
             <title>{title} – sepset</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
             <h1>{title}</h1>\n<nav>{}</nav>\n{body}</body>\n</html>\n",
            env!("CARGO_PKG_VERSION"),
            links.join(" "),
        )
    }
}

fn blocks(section: &Section) -> String {
    let block = |block: &Block| match block {
        Block::Paragraph(text) => paragraph(text),
        Block::Table(grid) => table(grid),
    };
    section.blocks.iter().map(block).collect()
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>\n", escaped(text))
}

fn table(grid: &Grid) -> String {
    let classes: Vec<&str> = (0..grid.header.len())
        .map(|column| if grid.is_numeric(column) { " class=\"n\"" } else { "" })
        .collect();
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &String>| {
        let cells = cells
            .zip(&classes)
            .map(|(text, class)| format!("<{tag}{class}>{}</{tag}>", escaped(text)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let rows = grid
        .rows
        .iter()
        .take(MOST_ROWS)
        .map(|cells| row("td", &mut cells.iter().map(|cell| &cell.text)));
    let mut html = format!(
        "<div class=\"table\"><table>\n<thead>{}</thead>\n<tbody>\n{}</tbody></table></div>\n",
        row("th", &mut grid.header.iter()),
        rows.collect::<String>(),
    );
    if grid.rows.len() > MOST_ROWS {
        html +=
            &paragraph(&format!("… and {} more, which --json lists.", grid.rows.len() - MOST_ROWS));
    }
    html
}
