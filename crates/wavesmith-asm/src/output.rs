//! Building the object from finished sections and symbols.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use wavesmith_isa::Error;
use wavesmith_object::abi::*;
use wavesmith_object::{Group, Header, Object, Relocation, Section, SectionData, SectionId, Symbol, SymbolPlace};

use crate::Result;
use crate::assembler::Assembler;
use crate::expression::Resolved;
use crate::fixups::PendingRelocation;
use crate::symbols::{Definition, SymbolId};
use crate::syntax::show;

impl Assembler<'_> {
    /// `None` if there was an error.
    pub fn build_object(&mut self, header: Header, relocations: Vec<PendingRelocation>) -> Option<Object<'static>> {
        let mut object = Object { header, ..Object::default() };
        self.list_needed_symbols(&relocations);
        let indices = self.list_symbols(&mut object.symbols);
        self.check_sizes();
        self.check_sections();
        if self.has_errors() {
            return None;
        }
        object.groups = self.groups(&indices);
        object.sections = self.sections.ids().map(|id| self.take_section(id)).collect();
        for PendingRelocation { section, offset, kind, symbol, addend } in relocations {
            let symbol = symbol.and_then(|symbol| indices[symbol.index()]);
            object.sections[section as usize].relocations.push(Relocation { offset, kind, symbol, addend });
        }
        Some(object)
    }

    /// Lists what relocations and groups refer to. A name that is nothing but a group's signature stays local.
    fn list_needed_symbols(&mut self, relocations: &[PendingRelocation]) {
        let needed: HashSet<_> = relocations.iter().filter_map(|relocation| relocation.symbol).collect();
        for signature in self.sections.ids().filter_map(|id| self.sections[id].key.group) {
            self.symbols[signature].listed = true;
            if !needed.contains(&signature) {
                self.symbols[signature].binding.get_or_insert(STB_LOCAL);
            }
        }
        for id in needed {
            self.symbols[id].listed = true;
        }
    }

    /// Gives the index in `symbols` of each of the assembler's own.
    fn list_symbols(&mut self, symbols: &mut Vec<Symbol<'static>>) -> Vec<Option<u32>> {
        let mut indices = vec![None; self.symbols.len()];
        for id in self.symbols.ids() {
            if !self.symbols[id].listed {
                continue;
            }
            match (self.object_symbol(id), self.symbols[id].location) {
                (Ok(None), _) => {}
                (Ok(Some(symbol)), _) => {
                    indices[id.index()] = Some(symbols.len() as u32);
                    symbols.push(symbol);
                }
                (Err(error), Some(location)) => self.report_at(location, error),
                (Err(error), None) => self.report_unplaced(error),
            }
        }
        indices
    }

    /// `None` for another name of an undefined symbol.
    fn object_symbol(&mut self, id: SymbolId) -> Result<Option<Symbol<'static>>> {
        let mut symbol = self.symbols[id].clone();
        let (place, value) = match symbol.definition {
            Definition::Undefined => (SymbolPlace::Undefined, 0),
            Definition::Label(label) => (SymbolPlace::Section(label.section), self.sections.offset(label)),
            Definition::Allocated { place, alignment } => (place, alignment),
            Definition::Variable(value) => match self.resolve(value).map_err(|why| self.explain(why, 0..0))? {
                Resolved { plus: Some(base), minus: None, addend, .. } => {
                    let base = &self.symbols[base];
                    let Some(label) = base.position() else { return Ok(None) };
                    if base.kind != STT_SECTION {
                        symbol.kind = stronger_type(symbol.kind, base.kind);
                    }
                    symbol.size = symbol.size.or(base.size);
                    (SymbolPlace::Section(label.section), self.sections.offset(label).wrapping_add(addend as u64))
                }
                value => (SymbolPlace::Absolute, value.number().map_err(|why| self.explain(why, 0..0))? as u64),
            },
        };
        // `check_sizes` reports a size that has no value.
        let size = symbol.size.and_then(|size| self.evaluate(size).ok()).unwrap_or(0);
        let binding = match place {
            SymbolPlace::Section(_) | SymbolPlace::Absolute => STB_LOCAL,
            SymbolPlace::Undefined if symbol.weak_if_undefined => STB_WEAK,
            _ => STB_GLOBAL,
        };
        let is_thread_local =
            matches!(place, SymbolPlace::Section(section) if self.sections[section].attributes.flags & SHF_TLS != 0);
        Ok(Some(Symbol {
            name: if symbol.kind == STT_SECTION { Cow::Borrowed(&[]) } else { self.symbols.name(id).to_vec().into() },
            binding: symbol.binding.unwrap_or(binding),
            kind: if is_thread_local && symbol.kind != STT_SECTION { STT_TLS } else { symbol.kind },
            visibility: symbol.visibility,
            place,
            value,
            size: size as u64,
        }))
    }

    fn check_sizes(&mut self) {
        for (size, location) in std::mem::take(&mut self.sizes) {
            if let Err(why) = self.evaluate(size) {
                self.report_at(location, self.explain(why, 0..0));
            }
        }
    }

    fn check_sections(&mut self) {
        for id in self.sections.ids() {
            let section = &self.sections[id];
            let fault = if !section.has_data() && section.bytes.iter().any(|&byte| byte != 0) {
                "is `@nobits`, so it can hold only zeros".to_owned()
            } else if let Some(link) = section.key.linked_to.filter(|&link| self.symbols[link].position().is_none()) {
                format!("is linked to `{}`, which is not a label", show(self.symbols.name(link)))
            } else {
                continue;
            };
            let error = Error::new(0..0, format!("section `{}` {fault}", show(&section.key.name)));
            match self.symbols[section.symbol].location {
                Some(location) => self.report_at(location, error),
                None => self.report_unplaced(error),
            }
        }
    }

    fn groups(&self, indices: &[Option<u32>]) -> Vec<Group> {
        let (mut groups, mut by_signature) = (Vec::<Group>::new(), HashMap::default());
        for id in self.sections.ids() {
            let section = &self.sections[id];
            let Some(signature) = section.key.group.and_then(|signature| indices[signature.index()]) else { continue };
            let index = *by_signature.entry(signature).or_insert_with(|| {
                groups.push(Group { signature, comdat: section.comdat, members: Vec::new() });
                groups.len() - 1
            });
            groups[index].members.push(id);
        }
        groups
    }

    fn take_section(&mut self, id: SectionId) -> Section<'static> {
        let section = &mut self.sections[id];
        let data = match section.has_data() {
            true => SectionData::Bytes(section.take_bytes().into()),
            false => SectionData::Zeros(section.size()),
        };
        Section {
            name: std::mem::take(&mut section.key.name).into(),
            kind: section.attributes.kind,
            flags: section.attributes.flags,
            alignment: section.alignment,
            entry_size: section.attributes.entry_size,
            linked_to: section.key.linked_to.and_then(|link| Some(self.symbols[link].position()?.section)),
            data,
            relocations: Vec::new(),
        }
    }
}

/// Of two `STT_*` values for one symbol, the one that says more.
pub fn stronger_type(first: u8, second: u8) -> u8 {
    const WEAKEST_FIRST: [u8; 5] = [STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_GNU_IFUNC, STT_TLS];
    let strength = |kind| WEAKEST_FIRST.iter().position(|&known| known == kind).unwrap_or(WEAKEST_FIRST.len());
    if strength(first) > strength(second) { first } else { second }
}
