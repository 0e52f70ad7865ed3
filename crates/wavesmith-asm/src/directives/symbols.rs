//! Directives that define symbols and give them attributes.

use wavesmith_isa::{Cursor, Error, Span, Value};
use wavesmith_object::SymbolPlace;
use wavesmith_object::abi::*;

use crate::Result;
use crate::assembler::Assembler;
use crate::emit::Pattern;
use crate::limits::ALIGNMENT;
use crate::output::stronger_type;
use crate::symbols::{Definition, SymbolId, is_temporary};
use crate::syntax::{Syntax, show};

impl Assembler<'_> {
    /// Takes a symbol's name.
    fn symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<(SymbolId, Span)> {
        let start = cursor.start();
        let id = self.symbols.intern(&cursor.symbol_name()?);
        Ok((id, cursor.since(start)))
    }

    pub(super) fn set(&mut self, cursor: &mut Cursor<'_>, may_change: bool) -> Result {
        let start = cursor.start();
        let name = cursor.symbol_name()?;
        let span = start..cursor.position();
        cursor.expect(b',')?;
        let value = self.expression(cursor)?;
        if may_change {
            return self.assign(&name, value, span);
        }
        let id = self.symbols.intern(&name);
        self.symbols[id].fixed = self.symbols[id].is_defined();
        self.assign(&name, value, span)?;
        self.symbols[id].fixed = true;
        Ok(())
    }

    pub(super) fn bind(&mut self, cursor: &mut Cursor<'_>, binding: u8) -> Result {
        let word = |binding| ["local", "global", "weak", "unique"][usize::from(binding).min(3)];
        self.list(cursor, |assembler, cursor| {
            let (id, span) = assembler.symbol(cursor)?;
            let (name, earlier) = (assembler.symbols.name(id), assembler.symbols[id].binding);
            if is_temporary(name) && binding != STB_LOCAL {
                return Err(Error::new(span, format!("a name that starts with `.L` cannot be {}", word(binding))));
            }
            if let Some(earlier) = earlier.filter(|&earlier| earlier != binding) {
                let message = format!("`{}` was made {} before, and {} here", show(name), word(earlier), word(binding));
                if binding != STB_WEAK {
                    return Err(Error::new(span, message));
                }
                assembler.warn(span, message);
            }
            assembler.symbols[id].binding = Some(binding);
            Ok(())
        })
    }

    pub(super) fn set_visibility(&mut self, cursor: &mut Cursor<'_>, visibility: u8) -> Result {
        self.list(cursor, |assembler, cursor| {
            let (id, _) = assembler.symbol(cursor)?;
            assembler.symbols[id].visibility = visibility;
            Ok(())
        })
    }

    pub(super) fn set_type(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let (id, _) = self.symbol(cursor)?;
        cursor.eat(b',');
        let mut before = *cursor;
        let symbol = &mut self.symbols[id];
        let kind = match type_word(cursor)? {
            b"function" | b"STT_FUNC" => STT_FUNC,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => STT_OBJECT,
            b"tls_object" | b"STT_TLS" => STT_TLS,
            b"notype" | b"STT_NOTYPE" => STT_NOTYPE,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => STT_GNU_IFUNC,
            b"gnu_unique_object" => {
                symbol.binding = Some(STB_GNU_UNIQUE);
                STT_OBJECT
            }
            _ => {
                before.eat(b'@');
                return Err(before.expected("a symbol type such as `@function` or `@object`"));
            }
        };
        symbol.kind = stronger_type(symbol.kind, kind);
        Ok(())
    }

    pub(super) fn set_size(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let (id, _) = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let (size, span) = self.spanned_expression(cursor)?;
        self.symbols[id].size = Some(size);
        let location = self.locate(span);
        self.sizes.push((size, location));
        Ok(())
    }

    /// `.comm name, size[, power of two]`. A local one gets room in `.bss`.
    pub(super) fn common(&mut self, cursor: &mut Cursor<'_>, is_local: bool) -> Result {
        let (id, span) = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let size = Value::Constant(self.constant_in(cursor, "the size", 0, i64::MAX)?);
        let most = ALIGNMENT.most.ilog2().into();
        let has_alignment = !is_local && cursor.eat(b',');
        let alignment = if has_alignment { 1 << self.constant_in(cursor, "the power of two", 0, most)? } else { 1 };
        let allocated = Definition::Allocated { place: SymbolPlace::Common, alignment };
        let symbol = &mut self.symbols[id];
        if symbol.definition == allocated && symbol.size == Some(size) {
            return Ok(());
        }
        (symbol.kind, symbol.size) = (STT_OBJECT, Some(size));
        if is_local {
            symbol.binding = Some(STB_LOCAL);
        }
        if *symbol.binding.get_or_insert(STB_GLOBAL) != STB_LOCAL {
            self.define(id, allocated, span);
            return Ok(());
        }
        let zeros = self.standard_section(".bss");
        self.in_section(zeros, |assembler| {
            assembler.align(alignment, None, u64::MAX, span.clone())?;
            assembler.define(id, Definition::Label(assembler.position()), span.clone());
            assembler.emit_fill(size, Pattern::ZERO, span)
        })
    }

    /// `.weakref alias, target`: the target is weak, unless the source defines or binds it.
    pub(super) fn weak_reference(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let start = cursor.start();
        let alias = cursor.symbol_name()?;
        let span = cursor.since(start);
        cursor.expect(b',')?;
        let (target, _) = self.symbol(cursor)?;
        self.symbols[target].weak_if_undefined = true;
        let value = self.expressions.symbol(target);
        self.assign(&alias, value, span)?;
        let alias = self.symbols.intern(&alias);
        self.symbols[alias].listed = false;
        Ok(())
    }
}

/// Takes the type of a symbol or a section, written as `@word`, `%word`, `#word`, `"word"` or `word`.
pub fn type_word<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    match cursor.skip_space() {
        b'"' => return cursor.quoted(),
        b'@' | b'%' | b'#' => cursor.advance(1),
        _ => {}
    }
    Ok(cursor.word())
}
