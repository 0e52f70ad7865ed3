//! Source lines among the instructions, from DWARF line tables.

use std::borrow::Cow;
use std::fmt::Write;

use gimli::{DwarfSections, EndianSlice, FileEntry, LineProgramHeader, LittleEndian, UnitRef};
use hashbrown::HashMap;
use wavesmith_isa::Text;
use wavesmith_object::SectionId;
use wavesmith_object::abi::{SHF_ALLOC, relocation_size};

use super::ListingOptions;
use super::headings::{Heading, heading_over};
use crate::CodeObject;

type Slice<'a> = EndianSlice<'a, LittleEndian>;

/// Every section of an unlinked object starts at 0, so the table puts the section's number above this bit.
const SECTION_SHIFT: u32 = 40;

/// Where an instruction came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SourceLine {
    /// The address of the function.
    function: Option<u64>,
    file: usize,
    /// 0 if the instruction belongs to no line.
    line: u64,
}

struct Row {
    address: u64,
    file: usize,
    /// `None` ends a sequence.
    line: Option<u64>,
}

#[derive(Default)]
pub(super) struct LineTable {
    linked: bool,
    rows: Vec<Row>,
    files: Vec<String>,
}

impl LineTable {
    pub fn new(object: &CodeObject<'_>) -> LineTable {
        let mut table = LineTable { linked: object.is_linked(), ..LineTable::default() };
        let Ok(sections) = DwarfSections::load(|id| Ok::<_, !>(table.relocated(object, id.name())));
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
        let mut headers = dwarf.units();
        // As in LLVM, damaged debug information costs its lines, not the listing.
        while let Ok(Some(header)) = headers.next() {
            if let Ok(unit) = dwarf.unit(header) {
                table.add_unit(unit.unit_ref(&dwarf));
            }
        }
        table.rows.sort_by_key(|row| (row.address, row.line.is_some()));
        table
    }

    /// Appends the function and the line of the instruction at `address`, where they differ from `last`.
    pub fn push_changes(
        &self,
        section: SectionId,
        address: u64,
        headings: &[Heading<'_>],
        last: &mut SourceLine,
        options: &ListingOptions,
        text: &mut Text,
    ) {
        let function = heading_over(headings, address).filter(|it| it.size == 0 || address - it.address < it.size);
        let row = self.rows[..self.rows.partition_point(|row| row.address <= self.key(section, address))].last();
        let (file, line) = row.and_then(|row| Some((row.file, row.line?))).unwrap_or_default();
        let now = SourceLine { function: function.map(|function| function.address), file, line };
        let entered = function.filter(|_| now.function != last.function);
        if let Some(function) = entered {
            text.push_str("; ");
            options.push_name(&function.name, text);
            text.push_str(if text.as_bytes().ends_with(b"()") { ":\n" } else { "():\n" });
        }
        if line != 0 && (entered.is_some() || (file, line) != (last.file, last.line)) {
            let _ = writeln!(text, "; {}:{line}", self.files[file]);
        }
        *last = now;
    }

    fn key(&self, section: SectionId, address: u64) -> u64 {
        if self.linked { address } else { address.wrapping_add(u64::from(section) << SECTION_SHIFT) }
    }

    fn relocated<'a>(&self, object: &'a CodeObject<'_>, name: &str) -> Cow<'a, [u8]> {
        let Some((_, section)) = object.section_named(name.as_bytes()) else { return Cow::default() };
        let mut bytes = Cow::Borrowed(section.data.bytes());
        for relocation in &section.relocations {
            let Some(place) = object.relocation_target(relocation) else { continue };
            let is_loaded = object.section(place.section).flags & SHF_ALLOC != 0;
            let value = if is_loaded { self.key(place.section, place.offset) } else { place.offset };
            let size = relocation_size(relocation.kind).unwrap_or(0);
            let field = bytes.to_mut().get_mut(relocation.offset as usize..).and_then(|rest| rest.get_mut(..size));
            field.into_iter().for_each(|field| field.copy_from_slice(&value.to_le_bytes()[..size]));
        }
        bytes
    }

    fn add_unit(&mut self, unit: UnitRef<'_, Slice<'_>>) {
        let Some(program) = unit.line_program.clone() else { return };
        let mut files = HashMap::new();
        let mut rows = program.rows();
        while let Ok(Some((header, row))) = rows.next_row() {
            let file = *files.entry(row.file_index()).or_insert_with(|| {
                self.files.push(row.file(header).map_or_default(|file| path_of(unit, header, file)));
                self.files.len() - 1
            });
            let line = (!row.end_sequence()).then(|| row.line().map_or(0, u64::from));
            self.rows.push(Row { address: row.address(), file, line });
        }
    }
}

fn path_of<'a>(
    unit: UnitRef<'_, Slice<'a>>,
    header: &LineProgramHeader<Slice<'a>>,
    file: &FileEntry<Slice<'a>>,
) -> String {
    let string = |value| unit.attr_string(value).ok();
    // Directory 0 is the compilation's own.
    let base = unit.comp_dir.filter(|_| file.directory_index() != 0);
    let parts = [base, file.directory(header).and_then(string), string(file.path_name())];
    let mut path = String::new();
    for part in parts.into_iter().flatten().map(|part| part.to_string_lossy()) {
        if part.starts_with('/') {
            path.clear();
        } else if !path.is_empty() && !path.ends_with('/') {
            path.push('/');
        }
        path.push_str(&part);
    }
    path
}
