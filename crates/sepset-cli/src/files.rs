//! Reading graph and model files, and writing files whole or not at all.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use sepset::graph::{Graph, formats};
use sepset::{Model, Registry};

use crate::failure::Failure;

/// An error, with the file that it is about.
pub fn in_file(path: &Path, error: impl Display) -> Failure {
    Failure::Input(format!("{}: {error}", path.display()))
}

/// The graph of the observed variables: latent and selection variables are integrated out.
pub fn read_graph(path: &Path) -> Result<Graph, Failure> {
    let document =
        formats::parse(&sepset::io::read_text(path)?).map_err(|error| in_file(path, error))?;
    if !document.has_roles() {
        return Ok(document.graph);
    }
    Ok(document.to_mag().map_err(|error| in_file(path, error))?.into_graph())
}

pub fn read_model(path: &Path, registry: &Registry) -> Result<Arc<dyn Model>, Failure> {
    let saved = serde_json::from_str(&sepset::io::read_text(path)?).map_err(|error| {
        in_file(
            path,
            format!("{error}; a model is the JSON that `fit` or `select` prints with --json"),
        )
    })?;
    registry.load_model(&saved).map_err(|error| in_file(path, error))
}

/// Writes beside the target and then renames, so that a failure leaves no half file.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let write = || {
        let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
        file.write_all(contents)?;
        file.commit()
    };
    write().map_err(|error| in_file(path, format!("cannot be written: {error}")))
}
