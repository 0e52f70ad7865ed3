//! A code object that is open for reading.

use std::borrow::Cow;

use wavesmith_object::abi::{SHF_ALLOC, SHF_EXECINSTR, SHT_NOTE, SHT_PROGBITS, STT_SECTION};
use wavesmith_object::{
    Group, Header, Image, Note, Object, Os, ReadError, Relocation, Section, SectionData, SectionId, Symbol, SymbolId,
    SymbolPlace,
};
use wavesmith_target::{Target, TargetError, WaveSize};

/// The code object version that wraps bare machine code: the first that every target has.
const BARE_CODE_VERSION: u8 = 6;

/// An AMD GPU ELF file, linked or not, or bare machine code. It borrows the file's bytes.
#[derive(Clone, Debug)]
pub struct CodeObject<'a> {
    image: Image<'a>,
    target: Target,
    /// Whether the target's wave size is that of all code with no descriptor, rather than a default.
    pub(crate) is_wave_size_assumed: bool,
    /// The sections that a loader maps, in order of address. An unlinked object has none.
    mapped: Vec<SectionId>,
}

/// A byte of a code object. Unlike an address, it is unambiguous before linking too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The section's index in the ELF file.
    pub section: SectionId,
    /// Bytes from the start of the section.
    pub offset: u64,
}

impl<'a> CodeObject<'a> {
    /// Reads a `.o`, `.co` or `.hsaco` file.
    pub fn parse(file: &'a [u8]) -> Result<CodeObject<'a>, ReadError> {
        let image = Image::parse(file)?;
        let target = image.object.header.target_with_notes(notes(&image.object).flatten().flatten())?;
        Ok(CodeObject::new(image, target))
    }

    /// Reads a file as code for `target`, whichever processor its header names.
    pub fn parse_as(file: &'a [u8], target: Target) -> Result<CodeObject<'a>, ReadError> {
        Ok(CodeObject::new(Image::parse(file)?, target))
    }

    /// Treats bare machine code as an unlinked object with one section and no symbols.
    pub fn from_code(code: &'a [u8], target: Target) -> CodeObject<'a> {
        let text = Section {
            name: Cow::Borrowed(b".text"),
            kind: SHT_PROGBITS,
            flags: SHF_ALLOC | SHF_EXECINSTR,
            alignment: 4,
            entry_size: 0,
            linked_to: None,
            data: SectionData::Bytes(Cow::Borrowed(code)),
            relocations: Vec::new(),
        };
        let header = Header::new(&target, Os::Hsa, BARE_CODE_VERSION);
        CodeObject::from_object(Object { header, sections: vec![text], ..Object::default() }, target)
    }

    /// Takes an object straight from the assembler. Sections keep their IDs, and code outside kernels has the
    /// target's wave size.
    pub fn from_object(object: Object<'a>, target: Target) -> CodeObject<'a> {
        let image = Image { addresses: vec![0; object.sections.len()], object, linked: false };
        CodeObject { is_wave_size_assumed: true, ..CodeObject::new(image, target) }
    }

    fn new(image: Image<'a>, target: Target) -> CodeObject<'a> {
        let mut object = CodeObject { image, target, is_wave_size_assumed: false, mapped: Vec::new() };
        let mut mapped: Vec<_> = object.sections().map(|(id, _)| id).filter(|&id| object.is_mapped(id)).collect();
        mapped.sort_by_key(|&id| (object.section_address(id), object.section(id).data.size()));
        object.mapped = mapped;
        object
    }

    /// Sets the wave size of code outside kernels, in place of working it out. A kernel's descriptor always decides.
    pub fn assume_wave_size(&mut self, wave_size: WaveSize) -> Result<(), TargetError> {
        self.target.set_wave_size(wave_size)?;
        self.is_wave_size_assumed = true;
        Ok(())
    }

    /// Reads the code as that of another target from now on.
    pub fn set_target(&mut self, target: Target) {
        self.target = target;
    }

    /// The processor and its modes. Each [`Function`](crate::Function) has a wave size of its own.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The ELF header, which has the OS and the code object version.
    pub fn header(&self) -> &Header {
        &self.image.object.header
    }

    /// Whether the object is loadable rather than relocatable.
    pub fn is_linked(&self) -> bool {
        self.image.linked
    }

    /// The name of the section that a [`Place`] is in.
    pub fn section_name(&self, id: SectionId) -> Option<&[u8]> {
        self.image.object.sections.get(id as usize).map(|section| &*section.name)
    }

    /// Whether a section has this name.
    pub fn has_section(&self, name: &str) -> bool {
        self.section_named(name.as_bytes()).is_some()
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = (SectionId, &Section<'a>)> {
        (0..).zip(&self.image.object.sections)
    }

    pub(crate) fn section(&self, id: SectionId) -> &Section<'a> {
        &self.image.object.sections[id as usize]
    }

    pub(crate) fn section_named(&self, name: &[u8]) -> Option<(SectionId, &Section<'a>)> {
        self.sections().find(|(_, section)| *section.name == *name)
    }

    pub(crate) fn section_address(&self, id: SectionId) -> u64 {
        self.image.addresses[id as usize]
    }

    pub(crate) fn groups(&self) -> &[Group] {
        &self.image.object.groups
    }

    pub(crate) fn symbols(&self) -> &[Symbol<'a>] {
        &self.image.object.symbols
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol<'a> {
        &self.symbols()[id as usize]
    }

    /// The symbols that lie in a section or at its end, section symbols aside.
    pub(crate) fn placed_symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol<'a>, Place)> {
        (0..).zip(self.symbols()).filter(|(_, symbol)| symbol.kind != STT_SECTION).filter_map(|(id, symbol)| {
            let place = place_of_symbol(symbol).filter(|place| place.offset <= self.section(place.section).data.size());
            Some((id, symbol, place?))
        })
    }

    /// A symbol's name, or for a section symbol, that of its section.
    pub(crate) fn name_of<'s>(&'s self, symbol: &'s Symbol<'_>) -> &'s [u8] {
        match symbol.place {
            SymbolPlace::Section(id) if symbol.kind == STT_SECTION => &self.section(id).name,
            _ => &symbol.name,
        }
    }

    /// The records of each note section.
    pub(crate) fn notes(&self) -> impl Iterator<Item = Result<Vec<Note<'_>>, ReadError>> {
        notes(&self.image.object)
    }

    pub(crate) fn address_of(&self, place: Place) -> u64 {
        self.section_address(place.section).wrapping_add(place.offset)
    }

    /// The bytes from a place to the end of its section.
    pub(crate) fn bytes_from(&self, place: Place) -> &[u8] {
        self.section(place.section).data.bytes().get(place.offset as usize..).unwrap_or_default()
    }

    pub(crate) fn is_mapped(&self, id: SectionId) -> bool {
        self.is_linked() && self.section(id).flags & SHF_ALLOC != 0
    }

    pub(crate) fn mapped_sections(&self) -> &[SectionId] {
        &self.mapped
    }

    /// What an address means to code in section `from`. The end of a section counts as inside it.
    pub(crate) fn place_of(&self, from: SectionId, address: u64) -> Option<Place> {
        let inside = |section| {
            let offset = address.wrapping_sub(self.section_address(section));
            (offset <= self.section(section).data.size()).then_some(Place { section, offset })
        };
        let before = &self.mapped[..self.mapped.partition_point(|&id| self.section_address(id) <= address)];
        before.last().and_then(|&id| inside(id)).or_else(|| inside(from))
    }

    /// A relocation's symbol plus its addend, if the symbol is in a section.
    pub(crate) fn relocation_target(&self, relocation: &Relocation) -> Option<Place> {
        let place = place_of_symbol(self.symbol(relocation.symbol?))?;
        Some(Place { offset: place.offset.wrapping_add_signed(relocation.addend), ..place })
    }
}

fn notes<'o>(object: &'o Object<'_>) -> impl Iterator<Item = Result<Vec<Note<'o>>, ReadError>> {
    let sections = object.sections.iter().filter(|section| section.kind == SHT_NOTE);
    sections.map(|section| Note::parse_all(section.data.bytes()))
}

pub(crate) fn place_of_symbol(symbol: &Symbol<'_>) -> Option<Place> {
    if let SymbolPlace::Section(section) = symbol.place { Some(Place { section, offset: symbol.value }) } else { None }
}

pub(crate) fn is_debug(section: &Section<'_>) -> bool {
    section.flags & SHF_ALLOC == 0 && (section.name.starts_with(b".debug") || section.name.starts_with(b".zdebug"))
}

pub(crate) fn is_code(section: &Section<'_>) -> bool {
    section.flags & SHF_EXECINSTR != 0
}
