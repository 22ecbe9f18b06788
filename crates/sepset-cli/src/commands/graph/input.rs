//! Reading a graph, and the names of its vertices.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sepset::graph::formats::{self, Format};
use sepset::graph::{Document, Graph};

use crate::context::Context;
use crate::failure::Failure;
use crate::files::in_file;

/// Accepts the names of the formats that pass `offered`.
pub fn format_parser(offered: fn(&Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.into_iter().filter(offered).map(Format::name);
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("unknown format"))
}

#[derive(clap::Args)]
pub struct Reading {
    /// The format of the file; needed only for an adjacency matrix
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(|&format| format != Format::Lavaan))]
    from: Option<Format>,
}

impl Reading {
    pub fn read(&self, path: &Path, context: &mut Context) -> Result<Document, Failure> {
        context.read(|| {
            let text = sepset::io::read_text(path)?;
            let parsed = match self.from {
                Some(format) => formats::parse_as(&text, format),
                None => formats::parse(&text),
            };
            parsed.map_err(|error| in_file(path, error))
        })
    }
}

#[derive(clap::Args)]
pub struct Source {
    /// The graph
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Vertices that are not observed, besides those that the file marks
    #[arg(long, value_name = "A,B")]
    latent: Vec<String>,
    /// Vertices on which the sample is selected, besides those that the file marks
    #[arg(long, value_name = "A,B")]
    selection: Vec<String>,
}

impl Source {
    pub fn read(&self, context: &mut Context) -> Result<Document, Failure> {
        let Document { graph, mut latent, mut selection } =
            self.reading.read(&self.file, context)?;
        latent.extend(vertices(&graph, &self.latent)?);
        selection.extend(vertices(&graph, &self.selection)?);
        Ok(Document::new(graph, latent, selection)?)
    }
}

/// The vertices that an option lists. A value that is a name is not split at its commas.
pub fn vertices(graph: &Graph, values: &[String]) -> Result<Vec<usize>, Failure> {
    let mut vertices = Vec::new();
    for value in values {
        if let Some(vertex) = graph.find(value) {
            vertices.push(vertex);
            continue;
        }
        for name in value.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            vertices.push(graph.vertex(name)?);
        }
    }
    Ok(vertices)
}

pub fn names<'a>(graph: &'a Graph, vertices: &[usize]) -> Vec<&'a str> {
    vertices.iter().map(|&vertex| graph.name(vertex)).collect()
}
