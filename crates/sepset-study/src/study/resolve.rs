//! From the names in a study file to pipelines and graphs.

use sepset_core::{Control, Model, Pipeline, Registry, Settings};
use sepset_graph::{Edge, Graph};
use serde_json::Value;

use super::{Method, Study};
use crate::StudyError;

/// One search under one estimator.
pub(super) struct Combination {
    pub search: String,
    pub estimator: String,
    pub pipeline: Pipeline,
}

pub(super) fn combinations(
    study: &Study,
    registry: &Registry,
    control: &Control,
) -> Result<Vec<Combination>, StudyError> {
    const OF_ESTIMATORS: [&str; 3] = ["estimator", "coverage", "trim_cells"];
    let or = |given: &[Method], usual: Method| {
        if given.is_empty() { vec![usual] } else { given.to_vec() }
    };
    let pipeline = |method: &Method, kind: &str| {
        let fault = |reason: &dyn ToString| {
            StudyError::invalid(format!("{kind} `{}`", method.label()), reason.to_string())
        };
        let mut settings: Settings = serde_json::from_value(Value::Object(method.settings.clone()))
            .map_err(|error| fault(&error))?;
        let misplaced = |key: &&String| {
            OF_ESTIMATORS.contains(&key.as_str()) != (kind == "estimator") || *key == "seed"
        };
        if let Some(key) = method.settings.keys().find(misplaced) {
            return Err(fault(&format!(
                "`{key}` does not belong here; an estimator has only `{}`, and `seed` goes at the top",
                OF_ESTIMATORS.join("`, `")
            )));
        }
        settings.seed = study.seed;
        let mut pipeline = registry.pipeline(&settings).map_err(|error| fault(&error))?;
        pipeline.control = control.quiet();
        Ok((method.label(), pipeline))
    };
    let estimators = or(&study.estimators, Method::estimator("ml"));
    let estimators =
        estimators.iter().map(|each| pipeline(each, "estimator")).collect::<Result<Vec<_>, _>>()?;
    let mut combinations = Vec::new();
    for search in or(&study.searches, Method::default()) {
        let (search, searcher) = pipeline(&search, "search")?;
        combinations.extend(estimators.iter().map(|(estimator, pipeline)| Combination {
            search: search.clone(),
            estimator: estimator.clone(),
            pipeline: searcher.with_estimator(pipeline.estimator.clone()),
        }));
    }
    let mut seen = std::collections::BTreeSet::new();
    if let Some(twice) =
        combinations.iter().find(|each| !seen.insert((&each.search, &each.estimator)))
    {
        let part = format!("search `{}` under estimator `{}`", twice.search, twice.estimator);
        return Err(StudyError::invalid(part, "it occurs twice; give each its own `name`"));
    }
    Ok(combinations)
}

/// The graph that the study gives, or else the model's own.
pub(super) fn true_graph(study: &Study, model: &dyn Model) -> Result<Option<Graph>, StudyError> {
    let vertices = model.schema().empty_graph();
    if let Some(edges) = &study.edges {
        return parse_edges(edges, vertices, "`edges`").map(Some);
    }
    let own = model.graph().map(|graph| graph.on_vertices_of(vertices)).transpose();
    own.map_err(|error| StudyError::invalid("the model's graph", error))
}

pub(super) fn parse_edges(
    edges: &[String],
    vertices: &Graph,
    part: &str,
) -> Result<Graph, StudyError> {
    let mut graph = vertices.emptied();
    for text in edges {
        let kinds = [
            Edge::undirected,
            Edge::directed,
            |a, b| Edge::directed(b, a).reversed(),
            Edge::bidirected,
        ];
        let split = kinds.into_iter().find_map(|kind: fn(usize, usize) -> Edge| {
            Some((kind, text.split_once(kind(0, 1).symbol())?))
        });
        let Some((kind, (from, to))) = split else {
            let reason = format!("write `{text}` as `a --- b`, `a --> b` or `a <-> b`");
            return Err(StudyError::invalid(part, reason));
        };
        let mut add =
            || graph.add_edge(kind(vertices.vertex(from.trim())?, vertices.vertex(to.trim())?));
        add().map_err(|error| StudyError::invalid(part, error))?;
    }
    Ok(graph)
}
