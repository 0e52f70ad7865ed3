//! Describing the assembly source itself: a row for each instruction, and an entry for each label.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use md5::{Digest, Md5};
use wavesmith_isa::{Cursor, Span};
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
use crate::syntax::Syntax;

#[derive(Default)]
pub struct Description {
    /// The main file's name, from the compilation directory.
    name: Vec<u8>,
    file_numbers: HashMap<Vec<u8>, u32>,
    markers: Vec<Marker>,
    labels: Vec<Label>,
    with_instructions: BTreeSet<SectionId>,
}

/// A preprocessor's `# 12 "name"`, which says where the lines after it came from.
struct Marker {
    /// The line after it in the main file, and that line's number in the file that it names.
    from: u32,
    line: u32,
    name: Vec<u8>,
}

fn markers(text: &[u8]) -> Vec<Marker> {
    let line_starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1));
    let markers = line_starts.zip(2..).filter_map(|(start, from)| {
        let mut cursor = Cursor::new(text[start..].strip_prefix(b"# ")?, 0);
        let line = str::from_utf8(cursor.word()).ok()?.parse().ok()?;
        Some(Marker { from, line, name: cursor.string().ok().filter(|name| !name.contains(&0))?.into_owned() })
    });
    markers.collect()
}

pub fn start(assembler: &mut Assembler<'_>, saved: &[u8]) {
    let (directory, main, state) =
        (&assembler.options.debug_directory, assembler.sources.file(0), &mut assembler.dwarf);
    let markers = markers(&main.text);
    let root = match markers.first() {
        Some(Marker { from: 2, name, .. }) => File { name: name.clone(), ..File::default() },
        _ => {
            let inside = main.name.strip_prefix(directory).and_then(|rest| rest.strip_prefix('/'));
            let name = inside.filter(|_| !directory.is_empty()).unwrap_or(&main.name).as_bytes().to_vec();
            File { name, md5: (state.version >= 5).then(|| Md5::digest(saved).into()), source: None }
        }
    };
    let (name, number) = (root.name.clone(), u32::from(state.version < 5));
    if number != 0 {
        state.lines.files.insert(number, b"", root.clone());
    }
    state.lines.files.set_root(directory.as_bytes(), root);
    let file_numbers = HashMap::from_iter([(name.clone(), number)]);
    state.source = Some(Description { name, file_numbers, markers, ..Description::default() });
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
    let (line, markers) = (sources.line_number(location) as u32, &description.markers);
    let (name, line) = match markers[..markers.partition_point(|marker| marker.from <= line)].last() {
        _ if file.origin != 0 => (file.name.as_bytes(), line),
        Some(marker) => (&marker.name[..], marker.line.saturating_add(line - marker.from)),
        None => (&description.name[..], line),
    };
    let number = *description.file_numbers.entry_ref(name).or_insert_with(|| {
        let number = files.next_number();
        files.insert(number, b"", File { name: name.to_vec(), ..File::default() });
        number
    });
    Some((description, number, line))
}

impl Description {
    pub fn write(self, assembler: &mut Assembler<'_>, version: u8, line_table: Address) {
        let whole = |&section| (Address { section, offset: 0 }, assembler.sections[section].size());
        let ranges: Vec<_> = self.with_instructions.iter().map(whole).collect();
        if !ranges.is_empty() {
            let (name, directory) = (&self.name[..], assembler.options.debug_directory.as_bytes());
            Unit { version, name, directory, line_table, ranges }.write(assembler, &self.labels);
        }
    }
}
