//! What is wrong with a piece of source.

use std::fmt;
use std::ops::Deref;
use std::ops::Range;

/// Byte offsets into the text that a [`Cursor`](crate::Cursor) was reading.
pub type Span = Range<usize>;

/// A fault in source text. It is boxed so that results stay small on the path where nothing fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<ErrorDetails>);

/// What an [`Error`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorDetails {
    pub message: String,
    pub span: Span,
    /// The strict rule that refuses this, where LLVM would encode something other than what was written.
    pub rule: Option<&'static str>,
    /// Other places in the same statement that take part, each with what it contributes.
    pub labels: Vec<(Span, String)>,
    /// What to write instead.
    pub help: Option<String>,
}

impl Error {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Error {
        Error(Box::new(ErrorDetails { message: message.into(), span, rule: None, labels: Vec::new(), help: None }))
    }

    #[must_use]
    pub fn strict(mut self, rule: &'static str) -> Error {
        self.0.rule = Some(rule);
        self
    }

    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Error {
        self.0.labels.push((span, text.into()));
        self
    }

    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Error {
        self.0.help = Some(text.into());
        self
    }

    pub fn into_details(self) -> ErrorDetails {
        *self.0
    }
}

impl Deref for Error {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.rule.map_or(Ok(()), |rule| write!(f, " [strict:{rule}]"))
    }
}

impl std::error::Error for Error {}
