//! Reading a relocatable ELF file.

use std::borrow::Cow;
use std::fmt;

use object::elf::{ELFMAG, EM_AMDGPU, ET_REL, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, SymbolTable};
use object::{LittleEndian as LE, SectionIndex};

use crate::abi::*;
use crate::{Group, Header, Object, Relocation, Section, SectionData, SectionId, Symbol, SymbolId, SymbolPlace, elf};

type Elf = FileHeader64<LE>;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
/// Relocations in LLVM's compact form.
const SHT_CREL: u32 = 0x4000_0014;
/// The sections whose contents the model holds in other ways.
const TABLES: [u32; 7] = [SHT_NULL, SHT_SYMTAB, SHT_SYMTAB_SHNDX, SHT_STRTAB, SHT_REL, SHT_RELA, SHT_GROUP];

/// Why bytes are not the object that was expected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// The bytes do not start as an ELF file does.
    NotElf,
    /// The file holds LLVM's intermediate code.
    Bitcode,
    /// The file is for this other `e_machine`.
    OtherMachine(u16),
    /// The file is linked already.
    NotRelocatable,
    /// The header has an `EF_AMDGPU_MACH` value that names no known processor.
    UnknownProcessor(u8),
    /// The file is valid, but uses this feature.
    Unsupported(&'static str),
    /// The file contradicts itself in this way.
    Damaged(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadError::NotElf => f.write_str("not an ELF file"),
            ReadError::Bitcode => f.write_str("this is LLVM bitcode; compile it to an object first (without -flto)"),
            ReadError::OtherMachine(machine) => write!(f, "not for an AMD GPU: its ELF machine is {machine}"),
            ReadError::NotRelocatable => f.write_str("already linked; expected a relocatable object (.o)"),
            ReadError::UnknownProcessor(0) => f.write_str("the ELF header names no processor"),
            ReadError::UnknownProcessor(machine) => write!(f, "the ELF header names unknown processor {machine:#x}"),
            ReadError::Unsupported(feature) => write!(f, "{feature} are not supported"),
            ReadError::Damaged(problem) => write!(f, "truncated or damaged ELF file: {problem}"),
        }
    }
}

impl std::error::Error for ReadError {}

impl From<object::Error> for ReadError {
    fn from(error: object::Error) -> ReadError {
        ReadError::Damaged(error.to_string())
    }
}

fn damaged(problem: &str) -> ReadError {
    ReadError::Damaged(problem.to_owned())
}

impl Header {
    /// The header of any AMD GPU ELF file, linked or not.
    pub fn parse(file: &[u8]) -> Result<Header, ReadError> {
        if !file.starts_with(&ELFMAG) {
            return Err(if file.starts_with(BITCODE_MAGIC) { ReadError::Bitcode } else { ReadError::NotElf });
        }
        let (raw, _) = object::from_bytes::<Elf>(file).map_err(|()| damaged("it ends inside its header"))?;
        if raw.e_machine(LE) != EM_AMDGPU {
            return Err(ReadError::OtherMachine(raw.e_machine(LE).0));
        }
        Ok(Header { os_abi: raw.e_ident.os_abi.0, abi_version: raw.e_ident.abi_version, flags: raw.e_flags(LE).0 })
    }
}

impl<'a> Object<'a> {
    /// Reads a relocatable ELF file, borrowing its names and contents. Every index in the result is in range, and
    /// every addend is explicit.
    pub fn parse(file: &'a [u8]) -> Result<Object<'a>, ReadError> {
        let reader = Reader::new(file, |kind| !TABLES.contains(&kind))?;
        if reader.linked { Err(ReadError::NotRelocatable) } else { reader.object() }
    }
}

/// Turns an ELF file into the model.
pub struct Reader<'a> {
    pub file: &'a [u8],
    pub linked: bool,
    pub sections: SectionTable<'a, Elf>,
    header: Header,
    symbols: SymbolTable<'a, Elf>,
    /// For each ELF section, its place in the object, if it is kept.
    ids: Vec<Option<SectionId>>,
}

impl<'a> Reader<'a> {
    /// `keep` picks sections by their type.
    pub fn new(file: &'a [u8], keep: fn(u32) -> bool) -> Result<Reader<'a>, ReadError> {
        let header = Header::parse(file)?;
        let raw = Elf::parse(file)?;
        raw.endian()?;
        let sections = raw.sections(LE, file)?;
        let mut symbols = sections.symbols(LE, file, object::elf::SHT_SYMTAB)?;
        if symbols.is_empty() {
            symbols = sections.symbols(LE, file, object::elf::SHT_DYNSYM)?;
        }
        // Were sections to share bytes, a small file could stand for any amount of work.
        let sizes = sections.iter().skip(1).filter_map(|raw| raw.file_range(LE)).map(|(_, size)| size);
        if sizes.fold(0, u64::saturating_add) > file.len() as u64 {
            return Err(damaged("its sections are larger than the file"));
        }
        let mut unused_ids = 0..;
        let ids = sections.iter().map(|raw| if keep(raw.sh_type(LE).0) { unused_ids.next() } else { None }).collect();
        Ok(Reader { file, linked: raw.e_type(LE) != ET_REL, header, sections, symbols, ids })
    }

    /// The object. A linked file's relocations are left out, as they do not belong to sections.
    pub fn object(&self) -> Result<Object<'a>, ReadError> {
        let (sections, symbols) = (self.sections()?, self.symbols(&self.symbols)?);
        let mut object = Object { header: self.header, sections, symbols, groups: Vec::new() };
        for raw in self.sections.iter().filter(|_| !self.linked) {
            match raw.sh_type(LE).0 {
                SHT_REL | SHT_RELA => self.relocations(raw, &mut object.sections)?,
                SHT_GROUP => object.groups.extend(self.group(raw)?),
                SHT_CREL => return Err(ReadError::Unsupported("compact relocations (CREL)")),
                _ => {}
            }
        }
        Ok(object)
    }

    fn section_id(&self, SectionIndex(index): SectionIndex) -> Option<SectionId> {
        *self.ids.get(index)?
    }

    fn sections(&self) -> Result<Vec<Section<'a>>, ReadError> {
        let mut sections = Vec::with_capacity(self.ids.iter().flatten().count());
        for (raw, _) in self.sections.iter().zip(&self.ids).filter(|(_, id)| id.is_some()) {
            let (kind, flags) = (raw.sh_type(LE).0, raw.sh_flags(LE).0);
            sections.push(Section {
                name: Cow::Borrowed(self.sections.section_name(LE, raw)?),
                kind,
                flags,
                alignment: raw.sh_addralign(LE),
                entry_size: raw.sh_entsize(LE),
                linked_to: self.section_id(raw.link(LE)).filter(|_| flags & SHF_LINK_ORDER != 0),
                data: match kind {
                    SHT_NULL => SectionData::Bytes(Cow::Borrowed(&[])),
                    SHT_NOBITS => SectionData::Zeros(raw.sh_size(LE)),
                    _ => SectionData::Bytes(Cow::Borrowed(raw.data(LE, self.file)?)),
                },
                relocations: Vec::new(),
            });
        }
        Ok(sections)
    }

    pub fn symbols(&self, table: &SymbolTable<'a, Elf>) -> Result<Vec<Symbol<'a>>, ReadError> {
        let mut symbols = Vec::with_capacity(table.len());
        for (index, raw) in table.enumerate().skip(1) {
            let place = match raw.st_shndx.get(LE).0 {
                SHN_UNDEF => SymbolPlace::Undefined,
                SHN_ABS => SymbolPlace::Absolute,
                SHN_COMMON => SymbolPlace::Common,
                SHN_AMDGPU_LDS => SymbolPlace::Lds,
                _ => match table.symbol_section(LE, raw, index)? {
                    // A symbol may name one of the file's own tables, as a group's signature does.
                    Some(home) if home.0 < self.ids.len() => {
                        self.section_id(home).map_or(SymbolPlace::Undefined, SymbolPlace::Section)
                    }
                    _ => return Err(damaged("a symbol is in a section that does not exist")),
                },
            };
            symbols.push(Symbol {
                name: Cow::Borrowed(table.symbol_name(LE, raw)?),
                binding: raw.st_bind().0,
                kind: raw.st_type().0,
                visibility: raw.st_visibility().0,
                place,
                value: raw.st_value.get(LE),
                size: raw.st_size.get(LE),
            });
        }
        Ok(symbols)
    }

    fn relocations(&self, raw: &SectionHeader64<LE>, sections: &mut [Section<'a>]) -> Result<(), ReadError> {
        let id = self.section_id(raw.info_link(LE)).ok_or_else(|| damaged("relocations apply to no section"))?;
        let Section { data, relocations, .. } = &mut sections[id as usize];
        let earlier = relocations.len();
        self.read_relocations(raw, self.symbols.len(), relocations)?;
        if raw.sh_type(LE).0 == SHT_REL {
            relocations[earlier..].iter_mut().for_each(|relocation| load_addend(data.bytes(), relocation));
        }
        Ok(())
    }

    /// Appends the entries of a REL or RELA table whose symbol table has this many entries.
    pub fn read_relocations(
        &self,
        raw: &SectionHeader64<LE>,
        symbol_count: usize,
        relocations: &mut Vec<Relocation>,
    ) -> Result<(), ReadError> {
        let explicit = raw.rela(LE, self.file)?.unwrap_or((&[], SectionIndex(0))).0;
        let implicit = raw.rel(LE, self.file)?.unwrap_or((&[], SectionIndex(0))).0;
        relocations.reserve(explicit.len() + implicit.len());
        for entry in explicit.iter().copied().chain(implicit.iter().map(|&entry| entry.into())) {
            relocations.push(Relocation {
                offset: entry.r_offset.get(LE),
                kind: entry.r_type(LE, false).0,
                symbol: symbol_id(entry.r_sym(LE, false), symbol_count)?,
                addend: entry.r_addend.get(LE),
            });
        }
        Ok(())
    }

    fn group(&self, raw: &SectionHeader64<LE>) -> Result<Option<Group>, ReadError> {
        let Some((flags, members)) = raw.group(LE, self.file)? else { return Ok(None) };
        let members = members.iter().filter_map(|index| self.section_id(SectionIndex(index.get(LE) as usize)));
        Ok(Some(Group {
            signature: symbol_id(raw.sh_info(LE), self.symbols.len())?
                .ok_or_else(|| damaged("a group has no signature"))?,
            comdat: flags.0 & object::elf::GRP_COMDAT.0 != 0,
            members: members.collect(),
        }))
    }
}

fn symbol_id(index: u32, symbol_count: usize) -> Result<Option<SymbolId>, ReadError> {
    if index != 0 && index as usize >= symbol_count {
        return Err(ReadError::Damaged(format!("there is no symbol number {index}")));
    }
    Ok(index.checked_sub(1))
}

/// Takes a REL entry's addend from the field that it fills.
pub fn load_addend(section: &[u8], relocation: &mut Relocation) {
    let field = elf::field(section.len(), relocation.offset, relocation.kind).unwrap_or_default();
    relocation.addend = match section[field] {
        [a, b] => i64::from(i16::from_le_bytes([a, b])) * 4 + 4,
        [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
        ref field => field.try_into().map_or(0, i64::from_le_bytes),
    };
}
