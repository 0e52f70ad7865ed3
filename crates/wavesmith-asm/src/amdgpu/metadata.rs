//! The directives that become notes: metadata for HSA and for PAL.

use wavesmith_isa::{Cursor, Error, Span};
use wavesmith_kernel::metadata::{self, Booleans, NoteKind, pal};
use wavesmith_kernel::rules;
use wavesmith_object::abi::{SHF_ALLOC, SHT_NOTE};
use wavesmith_object::{Note, Os};

use super::checks;
use crate::Result;
use crate::assembler::Assembler;
use crate::section::Attributes;
use crate::syntax::Syntax;

pub const HSA_END: &str = ".end_amdgpu_metadata";
pub const PAL_END: &str = ".end_amdgpu_pal_metadata";

const NOTE_ALIGNMENT: usize = 4;

/// PAL's one note, in either form.
pub enum Pal {
    MessagePack(Vec<u8>),
    Registers(pal::Registers),
}

pub fn emit_note(assembler: &mut Assembler<'_>, kind: NoteKind, data: &[u8]) {
    // HSA's loader reads notes from memory.
    let flags = if assembler.amdgpu.platform.os == Os::Hsa { SHF_ALLOC } else { 0 };
    let id = assembler.section(".note", Attributes { kind: SHT_NOTE, flags, entry_size: 0 });
    assembler.in_section(id, |assembler| {
        let section = assembler.sections.current();
        section.alignment = section.alignment.max(NOTE_ALIGNMENT as u64);
        section.bytes.resize(section.bytes.len().next_multiple_of(NOTE_ALIGNMENT), 0);
        Note { name: kind.owner.as_bytes(), kind: kind.number, data }.write(&mut section.bytes);
    });
}

/// Moves an error from its place in a block's YAML, which starts at `start`, to that in the source.
fn in_source(error: Error, start: usize) -> Error {
    let shift = |span: Span| start + span.start..start + span.end;
    let details = error.into_details();
    let error = Error::new(shift(details.span), details.message);
    let error = details.labels.into_iter().fold(error, |error, (span, text)| error.label(shift(span), text));
    details.help.into_iter().fold(details.rule.into_iter().fold(error, Error::strict), Error::help)
}

pub fn amdgpu_metadata(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let lines = cursor.raw_lines(span, HSA_END)?;
    let booleans = assembler.target().map_or(Booleans::Lowercase, |target| Booleans::of(target.processor));
    let root =
        metadata::assemble(&cursor.text()[lines.clone()], booleans).map_err(|error| in_source(error, lines.start))?;
    emit_note(assembler, NoteKind::METADATA, &root.to_msgpack());
    metadata::kernels(&root).for_each(|kernel| checks::declare(assembler, &kernel, lines.start));
    Ok(())
}

pub fn amdgpu_pal_metadata(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let lines = cursor.raw_lines(span, PAL_END)?;
    let root = pal::assemble(&cursor.text()[lines.clone()]).map_err(|error| in_source(error, lines.start))?;
    match assembler.amdgpu.pal.replace(Pal::MessagePack(root.to_msgpack())) {
        Some(_) => Err(second_pal_note(span)),
        None => Ok(()),
    }
}

pub fn pal_registers(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    loop {
        let register = assembler.constant_in(cursor, "a register's number", 0, u32::MAX.into())?;
        cursor.expect(b',')?;
        let bits = assembler.constant_in(cursor, "a register's value", i32::MIN.into(), u32::MAX.into())?;
        match assembler.amdgpu.pal.get_or_insert_with(|| Pal::Registers(pal::Registers::default())) {
            Pal::Registers(registers) => registers.set(register as u32, bits as u32),
            Pal::MessagePack(_) => return Err(second_pal_note(span)),
        }
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

fn second_pal_note(span: &Span) -> Error {
    Error::new(span.clone(), "an object has one PAL note, so this would replace the earlier metadata")
        .strict(rules::METADATA_TEXT)
        .help("put it all in one `.amdgpu_pal_metadata` block")
}

pub fn emit_pal_note(assembler: &mut Assembler<'_>) {
    match assembler.amdgpu.pal.take() {
        Some(Pal::MessagePack(data)) => emit_note(assembler, NoteKind::METADATA, &data),
        Some(Pal::Registers(registers)) => emit_note(assembler, NoteKind::PAL_REGISTERS, &registers.to_note()),
        None => {}
    }
}
