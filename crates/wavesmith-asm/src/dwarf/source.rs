//! Describing the assembly source itself: a row for each instruction, and an entry for each label.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use md5::{Digest, Md5};
use wavesmith_isa::Span;
use wavesmith_object::SectionId;
use wavesmith_object::abi::{SHF_ALLOC, SHF_EXECINSTR};

use super::appender::Address;
use super::files::File;
use super::line_table::Row;
use super::lines;
use super::unit::{Label, Unit};
use crate::assembler::Assembler;
use crate::source::Reason;
use crate::symbols::SymbolId;

#[derive(Default)]
pub struct Description {
    /// The main file's name, from the compilation directory.
    name: String,
    /// The numbers of included files.
    included: HashMap<String, u32>,
    labels: Vec<Label>,
    with_instructions: BTreeSet<SectionId>,
}

pub fn start(assembler: &mut Assembler<'_>, saved: &[u8]) {
    let (directory, path) = (&assembler.options.debug_directory, &assembler.sources.file(0).name);
    let inside = path.strip_prefix(directory).filter(|_| !directory.is_empty()).and_then(|rest| rest.strip_prefix('/'));
    let name = inside.unwrap_or(path).to_owned();
    let state = &mut assembler.dwarf;
    let file =
        File { name: name.clone().into(), md5: (state.version >= 5).then(|| Md5::digest(saved).into()), source: None };
    if state.version < 5 {
        state.lines.files.insert(1, b"", file.clone());
    }
    state.lines.files.set_root(directory.as_bytes(), file);
    state.source = Some(Description { name, ..Description::default() });
}

pub fn instruction(assembler: &mut Assembler<'_>, span: &Span) {
    let section = assembler.sections.current_id();
    let Some((description, file, line)) = place(assembler, span) else { return };
    description.with_instructions.insert(section);
    lines::add_row(assembler, Row { file, line, ..Row::INITIAL });
}

pub fn label(assembler: &mut Assembler<'_>, symbol: SymbolId, span: &Span) {
    let position = assembler.position();
    if assembler.symbols[symbol].listed
        && let Some((description, file, line)) = place(assembler, span)
    {
        description.labels.push(Label { symbol, file, line, position });
    }
}

/// The file and line of a statement in a code section. In a macro or a repetition, those of the outermost call.
fn place<'s>(assembler: &'s mut Assembler<'_>, span: &Span) -> Option<(&'s mut Description, u32, u32)> {
    const CODE: u64 = SHF_ALLOC | SHF_EXECINSTR;
    if assembler.sections.current().attributes.flags & CODE != CODE {
        return None;
    }
    let written = assembler.locate(span.start..span.start);
    let Assembler { sources, dwarf, .. } = assembler;
    let outermost = sources.calls(written).filter(|&(reason, _)| reason != Reason::Include).last();
    let location = outermost.map_or(written, |(_, site)| site);
    let (description, files, file) = (dwarf.source.as_mut()?, &mut dwarf.lines.files, sources.file_of(location));
    let number = match file.origin {
        0 => u32::from(dwarf.version < 5),
        _ => *description.included.entry_ref(&file.name).or_insert_with(|| {
            let number = files.next_number();
            files.insert(number, b"", File { name: file.name.clone().into(), ..File::default() });
            number
        }),
    };
    Some((description, number, sources.line_number(location) as u32))
}

impl Description {
    pub fn write(self, assembler: &mut Assembler<'_>, version: u8, line_table: Address) {
        let whole = |&section| (Address { section, offset: 0 }, assembler.sections[section].size());
        let ranges: Vec<_> = self.with_instructions.iter().map(whole).collect();
        if !ranges.is_empty() {
            let (name, directory) = (self.name.as_bytes(), assembler.options.debug_directory.as_bytes());
            Unit { version, name, directory, line_table, ranges }.write(assembler, &self.labels);
        }
    }
}
