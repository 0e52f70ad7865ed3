//! Debug information: line tables, call frames, and the description of the source itself.
//!
//! Directives only record positions. The sections are written after layout, when every distance is known.

mod appender;
mod files;
mod frame_table;
mod frames;
mod line_table;
mod lines;
mod source;
mod unit;

use wavesmith_isa::{Cursor, Error, Span};

use crate::Result;
use crate::assembler::Assembler;
use crate::symbols::SymbolId;
use crate::syntax::Syntax;

const DEFAULT_VERSION: u8 = 4;

#[derive(Default)]
pub struct State {
    version: u8,
    lines: lines::Lines,
    frames: frames::Frames,
    /// While the source itself is being described.
    source: Option<source::Description>,
}

/// Runs before the first line of the main file, whose bytes these are.
pub fn start(assembler: &mut Assembler<'_>, saved: &[u8]) {
    assembler.dwarf.version = match assembler.options.dwarf_version {
        None => DEFAULT_VERSION,
        Some(version @ 2..=5) => version as u8,
        Some(other) => {
            assembler.report_unplaced(Error::new(0..0, format!("there is no DWARF version {other}; expected 2 to 5")));
            DEFAULT_VERSION
        }
    };
    if assembler.options.describe_source {
        source::start(assembler, saved);
    }
}

/// Takes the operands of the directive at `span`, whose name is in lower case. `None` if it is not known here.
pub fn directive(assembler: &mut Assembler<'_>, name: &[u8], span: &Span, cursor: &mut Cursor<'_>) -> Option<Result> {
    match name {
        b".loc" => Some(lines::location(assembler, cursor)),
        b".loc_label" => Some(lines::sequence_label(assembler, cursor)),
        b".file" => Some(lines::file(assembler, span, cursor)),
        _ => frames::directive(assembler, name.strip_prefix(b".cfi_")?, span, cursor),
    }
}

/// Runs after a label is defined.
#[inline]
pub fn label(assembler: &mut Assembler<'_>, label: SymbolId, span: &Span) {
    if assembler.dwarf.source.is_some() {
        source::label(assembler, label, span);
    }
}

/// Runs before an instruction's bytes are emitted.
#[inline]
pub fn instruction(assembler: &mut Assembler<'_>, span: &Span) {
    data(assembler);
    if assembler.dwarf.source.is_some() {
        source::instruction(assembler, span);
    }
}

/// Runs before data is emitted. Padding does not count: a `.loc` describes what comes after it.
#[inline]
pub fn data(assembler: &mut Assembler<'_>) {
    if assembler.dwarf.lines.pending.is_some()
        && let Some((section, row)) = assembler.dwarf.lines.pending.take()
        && section == assembler.sections.current_id()
    {
        lines::add_row(assembler, row);
    }
}

pub fn after_layout(assembler: &mut Assembler<'_>) {
    let State { version, lines, frames, source } = std::mem::take(&mut assembler.dwarf);
    frames.write(assembler, version);
    if let (Some(line_table), Some(source)) = (lines.write(assembler, version), source) {
        source.write(assembler, version, line_table);
    }
}

/// Takes the name of a label that is defined when its debug section is written.
fn late_label(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result<appender::LateLabel> {
    let start = cursor.start();
    let symbol = assembler.symbols.intern(&cursor.symbol_name()?);
    Ok(appender::LateLabel { symbol, location: assembler.locate(cursor.since(start)) })
}
