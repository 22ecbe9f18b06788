//! Why a graph cannot be built or used.

/// A name that is not among the known ones, with the nearest known one if any is near.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no variable `{name}`; {hint}")]
pub struct UnknownName {
    /// The name that was asked for.
    pub name: String,
    /// A suggestion, or a list of the known names.
    pub hint: String,
}

impl UnknownName {
    /// Looks for what `name` was meant to be among `known`.
    pub fn among<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 12;
        let known: Vec<&str> = known.into_iter().collect();
        let wanted = name.to_lowercase();
        let nearest = known
            .iter()
            .map(|&other| (strsim::jaro_winkler(&wanted, &other.to_lowercase()), other))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = match nearest {
            Some((similarity, other)) if similarity > 0.8 => format!("did you mean `{other}`?"),
            _ if known.len() > LISTED => format!("choose from {}, …", known[..LISTED].join(", ")),
            _ => format!("choose from {}", known.join(", ")),
        };
        Self { name: name.to_owned(), hint }
    }
}

/// Why a graph cannot be built or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// Two vertices have one name.
    #[error("the name `{0}` is used twice; give each variable its own name")]
    DuplicateName(String),
    /// A name is not a vertex.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// An index is not a vertex.
    #[error("there is no vertex {index} in a graph of {vertices} vertices")]
    NoSuchVertex {
        /// The index given.
        index: usize,
        /// The number of vertices.
        vertices: usize,
    },
    /// An edge joins a vertex to itself.
    #[error("an edge joins `{0}` to itself; remove it")]
    SelfLoop(String),
    /// Two different edges join one pair.
    #[error("`{0}` and `{1}` are joined by two different edges; keep one")]
    ConflictingEdges(String, String),
}
