//! What each relocation asks of the linker and of the loader.

use hashbrown::{HashMap, HashSet};

use super::program::{GlobalIndex, Home, InputSection, Program, Referent};
use super::{LinkErrors, ReferenceProblem};
use crate::abi::*;
use crate::{Relocation, SymbolId, elf};

/// How a field or a GOT entry gets its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Nothing,
    /// The linker stores the symbol's value.
    Absolute,
    /// The linker stores the distance to the symbol.
    Relative,
    /// The linker stores the distance to the symbol's GOT entry.
    ThroughGot,
    /// The loader adds the load address.
    Rebase,
    /// The loader looks the symbol up.
    Bind,
}

/// A symbol that has a GOT entry. Entries are in this type's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GotKey {
    Global(GlobalIndex),
    /// By where its file's sections start, which orders files as they were loaded.
    Local(usize, Option<SymbolId>),
}

/// What the loaded sections' relocations add to the output.
#[derive(Default)]
pub struct Needs<'a> {
    /// Sorted.
    pub got: Vec<(GotKey, Referent<'a>)>,
    pub rebased: usize,
    pub bound: usize,
}

impl<'a> Needs<'a> {
    pub fn scan(program: &Program<'a>) -> Result<Needs<'a>, LinkErrors> {
        let (mut needs, mut errors) = (Needs::default(), LinkErrors::default());
        let (mut got, mut reported) = (HashMap::new(), HashSet::new());
        for input in program.sections.iter().filter(|input| input.live && input.is_allocated()) {
            for relocation in live_relocations(input) {
                let referent = program.referent(input.file, relocation.symbol);
                let key = || program.got_key(input, relocation, referent);
                match program.action(input, relocation, referent) {
                    Ok(Action::ThroughGot) => _ = got.insert(key(), referent),
                    Ok(action) => needs.count(action),
                    Err(problem) if reported.insert(key()) => {
                        errors.add(|| program.reference_error(input, relocation, problem));
                    }
                    Err(_) => {}
                }
            }
        }
        got.values().for_each(|&referent| needs.count(program.address_action(referent)));
        needs.got.extend(got);
        needs.got.sort_unstable_by_key(|&(key, _)| key);
        errors.or(needs)
    }

    fn count(&mut self, action: Action) {
        self.rebased += usize::from(action == Action::Rebase);
        self.bound += usize::from(action == Action::Bind);
    }
}

/// A section's relocations, but for those in frame records that are dropped.
pub fn live_relocations<'s>(input: &'s InputSection<'_>) -> impl Iterator<Item = &'s Relocation> {
    input.section.relocations.iter().filter(|relocation| input.output_offset(relocation.offset).is_some())
}

impl Program<'_> {
    pub fn got_key(&self, input: &InputSection<'_>, relocation: &Relocation, referent: Referent<'_>) -> GotKey {
        referent.global.map_or(GotKey::Local(self.files[input.file].sections.start, relocation.symbol), GotKey::Global)
    }

    /// How a writable 64-bit field comes to hold a symbol's address.
    pub fn address_action(&self, referent: Referent<'_>) -> Action {
        match referent.home {
            _ if self.is_replaceable(referent) => Action::Bind,
            Home::Undefined | Home::Discarded | Home::Absolute(_) | Home::Lds(_) => Action::Absolute,
            _ => Action::Rebase,
        }
    }

    pub fn action(
        &self,
        input: &InputSection<'_>,
        relocation: &Relocation,
        referent: Referent<'_>,
    ) -> Result<Action, ReferenceProblem> {
        let asked = match relocation.kind {
            R_AMDGPU_NONE => return Ok(Action::Nothing),
            R_AMDGPU_ABS32 | R_AMDGPU_ABS32_LO | R_AMDGPU_ABS32_HI | R_AMDGPU_ABS64 => Action::Absolute,
            R_AMDGPU_REL16 | R_AMDGPU_REL32 | R_AMDGPU_REL32_LO | R_AMDGPU_REL32_HI | R_AMDGPU_REL64 => {
                Action::Relative
            }
            R_AMDGPU_GOTPCREL | R_AMDGPU_GOTPCREL32_LO | R_AMDGPU_GOTPCREL32_HI if input.is_allocated() => {
                Action::ThroughGot
            }
            _ => return Err(ReferenceProblem::UnknownKind),
        };
        let piece_end = input.piece_at(relocation.offset).map(|piece| input.pieces[piece].range().end);
        let end = piece_end.unwrap_or(input.section.data.bytes().len());
        elf::field(end, relocation.offset, relocation.kind).ok_or(ReferenceProblem::OutsideSection)?;
        if !input.is_allocated() {
            return Ok(asked);
        }
        self.check_defined(referent)?;
        let loader_can_store = relocation.kind == R_AMDGPU_ABS64 && input.section.flags & SHF_WRITE != 0;
        match (asked, self.address_action(referent), referent.home) {
            (Action::Absolute, Action::Bind, _) if loader_can_store => Ok(Action::Bind),
            (Action::ThroughGot, Action::Bind, _) => Ok(asked),
            (_, _, Home::Lds(_)) => Err(ReferenceProblem::Lds),
            (Action::ThroughGot, ..) => Ok(asked),
            (_, Action::Bind, Home::Undefined) => Err(ReferenceProblem::Undefined),
            (_, Action::Bind, _) => Err(ReferenceProblem::Replaceable),
            (Action::Absolute, Action::Rebase, _) if loader_can_store => Ok(Action::Rebase),
            (Action::Absolute, Action::Rebase, _) => Err(ReferenceProblem::NeedsLoadAddress),
            (Action::Relative, _, Home::Absolute(_)) => Err(ReferenceProblem::RelativeToConstant),
            _ => Ok(asked),
        }
    }

    fn check_defined(&self, referent: Referent<'_>) -> Result<(), ReferenceProblem> {
        let is_weak = || referent.global.is_some_and(|index| self.globals[index as usize].binding == STB_WEAK);
        match referent.home {
            Home::Discarded => Err(ReferenceProblem::Discarded),
            Home::Undefined if is_weak() || self.is_replaceable(referent) && !self.options.no_undefined => Ok(()),
            Home::Undefined => Err(ReferenceProblem::Undefined),
            _ => Ok(()),
        }
    }
}
