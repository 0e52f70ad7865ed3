//! Source files, and the way back from expanded text to the lines that were written.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;
use wavesmith_isa::Span;

use crate::{Call, Diagnostic, Place, Severity};

/// How much of a long line is quoted on each side of a place.
const QUOTED_BYTES: usize = 200;

/// A saved file as the assembler reads it: without a byte order mark, not UTF-16, and with `\n` after each line.
/// Other bytes stay as they are, so strings keep theirs.
pub fn decode_text(saved: &[u8]) -> Cow<'_, [u8]> {
    let text = match Encoding::for_bom(saved) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => Cow::Borrowed(&saved[mark..]),
        Some((encoding, _)) => Cow::Owned(encoding.decode_with_bom_removal(saved).0.into_owned().into_bytes()),
        None => Cow::Borrowed(saved),
    };
    if memchr::memchr(b'\r', &text).is_none() {
        return text;
    }
    let (mut unified, mut start) = (Vec::with_capacity(text.len()), 0);
    for at in memchr::memchr_iter(b'\r', &text) {
        unified.extend_from_slice(&text[start..at]);
        unified.extend((text.get(at + 1) != Some(&b'\n')).then_some(b'\n'));
        start = at + 1;
    }
    unified.extend_from_slice(&text[start..]);
    Cow::Owned(unified)
}

/// The text of a file. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum FileText<'a> {
    Borrowed(&'a [u8]),
    Shared(Arc<Vec<u8>>),
}

impl Deref for FileText<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            FileText::Borrowed(text) => text,
            FileText::Shared(text) => text,
        }
    }
}

impl<'a> From<Cow<'a, [u8]>> for FileText<'a> {
    fn from(text: Cow<'a, [u8]>) -> Self {
        match text {
            Cow::Borrowed(text) => FileText::Borrowed(text),
            Cow::Owned(text) => FileText::Shared(Arc::new(text)),
        }
    }
}

#[derive(Debug)]
pub struct SourceFile<'a> {
    pub name: String,
    pub text: FileText<'a>,
    /// All files share one range of offsets, called origins. This is the origin of the first byte.
    pub origin: u32,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile<'_> {
    /// The number of the line that holds an origin, and the offset where that line starts.
    fn line(&self, origin: u32) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', &self.text).map(|at| at as u32 + 1)).collect()
        });
        let number = starts.partition_point(|&start| start <= origin - self.origin);
        (number, starts[number - 1] as usize)
    }
}

/// A stretch of written source, and the calls that led to it. [`Sources`] turns it into lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// Its place in [`Sources::calls`], counted from 1.
    call: Option<NonZeroU32>,
}

/// From `at` on, text came from `origin`.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub at: u32,
    pub origin: u32,
    /// For an argument, the length of the `\name` that it replaced. 0 for text that was copied.
    pub replaced: u32,
}

impl Mark {
    /// The mark for the rest of this text, from `at` on.
    pub fn from(self, at: u32) -> Mark {
        Mark { at, origin: self.origin + if self.replaced == 0 { at - self.at } else { 0 }, ..self }
    }
}

/// The index of the mark that covers an offset.
pub fn covering(marks: &[Mark], offset: usize) -> usize {
    marks.partition_point(|mark| mark.at as usize <= offset).saturating_sub(1)
}

/// Why a text is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Include,
    Macro,
    Repetition,
}

/// A text that is being read.
#[derive(Debug)]
struct Frame {
    /// Where its marks start in [`Sources::marks`].
    first_mark: usize,
    reason: Reason,
    /// What asked for it, in the frame before.
    site: Span,
    /// Its entry in [`Sources::calls`], made when a location first needs one.
    call: Option<NonZeroU32>,
}

/// The files that were read.
#[derive(Debug, Default)]
pub struct Sources<'a> {
    files: Vec<SourceFile<'a>>,
    calls: Vec<(Reason, Location)>,
    frames: Vec<Frame>,
    /// Those of each frame in turn.
    pub(crate) marks: Vec<Mark>,
}

impl<'a> Sources<'a> {
    /// Just one text, and a way to locate its spans: for diagnostics about input that is not assembly.
    pub fn single(name: &str, text: &'a [u8]) -> (Self, fn(Span) -> Location) {
        let mut sources = Sources::default();
        sources.add(name.to_owned(), FileText::Borrowed(text));
        (sources, |span| Location { start: span.start as u32, end: span.end as u32, call: None })
    }

    /// The origin that the next file will have.
    pub(crate) fn size(&self) -> u64 {
        self.files.last().map_or(0, |last| u64::from(last.origin) + last.text.len() as u64 + 1)
    }

    pub(crate) fn add(&mut self, name: String, text: FileText<'a>) -> usize {
        self.files.push(SourceFile { name, text, origin: self.size() as u32, line_starts: OnceLock::new() });
        self.files.len() - 1
    }

    /// Lets the files outlive the assembler, which only borrows the text of the first.
    pub(crate) fn with_main_text(self, main: FileText<'_>) -> Sources<'_> {
        let files = self.files.into_iter().map(|SourceFile { name, text, origin, line_starts }| {
            let text = if let FileText::Shared(text) = text { FileText::Shared(text) } else { main.clone() };
            SourceFile { name, text, origin, line_starts }
        });
        Sources { files: files.collect(), calls: self.calls, ..Sources::default() }
    }

    pub(crate) fn file(&self, index: usize) -> &SourceFile<'a> {
        &self.files[index]
    }

    /// Starts a frame. Its marks are those that are pushed next.
    pub(crate) fn enter(&mut self, reason: Reason, site: Span) {
        self.frames.push(Frame { first_mark: self.marks.len(), reason, site, call: None });
    }

    pub(crate) fn enter_file(&mut self, index: usize, site: Span) -> FileText<'a> {
        self.enter(Reason::Include, site);
        self.marks.push(Mark { at: 0, origin: self.files[index].origin, replaced: 0 });
        self.files[index].text.clone()
    }

    pub(crate) fn leave(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.marks.truncate(frame.first_mark);
        }
    }

    fn marks_of(&self, frame: usize) -> &[Mark] {
        let end = self.frames.get(frame + 1).map_or(self.marks.len(), |next| next.first_mark);
        &self.marks[self.frames[frame].first_mark..end]
    }

    /// The marks of the text that is being read.
    pub(crate) fn current_marks(&self) -> &[Mark] {
        self.marks_of(self.frames.len() - 1)
    }

    /// Where a span of the text that is being read was written.
    pub(crate) fn locate(&mut self, span: Span) -> Location {
        self.locate_in(self.frames.len() - 1, span)
    }

    #[inline(never)]
    fn record_call(&mut self, frame: usize) {
        let site = self.locate_in(frame - 1, self.frames[frame].site.clone());
        self.calls.push((self.frames[frame].reason, site));
        self.frames[frame].call = NonZeroU32::new(self.calls.len() as u32);
    }

    fn locate_in(&mut self, frame: usize, span: Span) -> Location {
        if frame > 0 && self.frames[frame].call.is_none() {
            self.record_call(frame);
        }
        let marks = self.marks_of(frame);
        let mark_at = |offset: usize| marks[covering(marks, offset)].from(offset as u32);
        let start = mark_at(span.start).origin;
        let last = (!span.is_empty()).then(|| mark_at(span.end - 1));
        let end = last.map_or(start, |last| start.max(last.origin + last.replaced.max(1)));
        Location { start, end, call: self.frames[frame].call }
    }

    pub(crate) fn file_of(&self, location: Location) -> &SourceFile<'a> {
        &self.files[self.files.partition_point(|file| file.origin <= location.start) - 1]
    }

    /// The calls that led to a location, innermost first.
    pub(crate) fn calls(&self, location: Location) -> impl Iterator<Item = (Reason, Location)> {
        let caller = |location: Location| location.call.map(|call| self.calls[call.get() as usize - 1]);
        std::iter::successors(caller(location), move |&(_, site)| caller(site))
    }

    /// The number of a location's line, counted from 1.
    pub fn line_number(&self, location: Location) -> usize {
        self.file_of(location).line(location.start).0
    }

    /// The whole line of a location, then that of each call that led to it.
    pub fn lines(&self, location: Location) -> impl Iterator<Item = &[u8]> {
        std::iter::once(location).chain(self.calls(location).map(|(_, site)| site)).map(|location| {
            let file = self.file_of(location);
            let rest = &file.text[file.line(location.start).1..];
            &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
        })
    }

    /// The file, line and column of a location.
    pub fn place(&self, location: Location) -> Place {
        let file = self.file_of(location);
        let (number, line_start) = file.line(location.start);
        let line = self.lines(location).next().unwrap_or_default();
        let offset = |origin: u32| ((origin - file.origin) as usize - line_start).min(line.len());
        let start = offset(location.start);
        let end = offset(location.end).min(start + QUOTED_BYTES);
        let before = printable(&line[start.saturating_sub(QUOTED_BYTES)..start]);
        let (meant, after) = (printable(&line[start..end]), printable(&line[end..line.len().min(end + QUOTED_BYTES)]));
        Place {
            file: file.name.clone(),
            line: number,
            column: start.saturating_sub(QUOTED_BYTES) + before.chars().count() + 1,
            span: before.len()..before.len() + meant.len(),
            text: before + &meant + &after,
        }
    }

    /// A diagnostic at a location, with the calls that led there.
    pub fn diagnostic(&self, severity: Severity, message: String, location: Location) -> Diagnostic {
        let trace = self.calls(location).map(|(reason, site)| {
            let place = self.place(site);
            let message = match reason {
                Reason::Include => "in the file included here".to_owned(),
                Reason::Macro => format!("in macro `{}`, called here", &place.text[place.span.clone()]),
                Reason::Repetition => "in this repetition".to_owned(),
            };
            Call { place, message }
        });
        Diagnostic { place: Some(self.place(location)), trace: trace.collect(), ..Diagnostic::new(severity, message) }
    }
}

/// Text that is safe to show on a terminal.
pub fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}
