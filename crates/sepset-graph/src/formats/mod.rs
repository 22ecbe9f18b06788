//! Graph files: Tetrad's text, plain lists, dagitty, DOT, JSON, adjacency matrices and lavaan.
//!
//! ```
//! use sepset_graph::formats::{self, Format};
//!
//! let document = formats::parse("dag { u [latent] u -> { x y } }")?;
//! assert_eq!(document.latent, [0]);
//! let mag = document.to_mag()?.into_graph();
//! assert_eq!(formats::write(&mag.into(), Format::Edges)?, "x <-> y\n");
//! # Ok::<(), sepset_graph::GraphError>(())
//! ```

mod braces;
mod builder;
mod dagitty;
mod dot;
mod json;
mod lavaan;
mod lines;
mod matrix;
mod tetrad;
mod tokens;
mod words;

pub use builder::ParseError;
pub use dot::{Attributes, styled_dot};
pub use json::to_json;
pub use matrix::Coding;

use crate::{Document, Graph, GraphError};
use builder::Builder;

/// The most bytes that a graph's text may have.
pub const MAX_BYTES: usize = 128 << 20;
/// The most vertices that a file may give.
pub const MAX_VERTICES: usize = 1_000_000;
/// The most edges that a file may give.
pub const MAX_EDGES: usize = 2_000_000;
/// How deep braces may nest in dagitty and DOT.
pub const MAX_DEPTH: usize = 64;
/// The most vertices in a format that lists missing edges too: a matrix, or lavaan.
pub const MAX_DENSE_VERTICES: usize = 5_000;

/// A way to write a graph as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tetrad's text.
    Tetrad,
    /// Lines such as `a -> b`.
    Edges,
    /// dagitty's `dag { … }`.
    Dagitty,
    /// Graphviz's language.
    Dot,
    /// `{"vertices": […], "edges": […]}`.
    Json,
    /// An adjacency matrix.
    Matrix(Coding),
    /// lavaan's model syntax. It is written only.
    Lavaan,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 10] = [
        Self::Tetrad,
        Self::Edges,
        Self::Dagitty,
        Self::Dot,
        Self::Json,
        Self::Matrix(Coding::Ggm),
        Self::Matrix(Coding::Pcalg),
        Self::Matrix(Coding::PcalgCpdag),
        Self::Matrix(Coding::CausalLearn),
        Self::Lavaan,
    ];

    /// The name that the command line uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tetrad => "tetrad",
            Self::Edges => "edges",
            Self::Dagitty => "dagitty",
            Self::Dot => "dot",
            Self::Json => "json",
            Self::Matrix(Coding::Ggm) => "ggm",
            Self::Matrix(Coding::Pcalg) => "pcalg",
            Self::Matrix(Coding::PcalgCpdag) => "pcalg-cpdag",
            Self::Matrix(Coding::CausalLearn) => "causal-learn",
            Self::Lavaan => "lavaan",
        }
    }

    /// The format with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    /// Whether the format says which vertices are latent or selected.
    pub const fn has_roles(self) -> bool {
        !matches!(self, Self::Edges | Self::Matrix(_))
    }

    fn cannot_express(self, what: String) -> GraphError {
        GraphError::Inexpressible { format: self.name(), what }
    }

    fn check_dense(self, graph: &Graph) -> Result<(), GraphError> {
        if graph.len() > MAX_DENSE_VERTICES {
            return Err(self.cannot_express(format!("more than {MAX_DENSE_VERTICES} vertices")));
        }
        Ok(())
    }
}

/// Reads a graph in whichever format the text shows. A matrix needs [`parse_as`].
///
/// # Errors
/// If the text is no graph or is past a limit; the error gives the line and column.
pub fn parse(text: &str) -> Result<Document, ParseError> {
    let text = checked(text)?;
    let format = if text.trim_start().starts_with('{') {
        Format::Json
    } else if braces::opens(text) {
        Format::Dot
    } else if text.lines().any(|line| line.trim_start().starts_with(tetrad::NODES)) {
        Format::Tetrad
    } else {
        Format::Edges
    };
    parse_as(text, format).map_err(|error| {
        if format != Format::Edges || !matrix::resembles(text) {
            return error;
        }
        let message = "this looks like a matrix, and packages code those differently; read it with \
                       `sepset graph convert --from` ggm, pcalg, pcalg-cpdag or causal-learn";
        Builder::new(text).error(text, message)
    })
}

/// Reads a graph in a given format.
///
/// # Errors
/// As [`parse`], and for lavaan.
pub fn parse_as(text: &str, format: Format) -> Result<Document, ParseError> {
    let text = checked(text)?;
    match format {
        Format::Tetrad => tetrad::read(text),
        Format::Edges => lines::read(text),
        Format::Dagitty | Format::Dot => braces::read(text),
        Format::Json => json::read(text),
        Format::Matrix(coding) => matrix::read(text, coding),
        Format::Lavaan => Err(Builder::new(text).error(text, "lavaan syntax is written, not read")),
    }
}

fn checked(text: &str) -> Result<&str, ParseError> {
    if text.len() > MAX_BYTES {
        let message = format!("a graph file may have {} MiB at most", MAX_BYTES >> 20);
        return Err(Builder::new(text).error(text, message));
    }
    Ok(text.trim_start_matches('\u{feff}'))
}

/// Writes a graph, with its roles if the format [has them](Format::has_roles).
///
/// # Errors
/// If the format has no way to write one of the edges or names.
pub fn write(document: &Document, format: Format) -> Result<String, GraphError> {
    match format {
        Format::Tetrad => Ok(tetrad::write(document)),
        Format::Edges => Ok(lines::write(&document.graph)),
        Format::Dagitty => dagitty::write(document),
        Format::Dot => Ok(styled_dot(document, |_| Vec::new(), |_| Vec::new())),
        Format::Json => Ok(format!("{:#}\n", to_json(document))),
        Format::Matrix(coding) => matrix::write(&document.graph, coding),
        Format::Lavaan => lavaan::write(document),
    }
}

impl std::str::FromStr for Graph {
    type Err = GraphError;

    /// [Parses](parse) a graph, and drops the roles of its vertices.
    fn from_str(text: &str) -> Result<Self, GraphError> {
        Ok(parse(text)?.graph)
    }
}
