//! Reading a whole ELF file, linked or not, to look at it.

use hashbrown::HashMap;
use object::LittleEndian as LE;
use object::read::elf::SectionHeader;

use crate::abi::*;
use crate::read::{Reader, load_addend};
use crate::{Object, ReadError, Relocation, Symbol, SymbolId, SymbolPlace};

/// An ELF file with all of its sections, so that a section's ID is its ELF index.
#[derive(Clone, Debug)]
pub struct Image<'a> {
    /// Its symbols are those of `.symtab`, or else of `.dynsym`. As in a relocatable object, symbols and relocations
    /// have offsets into their sections. A linked file has only the relocations that a loader applies.
    pub object: Object<'a>,
    /// The address of each section.
    pub addresses: Vec<u64>,
    /// Whether the file is loadable rather than relocatable.
    pub linked: bool,
}

impl<'a> Image<'a> {
    /// Reads a file, borrowing its names and contents. Every index in the result is in range.
    pub fn parse(file: &'a [u8]) -> Result<Image<'a>, ReadError> {
        let reader = Reader::new(file, |_| true)?;
        if reader.sections.is_empty() {
            return Err(ReadError::Unsupported("files with no section headers"));
        }
        let addresses = reader.sections.iter().map(|raw| raw.sh_addr(LE)).collect();
        let mut image = Image { object: reader.object()?, addresses, linked: reader.linked };
        if image.linked {
            image.add_dynamic_relocations(&reader)?;
            for symbol in &mut image.object.symbols {
                if let SymbolPlace::Section(id) = symbol.place {
                    symbol.value = symbol.value.wrapping_sub(image.addresses[id as usize]);
                }
            }
        }
        Ok(image)
    }

    fn add_dynamic_relocations(&mut self, reader: &Reader<'a>) -> Result<(), ReadError> {
        let is_loaded = |flags| flags & SHF_ALLOC != 0;
        let tables = reader.sections.iter().filter(|raw| matches!(raw.sh_type(LE).0, SHT_REL | SHT_RELA));
        let mut tables = tables.filter(|raw| is_loaded(raw.sh_flags(LE).0)).peekable();
        if tables.peek().is_none() {
            return Ok(());
        }
        let dynamic_symbols = reader.sections.symbols(LE, reader.file, object::elf::SHT_DYNSYM)?;
        let ids = self.same_symbols(reader.symbols(&dynamic_symbols)?);
        let sections = &mut self.object.sections;
        let mut starts: Vec<_> = self.addresses.iter().copied().zip(0..).collect();
        starts.retain(|&(_, id): &(u64, usize)| is_loaded(sections[id].flags) && sections[id].data.size() > 0);
        starts.sort_unstable();
        for table in tables {
            let mut relocations = Vec::new();
            reader.read_relocations(table, dynamic_symbols.len(), &mut relocations)?;
            for found in relocations.into_iter().filter(|found| found.kind != R_AMDGPU_NONE) {
                let before = &starts[..starts.partition_point(|&(start, _)| start <= found.offset)];
                let home = before.last().filter(|&&(start, id)| found.offset - start < sections[id].data.size());
                let &(start, id) = home.ok_or_else(|| ReadError::Damaged("a relocation is in no section".into()))?;
                let symbol = found.symbol.map(|dynamic| ids[dynamic as usize]);
                let mut relocation = Relocation { offset: found.offset - start, symbol, ..found };
                if table.sh_type(LE).0 == SHT_REL {
                    load_addend(sections[id].data.bytes(), &mut relocation);
                }
                sections[id].relocations.push(relocation);
            }
        }
        Ok(())
    }

    /// The object's symbol of each name, which is added if there is none.
    fn same_symbols(&mut self, wanted: Vec<Symbol<'a>>) -> Vec<SymbolId> {
        let symbols = &mut self.object.symbols;
        // Global symbols come last, so they replace local ones of the same name.
        let by_name: HashMap<_, _> = symbols.iter().map(|symbol| symbol.name.clone()).zip(0..).collect();
        let ids = wanted.into_iter().map(|symbol| {
            by_name.get(&symbol.name).copied().filter(|_| !symbol.name.is_empty()).unwrap_or_else(|| {
                symbols.push(symbol);
                symbols.len() as SymbolId - 1
            })
        });
        ids.collect()
    }
}
