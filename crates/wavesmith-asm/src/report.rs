//! Collecting errors and warnings.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use wavesmith_isa::{Cursor, Error, Span};

use crate::assembler::Assembler;
use crate::source::printable;
use crate::stray::stray_character;
use crate::{Diagnostic, Label, Location, Severity};

/// The longest expanded line that a diagnostic quotes.
const QUOTED_EXPANSION: usize = 400;
/// A line in a loop may fail with a new message each time. After this many, the rest count as repeats.
const MESSAGES_PER_PLACE: usize = 8;

#[derive(Default)]
pub struct Reports {
    pub diagnostics: Vec<Diagnostic>,
    /// The indices of the diagnostics at each origin.
    by_origin: HashMap<u32, Vec<usize>>,
    pub error_count: usize,
}

impl Assembler<'_> {
    /// Where a span of the text that is being read was written. Save this for errors that come later.
    pub fn locate(&mut self, span: Span) -> Location {
        self.sources.locate(span)
    }

    /// Reports an error in the text that is being read.
    #[cold]
    pub fn report(&mut self, error: Error) -> Option<&mut Diagnostic> {
        let location = self.locate(error.span.clone());
        let labels: Vec<_> =
            error.labels.iter().map(|(span, text)| (self.locate(span.clone()), text.clone())).collect();
        self.report_with_labels(location, error, labels)
    }

    /// Like [`Assembler::report`], and quotes the statement if a macro's arguments changed it.
    #[cold]
    pub fn report_statement(&mut self, error: Error, cursor: &Cursor<'_>) {
        let text = cursor.text();
        let at = error.span.start.min(text.len());
        let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |before| before + 1);
        let line = text[start..at + memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at)].trim_ascii();
        let stray = stray_character(Cursor::new(text, start)).filter(|stray| stray.span.start <= error.span.end + 1);
        if let Some(diagnostic) = self.report(stray.unwrap_or(error))
            && line.len() <= QUOTED_EXPANSION
            && diagnostic.place.as_ref().is_some_and(|place| place.text.contains('\\'))
        {
            let is_new = |line: &String| diagnostic.place.as_ref().is_some_and(|place| place.text.trim() != line);
            diagnostic.expansion = Some(printable(line)).filter(is_new);
        }
    }

    /// Reports an error at a saved location. The error's own spans are not used.
    #[cold]
    pub fn report_at(&mut self, location: Location, error: Error) {
        self.report_with_labels(location, error, Vec::new());
    }

    /// Like [`Assembler::report_at`], with other places that take part. Gives the diagnostic unless it is a repeat.
    #[cold]
    pub fn report_with_labels(
        &mut self,
        location: Location,
        error: Error,
        labels: Vec<(Location, String)>,
    ) -> Option<&mut Diagnostic> {
        let error = error.into_details();
        let index = self.record(Severity::Error, error.message, location)?;
        let diagnostic = &mut self.reports.diagnostics[index];
        diagnostic.rule = error.rule;
        diagnostic.help = error.help;
        diagnostic.labels = labels
            .into_iter()
            .map(|(location, message)| Label { place: self.sources.place(location), message })
            .collect();
        Some(diagnostic)
    }

    /// Reports an error that no line is to blame for.
    #[cold]
    pub fn report_unplaced(&mut self, error: Error) {
        let error = error.into_details();
        self.reports
            .diagnostics
            .push(Diagnostic { help: error.help, ..Diagnostic::new(Severity::Error, error.message) });
        self.reports.error_count += 1;
    }

    #[cold]
    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        let location = self.locate(span);
        self.record(Severity::Warning, message.into(), location);
    }

    pub fn has_errors(&self) -> bool {
        self.reports.error_count > 0
    }

    fn record(&mut self, severity: Severity, message: String, location: Location) -> Option<usize> {
        let Reports { diagnostics, by_origin, error_count } = &mut self.reports;
        let limit = self.options.error_limit.unwrap_or(usize::MAX).max(1);
        if *error_count >= limit {
            return None;
        }
        let message = printable(message.as_bytes());
        let index = diagnostics.len();
        match by_origin.entry(location.start) {
            Entry::Vacant(entry) => drop(entry.insert(vec![index])),
            Entry::Occupied(mut entry) => {
                let alike = || entry.get().iter().filter(|&&earlier| diagnostics[earlier].severity == severity);
                let same = alike().find(|&&earlier| diagnostics[earlier].message == message);
                if let Some(&earlier) = same.or(alike().nth(MESSAGES_PER_PLACE - 1)) {
                    diagnostics[earlier].repeats += 1;
                    return None;
                }
                entry.get_mut().push(index);
            }
        }
        diagnostics.push(self.sources.diagnostic(severity, message, location));
        *error_count += usize::from(severity == Severity::Error);
        if *error_count == limit {
            diagnostics.push(Diagnostic::new(Severity::Error, format!("stopped after {limit} errors")));
            self.stop();
        }
        Some(index)
    }
}

/// The known name that `name` most likely misspells.
pub fn nearest<'a>(name: &[u8], known: impl IntoIterator<Item = &'a [u8]>) -> Option<String> {
    /// Comparing takes the product of the lengths, so only this many names of ordinary length are tried.
    const MOST_TRIED: usize = 20_000;
    const LENGTHS: std::ops::RangeInclusive<usize> = 3..=64;
    let name = str::from_utf8(name).ok().filter(|name| LENGTHS.contains(&name.len()))?;
    let candidates = known.into_iter().take(MOST_TRIED).filter_map(|known| str::from_utf8(known).ok());
    wavesmith_isa::nearest(name, candidates).map(str::to_owned)
}

/// Adds the nearest spelling, if there is one.
pub fn suggest(error: Error, nearest: Option<String>) -> Error {
    match nearest {
        Some(nearest) => error.help(format!("did you mean `{nearest}`?")),
        None => error,
    }
}
