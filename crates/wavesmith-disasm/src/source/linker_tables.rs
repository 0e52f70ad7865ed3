//! What a linker builds or rewrites, so that source must say what it means rather than what it holds.

use wavesmith_object::abi::*;
use wavesmith_object::{PAGE_ALIGNED_SEGMENTS, SectionId, SymbolId};

use super::Writer;
use super::names::{Anchor, Names};
use super::references::{Origin, Reference, Resolver};
use crate::{CodeObject, Place};

const SLOT_SIZE: u64 = 8;
const PAGE_SIZE: u64 = 4096;

/// A global offset table that the linker will build again from `@gotpcrel` references.
pub(super) struct OffsetTable {
    pub section: SectionId,
    /// The symbol whose address each slot holds.
    pub slots: Vec<SymbolId>,
}

impl OffsetTable {
    /// Turns the references into the table into references to its symbols. If that would not give the same table
    /// back, it changes nothing, and the table stays ordinary data.
    pub fn recover(
        object: &CodeObject<'_>,
        names: &Names<'_>,
        references: &mut [Vec<Reference>],
    ) -> Option<OffsetTable> {
        let (section, table) = object.section_named(b".got").filter(|_| object.is_linked())?;
        let filled = references[section as usize].iter().enumerate();
        let slots = filled.map(|(index, slot)| symbol_in(slot, index, object, names)).collect::<Option<Vec<_>>>()?;
        let slot_of = |reference: &Reference| {
            let place = reference.target_place(object).filter(|place| place.section == section)?;
            let kind = match reference.kind {
                R_AMDGPU_REL32_LO => Some(R_AMDGPU_GOTPCREL32_LO),
                R_AMDGPU_REL32_HI => Some(R_AMDGPU_GOTPCREL32_HI),
                R_AMDGPU_REL64 => Some(R_AMDGPU_GOTPCREL),
                _ => None,
            };
            let is_whole_slot = place.offset % SLOT_SIZE == 0 && reference.origin == Origin::Linker;
            Some(slots.get((place.offset / SLOT_SIZE) as usize).copied().zip(kind).filter(|_| is_whole_slot))
        };
        let uses = references.iter().flatten().filter_map(slot_of).collect::<Option<Vec<_>>>()?;
        let used: hashbrown::HashSet<SymbolId> = uses.into_iter().map(|(symbol, _)| symbol).collect();
        if used.len() != slots.len() || slots.len() as u64 * SLOT_SIZE != table.data.size() {
            return None;
        }
        for reference in references.iter_mut().flatten() {
            if let Some(Some((symbol, kind))) = slot_of(reference) {
                (reference.target, reference.kind) = (Some(Anchor::Symbol(symbol)), kind);
            }
        }
        Some(OffsetTable { section, slots })
    }
}

/// The global symbol that fills a slot.
fn symbol_in(slot: &Reference, index: usize, object: &CodeObject<'_>, names: &Names<'_>) -> Option<SymbolId> {
    let is_global = |&id: &SymbolId| object.symbol(id).binding != STB_LOCAL;
    let symbol = match slot.target? {
        Anchor::Symbol(id) => Some(id).filter(is_global),
        Anchor::Label(place) => names.symbols_at(place).find(is_global),
    };
    symbol.filter(|_| slot.kind == R_AMDGPU_ABS64 && slot.addend == 0 && slot.offset == index as u64 * SLOT_SIZE)
}

impl Writer<'_> {
    /// Old linkers start a segment on the very next page boundary, which today's never do unless they must.
    pub(super) fn keep_page_alignment(&mut self) {
        let object = self.object;
        let is_old_boundary = |&[before, after]: &[SectionId; 2]| {
            let end = object.section_address(before).saturating_add(object.section(before).data.size());
            let starts_segment = (object.section(before).flags ^ object.section(after).flags) & SHF_EXECINSTR != 0;
            let is_on_next_page = end.checked_next_multiple_of(PAGE_SIZE) == Some(object.section_address(after));
            starts_segment && is_on_next_page && !end.is_multiple_of(PAGE_SIZE)
        };
        if object.mapped_sections().array_windows().any(is_old_boundary) {
            writeln!(self, "\n; The original's segments start on page boundaries.");
            writeln!(self, "\t.section \"{PAGE_ALIGNED_SEGMENTS}\",\"e\",@progbits");
        }
    }

    /// The linker gives out slots in the order in which the source first names their symbols.
    pub(super) fn declare_table_symbols(&mut self) {
        if let Some(table) = self.plan.offset_table.as_ref().filter(|_| self.options.kernels.is_empty()) {
            writeln!(self, "\n; The symbols of the global offset table, in its order.");
            table.slots.iter().for_each(|&id| self.binding(id));
        }
    }
}

/// The start address of each frame description in a linked `.eh_frame`. A linker drops those that have no relocation.
pub(super) fn frame_references(resolver: &Resolver<'_>) -> Vec<Reference> {
    let (object, section) = (resolver.object, resolver.section);
    let word = |offset| object.bytes_from(Place { section, offset }).first_chunk().copied().map(u32::from_le_bytes);
    let (mut references, mut record) = (Vec::new(), 0);
    while let Some(((length @ 1.., cie), distance)) = word(record).zip(word(record + 4)).zip(word(record + 8)) {
        let field = Place { section, offset: record + 8 };
        let start = object.address_of(field).wrapping_add_signed((distance as i32).into());
        references.extend(resolver.linked(field.offset, R_AMDGPU_REL32, start).filter(|_| cie != 0));
        record += 4 + u64::from(length);
    }
    references
}
