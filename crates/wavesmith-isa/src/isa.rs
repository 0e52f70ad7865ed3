//! A target's instruction set, and finding its instructions by name.

use std::fmt;

use wavesmith_target::Target;

use crate::hash::{SLOT_BITS, slot_of};
use crate::tables::{
    Feature, Form, LAYOUTS, Layout, MNEMONIC_COUNT, MNEMONIC_NAMES, MNEMONIC_SLOTS, Name, Spelling, VARIANTS, Variant,
    index, list, variant_index,
};

/// No mnemonic is longer, with its suffix.
const LONGEST_MNEMONIC: usize = 48;

pub const SUFFIXES: [(&str, Spelling); 5] = [
    ("_e32", Spelling::E32),
    ("_e64", Spelling::E64),
    ("_e64_dpp", Spelling::E64Dpp),
    ("_dpp", Spelling::Dpp),
    ("_sdwa", Spelling::Sdwa),
];

/// The instructions of one target. It is cheap to make and to copy.
#[derive(Clone, Copy)]
pub struct Isa {
    target: Target,
    pub(crate) variant: &'static Variant,
}

/// An instruction name that the target has.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic {
    /// Where the index lists a summary of its forms, then the forms.
    list: u32,
    pub(crate) suffix: Option<Spelling>,
}

impl Mnemonic {
    /// Whether the instruction has the form that the suffix asks for.
    pub fn has_form(self) -> bool {
        self.forms().next().is_some()
    }

    /// The forms that the suffix allows, shortest first.
    #[inline]
    pub(crate) fn forms(self) -> impl Iterator<Item = Form> + Clone {
        self.all_forms().filter(move |form| self.suffix.is_none_or(|suffix| form.layout().behaviour.spelling == suffix))
    }

    #[inline]
    pub(crate) fn all_forms(self) -> impl Iterator<Item = Form> + Clone {
        list(self.list).skip(1).map(Form)
    }

    #[inline]
    pub(crate) fn fewest_operands(self) -> usize {
        usize::from(index(self.list + 1) as u8)
    }

    /// The layout with the most operands, which tells the parser which of them have a syntax of their own.
    #[inline]
    pub(crate) fn guide(self) -> &'static Layout {
        &LAYOUTS[(index(self.list + 1) >> 8) as usize]
    }

    /// The name that its forms print, without a suffix.
    pub fn printed_name(self) -> &'static str {
        self.all_forms().next().map_or("", crate::instruction::base_name)
    }
}

impl Isa {
    pub fn new(target: Target) -> Isa {
        Isa { target, variant: &VARIANTS[variant_index(target.processor.instruction_set, target.wave_size)] }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    #[inline]
    pub(crate) fn has(&self, feature: Feature) -> bool {
        feature.0 & self.variant.bit != 0
    }

    /// Looks up a name in either case, with or without a suffix such as `_e64`.
    #[inline]
    pub fn mnemonic(&self, name: &[u8]) -> Option<Mnemonic> {
        self.lower_case_mnemonic(name).or_else(|| self.mixed_case_mnemonic(name))
    }

    #[inline]
    fn lower_case_mnemonic(&self, name: &[u8]) -> Option<Mnemonic> {
        let (name, suffix) = split_suffix(name);
        let list = index(self.variant.mnemonics + number_of(name)?);
        (list != 0).then_some(Mnemonic { list, suffix })
    }

    #[inline(never)]
    fn mixed_case_mnemonic(&self, name: &[u8]) -> Option<Mnemonic> {
        let mut buffer = [0; LONGEST_MNEMONIC];
        let lower = buffer.get_mut(..name.len()).filter(|_| name.iter().any(u8::is_ascii_uppercase))?;
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        self.lower_case_mnemonic(lower)
    }

    /// Every name that the target has, older spellings too, without suffixes and in alphabetical order.
    pub fn mnemonics(&self) -> impl Iterator<Item = &'static str> + use<> {
        let lists = self.variant.mnemonics;
        let present = (0..MNEMONIC_COUNT).filter(move |number| index(lists + number) != 0);
        present.map(|number| Name(index(MNEMONIC_NAMES + number)).text())
    }
}

impl PartialEq for Isa {
    fn eq(&self, other: &Isa) -> bool {
        self.target == other.target
    }
}

impl Eq for Isa {}

impl fmt::Debug for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Isa").field(&self.target).finish()
    }
}

#[inline]
pub fn split_suffix(name: &[u8]) -> (&[u8], Option<Spelling>) {
    let split = |&(suffix, spelling): &(&str, _)| Some((name.strip_suffix(suffix.as_bytes())?, Some(spelling)));
    SUFFIXES.iter().find_map(split).unwrap_or((name, None))
}

/// A name's place among the mnemonics of all targets.
#[inline]
fn number_of(name: &[u8]) -> Option<u32> {
    let mut slot = slot_of(name) as u32;
    loop {
        match index(MNEMONIC_SLOTS + slot) {
            u32::MAX => return None,
            number if Name(index(MNEMONIC_NAMES + number)).is(name) => return Some(number),
            _ => slot = (slot + 1) % (1 << SLOT_BITS),
        }
    }
}
