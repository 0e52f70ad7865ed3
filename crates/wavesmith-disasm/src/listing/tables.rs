//! The tables that `llvm-objdump` prints beside its disassembly.

use std::fmt::Write as _;
use std::io::{self, Write};

use wavesmith_isa::{Text, hex_digits};
use wavesmith_object::abi::*;
use wavesmith_object::{Relocation, Section, SectionData, Symbol, SymbolPlace};

use super::ListingOptions;
use super::columns::push_address;
use crate::CodeObject;

const BYTES_PER_CONTENTS_LINE: usize = 16;

/// A table of `llvm-objdump`. They are in the order in which it prints them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    /// `-h`
    Sections,
    /// `-t`
    Symbols,
    /// `-r` without `-d`
    Relocations,
    /// `-s`
    Contents,
}

impl CodeObject<'_> {
    /// Writes a table as `llvm-objdump` does.
    pub fn write_table(&self, table: Table, options: &ListingOptions, output: &mut dyn Write) -> io::Result<()> {
        let mut text = Text::new();
        match table {
            Table::Sections => push_sections(self, options, &mut text),
            Table::Symbols => push_symbols(self, options, &mut text),
            Table::Relocations => push_relocations(self, options, &mut text),
            Table::Contents => push_contents(self, options, &mut text),
        }
        output.write_all(text.as_bytes())
    }
}

fn push_sections(object: &CodeObject<'_>, options: &ListingOptions, text: &mut Text) {
    let selected = || object.sections().filter(|(_, section)| options.selects(section));
    let width = selected().map(|(_, section)| section.name.len()).fold(13, usize::max).min(u16::MAX.into());
    let _ = writeln!(text, "\nSections:\nIdx {:width$} Size     VMA              Type", "Name");
    for (id, section) in selected() {
        let (name, size) = (String::from_utf8_lossy(&section.name), section.data.size());
        let address = object.section_address(id);
        let _ = writeln!(text, "{id:3} {name:width$} {size:08x} {address:016x} {}", section_type(section));
    }
}

fn section_type(section: &Section<'_>) -> &'static str {
    match (section.flags & (SHF_ALLOC | SHF_EXECINSTR), section.kind) {
        (0, _) if crate::code_object::is_debug(section) => "DEBUG",
        (0, _) => "",
        (SHF_ALLOC, SHT_NOBITS) => "BSS",
        (SHF_ALLOC, _) => "DATA",
        _ => "TEXT",
    }
}

fn push_symbols(object: &CodeObject<'_>, options: &ListingOptions, text: &mut Text) {
    text.push_str("\nSYMBOL TABLE:\n");
    let has_table = object.sections().any(|(_, section)| section.kind == SHT_SYMTAB);
    for symbol in object.symbols().iter().filter(|_| has_table) {
        let (address, home, size): (_, &[u8], _) = match symbol.place {
            SymbolPlace::Section(id) => {
                (object.section_address(id).wrapping_add(symbol.value), &object.section(id).name, symbol.size)
            }
            SymbolPlace::Absolute => (symbol.value, b"*ABS*", symbol.size),
            SymbolPlace::Common => (symbol.size, b"*COM*", symbol.value),
            SymbolPlace::Undefined | SymbolPlace::Lds => (symbol.value, b"*UND*", symbol.size),
        };
        push_address(address, text);
        text.push_bytes(&symbol_letters(symbol));
        text.push_bytes(home);
        text.push(b'\t');
        push_address(size, text);
        text.push_str([" ", " .internal ", " .hidden ", " .protected "][usize::from(symbol.visibility & 3)]);
        options.push_name(object.name_of(symbol), text);
        text.push(b'\n');
    }
}

fn symbol_letters(symbol: &Symbol<'_>) -> [u8; 9] {
    let is_defined = matches!(symbol.place, SymbolPlace::Section(_) | SymbolPlace::Absolute);
    let [scope, weak] = match symbol.binding {
        STB_WEAK => *b" w",
        _ if !is_defined => *b"  ",
        STB_LOCAL => *b"l ",
        STB_GNU_UNIQUE => *b"u ",
        _ => *b"g ",
    };
    let [indirect, debug, kind] = match symbol.kind {
        STT_FUNC => *b"  F",
        STT_OBJECT | STT_COMMON => *b"  O",
        STT_FILE => *b" df",
        STT_SECTION => *b" d ",
        STT_AMDGPU_HSA_KERNEL => *b"i  ",
        _ => *b"   ",
    };
    [b' ', scope, weak, b' ', b' ', indirect, debug, kind, b' ']
}

fn push_relocations(object: &CodeObject<'_>, options: &ListingOptions, text: &mut Text) {
    let shown = |section: &Section| !object.is_linked() && !section.relocations.is_empty() && options.selects(section);
    for (_, section) in object.sections().filter(|(_, section)| shown(section)) {
        text.push_str("\nRELOCATION RECORDS FOR [");
        text.push_bytes(&section.name);
        text.push_str("]:\nOFFSET           TYPE                     VALUE\n");
        for relocation in &section.relocations {
            let _ = write!(text, "{:016x} {:24} ", relocation.offset, relocation_type(relocation.kind));
            push_relocation_value(object, relocation, options, text);
            text.push(b'\n');
        }
    }
}

pub(super) fn relocation_type(kind: u32) -> &'static str {
    relocation_name(kind).unwrap_or("Unknown")
}

pub(super) fn push_relocation_value(
    object: &CodeObject<'_>,
    relocation: &Relocation,
    options: &ListingOptions,
    text: &mut Text,
) {
    options.push_name(relocation.symbol.map_or(b"*ABS*", |id| object.name_of(object.symbol(id))), text);
    if relocation.addend != 0 && object.header().has_explicit_addends() {
        text.push(if relocation.addend < 0 { b'-' } else { b'+' });
        text.push_hex(relocation.addend.unsigned_abs());
    }
}

fn push_contents(object: &CodeObject<'_>, options: &ListingOptions, text: &mut Text) {
    for (id, section) in object.sections().filter(|(_, section)| section.data.size() > 0 && options.selects(section)) {
        let address = object.section_address(id);
        text.push_str("Contents of section ");
        text.push_bytes(&section.name);
        text.push_str(":\n");
        if let SectionData::Zeros(size) = section.data {
            let end = address.wrapping_add(size);
            let _ = writeln!(text, "<skipping contents of bss section at [{address:04x}, {end:04x})>");
        }
        for (index, line) in section.data.bytes().chunks(BYTES_PER_CONTENTS_LINE).enumerate() {
            let _ = write!(text, " {:04x}", address.wrapping_add((index * BYTES_PER_CONTENTS_LINE) as u64));
            push_contents_line(line, text);
        }
    }
}

fn push_contents_line(bytes: &[u8], text: &mut Text) {
    let mut line = [b' '; 38 + BYTES_PER_CONTENTS_LINE];
    for (index, &byte) in bytes.iter().enumerate() {
        line[1 + 2 * index + index / 4..][..2].copy_from_slice(&hex_digits(byte.into(), b'a')[14..]);
        line[38 + index] = printable(byte);
    }
    text.push_block(&line, 38 + bytes.len());
    text.push(b'\n');
}

pub(super) fn printable(byte: u8) -> u8 {
    if matches!(byte, b' '..=b'~') { byte } else { b'.' }
}
