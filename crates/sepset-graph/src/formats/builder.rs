//! What every reader shares: collecting names and edges within the limits, and placing errors.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::{MAX_EDGES, MAX_VERTICES};
use crate::{Document, Edge, Graph, GraphError};

/// Why a text is not a graph, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    /// The character in the line, counted from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

/// Places are given as slices of the text, so that readers need not count.
pub(super) struct Builder<'a> {
    text: &'a str,
    index: FxHashMap<String, usize>,
    edges: Vec<(Edge, &'a str)>,
    labels: FxHashMap<usize, String>,
    pub latent: Vec<usize>,
    pub selection: Vec<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str) -> Self {
        let (index, edges, labels, latent, selection) = Default::default();
        Self { text, index, edges, labels, latent, selection }
    }

    /// An error at the start of `place`.
    pub fn error(&self, place: &str, message: impl ToString) -> ParseError {
        let offset = (place.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        let before = self.text.get(..offset).unwrap_or_default();
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        ParseError {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            message: message.to_string(),
        }
    }

    /// An error that says what should have come at `place`, and what did.
    pub fn expected(&self, place: &str, what: &str) -> ParseError {
        let found: String =
            place.split_whitespace().take(1).flat_map(str::chars).take(40).collect();
        if found.is_empty() {
            return self.error(place, format!("expected {what}"));
        }
        self.error(place, format!("expected {what}, found `{}`", found.escape_debug()))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    /// The vertex with this name, which is added if it is new.
    pub fn vertex(&mut self, name: &str, place: &str) -> Result<usize, ParseError> {
        if let Some(vertex) = self.find(name) {
            return Ok(vertex);
        }
        if name.is_empty() {
            return Err(self.expected(place, "a name"));
        }
        if self.index.len() == MAX_VERTICES {
            return Err(
                self.error(place, format!("a graph may have {MAX_VERTICES} vertices at most"))
            );
        }
        self.index.insert(name.to_owned(), self.index.len());
        Ok(self.index.len() - 1)
    }

    /// Adds a vertex that must be new.
    pub fn declare(&mut self, name: &str, place: &str) -> Result<usize, ParseError> {
        match self.find(name) {
            Some(_) => Err(self.error(place, GraphError::DuplicateName(name.to_owned()))),
            None => self.vertex(name, place),
        }
    }

    /// The vertex with this name, which must have been declared.
    pub fn declared(&self, name: &str, place: &str) -> Result<usize, ParseError> {
        self.find(name)
            .ok_or_else(|| self.error(place, crate::UnknownName::among(name, self.names())))
    }

    /// Names a vertex that the file only numbers, as causal-learn's and networkx's DOT files do.
    pub fn label(&mut self, vertex: usize, label: &str) {
        if !label.is_empty() && label != "\\N" {
            self.labels.insert(vertex, label.to_owned());
        }
    }

    /// Checks that `more` edges would be within the limit.
    pub fn check_room(&self, more: usize, place: &str) -> Result<(), ParseError> {
        if more > MAX_EDGES - self.edges.len() {
            return Err(self.error(place, format!("a graph may have {MAX_EDGES} edges at most")));
        }
        Ok(())
    }

    pub fn edge(&mut self, edge: Edge, place: &'a str) -> Result<(), ParseError> {
        self.check_room(1, place)?;
        self.edges.push((edge, place));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Document, ParseError> {
        let mut graph = Graph::new(self.names()).map_err(|error| self.error(self.text, error))?;
        if graph.is_empty() {
            return Err(
                self.error(self.text, "the graph has no vertices; write edges such as `a -> b`")
            );
        }
        // In this order every insertion is at the end of its list, so a hub costs no more.
        self.edges.sort_by_key(|(edge, _)| edge.pair());
        for &(edge, place) in &self.edges {
            graph.add_edge(edge).map_err(|error| self.error(place, error))?;
        }
        let (latent, selection) = (take(&mut self.latent), take(&mut self.selection));
        Document::new(graph, latent, selection).map_err(|error| self.error(self.text, error))
    }

    fn names(&self) -> Vec<&str> {
        let mut names = vec![""; self.index.len()];
        for (name, &vertex) in &self.index {
            let label = self.labels.get(&vertex).filter(|_| name.parse::<usize>().is_ok());
            names[vertex] = label.unwrap_or(name);
        }
        names
    }
}
