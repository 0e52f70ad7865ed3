//! Sections while they are being filled.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use wavesmith_object::SectionId;
use wavesmith_object::abi::*;

use crate::assembler::Assembler;
use crate::layout::Gap;
use crate::symbols::{Definition, SymbolId};

/// A place in a section. Its offset is known only when the gaps before it have their sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub section: SectionId,
    /// How many gaps come before it.
    gaps: u32,
    /// How many bytes come before it, outside gaps.
    fixed: u64,
}

impl Position {
    /// The position this many bytes on, within the same run of bytes.
    pub fn advanced(self, bytes: u64) -> Position {
        Position { fixed: self.fixed + bytes, ..self }
    }
}

/// What tells one section from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SectionKey {
    pub name: Vec<u8>,
    /// The signature of its group.
    pub group: Option<SymbolId>,
    /// A symbol in the section that `SHF_LINK_ORDER` refers to.
    pub linked_to: Option<SymbolId>,
    pub unique: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attributes {
    /// An `SHT_*` value.
    pub kind: u32,
    /// `SHF_*` bits.
    pub flags: u64,
    pub entry_size: u64,
}

impl Attributes {
    /// What a section of this name is, unless the source says more.
    pub fn implied_by(name: &[u8]) -> Attributes {
        const DATA: u64 = SHF_ALLOC | SHF_WRITE;
        const CODE: u64 = SHF_ALLOC | SHF_EXECINSTR;
        const STRINGS: u64 = SHF_MERGE | SHF_STRINGS;
        let family = &name[..name.iter().skip(1).position(|&byte| byte == b'.').map_or(name.len(), |dot| dot + 1)];
        let (kind, flags) = match (name, family) {
            (b".init" | b".fini", _) | (_, b".text") => (SHT_PROGBITS, CODE),
            (b".rodata1" | b".eh_frame", _) | (_, b".rodata") => (SHT_PROGBITS, SHF_ALLOC),
            (b".data1", _) | (_, b".data") => (SHT_PROGBITS, DATA),
            (b".debug_str" | b".debug_line_str", _) => (SHT_PROGBITS, STRINGS),
            (_, b".bss") => (SHT_NOBITS, DATA),
            (_, b".tdata") => (SHT_PROGBITS, DATA | SHF_TLS),
            (_, b".tbss") => (SHT_NOBITS, DATA | SHF_TLS),
            (_, b".init_array") => (SHT_INIT_ARRAY, DATA),
            (_, b".fini_array") => (SHT_FINI_ARRAY, DATA),
            (_, b".preinit_array") => (SHT_PREINIT_ARRAY, DATA),
            _ if name.starts_with(b".note") => (SHT_NOTE, 0),
            _ => (SHT_PROGBITS, 0),
        };
        Attributes { kind, flags, entry_size: (flags == STRINGS).into() }
    }
}

pub struct Section {
    pub key: SectionKey,
    pub attributes: Attributes,
    pub comdat: bool,
    pub alignment: u64,
    /// Stands for its start.
    pub symbol: SymbolId,
    /// Everything but the gaps.
    pub bytes: Vec<u8>,
    /// Zeros that are counted instead of stored, in a section without data.
    pub reserved: u64,
    pub gaps: Vec<Gap>,
}

impl Section {
    pub fn has_data(&self) -> bool {
        self.attributes.kind != SHT_NOBITS
    }

    #[inline]
    pub fn fixed_size(&self) -> u64 {
        self.bytes.len() as u64 + self.reserved
    }

    /// The size of its first `count` gaps together.
    fn gap_size(&self, count: usize) -> u64 {
        count.checked_sub(1).map_or(0, |last| self.gaps[last].total)
    }

    /// The size with gaps, once it is laid out.
    pub fn size(&self) -> u64 {
        self.fixed_size() + self.gap_size(self.gaps.len())
    }
}

#[derive(Default)]
pub struct Sections {
    sections: Vec<Section>,
    by_key: HashMap<SectionKey, SectionId>,
    current: SectionId,
    /// The bytes of all sections but the current one.
    other_data: u64,
    gap_count: usize,
    laid_out: bool,
}

impl Sections {
    pub fn ids(&self) -> std::ops::Range<SectionId> {
        0..self.sections.len() as SectionId
    }

    pub fn find(&self, key: &SectionKey) -> Option<SectionId> {
        self.by_key.get(key).copied()
    }

    pub fn current_id(&self) -> SectionId {
        self.current
    }

    #[inline]
    pub fn current(&mut self) -> &mut Section {
        &mut self.sections[self.current as usize]
    }

    /// Sends what is emitted next to this section, and gives the one that was current.
    pub fn switch(&mut self, id: SectionId) -> SectionId {
        self.other_data = self.data_size().saturating_sub(self[id].bytes.len() as u64);
        std::mem::replace(&mut self.current, id)
    }

    /// The bytes that are stored in all sections.
    pub fn data_size(&self) -> u64 {
        self.other_data + self[self.current].bytes.len() as u64
    }

    pub fn gap_count(&self) -> usize {
        self.gap_count
    }

    pub fn push_gap(&mut self, gap: Gap) {
        self.gap_count += 1;
        self.current().gaps.push(gap);
    }

    /// Whether the source has ended, and gaps have sizes.
    pub fn is_laid_out(&self) -> bool {
        self.laid_out
    }

    pub fn start_layout(&mut self) {
        self.laid_out = true;
    }

    /// The offset of a position in its section, if that is known.
    pub fn known_offset(&self, position: Position) -> Option<u64> {
        (position.gaps == 0 || self.laid_out).then(|| self.offset(position))
    }

    /// The offset of a position in its section, after layout.
    pub fn offset(&self, position: Position) -> u64 {
        position.fixed + self[position.section].gap_size(position.gaps as usize)
    }

    /// The bytes from one position to another, if that is known.
    pub fn distance(&self, from: Position, to: Position) -> Option<i64> {
        let known = from.section == to.section && (from.gaps == to.gaps || self.laid_out);
        known.then(|| self.offset(to).wrapping_sub(self.offset(from)) as i64)
    }

    /// The bytes that were emitted from a position on, without gaps. Empty in a section without data.
    pub fn bytes_at(&mut self, position: Position) -> &mut [u8] {
        let section = &mut self[position.section];
        if section.has_data() { &mut section.bytes[position.fixed as usize..] } else { &mut [] }
    }
}

impl Index<SectionId> for Sections {
    type Output = Section;

    #[inline]
    fn index(&self, id: SectionId) -> &Section {
        &self.sections[id as usize]
    }
}

impl IndexMut<SectionId> for Sections {
    fn index_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.sections[id as usize]
    }
}

impl Assembler<'_> {
    /// Where the next byte goes.
    #[inline]
    pub fn position(&self) -> Position {
        let (id, section) = (self.sections.current, &self.sections[self.sections.current]);
        Position { section: id, gaps: section.gaps.len() as u32, fixed: section.fixed_size() }
    }

    /// The section of this name outside any group, made with these attributes if it is new.
    pub fn section(&mut self, name: &str, attributes: Attributes) -> SectionId {
        let key = SectionKey { name: name.into(), ..SectionKey::default() };
        self.sections.find(&key).unwrap_or_else(|| self.add_section(key, attributes))
    }

    /// Like [`Assembler::section`], with the attributes that the name implies.
    pub fn standard_section(&mut self, name: &str) -> SectionId {
        self.section(name, Attributes::implied_by(name.as_bytes()))
    }

    pub fn add_section(&mut self, key: SectionKey, attributes: Attributes) -> SectionId {
        let id = self.sections.sections.len() as SectionId;
        // In an expression, a section's name means its start, unless a symbol or a group has the name.
        let named = self.symbols.intern(&key.name);
        let is_taken = self.symbols[named].is_defined() || key.group == Some(named);
        let symbol = if is_taken { self.symbols.unnamed(&key.name) } else { named };
        let start = &mut self.symbols[symbol];
        start.definition = Definition::Label(Position { section: id, gaps: 0, fixed: 0 });
        (start.kind, start.listed) = (STT_SECTION, false);
        self.sections.by_key.insert(key.clone(), id);
        let (bytes, gaps) = (Vec::new(), Vec::new());
        self.sections.sections.push(Section {
            key,
            attributes,
            comdat: false,
            alignment: 1,
            symbol,
            bytes,
            reserved: 0,
            gaps,
        });
        id
    }

    /// Emits into another section for a while.
    pub fn in_section<T>(&mut self, id: SectionId, emit: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.sections.switch(id);
        let result = emit(self);
        self.sections.switch(earlier);
        result
    }
}
