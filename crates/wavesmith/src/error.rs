//! Failures as data.

use std::fmt;

use crate::{Diagnostic, Severity, TargetError};

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It displays each diagnostic as `file:line:column: error:` with the source line.
///
/// ```
/// let error = wavesmith::assemble("s_nop 0\nv_mov_b32 v0, v999", "gfx942").unwrap_err();
/// assert_eq!(error.kind(), wavesmith::ErrorKind::Source);
/// let place = error.diagnostics()[0].place.as_ref().unwrap();
/// assert_eq!((place.line, place.column), (2, 15));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    printed: Vec<u8>,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A target or another option is not valid.
    Options,
    /// Source does not assemble, or operands do not fit their instruction.
    Source,
    /// Objects do not link.
    Link,
    /// Bytes are not the kind of file that was expected, or are damaged.
    Object,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, diagnostics: Vec<Diagnostic>, printed: Vec<u8>) -> Error {
        Error { kind, diagnostics, printed }
    }

    /// An error that no line of source is to blame for.
    pub(crate) fn unplaced(kind: ErrorKind, messages: impl IntoIterator<Item: ToString>) -> Error {
        let diagnostic = |message: String| Diagnostic::new(Severity::Error, message);
        Error::new(kind, messages.into_iter().map(|message| diagnostic(message.to_string())).collect(), Vec::new())
    }

    pub(crate) fn object(problem: impl ToString) -> Error {
        Error::unplaced(ErrorKind::Object, [problem])
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// At least one error, with any warnings, in the order that they were found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What `.print` wrote before assembling failed.
    pub fn printed(&self) -> &[u8] {
        &self.printed
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.diagnostics[..] {
            [only] if only.place.is_none() && only.help.is_none() => f.write_str(&only.title()),
            all => f.write_str(&all.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")),
        }
    }
}

impl std::error::Error for Error {}

impl From<TargetError> for Error {
    fn from(error: TargetError) -> Error {
        Error::unplaced(ErrorKind::Options, [error])
    }
}
