//! Adjacency matrices, as R's `write.csv`, `write.table` and `print`, pandas and NumPy write them.

use std::borrow::Cow;

use super::builder::Builder;
use super::{Format, MAX_DENSE_VERTICES, ParseError};
use crate::Mark::{self, Arrow, Circle, Tail};
use crate::{Document, Edge, Graph, GraphError};

/// How a package codes the edge between `a` and `b` in the entries `[a, b]` and `[b, a]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// `a --> b` is 1 and 0, `---` is 10 and 10, `<->` is 100 and 100. 1 and 1 is also read as `---`.
    Ggm,
    /// pcalg's `amat.pag`: `[a, b]` is the mark at `b`; circle 1, arrowhead 2, tail 3.
    Pcalg,
    /// pcalg's `amat.cpdag`: `a --> b` is 0 and 1, `---` is 1 and 1.
    PcalgCpdag,
    /// `[a, b]` is the mark at `a`; tail −1, arrowhead 1, circle 2.
    CausalLearn,
}

impl Coding {
    /// The entry `[a, b]` for an edge with these marks at `a` and `b`.
    fn entry(self, at_a: Mark, at_b: Mark) -> Option<i8> {
        match (self, at_a, at_b) {
            (Self::Pcalg, ..) => Some([3, 1, 2][at_b as usize]),
            (Self::CausalLearn, ..) => Some([-1, 2, 1][at_a as usize]),
            (Self::Ggm, Tail, Tail) => Some(10),
            (Self::Ggm, Arrow, Arrow) => Some(100),
            (Self::Ggm, Tail, Arrow) | (Self::PcalgCpdag, Arrow | Tail, Tail) => Some(1),
            (Self::Ggm, Arrow, Tail) | (Self::PcalgCpdag, Tail, Arrow) => Some(0),
            _ => None,
        }
    }

    fn marks(self, entries: [i8; 2]) -> Option<(Mark, Mark)> {
        // ggm's `UG` writes an undirected graph with ones.
        if (self, entries) == (Self::Ggm, [1, 1]) {
            return Some((Tail, Tail));
        }
        const MARKS: [Mark; 3] = [Tail, Circle, Arrow];
        let mut pairs = MARKS.into_iter().flat_map(|a| MARKS.map(|b| (a, b)));
        pairs.find(|&(a, b)| [self.entry(a, b), self.entry(b, a)] == entries.map(Some))
    }
}

/// What a spreadsheet would run as a formula unless an apostrophe came first.
const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\''];

fn rows(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The cells of a line, with their quotes.
fn cells(line: &str, separator: char) -> impl Iterator<Item = &str> + Clone {
    let mut is_quoted = false;
    let ends_cell = move |character| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    };
    line.split(ends_cell).map(str::trim).filter(|cell| !cell.is_empty())
}

/// The last line ends with a number, so what comes before that number separates the cells.
fn separator(text: &str) -> char {
    let last = rows(text).next_back().unwrap_or_default();
    let before = last.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
    before.trim_end_matches(' ').chars().next_back().filter(|c| ",;\t".contains(*c)).unwrap_or(' ')
}

fn unquoted(cell: &str) -> Cow<'_, str> {
    let inside = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    let name = inside.unwrap_or(cell);
    let name =
        name.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(name);
    if inside.is_some() { name.replace("\"\"", "\"").into() } else { name.into() }
}

fn number(cell: &str) -> Option<i8> {
    let value: f64 = cell.parse().ok()?;
    Some(value as i8).filter(|&whole| f64::from(whole) == value)
}

pub(super) fn resembles(text: &str) -> bool {
    let last = rows(text).next_back().unwrap_or_default();
    let mut entries = cells(last, separator(text)).skip(1).peekable();
    entries.peek().is_some() && entries.all(|cell| number(cell).is_some())
}

pub(super) fn read(text: &str, coding: Coding) -> Result<Document, ParseError> {
    let mut builder = Builder::new(text);
    let separator = separator(text);
    let mut lines: Vec<&str> = rows(text).take(MAX_DENSE_VERTICES + 2).collect();
    let Some(&first) = lines.first() else { return builder.finish() };
    let header: Vec<&str> = cells(first, separator).take(MAX_DENSE_VERTICES + 2).collect();
    let has_header =
        header.len() + 1 == lines.len() || header.iter().any(|cell| number(cell).is_none());
    lines.drain(..usize::from(has_header));
    let size = lines.len();
    if size > MAX_DENSE_VERTICES {
        return Err(
            builder.error(first, format!("a matrix may have {MAX_DENSE_VERTICES} rows at most"))
        );
    }
    // A header may have a corner cell above the row names.
    if header.len() != size && !(has_header && header.len() == size + 1) {
        let message =
            format!("the matrix has {} columns and {size} rows; it must be square", header.len());
        return Err(builder.error(first, message));
    }
    for (column, &cell) in header[header.len() - size..].iter().enumerate() {
        let name = if has_header { unquoted(cell) } else { format!("X{}", column + 1).into() };
        builder.declare(&name, cell)?;
    }

    let mut entries: Vec<Vec<i8>> = Vec::new();
    for (a, &line) in lines.iter().enumerate() {
        let row: Vec<&str> = cells(line, separator).take(size + 2).collect();
        let row = match row.split_first() {
            Some((&name, rest)) if rest.len() == size => {
                let is_numbered =
                    [a, a + 1].iter().any(|index| index.to_string() == unquoted(name));
                if builder.find(&unquoted(name)).map_or(!is_numbered, |column| column != a) {
                    return Err(
                        builder.error(name, "the rows must be named as the columns are, in order")
                    );
                }
                rest
            }
            _ if row.len() == size => &row[..],
            _ => return Err(builder.error(line, format!("this row must have {size} entries"))),
        };
        let entry = |&cell: &&str| {
            number(cell).ok_or_else(|| builder.expected(cell, "the code of an edge"))
        };
        entries.push(row.iter().map(entry).collect::<Result<_, _>>()?);
        for b in (0..=a).filter(|&b| entries[a][b] != 0 || entries[b][a] != 0) {
            let (here, mirror) = (entries[a][b], entries[b][a]);
            let Some((at_a, at_b)) = coding.marks([here, mirror]) else {
                let name = Format::Matrix(coding).name();
                let message = format!(
                    "{here}, with {mirror} across the diagonal, is no edge in the {name} coding"
                );
                return Err(builder.error(row[b], message));
            };
            builder.edge(Edge::new(a, b, at_a, at_b), row[b])?;
        }
    }
    builder.finish()
}

pub(super) fn write(graph: &Graph, coding: Coding) -> Result<String, GraphError> {
    let format = Format::Matrix(coding);
    format.check_dense(graph)?;
    let quoted = |name: &String| {
        if name.contains(['\n', '\r']) {
            return Err(format.cannot_express(format!("the name {name:?}")));
        }
        let guard = if name.starts_with(FORMULA_STARTS) { "'" } else { "" };
        Ok(format!("\"{guard}{}\"", name.replace('"', "\"\"")))
    };
    let names = graph.names().iter().map(quoted).collect::<Result<Vec<_>, _>>()?;
    let mut text = format!("\"\",{}\n", names.join(","));
    for (a, name) in names.iter().enumerate() {
        text += name;
        let mut written = 0;
        for other in graph.neighbors(a) {
            let entry = coding.entry(other.near, other.far).ok_or_else(|| {
                let edge = Edge::new(a, other.vertex, other.near, other.far).canonical();
                format.cannot_express(format!("the edge {}", graph.named(edge)))
            })?;
            text += &format!("{},{entry}", ",0".repeat(other.vertex - written));
            written = other.vertex + 1;
        }
        text += &format!("{}\n", ",0".repeat(graph.len() - written));
    }
    Ok(text)
}
