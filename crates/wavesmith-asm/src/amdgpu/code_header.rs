//! `.amd_kernel_code_t` and `.amdgpu_hsa_kernel`: kernels under Mesa, and in version 2 code objects.

use wavesmith_isa::{Cursor, Error, Span};
use wavesmith_kernel::code_header::{Assignments, CodeHeader, FIELDS, Field, RETIRED_FIELD};
use wavesmith_object::abi::STT_AMDGPU_HSA_KERNEL;
use wavesmith_target::Target;

use super::block::{Contents, Entry, Grammar};
use super::builtins;
use crate::assembler::Assembler;
use crate::report::{nearest, suggest};
use crate::section::Position;
use crate::syntax::{Syntax, show};
use crate::{Location, Result};

pub const END: &str = ".end_amd_kernel_code_t";

const GRAMMAR: Grammar<&Field> = Grammar { end: END, size: CodeHeader::SIZE, field };

pub struct Block {
    position: Position,
    location: Location,
    target: Target,
    contents: Contents<&'static Field>,
}

impl Block {
    fn encode(self, assembler: &mut Assembler<'_>) {
        let mut values = Vec::new();
        let set = |field: &'static Field, value| {
            values.push((field, value));
            field.check(value, &self.target).map_err(|fault| fault.at(0..0))
        };
        self.contents.evaluate(assembler, set);
        let assignments = Assignments { values, raw: self.contents.raw };
        if let Err(fault) = assignments.check_complete(&self.target) {
            assembler.report_at(self.location, fault.at(0..0));
        }
        if let Some(room) = assembler.sections.bytes_at(self.position).first_chunk_mut() {
            *room = assignments.encode(&self.target).bytes;
        }
    }
}

pub fn amd_kernel_code_t(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let target = *assembler.require_isa(span)?.target();
    let Some(contents) = GRAMMAR.parse(assembler, span, cursor)? else { return Ok(()) };
    let block = Block { position: assembler.position(), location: assembler.locate(span.clone()), target, contents };
    assembler.emit_bytes(&[0; CodeHeader::SIZE]);
    if block.contents.is_late() {
        assembler.amdgpu.code_headers.push(block)
    } else {
        block.encode(assembler)
    }
    Ok(())
}

fn field(_: &[Entry<&Field>], name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Result<Option<&'static Field>> {
    if name == RETIRED_FIELD.as_bytes() {
        cursor.rest_of_statement();
        return Ok(None);
    }
    let field = Field::named(name).ok_or_else(|| {
        let error = Error::new(span, format!("`amd_kernel_code_t` has no field `{}`", show(name)));
        suggest(error, nearest(name, FIELDS.iter().map(|field| field.name.as_bytes())))
    })?;
    cursor.expect(b'=')?;
    Ok(Some(field))
}

/// Fills in the headers that had to wait.
pub fn finish(assembler: &mut Assembler<'_>) {
    std::mem::take(&mut assembler.amdgpu.code_headers).into_iter().for_each(|block| block.encode(assembler));
}

pub fn amdgpu_hsa_kernel(assembler: &mut Assembler<'_>, _: &Span, cursor: &mut Cursor<'_>) -> Result {
    let id = assembler.symbols.intern(&cursor.symbol_name()?);
    assembler.symbols[id].kind = STT_AMDGPU_HSA_KERNEL;
    builtins::restart_kernel_counts(assembler);
    Ok(())
}
