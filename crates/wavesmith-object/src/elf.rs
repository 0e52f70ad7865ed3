//! The records that relocatable and linked files share.

use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::{I64, LittleEndian as LE, U16, U32, U64, bytes_of};

use crate::abi::*;
use crate::{Header, Symbol, SymbolPlace};

pub const FILE_HEADER_SIZE: u64 = 64;
pub const PROGRAM_HEADER_SIZE: u64 = 56;
pub const SECTION_HEADER_SIZE: u64 = 64;
pub const SYMBOL_SIZE: u64 = 24;
pub const REL_SIZE: u64 = 16;
pub const RELA_SIZE: u64 = 24;

/// Where a file's header tables are. The program headers follow the file header.
pub struct Tables {
    pub segment_count: usize,
    pub section_offset: u64,
    /// Including the null section.
    pub section_count: usize,
    pub section_names: u32,
}

impl Tables {
    pub fn file_header(&self, header: Header, kind: elf::FileType) -> FileHeader64<LE> {
        let has_segments = u64::from(self.segment_count > 0);
        FileHeader64 {
            e_ident: elf::Ident {
                magic: elf::ELFMAG,
                class: elf::ELFCLASS64,
                data: elf::ELFDATA2LSB,
                version: elf::EV_CURRENT,
                os_abi: elf::OsAbi(header.os_abi),
                abi_version: header.abi_version,
                padding: [0; 7],
            },
            e_type: U16::new(LE, kind),
            e_machine: U16::new(LE, elf::EM_AMDGPU),
            e_version: U32::new(LE, elf::EV_CURRENT.0.into()),
            e_entry: U64::new(LE, 0),
            e_phoff: U64::new(LE, has_segments * FILE_HEADER_SIZE),
            e_shoff: U64::new(LE, self.section_offset),
            e_flags: U32::new(LE, elf::FileFlags(header.flags)),
            e_ehsize: U16::new(LE, FILE_HEADER_SIZE as u16),
            e_phentsize: U16::new(LE, (has_segments * PROGRAM_HEADER_SIZE) as u16),
            e_phnum: U16::new(LE, self.segment_count as u16),
            e_shentsize: U16::new(LE, SECTION_HEADER_SIZE as u16),
            e_shnum: U16::new(LE, short_index(self.section_count as u32).unwrap_or(0)),
            e_shstrndx: U16::new(LE, elf::SymbolSection(short_index(self.section_names).unwrap_or(SHN_XINDEX))),
        }
    }

    /// The first section header, which holds the numbers that are too large for the file header.
    pub fn null_section(&self) -> SectionHeader {
        let if_large = |index| if short_index(index).is_some() { 0 } else { index };
        let size = if_large(self.section_count as u32).into();
        SectionHeader { size, link: if_large(self.section_names), ..SectionHeader::default() }
    }
}

/// A section index, if it fits the 16-bit fields.
pub fn short_index(index: u32) -> Option<u16> {
    u16::try_from(index).ok().filter(|&index| index < elf::SHN_LORESERVE)
}

#[derive(Clone, Copy, Default)]
pub struct SectionHeader {
    pub name: u32,
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub alignment: u64,
    pub entry_size: u64,
}

impl SectionHeader {
    /// The header of a table of fixed-size entries.
    pub fn table(kind: u32, entry_size: u64, alignment: u64) -> SectionHeader {
        SectionHeader { kind, entry_size, alignment, ..SectionHeader::default() }
    }

    pub fn raw(&self) -> SectionHeader64<LE> {
        SectionHeader64 {
            sh_name: U32::new(LE, self.name),
            sh_type: U32::new(LE, elf::SectionType(self.kind)),
            sh_flags: U64::new(LE, elf::SectionFlags(self.flags)),
            sh_addr: U64::new(LE, self.address),
            sh_offset: U64::new(LE, self.offset),
            sh_size: U64::new(LE, self.size),
            sh_link: U32::new(LE, self.link),
            sh_info: U32::new(LE, self.info),
            sh_addralign: U64::new(LE, self.alignment),
            sh_entsize: U64::new(LE, self.entry_size),
        }
    }
}

/// A symbol table entry, and its entry in the table of large section indices. `place` holds an ELF section index.
pub fn raw_symbol(name: u32, symbol: &Symbol<'_>, place: SymbolPlace) -> (Sym64<LE>, u32) {
    let (index, large_index) = match place {
        SymbolPlace::Undefined => (SHN_UNDEF, 0),
        SymbolPlace::Absolute => (SHN_ABS, 0),
        SymbolPlace::Common => (SHN_COMMON, 0),
        SymbolPlace::Lds => (SHN_AMDGPU_LDS, 0),
        SymbolPlace::Section(index) => short_index(index).map_or((SHN_XINDEX, index), |index| (index, 0)),
    };
    let raw = Sym64 {
        st_name: U32::new(LE, name),
        st_info: elf::SymbolInfo(symbol.binding << 4 | symbol.kind & 15),
        st_other: elf::SymbolOther(symbol.visibility),
        st_shndx: U16::new(LE, elf::SymbolSection(index)),
        st_value: U64::new(LE, symbol.value),
        st_size: U64::new(LE, symbol.size),
    };
    (raw, large_index)
}

/// A RELA entry. Its first [`REL_SIZE`] bytes are the REL entry.
pub fn raw_relocation(offset: u64, kind: u32, symbol: u32, addend: i64) -> [u8; RELA_SIZE as usize] {
    let info = u64::from(symbol) << 32 | u64::from(kind);
    let raw = Rela64 { r_offset: U64::new(LE, offset), r_info: U64::new(LE, info), r_addend: I64::new(LE, addend) };
    std::array::from_fn(|at| bytes_of(&raw)[at])
}

/// The bytes that a relocation fills, if its type is known and they are inside the section.
pub fn field(section_size: usize, offset: u64, kind: u32) -> Option<std::ops::Range<usize>> {
    let start = usize::try_from(offset).ok()?;
    let end = start.checked_add(relocation_size(kind)?)?;
    (end <= section_size).then_some(start..end)
}

/// Fills a field with the low bytes of a value.
pub fn store(field: &mut [u8], value: u64) {
    field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
}

/// Strings that end with NUL, named by their offsets.
pub struct StringTable(pub Vec<u8>);

impl StringTable {
    pub fn with_capacity(capacity: usize) -> StringTable {
        let mut bytes = Vec::with_capacity(capacity + 1);
        bytes.push(0);
        StringTable(bytes)
    }

    pub fn add(&mut self, text: &[u8]) -> u32 {
        if text.is_empty() { 0 } else { self.add_prefixed(b"", text) }
    }

    pub fn add_prefixed(&mut self, prefix: &[u8], text: &[u8]) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(prefix);
        self.0.extend_from_slice(text);
        self.0.push(0);
        offset
    }
}
