//! Writing a relocatable ELF file.

use hashbrown::HashMap;

use crate::abi::*;
use crate::elf::{self, FileBuilder, SectionHeader, SymbolTable};
use crate::{Group, Object, Relocation, Section, SymbolPlace};

impl Object<'_> {
    /// The relocatable ELF file. Where the OS has no explicit addends, they are stored in the relocated fields.
    pub fn to_elf(&self) -> Vec<u8> {
        let mut writer = Writer::new(self);
        self.groups.iter().for_each(|group| writer.group(group));
        for section in &self.sections {
            writer.section(section);
            writer.relocations(section);
        }
        writer.finish()
    }
}

/// The file has the groups, each section followed by its relocations, the symbols, and one table of all names.
struct Writer<'a> {
    object: &'a Object<'a>,
    builder: FileBuilder,
    section_indices: Vec<u32>,
    symbol_indices: Vec<u32>,
    symbol_table_index: u32,
}

impl<'a> Writer<'a> {
    fn new(object: &'a Object<'a>) -> Writer<'a> {
        let take = |next: &mut u32, count| std::mem::replace(next, *next + count);
        let mut next_section = 1 + object.groups.len() as u32;
        let sections = object.sections.iter().map(|section| take(&mut next_section, elf_section_count(section)));
        let section_indices = sections.collect();
        let local_count = object.symbols.iter().filter(|symbol| symbol.binding == STB_LOCAL).count() as u32;
        let mut next_symbol = [1, 1 + local_count];
        let symbols =
            object.symbols.iter().map(|symbol| take(&mut next_symbol[usize::from(symbol.binding != STB_LOCAL)], 1));

        let names: usize = object.symbols.iter().map(|symbol| symbol.name.len() + 1).sum();
        let room = |section: &Section<'_>| section.data.bytes().len() + 24 * section.relocations.len() + 512;
        let contents: usize = object.sections.iter().map(room).sum();
        let mut file = Vec::with_capacity(contents + names + 24 * object.symbols.len() + 512);
        file.resize(elf::FILE_HEADER_SIZE as usize, 0);
        let builder = FileBuilder::new(file, next_section as usize + 3, names + 256);
        Writer { object, builder, section_indices, symbol_indices: symbols.collect(), symbol_table_index: next_section }
    }

    fn group(&mut self, group: &Group) {
        let header = SectionHeader {
            link: self.symbol_table_index,
            info: self.symbol_indices[group.signature as usize],
            ..SectionHeader::table(SHT_GROUP, 4, 4)
        };
        let members = group.members.iter().flat_map(|&id| {
            let index = self.section_indices[id as usize];
            index..index + elf_section_count(&self.object.sections[id as usize])
        });
        let words = [u32::from(group.comdat)].into_iter().chain(members);
        self.builder.append(b"", b".group", header, |file| file.extend(words.flat_map(u32::to_le_bytes)));
    }

    fn section(&mut self, section: &Section<'_>) {
        let header = SectionHeader {
            flags: section.flags,
            size: section.data.size() - section.data.bytes().len() as u64,
            link: match section.kind {
                SHT_LLVM_ADDRSIG => self.symbol_table_index,
                _ => section.linked_to.map_or(0, |other| self.section_indices[other as usize]),
            },
            ..SectionHeader::table(section.kind, section.entry_size, section.alignment)
        };
        let implicit = if self.object.header.has_explicit_addends() { &[][..] } else { &section.relocations };
        self.builder.append(b"", &section.name, header, |file| {
            let start = file.len();
            file.extend_from_slice(section.data.bytes());
            implicit.iter().for_each(|relocation| store_addend(&mut file[start..], relocation));
        });
    }

    /// Adds the relocations of the section that was just added.
    fn relocations(&mut self, section: &Section<'_>) {
        if section.relocations.is_empty() {
            return;
        }
        let (prefix, kind, size) = match self.object.header.has_explicit_addends() {
            true => (".rela", SHT_RELA, elf::RELA_SIZE),
            false => (".rel", SHT_REL, elf::REL_SIZE),
        };
        let header = SectionHeader {
            flags: SHF_INFO_LINK | section.flags & SHF_GROUP,
            link: self.symbol_table_index,
            info: self.builder.headers.len() as u32 - 1,
            ..SectionHeader::table(kind, size, 8)
        };
        self.builder.append(prefix.as_bytes(), &section.name, header, |file| {
            for &Relocation { offset, kind, symbol, addend } in &section.relocations {
                let symbol = symbol.map_or(0, |id| self.symbol_indices[id as usize]);
                file.extend_from_slice(&elf::raw_relocation(offset, kind, symbol, addend)[..size as usize]);
            }
        });
    }

    fn finish(mut self) -> Vec<u8> {
        let mut table = SymbolTable::with_capacity(self.object.symbols.len());
        let groups: HashMap<_, _> = self.object.groups.iter().map(|group| group.signature).zip(1..).collect();
        for local in [true, false] {
            for (symbol, id) in self.object.symbols.iter().zip(0..).filter(|(s, _)| (s.binding == STB_LOCAL) == local) {
                let place = match symbol.place {
                    SymbolPlace::Section(id) => SymbolPlace::Section(self.section_indices[id as usize]),
                    // A signature that names nothing else stands for its group.
                    SymbolPlace::Undefined if local && groups.contains_key(&id) => SymbolPlace::Section(groups[&id]),
                    special => special,
                };
                table.push(
                    if symbol.kind == STT_SECTION { 0 } else { self.builder.names.add(&symbol.name) },
                    symbol,
                    place,
                );
            }
        }
        self.builder.append_symbols(&table, self.symbol_table_index + table.section_count());
        self.builder.finish(b".strtab", self.object.header, object::elf::ET_REL, 0)
    }
}

fn elf_section_count(section: &Section<'_>) -> u32 {
    1 + u32::from(!section.relocations.is_empty())
}

fn store_addend(section: &mut [u8], relocation: &Relocation) {
    let value = match relocation.kind {
        R_AMDGPU_REL16 => relocation.addend.wrapping_sub(4) / 4,
        _ => relocation.addend,
    };
    if let Some(field) = elf::field(section.len(), relocation.offset, relocation.kind) {
        elf::store(&mut section[field], value as u64);
    }
}
