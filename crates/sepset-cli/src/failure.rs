//! Why a command gave no result, and the exit status that says so.

use std::error::Error;
use std::io;
use std::process::ExitCode;

pub enum Failure {
    /// The input or the model cannot be used.
    Input(String),
    /// The command line is wrong.
    Usage(String),
    /// The reader of standard output has gone, which is no fault.
    ClosedPipe,
}

impl Failure {
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Input(message) | Self::Usage(message) => Some(message),
            Self::ClosedPipe => None,
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Input(_) => 1,
            Self::Usage(_) => 2,
        })
    }
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: &dyn Error = &error;
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            Self::ClosedPipe
        } else if let Some(sepset::Error::BadSetting { .. }) = error.downcast_ref() {
            Self::Usage(error.to_string())
        } else {
            Self::Input(error.to_string())
        }
    }
}
