//! Defining symbols and labels, with their attributes.

use std::ops::Range;

use hashbrown::HashSet;
use wavesmith_object::abi::*;
use wavesmith_object::{SymbolId, SymbolPlace};

use super::Writer;
use super::names::{Anchor, commented, quoted};
use crate::code_object::place_of_symbol;
use crate::{CodeObject, Place, demangle};

const TYPE_NAMES: [(u8, &str); 4] =
    [(STT_FUNC, "function"), (STT_OBJECT, "object"), (STT_TLS, "tls_object"), (STT_COMMON, "common")];

/// Something to write at an offset in a section. At one offset, they go in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    End(SymbolId),
    Symbol(SymbolId),
    Label,
}

impl Mark {
    pub fn is_end(self) -> bool {
        matches!(self, Mark::End(_))
    }
}

/// Where a symbol ends, if it has a size that fits in its section.
pub(super) fn end_of(object: &CodeObject<'_>, id: SymbolId) -> Option<u64> {
    let symbol = object.symbol(id);
    let place = place_of_symbol(symbol).filter(|_| symbol.size > 0)?;
    place.offset.checked_add(symbol.size).filter(|&end| end <= object.section(place.section).data.size())
}

impl<'a> Writer<'a> {
    /// Writes the marks of the bytes that the next statement gives.
    #[inline]
    pub(super) fn define_marks(&mut self, bytes: Range<u64>) {
        while let Some(&(offset, mark)) = self.marks.first().filter(|&&(offset, _)| offset < bytes.end) {
            self.marks = &self.marks[1..];
            self.define(mark, offset, offset - bytes.start);
        }
    }

    /// Gives their sizes to the symbols that end here, before any padding follows.
    pub(super) fn end_symbols(&mut self, here: u64) {
        while let Some(&(offset, mark)) = self.marks.first().filter(|&&(offset, mark)| offset == here && mark.is_end())
        {
            self.marks = &self.marks[1..];
            self.define(mark, offset, 0);
        }
    }

    /// Writes a mark that lies `ahead` bytes after the current position.
    fn define(&mut self, mark: Mark, offset: u64, ahead: u64) {
        let anchor = match mark {
            Mark::End(id) | Mark::Symbol(id) if self.plan.implied_symbols.contains(&id) => return,
            Mark::End(id) => return self.size_by_position(id, ahead),
            Mark::Symbol(id) => {
                self.attributes(id);
                Anchor::Symbol(id)
            }
            Mark::Label => Anchor::Label(Place { section: self.section, offset }),
        };
        let name = self.plan.names.show(anchor);
        if ahead == 0 { writeln!(self, "{name}:") } else { writeln!(self, "\t.set {name}, .+{ahead}") }
    }

    fn size_by_position(&mut self, id: SymbolId, ahead: u64) {
        let name = self.name(id);
        if place_of_symbol(self.object.symbol(id)).is_some_and(|start| self.plan.is_kept(start)) {
            write!(self, "\t.size {name}, .-{name}");
            if ahead == 0 { writeln!(self) } else { writeln!(self, "+{ahead}") }
        }
    }

    pub(super) fn name(&self, id: SymbolId) -> &'a str {
        self.plan.names.symbol(id).unwrap_or_default()
    }

    fn attributes(&mut self, id: SymbolId) {
        let (symbol, name) = (self.object.symbol(id), self.name(id));
        if let Some(declaration) = demangle(&symbol.name).filter(|_| symbol.place != SymbolPlace::Absolute) {
            writeln!(self, "; {}", commented(&declaration));
        }
        self.binding(id);
        // A kernel's descriptor would copy its visibility, so that is set after the descriptor.
        if !self.plan.kernel_symbols.contains(&id) {
            self.visibility(id);
        }
        match TYPE_NAMES.iter().find(|&&(kind, _)| kind == symbol.kind) {
            _ if symbol.binding == STB_GNU_UNIQUE => writeln!(self, "\t.type {name},@gnu_unique_object"),
            Some((_, kind)) => writeln!(self, "\t.type {name},@{kind}"),
            None if symbol.kind != STT_AMDGPU_HSA_KERNEL => {}
            // The type has the same number, and HSA has lost the directive since.
            None if self.object.header().code_object_version() > Some(2) => {
                writeln!(self, "\t.type {name},@gnu_indirect_function");
            }
            None => writeln!(self, "\t.amdgpu_hsa_kernel {name}"),
        }
        if symbol.size > 0 && end_of(self.object, id).is_none() {
            writeln!(self, "\t.size {name}, {}", symbol.size);
        }
    }

    pub(super) fn binding(&mut self, id: SymbolId) {
        let name = self.name(id);
        match self.object.symbol(id).binding {
            STB_GLOBAL => writeln!(self, "\t.globl {name}"),
            STB_WEAK => writeln!(self, "\t.weak {name}"),
            _ => {}
        }
    }

    pub(super) fn visibility(&mut self, id: SymbolId) {
        let name = self.name(id);
        match self.object.symbol(id).visibility {
            STV_PROTECTED => writeln!(self, "\t.protected {name}"),
            STV_HIDDEN => writeln!(self, "\t.hidden {name}"),
            STV_INTERNAL => writeln!(self, "\t.internal {name}"),
            _ => {}
        }
    }

    /// Writes the symbols that are in no section. They come last, where no name can change what an operand means.
    pub(super) fn unplaced_symbols(&mut self) {
        let wanted = (!self.options.kernels.is_empty()).then(|| self.referenced_symbols());
        self.text.push(b'\n');
        for (id, symbol) in (0..).zip(self.object.symbols()) {
            if symbol.kind == STT_FILE {
                writeln!(self, "\t.file {}", quoted(&symbol.name));
            }
            let is_wanted = wanted.as_ref().is_none_or(|wanted| wanted.contains(&id));
            let Some(name) = self.plan.names.symbol(id).filter(|_| is_wanted) else { continue };
            match symbol.place {
                SymbolPlace::Section(_) => continue,
                SymbolPlace::Undefined => {}
                SymbolPlace::Absolute => writeln!(self, "\t.set {name}, {}", symbol.value as i64),
                SymbolPlace::Common => writeln!(self, "\t.comm {name}, {}, {}", symbol.size, symbol.value),
                SymbolPlace::Lds => writeln!(self, "\t.amdgpu_lds {name}, {}, {}", symbol.size, symbol.value),
            }
            self.attributes(id);
        }
    }

    fn referenced_symbols(&self) -> HashSet<SymbolId> {
        let sections = (0..).zip(&self.plan.references);
        let references = sections.flat_map(|(section, all)| all.iter().map(move |reference| (section, reference)));
        let kept = references.filter(|&(section, it)| self.plan.is_kept(Place { section, offset: it.offset }));
        kept.filter_map(|(_, it)| if let Anchor::Symbol(id) = it.target? { Some(id) } else { None }).collect()
    }
}
