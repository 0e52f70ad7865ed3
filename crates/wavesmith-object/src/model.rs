//! A relocatable object in memory: what the assembler builds and the linker takes.

use std::borrow::Cow;

/// An index into [`Object::sections`].
pub type SectionId = u32;
/// An index into [`Object::symbols`].
pub type SymbolId = u32;

/// A relocatable object, without the tables that only its ELF file needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object<'a> {
    pub header: Header,
    pub sections: Vec<Section<'a>>,
    /// In any order: writing puts the local ones first.
    pub symbols: Vec<Symbol<'a>>,
    pub groups: Vec<Group>,
}

/// The parts of the ELF header that name the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub os_abi: u8,
    pub abi_version: u8,
    pub flags: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section<'a> {
    pub name: Cow<'a, [u8]>,
    /// An `SHT_*` value.
    pub kind: u32,
    /// `SHF_*` bits.
    pub flags: u64,
    pub alignment: u64,
    pub entry_size: u64,
    /// The section that `SHF_LINK_ORDER` refers to.
    pub linked_to: Option<SectionId>,
    pub data: SectionData<'a>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SectionData<'a> {
    Bytes(Cow<'a, [u8]>),
    /// This many bytes that take no room in the file.
    Zeros(u64),
}

impl SectionData<'_> {
    /// The bytes that the file holds.
    pub fn bytes(&self) -> &[u8] {
        match self {
            SectionData::Bytes(bytes) => bytes,
            SectionData::Zeros(_) => &[],
        }
    }

    /// The size in memory.
    pub fn size(&self) -> u64 {
        match self {
            SectionData::Bytes(bytes) => bytes.len() as u64,
            SectionData::Zeros(size) => *size,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub name: Cow<'a, [u8]>,
    /// An `STB_*` value.
    pub binding: u8,
    /// An `STT_*` value.
    pub kind: u8,
    /// An `STV_*` value.
    pub visibility: u8,
    pub place: SymbolPlace,
    /// An offset into the section, an absolute value, or the alignment of common and LDS symbols.
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolPlace {
    Undefined,
    Absolute,
    Common,
    Lds,
    Section(SectionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    /// An `R_AMDGPU_*` value.
    pub kind: u32,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub signature: SymbolId,
    pub comdat: bool,
    pub members: Vec<SectionId>,
}
