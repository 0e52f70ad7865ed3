//! Writing the linked file.

use std::borrow::Cow;

use hashbrown::HashMap;
use object::elf::Sym64;
use object::{LittleEndian as LE, bytes_of_slice};

use super::hash::{DynamicSymbols, entries};
use super::layout::Layout;
use super::outputs::{Extra, Output};
use super::program::{Global, Home, Program};
use super::references::Needs;
use super::tables::{DynamicValue, Tables, build_id_note};
use super::{LinkError, LinkErrors, Strip, relocate};
use crate::abi::*;
use crate::elf::{self, FileBuilder, StringTable, SymbolTable};
use crate::{Header, Symbol, SymbolPlace};

/// Alignment and zero-filled sections may add this much to the file.
const PADDING_LIMIT: u64 = 1 << 30;

/// A program in which everything has its address.
pub struct Linked<'a> {
    pub header: Header,
    pub program: Program<'a>,
    pub outputs: Vec<Output<'a>>,
    pub needs: Needs<'a>,
    pub symbols: DynamicSymbols,
    pub tables: Tables,
    pub layout: Layout,
    /// The outputs by name, if any symbol marks a boundary.
    pub boundaries: HashMap<&'a [u8], usize>,
}

impl<'a> Linked<'a> {
    pub fn write(&self) -> Result<Vec<u8>, LinkErrors> {
        self.check_limits()?;
        let (symbols, symbol_names) = self.static_symbols();
        let tables_size = symbols.size() + symbol_names.0.len() + 96 * (self.outputs.len() + 4);
        let mut file = Vec::with_capacity(self.layout.end as usize + tables_size);
        file.resize(self.layout.end as usize, 0);
        (0..self.outputs.len()).for_each(|id| self.copy_inputs(id, &mut file));
        relocate::relocate(self, &mut file)?;
        self.fill_tables(&mut file);
        let mut file = self.add_headers(file, &symbols, &symbol_names);
        if let (Some(id), Some(kind)) = (self.tables.build_id, &self.program.options.build_id) {
            let note = build_id_note(kind, &file);
            self.contents(id, &mut file).copy_from_slice(&note);
        }
        Ok(file)
    }

    fn check_limits(&self) -> Result<(), LinkError> {
        let inputs = self.program.sections.iter().map(|input| input.section.data.bytes().len() as u64);
        let tables = self.outputs[self.tables.symbols..].iter().map(|output| output.header.size);
        if self.layout.end > inputs.chain(tables).sum::<u64>() + PADDING_LIMIT {
            return Err(LinkError::Limit("1 GiB of padding in the file; check the sections' alignments"));
        }
        if self.layout.program_headers.len() >= usize::from(u16::MAX) {
            return Err(LinkError::Limit("65,534 segments"));
        }
        Ok(())
    }

    /// An output section's part of the file.
    pub fn contents<'f>(&self, id: usize, file: &'f mut [u8]) -> &'f mut [u8] {
        let header = &self.outputs[id].header;
        &mut file[header.offset as usize..][..header.file_size() as usize]
    }

    /// A symbol's ELF section and value, unless it is in a piece that is dropped or missing.
    pub fn locate(&self, home: Home<'_>) -> Option<(SymbolPlace, u64)> {
        let (id, offset) = match home {
            Home::Undefined | Home::Discarded | Home::Common(_) => return Some((SymbolPlace::Undefined, 0)),
            Home::Absolute(value) | Home::Lds(value) => return Some((SymbolPlace::Absolute, value)),
            Home::Section(index, offset) => {
                let input = &self.program.sections[index];
                (input.output, input.output_offset(offset)?)
            }
            Home::Output(id, offset) => (id, offset),
            Home::Boundary { section, end } => match self.boundaries.get(section) {
                Some(&id) => (id, if end { self.outputs[id].header.size } else { 0 }),
                None => return Some((SymbolPlace::Section(1), 0)),
            },
        };
        let output = &self.outputs[id];
        Some((SymbolPlace::Section(output.index), output.header.address.wrapping_add(offset)))
    }

    fn copy_inputs(&self, id: usize, file: &mut [u8]) {
        let (output, contents) = (&self.outputs[id], self.contents(id, file));
        if contents.is_empty() {
            return;
        }
        let copy = |contents: &mut [u8], offset: u64, bytes: &[u8]| {
            contents[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        };
        let members = output.members.iter().map(|&index| &self.program.sections[index]);
        for input in members.filter(|input| input.pieces.is_empty()) {
            copy(contents, input.offset, input.section.data.bytes());
        }
        for (start, extra) in &output.extras {
            match extra {
                Extra::Pool(pool) => pool.entries.iter().for_each(|(bytes, at)| copy(contents, start + at, bytes)),
                Extra::Frames(frames) => frames.write(&self.program, contents),
                Extra::Bytes(bytes) => copy(contents, *start, bytes),
            }
        }
    }

    fn fill_tables(&self, file: &mut [u8]) {
        let Linked { tables, symbols, program, .. } = self;
        let table = entries::<Sym64<LE>>(self.contents(tables.symbols, file));
        for (entry, symbol) in table[1..].iter_mut().zip(&symbols.symbols) {
            let linked = self.global_symbol(&program.globals[symbol.global as usize]);
            *entry = elf::raw_symbol(symbol.name, &linked, linked.place).0;
        }
        symbols.write_gnu_hash(self.contents(tables.gnu_hash, file));
        symbols.write_elf_hash(self.contents(tables.elf_hash, file));
        self.contents(tables.names, file).copy_from_slice(&symbols.names.0);
        let table = entries::<[[u8; 8]; 2]>(self.contents(tables.dynamic, file));
        for (entry, &(tag, value)) in table.iter_mut().zip(&tables.dynamic_entries) {
            let value = match value {
                DynamicValue::Number(number) => number,
                DynamicValue::AddressOf(id) => self.outputs[id].header.address,
                DynamicValue::Symbol(index) => self.global_symbol(&program.globals[index]).value,
            };
            *entry = [tag.0.to_le_bytes(), value.to_le_bytes()];
        }
        let headers = bytes_of_slice(&self.layout.program_headers);
        file[elf::FILE_HEADER_SIZE as usize..][..headers.len()].copy_from_slice(headers);
    }

    /// A global as the output has it, with an ELF section index and an address.
    fn global_symbol(&self, global: &Global<'a>) -> Symbol<'a> {
        let (place, value) = self.locate(global.home).unwrap_or((SymbolPlace::Undefined, 0));
        Symbol {
            name: Cow::Borrowed(&global.symbol.name),
            binding: if global.is_exported() { global.binding } else { STB_LOCAL },
            kind: global.symbol.kind,
            visibility: global.visibility,
            place,
            value,
            size: if global.is_defined() { global.symbol.size } else { 0 },
        }
    }

    /// `.symtab` and its names: each file's local symbols, the hidden ones, then the exported ones.
    fn static_symbols(&self) -> (SymbolTable, StringTable) {
        let program = &self.program;
        let files = program.loaded.iter().filter(|_| program.options.strip < Strip::All);
        let symbols = files.flat_map(|&file| program.files[file].input.object.symbols.iter().map(move |s| (file, s)));
        let (count, names_size) = symbols.clone().fold((0, 0), |(n, size), (_, s)| (n + 1, size + s.name.len() + 1));
        let (mut table, mut names) = (SymbolTable::with_capacity(count), StringTable::with_capacity(names_size));
        for (file, symbol) in symbols.filter(|(_, symbol)| symbol.binding == STB_LOCAL && symbol.kind != STT_SECTION) {
            let home = program.stated_home(file, symbol);
            // The assembler keeps such a label only so that a relocation can name a merged constant.
            let is_temporary = matches!(home, Home::Section(index, _) if !program.sections[index].pieces.is_empty())
                && symbol.name.starts_with(b".L");
            if let Some((place, value)) = self.locate(home).filter(|at| at.0 != SymbolPlace::Undefined && !is_temporary)
            {
                table.push(names.add(&symbol.name), &Symbol { name: Cow::default(), value, ..*symbol }, place);
            }
        }
        for exported in [false, true].into_iter().filter(|_| count > 0) {
            for global in program.globals.iter().filter(|global| global.used && global.is_exported() == exported) {
                let symbol = self.global_symbol(global);
                table.push(names.add(&symbol.name), &symbol, symbol.place);
            }
        }
        (table, names)
    }

    fn add_headers(&self, file: Vec<u8>, symbols: &SymbolTable, symbol_names: &StringTable) -> Vec<u8> {
        let mut builder = FileBuilder::new(file, self.outputs.len() + 5, 256);
        for output in self.layout.order.iter().map(|&id| &self.outputs[id]) {
            let first = output.members.first().map(|&index| &self.program.sections[index]);
            let followed = first.and_then(|input| self.program.linked_section(input));
            let link = followed.map_or(output.header.link, |other| self.outputs[other.output].index);
            let name = builder.names.add(output.name);
            builder.headers.push(elf::SectionHeader { name, link, ..output.header });
        }
        if self.program.options.strip < Strip::All {
            let names_index = builder.headers.len() as u32 + symbols.section_count();
            builder.append_symbols(symbols, names_index);
            builder.append(b"", b".strtab", elf::SectionHeader::table(SHT_STRTAB, 0, 1), |file| {
                file.extend_from_slice(&symbol_names.0);
            });
        }
        builder.finish(b".shstrtab", self.header, object::elf::ET_DYN, self.layout.program_headers.len())
    }
}
