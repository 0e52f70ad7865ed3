//! Showing diagnostics: with annotated source, as JSON, or as LLVM's tools do.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};
use wavesmith_asm::{Call, Diagnostic, Place, Severity};

use crate::files;

/// Of a longer trace, only this many calls are shown at each end.
const CALLS_AT_EACH_END: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum MessageFormat {
    /// Source lines with the fault underlined
    #[default]
    Human,
    /// `file:line:column: error:`, as LLVM's tools print
    Plain,
    /// One JSON object on each line
    Json,
}

impl MessageFormat {
    /// The text for standard error.
    pub fn render(self, diagnostics: &[Diagnostic]) -> String {
        let render = |diagnostic: &Diagnostic| match self {
            MessageFormat::Human => annotated(diagnostic) + "\n\n",
            MessageFormat::Plain => format!("{diagnostic}\n"),
            MessageFormat::Json => format!("{}\n", as_json(diagnostic)),
        };
        diagnostics.iter().map(render).collect()
    }

    /// Prints to standard error, and gives the exit code that the diagnostics call for.
    pub fn show(self, diagnostics: &[Diagnostic]) -> ExitCode {
        // With standard error gone, the exit code is all that is left to say it with.
        let _ = io::stderr().write_all(self.render(diagnostics).as_bytes());
        let has_error = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        if has_error { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}

/// Shows diagnostics as LLVM's tools do.
pub fn plain(diagnostics: &[Diagnostic]) -> ExitCode {
    MessageFormat::Plain.show(diagnostics)
}

/// Shows what `.print` wrote: on standard output, unless the output itself goes there.
pub fn printed(text: &[u8], output: &Path) -> anyhow::Result<()> {
    match text {
        [] => Ok(()),
        _ if output == Path::new("-") => Ok(io::stderr().write_all(text)?),
        _ => files::write(Path::new("-"), text),
    }
}

fn snippet(place: &Place) -> Snippet<'_, Annotation<'_>> {
    Snippet::source(&place.text).path(&place.file).line_start(place.line)
}

fn annotated(diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut main = Group::with_title(level.primary_title(diagnostic.title()));
    let same_line = |place: &Place| {
        diagnostic
            .place
            .as_ref()
            .is_some_and(|main| (&main.file, main.line, &main.text) == (&place.file, place.line, &place.text))
    };
    let (near, far): (Vec<_>, Vec<_>) = diagnostic.labels.iter().partition(|label| same_line(&label.place));
    if let Some(place) = &diagnostic.place {
        let labels =
            near.iter().map(|label| AnnotationKind::Context.span(label.place.span.clone()).label(&label.message));
        main = main
            .element(snippet(place).annotation(AnnotationKind::Primary.span(place.span.clone())).annotations(labels));
    }
    let expansion =
        diagnostic.expansion.iter().map(|line| Level::NOTE.message(format!("the line expands to `{line}`")));
    let repeats = (diagnostic.repeats > 0).then(|| format!("found {} times at this place", diagnostic.repeats + 1));
    let notes = expansion.chain(repeats.map(|repeats| Level::NOTE.message(repeats)));
    let mut groups = vec![main.elements(notes.chain(diagnostic.help.iter().map(|help| Level::HELP.message(help))))];
    groups.extend(far.iter().map(|label| note(&label.place, &label.message)));
    groups.extend(trace(&diagnostic.trace));
    let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if has_colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
}

fn note<'a>(place: &'a Place, message: &'a str) -> Group<'a> {
    let underlined = snippet(place).annotation(AnnotationKind::Primary.span(place.span.clone()));
    Level::NOTE.primary_title(message).element(underlined)
}

fn trace(calls: &[Call]) -> Vec<Group<'_>> {
    let mut groups: Vec<_> = calls.iter().map(|call| note(&call.place, &call.message)).collect();
    if let Some(hidden @ 2..) = calls.len().checked_sub(2 * CALLS_AT_EACH_END) {
        let summary = Group::with_title(Level::NOTE.primary_title(format!("{hidden} more calls lie between these")));
        groups.splice(CALLS_AT_EACH_END..CALLS_AT_EACH_END + hidden, [summary]);
    }
    groups
}

pub fn as_json(diagnostic: &Diagnostic) -> Value {
    let place = |place: &Place| {
        let end_column = place.column + place.text[place.span.clone()].chars().count();
        json!({"file": place.file, "line": place.line, "column": place.column, "end_column": end_column, "text": place.text})
    };
    let related = |at: &Place, message: &str| json!({"message": message, "place": place(at)});
    json!({
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "rule": diagnostic.rule,
        "place": diagnostic.place.as_ref().map(place),
        "labels": diagnostic.labels.iter().map(|label| related(&label.place, &label.message)).collect::<Value>(),
        "expansion": diagnostic.expansion,
        "trace": diagnostic.trace.iter().map(|call| related(&call.place, &call.message)).collect::<Value>(),
        "help": diagnostic.help,
        "repeats": diagnostic.repeats,
    })
}
