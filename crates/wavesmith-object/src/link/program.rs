//! The inputs seen as one program: all of their sections, and what each symbol stands for.

use std::ops::Range;

use super::error::printable;
use super::{Input, LinkError, LinkOptions};
use crate::abi::*;
use crate::{Relocation, Section, Symbol, SymbolId, SymbolPlace};

/// An index into [`Program::sections`].
pub type SectionIndex = usize;
/// An index into [`Program::globals`].
pub type GlobalIndex = u32;

pub struct Program<'a> {
    pub options: &'a LinkOptions,
    pub files: Vec<File<'a>>,
    /// The files that take part, in the order in which they were needed.
    pub loaded: Vec<usize>,
    /// The sections of those files, in the same order.
    pub sections: Vec<InputSection<'a>>,
    /// In order of first mention, which is also their order in the output.
    pub globals: Vec<Global<'a>>,
}

pub struct File<'a> {
    pub input: &'a Input<'a>,
    /// Where its sections are in [`Program::sections`].
    pub sections: Range<SectionIndex>,
    /// For each of its symbols that is not local, the global of that name.
    pub globals: Vec<Option<GlobalIndex>>,
}

pub struct InputSection<'a> {
    pub file: usize,
    pub section: &'a Section<'a>,
    pub live: bool,
    /// The output section that holds it, and where.
    pub output: usize,
    pub offset: u64,
    /// Its parts, if they are placed one by one.
    pub pieces: Vec<Piece>,
}

/// A constant, a string or a frame record.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    pub size: u32,
    pub live: bool,
    /// From the `offset` of its section.
    pub offset: u64,
}

/// What all the files' symbols of one name come to.
pub struct Global<'a> {
    /// The chosen definition, or else the first mention.
    pub symbol: &'a Symbol<'a>,
    pub file: usize,
    pub home: Home<'a>,
    pub binding: u8,
    pub visibility: u8,
    /// Whether a loaded file mentions it; after garbage collection, whether the output needs it.
    pub used: bool,
    /// Its index in `.dynsym`, or 0.
    pub dynamic_index: u32,
}

/// Where a symbol is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home<'a> {
    Undefined,
    /// In a section that is dropped.
    Discarded,
    Absolute(u64),
    Lds(u64),
    Section(SectionIndex, u64),
    /// Still to be given room, with this alignment.
    Common(u64),
    /// At an offset in an output section.
    Output(usize, u64),
    /// At the start or the end of the output section of this name; if there is none, at the file header.
    Boundary {
        section: &'a [u8],
        end: bool,
    },
}

/// What a relocation refers to.
#[derive(Clone, Copy)]
pub struct Referent<'a> {
    pub home: Home<'a>,
    pub global: Option<GlobalIndex>,
    /// Whether it stands for a whole section, so that the addend picks the piece.
    pub is_section: bool,
}

impl Piece {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.size as usize
    }
}

impl InputSection<'_> {
    pub fn is_allocated(&self) -> bool {
        self.section.flags & SHF_ALLOC != 0
    }

    /// The index of the piece that holds this offset, or that ends there.
    pub fn piece_at(&self, offset: u64) -> Option<usize> {
        let index = self.pieces.partition_point(|piece| u64::from(piece.start) <= offset).checked_sub(1)?;
        (offset <= self.pieces[index].range().end as u64).then_some(index)
    }

    /// Where one of its bytes is in its output section, if that byte is kept.
    pub fn output_offset(&self, offset: u64) -> Option<u64> {
        if self.pieces.is_empty() {
            return Some(self.offset.wrapping_add(offset));
        }
        let piece = &self.pieces[self.piece_at(offset)?];
        piece.live.then(|| self.offset + piece.offset + (offset - u64::from(piece.start)))
    }
}

impl Global<'_> {
    pub fn is_defined(&self) -> bool {
        !matches!(self.home, Home::Undefined | Home::Discarded)
    }

    pub fn restrict_visibility(&mut self, visibility: u8) {
        // The most restrictive has the lowest value, but for the default.
        if visibility != STV_DEFAULT && (self.visibility == STV_DEFAULT || visibility < self.visibility) {
            self.visibility = visibility;
        }
    }

    /// Whether the loader sees it.
    pub fn is_exported(&self) -> bool {
        self.used && (self.visibility == STV_DEFAULT || self.visibility == STV_PROTECTED && self.is_defined())
    }
}

impl<'a> Program<'a> {
    /// Where a file says that one of its symbols is.
    pub fn stated_home(&self, file: usize, symbol: &Symbol<'_>) -> Home<'a> {
        match symbol.place {
            SymbolPlace::Undefined => Home::Undefined,
            SymbolPlace::Absolute => Home::Absolute(symbol.value),
            SymbolPlace::Lds => Home::Lds(symbol.value),
            SymbolPlace::Common if symbol.binding == STB_LOCAL => Home::Undefined,
            SymbolPlace::Common => Home::Common(symbol.value),
            SymbolPlace::Section(id) => match self.files[file].sections.start + id as usize {
                index if self.sections[index].live => Home::Section(index, symbol.value),
                _ => Home::Discarded,
            },
        }
    }

    /// The section whose order this one follows.
    pub fn linked_section(&self, input: &InputSection<'_>) -> Option<&InputSection<'a>> {
        Some(&self.sections[self.files[input.file].sections.start + input.section.linked_to? as usize])
    }

    pub fn referent(&self, file: usize, id: Option<SymbolId>) -> Referent<'a> {
        let Some(id) = id else { return Referent { home: Home::Absolute(0), global: None, is_section: false } };
        match self.files[file].globals[id as usize] {
            Some(global) => {
                Referent { home: self.globals[global as usize].home, global: Some(global), is_section: false }
            }
            None => {
                let symbol = &self.files[file].input.object.symbols[id as usize];
                Referent { home: self.stated_home(file, symbol), global: None, is_section: symbol.kind == STT_SECTION }
            }
        }
    }

    /// Whether the loader decides what the symbol is.
    pub fn is_replaceable(&self, referent: Referent<'_>) -> bool {
        let global = referent.global.map(|index| &self.globals[index as usize]);
        global.is_some_and(|global| global.visibility == STV_DEFAULT && !(self.options.symbolic && global.is_defined()))
    }

    pub fn section_error(&self, file: usize, name: &[u8], problem: &'static str) -> LinkError {
        LinkError::Section { input: self.files[file].input.name.to_owned(), section: printable(name), problem }
    }

    pub fn reference_error(
        &self,
        section: &InputSection<'_>,
        relocation: &Relocation,
        problem: super::ReferenceProblem,
    ) -> LinkError {
        let Input { name, object, .. } = self.files[section.file].input;
        let symbol = relocation.symbol.map(|id| symbol_name(object, &object.symbols[id as usize]));
        LinkError::Reference {
            input: (*name).to_owned(),
            section: printable(&section.section.name),
            offset: relocation.offset,
            kind: relocation.kind,
            symbol: symbol.map_or_else(|| relocation.addend.to_string(), printable),
            problem,
        }
    }
}

/// A section symbol goes by its section's name.
pub fn symbol_name<'a>(object: &'a crate::Object<'a>, symbol: &'a Symbol<'a>) -> &'a [u8] {
    match symbol.place {
        SymbolPlace::Section(id) if symbol.kind == STT_SECTION => &object.sections[id as usize].name,
        _ => &symbol.name,
    }
}
