//! What the marks of an equivalence class mean, and how sure each of them is.

use std::collections::BTreeMap;

use sepset_core::Alternative;
use sepset_graph::{Edge, Graph, Mark, NamedEdge};
use serde::Serialize;

use crate::{Cell, Grid, Run, Section};

/// How many of the near-best classes are listed.
const CLASSES: usize = 10;
/// A pair that the chosen class leaves out is listed if at least this share joins it.
const WORTH_LISTING: f64 = 0.1;
/// How many edges a terminal shows, and how many differences for each class.
const EDGES_SHOWN: usize = 60;
const DIFFERENCES_SHOWN: usize = 4;

/// The support for each edge and mark of the chosen class, among the near-best ones.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Uncertainty {
    /// The edges of the chosen class, the least sure first, and then the pairs that nearly got one.
    pub edges: Vec<EdgeSupport>,
    /// The number of near-best classes.
    pub class_count: usize,
    /// The chosen class, then the best supported others.
    pub classes: Vec<NearClass>,
}

/// The support for an edge. Shares are of all near-best classes, by weight.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeSupport {
    /// The edge: that of the chosen class, or else the pair's best supported marks.
    #[serde(flatten)]
    pub edge: NamedEdge,
    /// Whether the chosen class has it.
    pub chosen: bool,
    /// The share in which the two are adjacent.
    pub adjacent: f64,
    /// The share of each mark at `from`.
    pub at_from: MarkShares,
    /// The share of each mark at `to`.
    pub at_to: MarkShares,
    #[serde(skip)]
    marks: [Mark; 2],
}

/// The shares of the three marks at one end of an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct MarkShares {
    /// That of a tail.
    pub tail: f64,
    /// That of a circle.
    pub circle: f64,
    /// That of an arrowhead.
    pub arrow: f64,
}

/// A near-best class, by its differences from the chosen one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NearClass {
    /// Its score under the search's criterion.
    pub score: f64,
    /// Its share of the support.
    pub weight: f64,
    /// The edges of the chosen class that it lacks or marks differently.
    pub without: Vec<NamedEdge>,
    /// The edges that it has in their place, or in addition.
    pub with: Vec<NamedEdge>,
}

impl MarkShares {
    /// The share of a mark.
    pub fn of(mut self, mark: Mark) -> f64 {
        *self.slot(mark)
    }

    fn slot(&mut self, mark: Mark) -> &mut f64 {
        match mark {
            Mark::Tail => &mut self.tail,
            Mark::Circle => &mut self.circle,
            Mark::Arrow => &mut self.arrow,
        }
    }

    fn likeliest(self) -> Mark {
        let better = |best, mark| if self.of(mark) > self.of(best) { mark } else { best };
        [Mark::Tail, Mark::Arrow].into_iter().fold(Mark::Circle, better)
    }
}

impl EdgeSupport {
    /// The shares of the marks that the edge is written with.
    pub fn shown_marks(&self) -> [f64; 2] {
        [self.at_from.of(self.marks[0]), self.at_to.of(self.marks[1])]
    }
}

impl Uncertainty {
    /// That of a run; none if its search kept no alternatives.
    pub fn of(run: &Run) -> Option<Self> {
        let alternatives = &run.search.as_ref()?.outcome.alternatives;
        (!alternatives.is_empty()).then(|| Self::among(run.comparable_graph(), alternatives))
    }

    /// That of a class among some alternatives, which are on the same vertices.
    pub fn among(chosen: &Graph, alternatives: &[Alternative]) -> Self {
        let mut ends = BTreeMap::<_, [MarkShares; 2]>::new();
        ends.extend(chosen.edges().map(|edge| (edge.pair(), Default::default())));
        for Alternative { graph, weight, .. } in alternatives {
            for edge in graph.edges() {
                let edge = if edge.from < edge.to { edge } else { edge.reversed() };
                let [low, high] = ends.entry(edge.pair()).or_default();
                *low.slot(edge.at_from) += weight;
                *high.slot(edge.at_to) += weight;
            }
        }
        let support = |((a, b), [low, high]): ((usize, usize), [MarkShares; 2])| {
            let likeliest = Edge::new(a, b, low.likeliest(), high.likeliest());
            let edge = chosen.edge(a, b).unwrap_or(likeliest).canonical();
            let (at_from, at_to) = if edge.from == a { (low, high) } else { (high, low) };
            EdgeSupport {
                edge: chosen.named(edge),
                chosen: chosen.adjacent(a, b),
                adjacent: (low.tail + low.circle + low.arrow).min(1.0),
                at_from,
                at_to,
                marks: [edge.at_from, edge.at_to],
            }
        };
        let mut edges: Vec<EdgeSupport> = ends.into_iter().map(support).collect();
        edges.retain(|edge| edge.chosen || edge.adjacent >= WORTH_LISTING);
        let rank = |edge: &EdgeSupport| match edge.shown_marks() {
            [from, to] if edge.chosen => from.min(to),
            _ => 3.0 - edge.adjacent,
        };
        edges.sort_by_key(|edge| (rank(edge) * 1e6).round() as u64);

        let (same, others): (Vec<_>, Vec<_>) =
            alternatives.iter().partition(|one| one.graph == *chosen);
        let only_in = |graph: &Graph, other: &Graph| {
            let own = graph.edges().filter(|edge| other.edge(edge.from, edge.to) != Some(*edge));
            own.map(|edge| graph.named(edge)).collect()
        };
        let class = |one: &Alternative| NearClass {
            score: one.score,
            weight: one.weight,
            without: only_in(chosen, &one.graph),
            with: only_in(&one.graph, chosen),
        };
        let classes = same.into_iter().chain(others).take(CLASSES).map(class).collect();
        Self { edges, class_count: alternatives.len(), classes }
    }
}

/// The equivalence class with its marks explained and their support, then the near-best classes.
pub fn sections(run: &Run) -> Vec<Section> {
    let Some(search) = &run.search else { return Vec::new() };
    let (uncertainty, mut sections) = (Uncertainty::of(run), Vec::new());
    let mut section = match &search.equivalence_class {
        Some(class) => Section::new(if search.class == "dag" {
            "Equivalence class (CPDAG)"
        } else {
            "Equivalence class (PAG)"
        })
        .paragraph(
            "Several graphs fit any data equally well. These are the marks on which they all \
                 agree, and so all that the data can tell about direction.",
        )
        .paragraphs(legend(class, search.class == "dag")),
        None if uncertainty.is_some() => Section::new("Support for each edge"),
        None => return sections,
    };
    let Some(uncertainty) = uncertainty else {
        let edges = run.comparable_graph().named_edges();
        let rows = edges.iter().map(|edge| vec![edge.to_string().into()]);
        return vec![section.table(Grid::new(["edge"], rows).showing(EDGES_SHOWN))];
    };
    if !uncertainty.edges.is_empty() {
        let meaning = format!(
            "Support is the share, by weight, of the {} near-best classes that have the edge or \
             mark, with the least sure edges first. It takes the model's assumptions for granted; \
             `--bootstrap` shows what other samples would give.",
            uncertainty.class_count
        );
        let marks = search.equivalence_class.is_some();
        section = section.paragraph(meaning).table(support_table(&uncertainty, marks));
    }
    sections.push(section);
    if uncertainty.class_count > 1 {
        let table = class_table(&uncertainty, &search.criterion);
        let outdone =
            uncertainty.classes.iter().any(|class| class.weight > uncertainty.classes[0].weight);
        let reason = outdone.then_some(
            "The chosen class is not the best supported as a whole. It was chosen because it agrees \
             with all of them on the most marks.",
        );
        sections.push(Section::new("Near-best classes").paragraphs(reason).table(table));
    }
    sections
}

/// A sentence for each kind of edge in the class.
fn legend(class: &Graph, directed: bool) -> Vec<&'static str> {
    const OF_DAGS: [(&str, &str); 2] = [
        ("-->", "a --> b: a is a direct cause of b, provided that no common cause is unmeasured."),
        ("---", "a --- b: one is a direct cause of the other, and the data cannot tell which."),
    ];
    const OF_MAGS: [(&str, &str); 6] = [
        (
            "-->",
            "a --> b: a is a cause of b, perhaps through other variables, or of selection into the sample; b is no cause of a.",
        ),
        ("<->", "a <-> b: neither causes the other; something unmeasured affects both."),
        (
            "o->",
            "a o-> b: b is no cause of a. Either a causes b, or something unmeasured affects both, or both hold.",
        ),
        (
            "o-o",
            "a o-o b: the two are linked, and the data cannot tell how: either may cause the other, or something unmeasured may link them.",
        ),
        ("---", "a --- b: both affect which rows are in the sample (selection bias)."),
        ("--o", "a --o b: a affects which rows are in the sample, and b may or may not."),
    ];
    let sentences = if directed { &OF_DAGS[..] } else { &OF_MAGS[..] };
    let present =
        sentences.iter().filter(|entry| class.edges().any(|edge| edge.symbol() == entry.0));
    present.map(|entry| entry.1).collect()
}

fn percent(share: f64) -> Cell {
    let text = if share < 0.005 { "<1%".to_owned() } else { format!("{:.0}%", 100.0 * share) };
    Cell::shown_as(share, text)
}

fn support_table(uncertainty: &Uncertainty, marks: bool) -> Grid {
    let row = |edge: &EdgeSupport| {
        let [from, to] = edge.shown_marks().map(|share| marks.then(|| percent(share)).into());
        let remark = (!edge.chosen).then_some("not chosen").into();
        vec![edge.edge.to_string().into(), percent(edge.adjacent), from, to, remark]
    };
    let header = ["edge", "adjacent", "left mark", "right mark", ""];
    Grid::new(header, uncertainty.edges.iter().map(row))
        .without_empty_columns()
        .showing(EDGES_SHOWN)
}

fn class_table(uncertainty: &Uncertainty, criterion: &str) -> Grid {
    let row = |class: &NearClass| {
        let ends = |edge: &NamedEdge| {
            [edge.from.clone().min(edge.to.clone()), edge.from.clone().max(edge.to.clone())]
        };
        let dropped =
            class.without.iter().filter(|&old| class.with.iter().all(|new| ends(new) != ends(old)));
        let dropped = dropped.map(|edge| format!("no {edge}"));
        let mut changes: Vec<String> =
            class.with.iter().map(ToString::to_string).chain(dropped).collect();
        if changes.len() > DIFFERENCES_SHOWN {
            let more = changes.split_off(DIFFERENCES_SHOWN - 1).len();
            changes.push(format!("and {more} more"));
        }
        let changes = if changes.is_empty() { "(chosen)".to_owned() } else { changes.join(", ") };
        vec![Cell::fixed(class.score, 1), percent(class.weight), changes.into()]
    };
    Grid::new(
        [criterion, "support", "differences from the chosen class"],
        uncertainty.classes.iter().map(row),
    )
}
