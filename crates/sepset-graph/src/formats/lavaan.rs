//! lavaan's syntax for the Gaussian model of a graph.
//!
//! `sem()` frees the covariances among variables with no parent, and among those with no child,
//! so each of these that the graph lacks is fixed at 0.

use super::Format;
use super::words::is_word;
use crate::relations::ranks;
use crate::undirected::{is_complete, perfect_order};
use crate::{AncestralGraph, Document, Edge, Graph, GraphError, Mark, Neighbor, Role};

pub(super) fn write(document: &Document) -> Result<String, GraphError> {
    let refuse = |what: String| Err(Format::Lavaan.cannot_express(what));
    Format::Lavaan.check_dense(&document.graph)?;
    let graph = without_undirected_edges(&document.graph)?;
    let roles = document.roles();
    let mut text = String::new();
    let mut line = |vertex: usize, operator: &str, terms: Vec<String>| {
        if !terms.is_empty() {
            text += &format!("{} {operator} {}\n", graph.name(vertex), terms.join(" + "));
        }
    };
    let term = |vertex: usize| graph.name(vertex).to_owned();
    let is_root: Vec<bool> = (0..graph.len()).map(|v| graph.parents(v).next().is_none()).collect();
    let is_leaf: Vec<bool> = (0..graph.len()).map(|v| graph.children(v).next().is_none()).collect();

    for (vertex, name) in graph.names().iter().enumerate() {
        if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_word) {
            return refuse(format!("the name {name:?}, which is no R identifier"));
        }
        match roles[vertex] {
            Role::Selection => return refuse(format!("selection on `{name}`")),
            Role::Latent if is_leaf[vertex] => {
                return refuse(format!("the latent `{name}`, which has no child"));
            }
            Role::Latent => line(vertex, "=~", graph.children(vertex).map(term).collect()),
            Role::Observed => {}
        }
        line(
            vertex,
            "~",
            graph.parents(vertex).filter(|&v| roles[v] != Role::Latent).map(term).collect(),
        );
    }
    // Measuring a latent variable does not count as having a child.
    let is_outcome = |v: usize| !is_root[v] && (is_leaf[v] || roles[v] == Role::Latent);
    for a in 0..graph.len() {
        let free = [a].into_iter().chain(graph.spouses(a).filter(|&b| b > a)).map(term);
        let is_freed = |&b: &usize| is_root[a] && is_root[b] || is_outcome(a) && is_outcome(b);
        let lacks = |&b: &usize| graph.edge(a, b) != Some(Edge::bidirected(a, b));
        let zeros = (a + 1..graph.len()).filter(is_freed).filter(lacks);
        line(a, "~~", free.chain(zeros.map(|b| format!("0*{}", graph.name(b)))).collect());
    }
    Ok(text)
}

/// The same Gaussian model: a complete undirected component covaries freely, and a chordal one is a DAG.
fn without_undirected_edges(graph: &Graph) -> Result<Graph, GraphError> {
    let is_directed = |edge: Edge| edge.at_to == Mark::Arrow && edge.at_from != Mark::Circle;
    if graph.edges().all(is_directed) {
        return Ok(graph.clone());
    }
    let mut graph = AncestralGraph::from_graph_or_pag(graph.clone())?.into_graph();
    let undirected = graph.with_edges(graph.edges().filter(|&edge| !is_directed(edge)));
    let rank = ranks(&perfect_order(&undirected, None).ok_or_else(|| {
        Format::Lavaan.cannot_express("a cycle of undirected edges with no chord".to_owned())
    })?);
    for component in undirected.components_by(Neighbor::is_undirected) {
        let edge =
            if is_complete(&undirected, &component) { Edge::bidirected } else { Edge::directed };
        for a in component {
            undirected
                .adjacents(a)
                .filter(|&b| rank[a] < rank[b])
                .for_each(|b| graph.set_edge(edge(a, b)));
        }
    }
    Ok(graph)
}
