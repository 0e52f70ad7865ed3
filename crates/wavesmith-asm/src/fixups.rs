//! Fields that wait for a value: filled in after layout, or left to the linker as relocations.

use wavesmith_isa::{Error, Fixup, FixupKind, Value};
use wavesmith_object::SectionId;
use wavesmith_object::abi::*;

use crate::assembler::Assembler;
use crate::emit::check_fit;
use crate::expression::{Resolved, Unresolved};
use crate::section::Position;
use crate::symbols::{SymbolId, is_temporary};
use crate::syntax::show;
use crate::{Location, Result};

pub struct Field {
    /// For an instruction's field, the start of the instruction.
    pub position: Position,
    pub value: Value,
    pub kind: FieldKind,
    pub location: Location,
}

pub enum FieldKind {
    /// This many bytes.
    Data(u8),
    Instruction(Fixup),
    /// From `.reloc`: a relocation of this type at this offset, whatever the value is.
    Explicit(u32, Value),
}

/// A relocation against one of the assembler's symbols.
pub struct PendingRelocation {
    pub section: SectionId,
    pub offset: u64,
    pub kind: u32,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
}

impl Field {
    /// Bytes from the position to the field.
    fn skip(&self) -> u64 {
        if let FieldKind::Instruction(fixup) = &self.kind { fixup.offset.into() } else { 0 }
    }

    fn is_branch(&self) -> bool {
        matches!(self.kind, FieldKind::Instruction(Fixup { kind: FixupKind::Branch, .. }))
    }

    fn size(&self) -> usize {
        match &self.kind {
            FieldKind::Data(size) => (*size).into(),
            FieldKind::Instruction(fixup) => match fixup.kind {
                FixupKind::Branch => 2,
                FixupKind::Literal32 => 4,
                FixupKind::Literal64 => 8,
            },
            FieldKind::Explicit(kind, _) => relocation_size(*kind).unwrap_or(0),
        }
    }
}

fn error(message: impl Into<String>) -> Error {
    Error::new(0..0, message)
}

impl Assembler<'_> {
    /// Fills in each field whose value is known, and gives relocations for the rest.
    pub fn settle_fields(&mut self) -> Vec<PendingRelocation> {
        let mut relocations = Vec::new();
        for field in std::mem::take(&mut self.fields) {
            match self.settle(&field) {
                Ok(relocation) => relocations.extend(relocation),
                Err(error) => self.report_at(field.location, error),
            }
        }
        relocations
    }

    fn settle(&mut self, field: &Field) -> Result<Option<PendingRelocation>> {
        let section = field.position.section;
        if !self.sections[section].has_data() {
            return Err(error("a section without data cannot hold this value"));
        }
        let value = self.resolve(field.value).map_err(|why| self.explain(why, 0..0))?;
        if let FieldKind::Explicit(kind, offset) = field.kind {
            return self.explicit_relocation(field, kind, offset, &value).map(Some);
        }
        let offset = self.sections.offset(field.position) + field.skip();
        let is_relative = field.is_branch() || value.relative && matches!(field.kind, FieldKind::Instruction(_));
        let number = if value.is_absolute() {
            let number = value.number().map_err(|why| self.explain(why, 0..0))?;
            // As when it is known at once, a constant is a branch's offset in words.
            if field.is_branch() { number.saturating_add(1).saturating_mul(4) } else { number }
        } else if let Some(target) = self.local_offset(&value, section).filter(|_| is_relative) {
            target.wrapping_sub(offset as i64)
        } else {
            if let (true, FieldKind::Instruction(fixup)) = (field.is_branch(), &field.kind) {
                // Until it is linked, the branch leads to itself, as in LLVM.
                fixup.apply(0, self.sections.bytes_at(field.position))?;
            }
            return self.relocation(field, offset, value, is_relative).map(Some);
        };
        let bytes = self.sections.bytes_at(field.position.advanced(field.skip()));
        match &field.kind {
            FieldKind::Instruction(fixup) => fixup.apply(number, bytes)?,
            _ => {
                check_fit(number, field.size(), || 0..0)?;
                bytes[..field.size()].copy_from_slice(&number.to_le_bytes()[..field.size()]);
            }
        }
        Ok(None)
    }

    /// The symbol that a value names, and the addend from there.
    fn named_symbol(value: &Resolved) -> Option<(SymbolId, i64)> {
        let alias = value.alias.map(|(alias, addend)| (alias, value.addend.wrapping_sub(addend)));
        alias.or(value.plus.map(|symbol| (symbol, value.addend)))
    }

    fn is_local(&self, symbol: SymbolId) -> bool {
        self.symbols[symbol].binding.is_none_or(|binding| binding == STB_LOCAL)
    }

    /// The offset of a value in `section`, if it is an address there that no other object can take over.
    pub fn local_offset(&self, value: &Resolved, section: SectionId) -> Option<i64> {
        let label = self.symbols[value.plus?].position()?;
        let is_plain = value.minus.is_none() && value.specifier.is_none();
        (is_plain && label.section == section && self.is_local(Self::named_symbol(value)?.0))
            .then(|| value.addend.wrapping_add(self.sections.offset(label) as i64))
    }

    fn relocation(&self, field: &Field, offset: u64, mut value: Resolved, relative: bool) -> Result<PendingRelocation> {
        let section = field.position.section;
        let Some(symbol) = value.plus else {
            return Err(self.explain(value.number().expect_err("a symbol is subtracted"), 0..0));
        };
        if let Some(minus) = value.minus {
            let from = self.symbols[minus].position().filter(|from| from.section == section);
            let from = from.ok_or_else(|| self.explain(Unresolved::Distance(symbol, minus), 0..0))?;
            value.addend = value.addend.wrapping_add(offset as i64).wrapping_sub(self.sections.offset(from) as i64);
        }
        let name = self.symbols.name(symbol);
        let kind = match (value.specifier, field.size(), relative || value.minus.is_some()) {
            _ if field.is_branch() => R_AMDGPU_REL16,
            // Mesa's loader fills in these two.
            _ if matches!(name, b"SCRATCH_RSRC_DWORD0" | b"SCRATCH_RSRC_DWORD1") => R_AMDGPU_ABS32_LO,
            (Some(specifier), ..) => specifier.relocation(),
            (None, 4, true) => R_AMDGPU_REL32,
            (None, 4, false) => R_AMDGPU_ABS32,
            (None, 8, true) => R_AMDGPU_REL64,
            (None, 8, false) => R_AMDGPU_ABS64,
            (None, ..) => return Err(self.explain(value.number().expect_err("a symbol is added"), 0..0)),
        };
        let is_bare_operand = matches!(field.kind, FieldKind::Instruction(_)) && value.specifier.is_none();
        let must_be_defined =
            field.is_branch() || is_bare_operand && self.options.standalone && kind != R_AMDGPU_ABS32_LO;
        if must_be_defined && !self.symbols[symbol].is_defined() {
            return Err(self.undefined(symbol, 0..0));
        }
        if let Some(size) = relocation_size(kind).filter(|&size| size > field.size()) {
            let message = format!("this specifier fills {size} bytes, and the field has {}", field.size());
            return Err(error(message).strict("relocation-size").help("take one half with `@lo` or `@hi`"));
        }
        let (symbol, addend) = self.relocation_target(&value, kind)?;
        Ok(PendingRelocation { section, offset, kind, symbol, addend })
    }

    /// What a relocation refers to: for a local label, its section, unless the linker must know the label itself.
    fn relocation_target(&self, value: &Resolved, kind: u32) -> Result<(Option<SymbolId>, i64)> {
        let Some((named, addend)) = Self::named_symbol(value) else { return Ok((None, value.addend)) };
        let Some(label) = value.plus.and_then(|label| self.symbols[label].position()) else {
            let symbol = &self.symbols[named];
            if !symbol.is_defined() && (is_temporary(self.symbols.name(named)) || !symbol.listed) {
                return Err(self.undefined(named, 0..0));
            }
            return Ok((Some(named), addend));
        };
        let section = &self.sections[label.section];
        let needs_label = section.attributes.flags & SHF_MERGE != 0 && addend != 0
            || section.attributes.flags & SHF_TLS != 0
            || matches!(kind, R_AMDGPU_GOTPCREL | R_AMDGPU_GOTPCREL32_LO | R_AMDGPU_GOTPCREL32_HI);
        if needs_label || !self.is_local(named) {
            return Ok((Some(named), addend));
        }
        Ok((Some(section.symbol), value.addend.wrapping_add(self.sections.offset(label) as i64)))
    }

    fn explicit_relocation(
        &mut self,
        field: &Field,
        kind: u32,
        at: Value,
        value: &Resolved,
    ) -> Result<PendingRelocation> {
        let label = self.resolve(at).ok().and_then(|at| self.symbols[at.plus?].position());
        let section = label.unwrap_or(field.position).section;
        let offset = self.in_section(section, |assembler| assembler.section_offset(at));
        let offset = offset.map_err(|why| self.explain(why, 0..0))?;
        let size = self.sections[section].size();
        if offset < 0 || offset as u64 + field.size() as u64 > size {
            let name = show(&self.sections[section].key.name);
            return Err(error(format!("a relocation at offset {offset} lies outside the {size} bytes of `{name}`")));
        }
        if let Some(minus) = value.minus {
            return Err(error(format!("a relocation cannot subtract `{}`", show(self.symbols.name(minus)))));
        }
        let (symbol, addend) = match Self::named_symbol(value) {
            Some((named, addend)) if self.symbols.find(self.symbols.name(named)) == Some(named) => {
                (Some(named), addend)
            }
            _ => self.relocation_target(value, kind)?,
        };
        Ok(PendingRelocation { section, offset: offset as u64, kind, symbol, addend })
    }
}
