//! Which sections the source has, and writing one.

use std::io;

use wavesmith_object::abi::*;
use wavesmith_object::{Section, SectionId};

use super::Writer;
use super::names::{Anchor, quoted};
use super::pieces::{Content, Piece};
use crate::code_object::{is_code, is_debug};
use crate::functions::NOP;
use crate::{CodeObject, Place};

/// The sections that an assembler or a linker makes by itself.
const GENERATED: [u32; 11] = [
    SHT_NULL,
    SHT_SYMTAB,
    SHT_SYMTAB_SHNDX,
    SHT_STRTAB,
    SHT_REL,
    SHT_RELA,
    SHT_GROUP,
    SHT_DYNSYM,
    SHT_DYNAMIC,
    SHT_HASH,
    SHT_GNU_HASH,
];

const FLAG_LETTERS: [(u64, char); 10] = [
    (SHF_ALLOC, 'a'),
    (SHF_WRITE, 'w'),
    (SHF_EXECINSTR, 'x'),
    (SHF_TLS, 'T'),
    (SHF_MERGE, 'M'),
    (SHF_STRINGS, 'S'),
    (SHF_LINK_ORDER, 'o'),
    (SHF_GROUP, 'G'),
    (SHF_GNU_RETAIN, 'R'),
    (SHF_EXCLUDE, 'e'),
];
/// The other flags are orders to a linker, which must not be carried out twice.
const LOADER_FLAGS: u64 = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS;

const TYPE_NAMES: [(u32, &str); 6] = [
    (SHT_PROGBITS, "progbits"),
    (SHT_NOBITS, "nobits"),
    (SHT_NOTE, "note"),
    (SHT_INIT_ARRAY, "init_array"),
    (SHT_FINI_ARRAY, "fini_array"),
    (SHT_PREINIT_ARRAY, "preinit_array"),
];

/// Whether the source has the section.
pub(super) fn is_carried(object: &CodeObject<'_>, id: SectionId) -> bool {
    let section = object.section(id);
    let is_filler = object.is_linked() && *section.name == *b".relro_padding";
    !GENERATED.contains(&section.kind) && !is_filler && !is_dropped(section)
}

/// Sections that describe the code by offset or symbols by number, and would be wrong after any edit.
fn is_dropped(section: &Section<'_>) -> bool {
    is_debug(section) || section.kind == SHT_LLVM_ADDRSIG
}

/// Sections with lower ranks come first in the source.
pub(super) fn rank(section: &Section<'_>) -> u8 {
    match section.kind {
        _ if is_code(section) => 0,
        SHT_NOTE => 2,
        _ if section.flags & SHF_ALLOC != 0 => 1,
        _ => 3,
    }
}

impl Writer<'_> {
    pub(super) fn list_dropped_sections(&mut self) {
        let dropped = self.object.sections().filter(|(_, section)| is_dropped(section) && section.data.size() > 0);
        let names: Vec<_> = dropped.map(|(_, section)| section_name(section)).collect();
        if !names.is_empty() {
            writeln!(self, "; Not carried over: {}.", names.join(", "));
        }
    }

    pub(super) fn section(&mut self, id: SectionId) -> io::Result<()> {
        let (plan, section) = (self.plan, self.object.section(id));
        (self.section, self.marks, self.references) = (id, &plan.marks[id as usize], &plan.references[id as usize]);
        if self.try_notes()? || self.try_comments() {
            return Ok(());
        }
        let pieces = plan.pieces_of(id);
        let is_idle = self.object.is_linked() && section.flags & SHF_ALLOC == 0 && pieces.is_empty();
        let is_unwanted = !self.options.kernels.is_empty() && !pieces.iter().any(|piece| piece.is_kept);
        if is_unwanted || is_idle && self.marks.is_empty() {
            return Ok(());
        }
        self.open_section();
        let mut rest = pieces;
        while let [piece, later @ ..] = rest {
            rest = later;
            if !piece.is_kept {
                self.skip_to(piece.end);
            } else if let Some((next, later)) = later.split_first().filter(|(next, _)| self.try_padding(piece, next)) {
                rest = later;
                self.piece(next)?;
            } else {
                self.align(piece);
                self.piece(piece)?;
            }
        }
        if pieces.last().is_none_or(|last| last.is_kept) {
            self.define_marks(section.data.size()..u64::MAX);
        }
        Ok(())
    }

    fn piece(&mut self, piece: &Piece) -> io::Result<()> {
        match piece.content {
            Content::Code(index) => self.code(&self.plan.functions[index])?,
            Content::Launch(index) => self.launch_record(index, piece)?,
            Content::Variable | Content::Gap => self.data(piece.range())?,
        }
        self.end_symbols(piece.end);
        self.flush_if_full()
    }

    fn align(&mut self, piece: &Piece) {
        let in_code = is_code(self.object.section(self.section));
        let is_moved = !self.options.kernels.is_empty();
        if piece.content != Content::Gap && piece.start.offset > 0 {
            self.text.push(b'\n');
        }
        let is_wanted = piece.start.offset > 0 && (piece.content != Content::Gap || is_moved);
        if is_wanted && piece.alignment > if in_code { 4 } else { 1 } {
            writeln!(self, "\t.p2align {}", piece.alignment.ilog2());
        }
    }

    /// Writes a gap as the alignment of the piece after it, if that gives the same bytes.
    fn try_padding(&mut self, gap: &Piece, next: &Piece) -> bool {
        let section = self.object.section(self.section);
        let length = gap.end - gap.start.offset;
        let alignment = length.saturating_add(1).checked_next_power_of_two().unwrap_or(u64::MAX).max(next.alignment);
        let is_used = self.marks.first().is_some_and(|&(offset, _)| offset < gap.end)
            || self.references.first().is_some_and(|reference| reference.offset < gap.end);
        let aligns = alignment <= section.alignment && gap.end.is_multiple_of(alignment) && gap.start.offset > 0;
        if gap.content != Content::Gap || !next.is_kept || is_used || !aligns {
            return false;
        }
        let bytes = section.data.bytes().get(gap.start.offset as usize..gap.end as usize).unwrap_or_default();
        let power = alignment.ilog2();
        match bytes.as_chunks() {
            _ if !is_code(section) && bytes.iter().all(|&byte| byte == 0) => writeln!(self, "\n\t.p2align {power}"),
            ([first, others @ ..], []) if is_code(section) && others.iter().all(|word| word == first) => {
                match u32::from_le_bytes(*first) {
                    NOP => writeln!(self, "\n\t.p2align {power}"),
                    word => writeln!(self, "\n\t.p2alignl {power}, {word:#x}"),
                }
            }
            _ => return false,
        }
        true
    }

    fn skip_to(&mut self, end: u64) {
        self.marks = &self.marks[self.marks.partition_point(|&(at, mark)| at < end || at == end && mark.is_end())..];
        self.take_references(end);
    }

    pub(super) fn open_section(&mut self) {
        let (object, id, names) = (self.object, self.section, &self.plan.names);
        let section = object.section(id);
        let group = self.plan.groups.get(&id);
        let linked_to = section.linked_to.filter(|&id| is_code(object.section(id)) && self.options.kernels.is_empty());
        let mut flags = if object.is_linked() { section.flags & LOADER_FLAGS } else { section.flags };
        for (flag, applies) in
            [(SHF_GROUP, group.is_some()), (SHF_LINK_ORDER, linked_to.is_some()), (SHF_MERGE, section.entry_size != 0)]
        {
            flags &= if applies { !0 } else { !flag };
        }
        let letters: String = FLAG_LETTERS.iter().filter(|(flag, _)| flags & flag != 0).map(|&(_, it)| it).collect();
        write!(self, "\n\t.section {},\"{letters}\",", section_name(section));
        match TYPE_NAMES.iter().find(|&&(kind, _)| kind == section.kind) {
            Some((_, name)) => write!(self, "@{name}"),
            None => write!(self, "@{:#x}", section.kind),
        }
        if flags & SHF_MERGE != 0 {
            write!(self, ",{}", section.entry_size);
        }
        if let Some(section) = linked_to.filter(|_| flags & SHF_LINK_ORDER != 0) {
            write!(self, ",{}", names.show(Anchor::Label(Place { section, offset: 0 })));
        }
        if let Some(group) = group.filter(|_| flags & SHF_GROUP != 0) {
            let signature = super::names::spell(object.name_of(object.symbol(group.signature)));
            write!(self, ",{signature}{}", if group.comdat { ",comdat" } else { "" });
        }
        if !self.opened.insert((&section.name, group.map(|group| group.signature))) {
            write!(self, ",unique,{id}");
        }
        self.text.push(b'\n');
        if section.alignment > 1 {
            writeln!(self, "\t.p2align {}", section.alignment.ilog2());
        }
    }

    /// Writes the strings of `.comment` as `.ident`, but for the one that every linker adds.
    fn try_comments(&mut self) -> bool {
        let section = self.object.section(self.section);
        let is_plain = *section.name == *b".comment" && section.flags & SHF_ALLOC == 0 && self.marks.is_empty();
        let strings = section.data.bytes().split(|&byte| byte == 0).filter(|_| is_plain);
        for string in strings.filter(|string| !string.is_empty() && !string.starts_with(b"Linker: ")) {
            writeln!(self, "\t.ident {}", quoted(string));
        }
        is_plain
    }
}

fn section_name(section: &Section<'_>) -> String {
    let is_plain = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
    match str::from_utf8(&section.name) {
        Ok(name) if name.starts_with('.') && section.name.iter().all(is_plain) => name.to_owned(),
        _ => quoted(&section.name).to_string(),
    }
}
