//! The commands whose result is a graph or its picture.

use std::io::Write;
use std::path::PathBuf;

use sepset::graph::formats::{self, Format};
use sepset::graph::{Document, GraphError};
use sepset::report::drawing::{self, Picture, Shape};
use serde_json::json;

use super::input::{Reading, Source, format_parser, vertices};
use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Target {
    #[command(flatten)]
    source: Source,
    /// The format to write [default: tetrad]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(|_| true))]
    to: Option<Format>,
}

impl Target {
    pub fn write(
        &self,
        context: &mut Context,
        transform: impl FnOnce(Document) -> Result<Document, GraphError>,
    ) -> Result<(), Failure> {
        let given = self.source.read(context)?;
        let result = context.compute(|| transform(given))?;
        let format = self.to.or((!context.global.json).then_some(Format::Tetrad));
        let text = format.map(|format| formats::write(&result, format)).transpose()?;
        if let Some(format) = format.filter(|format| result.has_roles() && !format.has_roles()) {
            let name = format.name();
            writeln!(
                std::io::stderr(),
                "note: {name} does not mark the latent and selection variables"
            )?;
        }
        let json = || {
            let mut object = formats::to_json(&result);
            if let Some(text) = &text {
                object["text"] = json!(text);
            }
            Ok(object)
        };
        context.emit_text(json, || text.clone().unwrap_or_default())
    }
}

#[derive(clap::Args)]
pub struct Drawing {
    /// The graphs, all on the same vertices
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Vertices to draw as dots
    #[arg(long, value_name = "A,B")]
    discrete: Vec<String>,
}

impl Drawing {
    pub fn write(&self, context: &mut Context) -> Result<(), Failure> {
        let mut pictures = Vec::new();
        for path in &self.files {
            let mut picture = Picture::new(self.reading.read(path, context)?);
            picture.title = path.display().to_string();
            for vertex in vertices(&picture.graph, &self.discrete)? {
                picture.shapes[vertex] = Shape::Discrete;
            }
            pictures.push(picture);
        }
        let svg = context.compute(|| drawing::svg(&pictures))?;
        context.emit_text(|| Ok(json!({ "svg": svg })), || svg.clone())
    }
}
