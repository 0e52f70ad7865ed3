//! The records that relocatable and linked files share.

use object::elf::{self, FileHeader64, Rela64, SectionHeader64, Sym64};
use object::{I64, LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice};

use crate::abi::*;
use crate::{Header, Symbol, SymbolPlace};

pub const FILE_HEADER_SIZE: u64 = 64;
pub const PROGRAM_HEADER_SIZE: u64 = 56;
const SECTION_HEADER_SIZE: u64 = 64;
pub const SYMBOL_SIZE: u64 = 24;
pub const REL_SIZE: u64 = 16;
pub const RELA_SIZE: u64 = 24;

/// Nothing maps the sections that are appended, so a larger alignment would only waste room.
const LARGEST_APPENDED_ALIGNMENT: u64 = 4096;

/// A file that grows by one section at a time.
pub struct FileBuilder {
    file: Vec<u8>,
    pub headers: Vec<SectionHeader>,
    /// The sections' names. They are the last section.
    pub names: StringTable,
}

impl FileBuilder {
    /// Continues a file that has room for its file header and program headers.
    pub fn new(file: Vec<u8>, section_capacity: usize, names_capacity: usize) -> FileBuilder {
        let mut headers = Vec::with_capacity(section_capacity);
        headers.push(SectionHeader::default());
        FileBuilder { file, headers, names: StringTable::with_capacity(names_capacity) }
    }

    /// Adds a section whose contents `fill` appends to the file. The header's size is for one with no contents.
    pub fn append(&mut self, prefix: &[u8], name: &[u8], header: SectionHeader, fill: impl FnOnce(&mut Vec<u8>)) {
        let offset = self.file.len().next_multiple_of(header.alignment.clamp(1, LARGEST_APPENDED_ALIGNMENT) as usize);
        self.file.resize(offset, 0);
        fill(&mut self.file);
        let (name, size) = (self.names.add_prefixed(prefix, name), header.size + (self.file.len() - offset) as u64);
        self.headers.push(SectionHeader { name, offset: offset as u64, size, ..header });
    }

    pub fn append_symbols(&mut self, symbols: &SymbolTable, names_index: u32) {
        let link = self.headers.len() as u32;
        let header = SectionHeader {
            link: names_index,
            info: symbols.locals,
            ..SectionHeader::table(SHT_SYMTAB, SYMBOL_SIZE, 8)
        };
        self.append(b"", b".symtab", header, |file| file.extend_from_slice(bytes_of_slice(&symbols.entries)));
        if !symbols.large_indices.is_empty() {
            let header = SectionHeader { link, ..SectionHeader::table(SHT_SYMTAB_SHNDX, 4, 4) };
            let indices = symbols.large_indices.iter().chain(std::iter::repeat(&0)).take(symbols.entries.len());
            self.append(b"", b".symtab_shndx", header, |file| {
                file.extend(indices.flat_map(|index| index.to_le_bytes()))
            });
        }
    }

    /// Adds the sections' names under this name, the section headers and the file header.
    pub fn finish(mut self, name: &[u8], header: Header, kind: elf::FileType, segment_count: usize) -> Vec<u8> {
        let name = self.names.add(name);
        let FileBuilder { mut file, mut headers, names } = self;
        let (offset, size) = (file.len() as u64, names.0.len() as u64);
        headers.push(SectionHeader { name, offset, size, ..SectionHeader::table(SHT_STRTAB, 0, 1) });
        file.extend_from_slice(&names.0);
        file.resize(file.len().next_multiple_of(8), 0);
        // The null section holds the numbers that are too large for the file header.
        let count = headers.len() as u32;
        let if_large = |index| if short_index(index).is_some() { 0 } else { index };
        (headers[0].size, headers[0].link) = (if_large(count).into(), if_large(count - 1));
        let file_header = file_header(header, kind, segment_count, file.len() as u64, count);
        file[..FILE_HEADER_SIZE as usize].copy_from_slice(bytes_of(&file_header));
        headers.iter().for_each(|header| file.extend_from_slice(bytes_of(&header.raw())));
        file
    }
}

fn file_header(
    header: Header,
    kind: elf::FileType,
    segment_count: usize,
    section_offset: u64,
    count: u32,
) -> FileHeader64<LE> {
    let has_segments = u64::from(segment_count > 0);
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
        e_shoff: U64::new(LE, section_offset),
        e_flags: U32::new(LE, elf::FileFlags(header.flags)),
        e_ehsize: U16::new(LE, FILE_HEADER_SIZE as u16),
        e_phentsize: U16::new(LE, (has_segments * PROGRAM_HEADER_SIZE) as u16),
        e_phnum: U16::new(LE, segment_count as u16),
        e_shentsize: U16::new(LE, SECTION_HEADER_SIZE as u16),
        e_shnum: U16::new(LE, short_index(count).unwrap_or(0)),
        e_shstrndx: U16::new(LE, elf::SymbolSection(short_index(count - 1).unwrap_or(SHN_XINDEX))),
    }
}

/// A section index, if it fits the 16-bit fields.
fn short_index(index: u32) -> Option<u16> {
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

    pub fn file_size(&self) -> u64 {
        if self.kind == SHT_NOBITS { 0 } else { self.size }
    }

    fn raw(&self) -> SectionHeader64<LE> {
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

/// The entries of `.symtab`.
pub struct SymbolTable {
    entries: Vec<Sym64<LE>>,
    /// As far as the last symbol that needs one.
    large_indices: Vec<u32>,
    locals: u32,
}

impl SymbolTable {
    pub fn with_capacity(capacity: usize) -> SymbolTable {
        let mut entries = Vec::with_capacity(capacity + 1);
        entries.push(Sym64::default());
        SymbolTable { entries, large_indices: Vec::new(), locals: 1 }
    }

    /// Local symbols must come first. `place` holds an ELF section index.
    pub fn push(&mut self, name: u32, symbol: &Symbol<'_>, place: SymbolPlace) {
        let (entry, large_index) = raw_symbol(name, symbol, place);
        if large_index != 0 {
            self.large_indices.resize(self.entries.len(), 0);
            self.large_indices.push(large_index);
        }
        self.entries.push(entry);
        self.locals += u32::from(symbol.binding == STB_LOCAL);
    }

    pub fn size(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// How many sections it takes in a file.
    pub fn section_count(&self) -> u32 {
        1 + u32::from(!self.large_indices.is_empty())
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

    fn add_prefixed(&mut self, prefix: &[u8], text: &[u8]) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(prefix);
        self.0.extend_from_slice(text);
        self.0.push(0);
        offset
    }
}
