//! `.amdgpu_lds`: symbols whose room in LDS the loader finds.

use wavesmith_isa::{Cursor, Error, Span, Value};
use wavesmith_kernel::Resources;
use wavesmith_object::SymbolPlace;
use wavesmith_object::abi::{STT_OBJECT, STV_DEFAULT};

use crate::Result;
use crate::assembler::Assembler;
use crate::symbols::Definition;
use crate::syntax::Syntax;

const DEFAULT_ALIGNMENT: i64 = 4;
const GREATEST_ALIGNMENT: i64 = 1 << 30;

pub fn amdgpu_lds(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let target = *assembler.require_isa(span)?.target();
    let start = cursor.start();
    let id = assembler.symbols.intern(&cursor.symbol_name()?);
    let name = cursor.since(start);
    cursor.expect(b',')?;
    let pool = Resources::new(target.processor, target.wave_size).lds_pool(!target.cu_mode);
    let size = Some(Value::Constant(assembler.constant_in(cursor, "the size of an LDS symbol", 0, pool.into())?));
    let alignment = if cursor.eat(b',') { alignment(assembler, cursor)? } else { DEFAULT_ALIGNMENT };

    let definition = Definition::Allocated { place: SymbolPlace::Lds, alignment: alignment as u64 };
    if (assembler.symbols[id].definition, assembler.symbols[id].size) != (definition, size) {
        assembler.define(id, definition, name);
        (assembler.symbols[id].kind, assembler.symbols[id].size) = (STT_OBJECT, size);
        assembler.amdgpu.lds_symbols.push(id);
    }
    Ok(())
}

fn alignment(assembler: &mut Assembler<'_>, cursor: &mut Cursor<'_>) -> Result<i64> {
    let start = cursor.start();
    let alignment = assembler.constant_in(cursor, "the alignment", 1, GREATEST_ALIGNMENT)?;
    if alignment.count_ones() != 1 {
        return Err(Error::new(cursor.since(start), format!("the alignment must be a power of two, not {alignment}")));
    }
    Ok(alignment)
}

/// As with LLVM, the object lists an LDS symbol only if it has an attribute, or a relocation needs it.
pub fn drop_unused(assembler: &mut Assembler<'_>) {
    for &id in &assembler.amdgpu.lds_symbols {
        let symbol = &mut assembler.symbols[id];
        symbol.listed &= symbol.binding.is_some() || symbol.visibility != STV_DEFAULT;
    }
}
