//! The commands that answer a question about a graph.

use std::path::Path;

use sepset::graph::{
    AncestralGraph, Document, Graph, GraphError, Independence, Mag, Separation, undirected,
};
use sepset::report::number::counted;
use serde_json::{Value, json};

use super::Sides;
use super::input::{Reading, Source, names, vertices};
use crate::context::Context;
use crate::failure::Failure;
use crate::files::in_file;

fn answer(context: &Context, json: Value, lines: &[String]) -> Result<(), Failure> {
    context.emit_text(|| Ok(json), || lines.iter().map(|text| line(text)).collect())
}

/// A name from a file must not be able to move the cursor or recolour the terminal.
fn line(text: &str) -> String {
    text.replace(char::is_control, " ") + "\n"
}

fn listed(graph: &Graph, vertices: &[usize]) -> String {
    if vertices.is_empty() { "nothing".into() } else { names(graph, vertices).join(", ") }
}

pub fn check(source: &Source, context: &mut Context) -> Result<(), Failure> {
    let graph = source.read(context)?.graph;
    let is_pag = graph.has_circles();
    let mut json = json!({ "ancestral": false, "maximal": false, "pag": is_pag });
    let vertex_count =
        if graph.len() == 1 { "1 vertex".into() } else { format!("{} vertices", graph.len()) };
    let mut lines = vec![format!("{vertex_count}, {}", counted(graph.edge_count(), "edge"))];
    let graph = match context.compute(|| AncestralGraph::from_graph_or_pag(graph)) {
        Ok(graph) => graph,
        Err(error) => {
            json["reason"] = json!(error.to_string());
            lines.push(match error {
                GraphError::NotAncestral(fault) => {
                    json["witness"] = json!(fault.witness().edges);
                    format!("ancestral: no; {fault}")
                }
                other => format!("ancestral: no; {other}"),
            });
            return answer(context, json, &lines);
        }
    };

    let inducing_path = context.compute(|| graph.inducing_path());
    (json["ancestral"], json["maximal"]) = (json!(true), json!(inducing_path.is_none()));
    lines.extend(is_pag.then(|| "a valid PAG; what follows is about a member of its class".into()));
    lines.push("ancestral: yes".into());
    lines.push(match inducing_path {
        None => "maximal: yes".into(),
        Some(path) => {
            json["witness"] = json!(path.edges);
            let text = format!(
                "maximal: no; no set separates the ends of {path}, which `to-mag` joins with <->"
            );
            json["reason"] = json!(GraphError::NotMaximal(path).to_string());
            text
        }
    });
    if graph.is_undirected() {
        let is_chordal = undirected::is_chordal(&graph);
        json["chordal"] = json!(is_chordal);
        lines.push(format!("chordal: {}", if is_chordal { "yes" } else { "no" }));
    }
    let (omega, delta) = graph.partition();
    for (key, title, part) in
        [("omega", "Ω, with no arrowhead", omega), ("delta", "Δ, the others", delta)]
    {
        json[key] = json!(names(&graph, &part));
        lines.push(format!("{title}: {}", listed(&graph, &part)));
    }
    let districts = graph.districts();
    json["districts"] = districts.iter().map(|district| json!(names(&graph, district))).collect();
    let larger = districts.iter().filter(|district| district.len() > 1);
    lines.extend(larger.map(|district| format!("district: {}", listed(&graph, district))));
    answer(context, json, &lines)
}

/// The graph, or a member of a PAG's class, with the two sides of a question about it.
fn question(
    source: &Source,
    sides: &Sides,
    context: &mut Context,
) -> Result<(Document, [Vec<usize>; 2]), Failure> {
    let mut document = source.read(context)?;
    if document.graph.has_circles() {
        document.graph = context.compute(|| Mag::from_pag(&document.graph))?.into_graph();
    }
    let sides = [vertices(&document.graph, &sides.x)?, vertices(&document.graph, &sides.y)?];
    if sides.iter().any(Vec::is_empty) {
        return Err(Failure::Usage("--x and --y each need a vertex".into()));
    }
    Ok((document, sides))
}

pub fn separated(
    source: &Source,
    sides: &Sides,
    given: &[String],
    context: &mut Context,
) -> Result<(), Failure> {
    let (Document { graph, selection, .. }, [x, y]) = question(source, sides, context)?;
    let mut given = [vertices(&graph, given)?, selection].concat();
    given.sort_unstable();
    given.dedup();
    let path = context.compute(|| Separation::new(&graph)?.connecting_path(&x, &y, &given))?;
    let json = json!({
        "separated": path.is_none(),
        "given": names(&graph, &given),
        "path": path.as_ref().map(|path| &path.edges),
    });
    let [x, y, given] = [x, y, given].map(|set| listed(&graph, &set));
    let text = match path {
        None => format!("separated: {x} from {y}, given {given}"),
        Some(path) => format!("not separated: given {given}, the path {path} is open"),
    };
    answer(context, json, &[text])
}

pub fn separator(source: &Source, sides: &Sides, context: &mut Context) -> Result<(), Failure> {
    let (Document { graph, latent, selection }, [x, y]) = question(source, sides, context)?;
    let found = context
        .compute(|| Separation::new(&graph)?.minimal_separator(&x, &y, &latent, &selection))?;
    let [x, y] = [x, y].map(|set| listed(&graph, &set));
    let text = match &found {
        Some(set) => format!("separated: {x} from {y}, given {}", listed(&graph, set)),
        None => format!("no set of observed vertices separates {x} from {y}"),
    };
    answer(context, json!({ "separator": found.map(|set| names(&graph, &set)) }), &[text])
}

pub fn relatives(source: &Source, of: &[String], context: &mut Context) -> Result<(), Failure> {
    let graph = source.read(context)?.graph;
    let of = vertices(&graph, of)?;
    let sets = context.compute(|| {
        [
            ("ancestors", graph.ancestors(&of)),
            ("descendants", graph.descendants(&of)),
            ("anterior", graph.anteriors(&of)),
            ("district", graph.district(&of)),
        ]
    });
    let json = sets.iter().map(|(key, set)| (*key, names(&graph, set))).collect();
    answer(context, json, &sets.map(|(key, set)| format!("{key}: {}", listed(&graph, &set))))
}

pub fn equivalent(
    paths: [&Path; 2],
    reading: &Reading,
    context: &mut Context,
) -> Result<(), Failure> {
    let [first, second] = paths.map(|path| {
        let document = reading.read(path, context)?;
        context.compute(|| document.to_mag()).map_err(|error| in_file(path, error))
    });
    let (first, second) = (first?, second?);
    let difference = context.compute(|| first.difference(&second))?;
    let text =
        difference.as_ref().map_or("equivalent".into(), |found| format!("not equivalent: {found}"));
    answer(
        context,
        json!({ "equivalent": difference.is_none(), "difference": difference }),
        &[text],
    )
}

/// There are about p²/2 of them, so they are written as they are found.
pub fn independences(source: &Source, context: &mut Context) -> Result<(), Failure> {
    let document = source.read(context)?;
    let mag = context.compute(|| document.to_mag())?;
    let is_json = context.global.json;
    context.stream(|out| {
        if !is_json {
            for Independence { x, y, given } in mag.independences() {
                let bar = if given.is_empty() { "" } else { " | " };
                let given = names(&mag, &given).join(", ");
                out.write_all(
                    line(&format!("{} _||_ {}{bar}{given}", mag.name(x), mag.name(y))).as_bytes(),
                )?;
            }
            return Ok(());
        }
        let began = std::time::Instant::now();
        write!(out, "{{\n  \"independences\": [")?;
        for (count, Independence { x, y, given }) in mag.independences().enumerate() {
            let statement =
                json!({ "x": mag.name(x), "y": mag.name(y), "given": names(&mag, &given) });
            write!(out, "{}\n    {statement}", if count == 0 { "" } else { "," })?;
        }
        write!(out, "\n  ]")?;
        if context.global.timings {
            let [read, compute] = [context.reading, context.computing + began.elapsed()]
                .map(|time| time.as_secs_f64());
            write!(out, ",\n  \"seconds\": {}", json!({ "read": read, "compute": compute }))?;
        }
        Ok(writeln!(out, "\n}}")?)
    })
}
