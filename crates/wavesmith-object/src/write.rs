//! Writing a relocatable ELF file.

use object::bytes_of;

use crate::abi::*;
use crate::elf::{self, SectionHeader, StringTable, Tables};
use crate::{Group, Object, Relocation, Section, SectionData, SymbolPlace};

/// One table holds the names of both sections and symbols.
const STRINGS_INDEX: u32 = 1;
/// Nothing maps a relocatable file, so a larger alignment would only waste room in it.
const LARGEST_FILE_ALIGNMENT: u64 = 4096;

impl Object<'_> {
    /// The relocatable ELF file. Where the OS has no explicit addends, they are stored in the relocated fields.
    pub fn to_elf(&self) -> Vec<u8> {
        let mut writer = Writer::new(self);
        for id in 0..self.sections.len() {
            writer.section(id);
        }
        for id in 0..self.sections.len() {
            writer.relocations(id);
        }
        for (id, group) in self.groups.iter().enumerate() {
            writer.group(id, group);
        }
        writer.symbols();
        writer.finish()
    }
}

/// The ELF index of each section, group and symbol. A section's relocations have the index after it.
struct Numbering {
    sections: Vec<u32>,
    groups: Vec<u32>,
    symbol_table: u32,
    symbols: Vec<u32>,
    first_global: u32,
}

impl Numbering {
    fn new(object: &Object<'_>) -> Numbering {
        // A group must come before its members.
        let first_member = |group: &Group| group.members.iter().min().map_or(0, |&id| id as usize);
        let mut waiting: Vec<_> = object.groups.iter().map(first_member).zip(0..).collect();
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        let mut groups = vec![0; object.groups.len()];
        let mut sections = Vec::with_capacity(object.sections.len());
        let mut next = STRINGS_INDEX + 1;
        for id in 0..=object.sections.len() {
            while let Some((_, group)) = waiting.pop_if(|(first, _)| *first <= id) {
                groups[group] = next;
                next += 1;
            }
            if let Some(section) = object.sections.get(id) {
                sections.push(next);
                next += 1 + u32::from(!section.relocations.is_empty());
            }
        }
        let first_global = 1 + object.symbols.iter().filter(|symbol| symbol.binding == STB_LOCAL).count() as u32;
        let mut counters = [1, first_global];
        let symbols = object.symbols.iter().map(|symbol| {
            let counter = &mut counters[usize::from(symbol.binding != STB_LOCAL)];
            std::mem::replace(counter, *counter + 1)
        });
        Numbering { sections, groups, symbol_table: next, symbols: symbols.collect(), first_global }
    }
}

struct Writer<'a> {
    object: &'a Object<'a>,
    numbering: Numbering,
    file: Vec<u8>,
    strings: StringTable,
    headers: Vec<SectionHeader>,
}

impl<'a> Writer<'a> {
    fn new(object: &'a Object<'a>) -> Writer<'a> {
        let numbering = Numbering::new(object);
        let names: usize = object.symbols.iter().map(|symbol| symbol.name.len() + 1).sum();
        let room = |section: &Section<'_>| section.data.bytes().len() + 24 * section.relocations.len() + 512;
        let contents: usize = object.sections.iter().map(room).sum();
        let mut file = Vec::with_capacity(contents + names + 24 * object.symbols.len() + 512);
        file.resize(elf::FILE_HEADER_SIZE as usize, 0);
        let headers = vec![SectionHeader::default(); numbering.symbol_table as usize + 1];
        Writer { object, numbering, file, strings: StringTable::with_capacity(names + 256), headers }
    }

    /// Adds a section whose contents `fill` appends to the file.
    fn add(&mut self, index: u32, header: SectionHeader, fill: impl FnOnce(&mut Vec<u8>, &Numbering)) {
        let offset = self.file.len().next_multiple_of(header.alignment.clamp(1, LARGEST_FILE_ALIGNMENT) as usize);
        self.file.resize(offset, 0);
        fill(&mut self.file, &self.numbering);
        let size = (self.file.len() - offset) as u64;
        self.headers[index as usize] = SectionHeader { offset: offset as u64, size, ..header };
    }

    fn section(&mut self, id: usize) {
        let (section, index) = (&self.object.sections[id], self.numbering.sections[id]);
        let header = SectionHeader {
            name: self.strings.add(&section.name),
            flags: section.flags,
            link: match section.kind {
                SHT_LLVM_ADDRSIG => self.numbering.symbol_table,
                _ => section.linked_to.map_or(0, |other| self.numbering.sections[other as usize]),
            },
            ..SectionHeader::table(section.kind, section.entry_size, section.alignment)
        };
        let implicit = if self.object.header.has_explicit_addends() { &[][..] } else { &section.relocations };
        self.add(index, header, |file, _| {
            let start = file.len();
            file.extend_from_slice(section.data.bytes());
            implicit.iter().for_each(|relocation| store_addend(&mut file[start..], relocation));
        });
        if let SectionData::Zeros(size) = section.data {
            self.headers[index as usize].size = size;
        }
    }

    fn relocations(&mut self, id: usize) {
        let (section, index) = (&self.object.sections[id], self.numbering.sections[id]);
        if section.relocations.is_empty() {
            return;
        }
        let (prefix, kind, size) = match self.object.header.has_explicit_addends() {
            true => (".rela", SHT_RELA, elf::RELA_SIZE),
            false => (".rel", SHT_REL, elf::REL_SIZE),
        };
        let header = SectionHeader {
            name: self.strings.add_prefixed(prefix.as_bytes(), &section.name),
            flags: SHF_INFO_LINK | section.flags & SHF_GROUP,
            link: self.numbering.symbol_table,
            info: index,
            ..SectionHeader::table(kind, size, 8)
        };
        self.add(index + 1, header, |file, numbering| {
            for &Relocation { offset, kind, symbol, addend } in &section.relocations {
                let symbol = symbol.map_or(0, |id| numbering.symbols[id as usize]);
                file.extend_from_slice(&elf::raw_relocation(offset, kind, symbol, addend)[..size as usize]);
            }
        });
    }

    fn group(&mut self, id: usize, group: &Group) {
        let header = SectionHeader {
            name: self.strings.add(b".group"),
            link: self.numbering.symbol_table,
            info: self.numbering.symbols[group.signature as usize],
            ..SectionHeader::table(SHT_GROUP, 4, 4)
        };
        let sections = &self.object.sections;
        self.add(self.numbering.groups[id], header, |file, numbering| {
            file.extend(u32::from(group.comdat).to_le_bytes());
            for &member in &group.members {
                let index = numbering.sections[member as usize];
                let last = index + u32::from(!sections[member as usize].relocations.is_empty());
                file.extend((index..=last).flat_map(u32::to_le_bytes));
            }
        });
    }

    fn symbols(&mut self) {
        let count = self.object.symbols.len() + 1;
        let (mut entries, mut large_indices) = (vec![Default::default(); count], vec![[0; 4]; count]);
        for (symbol, &index) in self.object.symbols.iter().zip(&self.numbering.symbols) {
            let place = match symbol.place {
                SymbolPlace::Section(id) => SymbolPlace::Section(self.numbering.sections[id as usize]),
                special => special,
            };
            let name = if symbol.kind == STT_SECTION { 0 } else { self.strings.add(&symbol.name) };
            let (entry, large_index) = elf::raw_symbol(name, symbol, place);
            (entries[index as usize], large_indices[index as usize]) = (entry, large_index.to_le_bytes());
        }
        let table = self.numbering.symbol_table;
        let header = SectionHeader {
            name: self.strings.add(b".symtab"),
            link: STRINGS_INDEX,
            info: self.numbering.first_global,
            ..SectionHeader::table(SHT_SYMTAB, elf::SYMBOL_SIZE, 8)
        };
        self.add(table, header, |file, _| file.extend_from_slice(object::bytes_of_slice(&entries)));
        if large_indices.iter().any(|&index| index != [0; 4]) {
            let name = self.strings.add(b".symtab_shndx");
            let header = SectionHeader { name, link: table, ..SectionHeader::table(SHT_SYMTAB_SHNDX, 4, 4) };
            self.headers.push(header);
            self.add(table + 1, header, |file, _| file.extend_from_slice(large_indices.as_flattened()));
        }
    }

    fn finish(mut self) -> Vec<u8> {
        let header = SectionHeader { name: self.strings.add(b".strtab"), ..SectionHeader::table(SHT_STRTAB, 0, 1) };
        let strings = std::mem::take(&mut self.strings.0);
        self.add(STRINGS_INDEX, header, |file, _| file.extend_from_slice(&strings));
        let Writer { mut file, mut headers, object, .. } = self;
        file.resize(file.len().next_multiple_of(8), 0);
        let tables = Tables {
            segment_count: 0,
            section_offset: file.len() as u64,
            section_count: headers.len(),
            section_names: STRINGS_INDEX,
        };
        headers[0] = tables.null_section();
        headers.iter().for_each(|header| file.extend_from_slice(bytes_of(&header.raw())));
        let file_header = tables.file_header(object.header, object::elf::ET_REL);
        file[..elf::FILE_HEADER_SIZE as usize].copy_from_slice(bytes_of(&file_header));
        file
    }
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
