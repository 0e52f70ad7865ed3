//! Listings, recovered source, and the commands that look into files.

mod commands;
mod damaged;
mod editing;
mod listing;
mod llvm;
mod round_trip;

use std::path::Path;
use std::process::{Command, Output};

use object::{Object as _, ObjectSection, ObjectSymbol, SectionKind};
use wavesmith_asm::{NoFiles, Options};
use wavesmith_disasm::{CodeObject, SourceOptions};
use wavesmith_object::Object;
use wavesmith_target::Target;

/// The source of `cases/program.s` for a processor.
fn program(processor: &str) -> String {
    let lanes = processor.parse::<Target>().unwrap().wave_size as u8;
    let body = include_str!("cases/program.s").replace("LANES", &lanes.to_string());
    let body = body.replace("ACCUM_OFFSET", if processor.starts_with("gfx9") { ".amdhsa_accum_offset 16" } else { "" });
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n{body}")
}

fn assemble(source: &str) -> Object<'static> {
    let assembly = wavesmith_asm::assemble("test.s", source.as_bytes(), &Options::default(), &mut NoFiles);
    assembly.object.unwrap_or_else(|| panic!("{:?}", assembly.diagnostics.first()))
}

fn build(source: &str) -> Vec<u8> {
    assemble(source).link().unwrap()
}

fn recover(file: &[u8]) -> String {
    CodeObject::parse(file).unwrap().to_source(&SourceOptions::default())
}

/// What a round trip must keep, as sorted lines: the header, code, data, notes, relocations and global symbols.
fn facts(file: &[u8]) -> Vec<String> {
    use object::ObjectSymbolTable;
    let elf = object::File::parse(file).unwrap();
    let mut facts = vec![format!("header {:?}", elf.flags())];
    let name_in = |symbol: object::Symbol| match symbol.section_index().filter(|_| symbol.name_bytes() == Ok(b"")) {
        Some(section) => elf.section_by_index(section).unwrap().name().unwrap().to_owned(),
        None => symbol.name_bytes().unwrap().escape_ascii().to_string(),
    };
    let describe = |table: Option<object::SymbolTable<'_, '_>>, (offset, relocation): (u64, object::Relocation)| {
        let target = match relocation.target() {
            object::RelocationTarget::Symbol(index) => name_in(table.unwrap().symbol_by_index(index).unwrap()),
            _ => String::new(),
        };
        format!("relocation {offset:#x} {:?} {target} {}", relocation.flags(), relocation.addend())
    };
    for section in elf.sections().filter(|section| section.kind() != SectionKind::Metadata && section.size() > 0) {
        let name = section.name().unwrap();
        if ![".comment", ".gnu.hash", ".relro_padding"].contains(&name) {
            facts.push(format!("{name} {:#x} {} {:x?}", section.address(), section.size(), section.data().unwrap()));
            facts.extend(section.relocations().map(|it| format!("{name} {}", describe(elf.symbol_table(), it))));
        }
    }
    facts.extend(elf.dynamic_relocations().into_iter().flatten().map(|it| describe(elf.dynamic_symbol_table(), it)));
    let symbols = if elf.dynamic_symbol_table().is_some() { elf.dynamic_symbols() } else { elf.symbols() };
    for symbol in symbols.filter(|symbol| symbol.is_global()) {
        let (address, size, flags) = (symbol.address(), symbol.size(), symbol.flags());
        facts.push(format!("symbol {} {address:#x} {size} {flags:?}", name_in(symbol)));
    }
    facts.sort();
    facts
}

/// Runs the command in a folder.
fn wavesmith(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_wavesmith")).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

/// The standard output of a command that must succeed.
fn output_of(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The message of a command that must fail.
fn error_of(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}
