//! Errors and warnings as plain data.

use std::fmt;
use std::ops::Range;

/// Whether a diagnostic stops the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// There is no output.
    Error,
    /// There is output all the same.
    Warning,
}

/// A stretch of one source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The line. Of a very long one, only the part around the stretch.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub span: Range<usize>,
}

/// Another place that has a part in a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Where it is.
    pub place: Place,
    /// What it contributes.
    pub message: String,
}

/// A macro call, a repetition or an `.include` that led to a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The macro's name or the directive.
    pub place: Place,
    /// Such as "in macro `clear`, called here".
    pub message: String,
}

/// An error or a warning. It displays as LLVM's tools print theirs, starting with `file:line:column: error:`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the output.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The strict rule that refuses what LLVM would accept.
    pub rule: Option<&'static str>,
    /// Inside a macro, this is the line of its body. `None` if no line is to blame.
    pub place: Option<Place>,
    /// Other places that take part.
    pub labels: Vec<Label>,
    /// The line with the macro's arguments in it, where that differs from the body's.
    pub expansion: Option<String>,
    /// What led to the place, innermost first.
    pub trace: Vec<Call>,
    /// What to write instead.
    pub help: Option<String>,
    /// How many more times the same thing was found at the same place.
    pub repeats: usize,
}

impl Diagnostic {
    /// A diagnostic that says only this.
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity,
            message: message.into(),
            rule: None,
            place: None,
            labels: Vec::new(),
            expansion: None,
            trace: Vec::new(),
            help: None,
            repeats: 0,
        }
    }

    /// The message with its rule's name.
    pub fn title(&self) -> String {
        match self.rule {
            Some(rule) => format!("{} [strict:{rule}]", self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

impl Place {
    fn write(&self, f: &mut fmt::Formatter<'_>, kind: impl fmt::Display, message: &str) -> fmt::Result {
        let Place { file, line, column, text, span } = self;
        let indent: String = text[..span.start].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let tail = "~".repeat(text[span.clone()].chars().count().saturating_sub(1));
        write!(f, "{file}:{line}:{column}: {kind}: {message}\n{text}\n{indent}^{tail}")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => place.write(f, self.severity, &self.title())?,
            None => write!(f, "{}: {}", self.severity, self.title())?,
        }
        let labels = self.labels.iter().map(|label| (&label.place, &label.message));
        for (place, message) in labels.chain(self.trace.iter().map(|call| (&call.place, &call.message))) {
            writeln!(f)?;
            place.write(f, "note", message)?;
        }
        if let Some(expansion) = &self.expansion {
            write!(f, "\nnote: the line expands to `{expansion}`")?;
        }
        if self.repeats > 0 {
            write!(f, "\nnote: found {} times at this place", self.repeats + 1)?;
        }
        self.help.as_ref().map_or(Ok(()), |help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Diagnostic {}
