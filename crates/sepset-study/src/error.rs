//! Why a study cannot be run.

/// Why a study cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StudyError {
    /// The text is not a study file.
    #[error("{}", .0.to_string().trim_end())]
    Syntax(#[from] toml::de::Error),
    /// The file is in a version of the format that this program does not know.
    #[error(
        "the study must start with `version = {}`, the only one that this program reads",
        crate::study::VERSION
    )]
    Version,
    /// One part of the study makes no sense.
    #[error("{part}: {reason}")]
    Invalid {
        /// The part, such as "contamination `B`".
        part: String,
        /// What is wrong, and what to write instead.
        reason: String,
    },
    /// The model or a pipeline cannot be used.
    #[error(transparent)]
    Core(#[from] sepset_core::Error),
}

impl StudyError {
    pub(crate) fn invalid(part: impl Into<String>, reason: impl ToString) -> Self {
        Self::Invalid { part: part.into(), reason: reason.to_string().trim_end().to_owned() }
    }
}
