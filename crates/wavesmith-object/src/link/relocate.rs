//! Applying relocations, and listing those that are left to the loader.

use super::emit::Linked;
use super::program::{Home, InputSection, Referent};
use super::references::{Action, live_relocations};
use super::tables::GOT_ENTRY_SIZE;
use super::{LinkErrors, ReferenceProblem};
use crate::abi::*;
use crate::{Relocation, elf};

/// An entry of `.rela.dyn`. They are in this type's order, which puts those with no symbol first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DynamicRelocation {
    symbol: u32,
    address: u64,
    addend: i64,
}

struct Relocator<'l, 'a> {
    linked: &'l Linked<'a>,
    dynamic: Vec<DynamicRelocation>,
}

/// Fills every relocated field, `.got` and `.rela.dyn`.
pub fn relocate(linked: &Linked<'_>, file: &mut [u8]) -> Result<(), LinkErrors> {
    let mut relocator = Relocator { linked, dynamic: Vec::with_capacity(linked.needs.rebased + linked.needs.bound) };
    let mut errors = LinkErrors::default();
    for input in linked.program.sections.iter().filter(|input| input.live) {
        for relocation in live_relocations(input) {
            if let Err(problem) = relocator.apply(input, relocation, linked.contents(input.output, file)) {
                errors.add(|| linked.program.reference_error(input, relocation, problem));
            }
        }
    }
    errors.or(())?;
    if let Some(got) = linked.tables.got {
        relocator.fill_got(linked.outputs[got].header.address, linked.contents(got, file));
    }
    if let Some(table) = linked.tables.relocations {
        relocator.dynamic.sort_unstable();
        for (entry, relocation) in linked.contents(table, file).as_chunks_mut().0.iter_mut().zip(relocator.dynamic) {
            let kind = if relocation.symbol == 0 { R_AMDGPU_RELATIVE64 } else { R_AMDGPU_ABS64 };
            *entry = elf::raw_relocation(relocation.address, kind, relocation.symbol, relocation.addend);
        }
    }
    Ok(())
}

impl Relocator<'_, '_> {
    fn apply(
        &mut self,
        input: &InputSection<'_>,
        relocation: &Relocation,
        output: &mut [u8],
    ) -> Result<(), ReferenceProblem> {
        let Linked { program, outputs, .. } = self.linked;
        let &Relocation { kind, addend, .. } = relocation;
        let referent = program.referent(input.file, relocation.symbol);
        let action = program.action(input, relocation, referent)?;
        let offset = input.output_offset(relocation.offset).unwrap_or_default();
        let address = outputs[input.output].header.address.wrapping_add(offset);
        let value = match action {
            Action::Nothing => return Ok(()),
            Action::Absolute if self.describes_nothing(input, referent, addend) => tombstone(&input.section.name),
            Action::Absolute => self.value(referent, addend)?,
            Action::Relative => self.value(referent, addend)?.wrapping_sub(address),
            Action::ThroughGot => {
                self.value(referent, 0)?;
                self.got_entry(input, relocation, referent).wrapping_add_signed(addend).wrapping_sub(address)
            }
            Action::Rebase | Action::Bind => {
                self.leave_to_loader(action, referent, address, addend)?;
                // The field keeps what its file would hold.
                if self.linked.header.has_explicit_addends() {
                    return Ok(());
                }
                addend as u64
            }
        };
        let field = elf::field(output.len(), offset, kind).ok_or(ReferenceProblem::OutsideSection)?;
        elf::store(&mut output[field], field_value(kind, value as i64)? as u64);
        Ok(())
    }

    /// Whether this is debug information about something that is not in the output.
    fn describes_nothing(&self, input: &InputSection<'_>, referent: Referent<'_>, addend: i64) -> bool {
        let is_missing = match referent.home {
            Home::Undefined | Home::Discarded => true,
            _ => self.linked.program.options.gc_sections && self.value(referent, addend).is_err(),
        };
        is_missing && input.section.name.starts_with(b".debug")
    }

    fn value(&self, referent: Referent<'_>, addend: i64) -> Result<u64, ReferenceProblem> {
        let (home, addend) = match referent.home {
            Home::Section(index, offset) if referent.is_section => {
                (Home::Section(index, offset.wrapping_add_signed(addend)), 0)
            }
            home => (home, addend),
        };
        let (_, address) = self.linked.locate(home).ok_or(ReferenceProblem::OutsideTarget)?;
        Ok(address.wrapping_add_signed(addend))
    }

    fn got_entry(&self, input: &InputSection<'_>, relocation: &Relocation, referent: Referent<'_>) -> u64 {
        let Linked { program, outputs, tables, needs, .. } = self.linked;
        let key = program.got_key(input, relocation, referent);
        let index = needs.got.partition_point(|&(other, _)| other < key) as u64;
        tables.got.map_or(0, |got| outputs[got].header.address) + GOT_ENTRY_SIZE * index
    }

    fn leave_to_loader(
        &mut self,
        action: Action,
        referent: Referent<'_>,
        address: u64,
        addend: i64,
    ) -> Result<(), ReferenceProblem> {
        let (symbol, addend) = match (action, referent.global) {
            (Action::Bind, Some(global)) => (self.linked.program.globals[global as usize].dynamic_index, addend),
            _ => (0, self.value(referent, addend)? as i64),
        };
        self.dynamic.push(DynamicRelocation { symbol, address, addend });
        Ok(())
    }

    fn fill_got(&mut self, address: u64, got: &mut [u8]) {
        let entries = got.as_chunks_mut().0.iter_mut().zip((address..).step_by(GOT_ENTRY_SIZE as usize));
        for ((entry, address), &(_, referent)) in entries.zip(&self.linked.needs.got) {
            match (self.linked.program.address_action(referent), referent.home) {
                (Action::Absolute, Home::Absolute(value)) => *entry = value.to_le_bytes(),
                (Action::Absolute, _) => {}
                (action, _) => self.leave_to_loader(action, referent, address, 0).expect("`apply` found its value"),
            }
        }
    }
}

fn tombstone(section: &[u8]) -> u64 {
    match section {
        // A pair of zeros would end these lists.
        b".debug_loc" | b".debug_ranges" => 1,
        b".debug_names" => u64::MAX,
        _ => 0,
    }
}

/// What a field of this type holds for a value.
fn field_value(kind: u32, value: i64) -> Result<i64, ReferenceProblem> {
    let within = |value, low: i32, high: u32| match (i64::from(low)..=i64::from(high)).contains(&value) {
        true => Ok(value),
        false => Err(ReferenceProblem::Overflow(value)),
    };
    match kind {
        R_AMDGPU_ABS32_HI | R_AMDGPU_REL32_HI | R_AMDGPU_GOTPCREL32_HI => Ok(value >> 32),
        R_AMDGPU_ABS32 => within(value, i32::MIN, u32::MAX),
        R_AMDGPU_REL32 | R_AMDGPU_GOTPCREL => within(value, i32::MIN, i32::MAX as u32),
        R_AMDGPU_REL16 if value % 4 != 0 => Err(ReferenceProblem::Misaligned(value)),
        R_AMDGPU_REL16 => within(value / 4 - 1, i16::MIN.into(), i16::MAX as u32),
        _ => Ok(value),
    }
}
