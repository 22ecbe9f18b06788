//! One SVG file: the pictures side by side on one layout, and their legend.

use sepset_graph::{Edge, Graph, Mark};

use super::geometry::{Point, point};
use super::labels::{FONT_SIZE, shortened, text_width};
use super::layout::Layout;
use super::legend::legend;
use super::shapes::{self, INK, Standing, with_tip};
use super::{DrawingError, MAX_EDGES, MAX_VERTICES, Picture};
use crate::number;

/// Pictures are set in rows of about this width at most.
const PAGE_WIDTH: f64 = 1500.0;
const GAP: f64 = 24.0;

/// Draws the pictures with each vertex in the same place in all, and marks the edges that differ.
///
/// # Errors
/// If the graphs are too large, or have different vertices.
pub fn svg(pictures: &[Picture]) -> Result<String, DrawingError> {
    let Some(first) = pictures.first() else { return Ok(document(point(0.0, 0.0), "")) };
    let mut graphs = Vec::new();
    for picture in pictures {
        first.graph.check_same_vertices(&picture.graph)?;
        graphs.push(picture.graph.on_vertices_of(&first.graph)?);
    }
    let union = first.graph.with_edges(graphs.iter().rev().flat_map(Graph::edges));
    if union.len() > MAX_VERTICES || union.edge_count() > MAX_EDGES {
        return Err(DrawingError::TooLarge { vertices: union.len(), edges: union.edge_count() });
    }
    let layout = Layout::new(&union)?;

    let is_titled = pictures.len() > 1;
    let titles =
        pictures.iter().filter(|_| is_titled).map(|p| 1.35 * text_width(&shortened(&p.title)));
    let heading = if is_titled { 30.0 } else { 0.0 };
    let cell = point(titles.fold(layout.size.x, f64::max) + GAP, layout.size.y + heading);
    let rows = pictures.len().div_ceil(((PAGE_WIDTH / cell.x) as usize).max(1));
    let columns = pictures.len().div_ceil(rows);
    let mut body = String::new();
    for (index, picture) in pictures.iter().enumerate() {
        let corner = point((index % columns) as f64 * cell.x, (index / columns) as f64 * cell.y);
        if is_titled {
            let style = r#" text-anchor="middle" font-size="15" font-weight="bold""#;
            body += &shapes::text(
                &shortened(&picture.title),
                corner + point(cell.x / 2.0, 18.0),
                style,
            );
        }
        let origin = corner + point((cell.x - layout.size.x) / 2.0, heading);
        body += &format!(
            "<g transform=\"translate({origin})\">\n{}</g>\n",
            panel(picture, &graphs, &layout)
        );
    }

    let panels = point(columns as f64 * cell.x, rows as f64 * cell.y);
    let has_disputes = graphs.iter().any(|graph| *graph != union);
    let (key, key_size) = legend(pictures, has_disputes, panels.x.max(320.0));
    body += &format!("<g transform=\"translate(0,{:.1})\">\n{key}</g>\n", panels.y + 4.0);
    Ok(document(point(panels.x.max(key_size.x), panels.y + key_size.y + 8.0), &body))
}

fn document(size: Point, body: &str) -> String {
    let (width, height) = (size.x.ceil(), size.y.ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" \
         font-size=\"{FONT_SIZE}\" fill=\"{INK}\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}

/// One picture. `graphs` and `layout` number the vertices as the first picture does.
fn panel(picture: &Picture, graphs: &[Graph], layout: &Layout) -> String {
    let names = graphs[0].names();
    let own: Vec<usize> = names.iter().filter_map(|name| picture.graph.find(name)).collect();

    // Later layers lie on top.
    let [mut absent, mut shared, mut disputed, mut vertices, mut halos, mut labels]: [String; 6] =
        Default::default();
    let mut present = Vec::new();
    for (&(a, b), &curve) in &layout.curves {
        match picture.graph.edge(own[a], own[b]) {
            Some(edge) => present.push((Edge { from: a, to: b, ..edge }, curve)),
            None => absent += &shapes::edge(curve, [Mark::Tail.into(); 2], 1.4, Standing::Absent),
        }
    }
    for (&(edge, curve), ends) in present.iter().zip(shapes::staggered(&present, names.len())) {
        let is_shared = graphs.iter().all(|graph| graph.edge(edge.from, edge.to) == Some(edge));
        let (layer, standing) = if is_shared {
            (&mut shared, Standing::Shared)
        } else {
            (&mut disputed, Standing::Disputed)
        };
        let edge = Edge { from: own[edge.from], to: own[edge.to], ..edge };
        *layer += &with_tip(
            &tip(picture, edge),
            &shapes::edge(curve, ends, picture.width(edge), standing),
        );
    }
    for (vertex, name) in names.iter().enumerate() {
        vertices +=
            &with_tip(name, &shapes::vertex(picture.shape(own[vertex]), layout.places[vertex]));
        // A name holds to the side of its frame that faces its vertex, however wide its font is.
        let frame = layout.labels[vertex];
        let side =
            ((layout.places[vertex].x - frame.center.x) / frame.reach.x).round().clamp(-1.0, 1.0);
        let anchor =
            format!(" text-anchor=\"{}\"", ["start", "middle", "end"][(side + 1.0) as usize]);
        let at = frame.center + point(side * (frame.reach.x - 2.0), 0.0);
        let label = shapes::text(&shortened(name), at, &anchor) + "\n";
        halos += &label;
        labels += &label;
    }
    let halo = r##"<g stroke="#fff" stroke-width="4" stroke-linejoin="round" opacity="0.85" aria-hidden="true">"##;
    format!("{absent}{shared}{disputed}{halo}{halos}</g>\n{vertices}{labels}")
}

fn tip(picture: &Picture, edge: Edge) -> String {
    let name = picture.graph.named(edge.canonical());
    match picture.weight(edge) {
        Some(weight) => format!("{name}, {} {}", picture.weights.meaning, number::fixed(weight, 3)),
        None => name.to_string(),
    }
}
