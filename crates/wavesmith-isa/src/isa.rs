//! A target's instruction set, and finding its instructions by name.

use std::fmt;

use arrayvec::ArrayVec;
use wavesmith_target::Target;

use crate::hash::{key_of, slot_of};
use crate::tables::{
    Feature, Form, LAYOUTS, Layout, MNEMONIC_NAMES, MNEMONIC_SLOTS, Spelling, VARIANTS, Variant, index, list,
    variant_index,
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
    /// The index of the layout with the most operands.
    guide: u16,
    fewest_operands: u8,
    /// How many operands come before the first with a syntax of its own.
    pub(crate) ordinary_operands: u8,
    forms: &'static [[u8; 4]],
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
        self.all_forms().filter(move |form| self.allows(form.layout().behaviour.spelling))
    }

    #[inline(always)]
    pub(crate) fn allows(&self, spelling: Spelling) -> bool {
        self.suffix.is_none() | (self.suffix == Some(spelling))
    }

    #[inline]
    pub(crate) fn all_forms(self) -> impl Iterator<Item = Form> + Clone {
        self.forms.iter().map(|&word| Form(u32::from_le_bytes(word)))
    }

    #[inline]
    pub(crate) fn fewest_operands(self) -> usize {
        self.fewest_operands.into()
    }

    /// The layout with the most operands, which tells the parser which of them have a syntax of their own.
    #[inline]
    pub(crate) fn guide(self) -> &'static Layout {
        &LAYOUTS[usize::from(self.guide)]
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
    #[inline(always)]
    pub fn mnemonic(&self, name: &[u8]) -> Option<Mnemonic> {
        let (stem, suffix) = split_suffix(name);
        let (number, suffix) = match number_of(stem) {
            Some(number) => (number, suffix),
            None => respelt(name)?,
        };
        // A summary comes before the forms, and a name that the target lacks has an empty list.
        let (&[fewest_operands, ordinary_operands, low, high], forms) =
            list(index(self.variant.mnemonics + number)).split_first()?;
        Some(Mnemonic { guide: u16::from_le_bytes([low, high]), fewest_operands, ordinary_operands, forms, suffix })
    }

    /// Every name that the target has, older spellings too, without suffixes and in alphabetical order.
    pub fn mnemonics(&self) -> impl Iterator<Item = &'static str> + use<> {
        let lists = self.variant.mnemonics;
        let present = MNEMONIC_NAMES.iter().zip(lists..).filter(|&(_, list)| index(list) != 0);
        present.map(|(mnemonic, _)| mnemonic.name.text())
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

#[inline(always)]
pub fn split_suffix(name: &[u8]) -> (&[u8], Option<Spelling>) {
    let ending = |name: &[u8]| name.last_chunk().copied().map(u32::from_le_bytes);
    for (suffix, spelling) in SUFFIXES {
        if ending(name) == ending(suffix.as_bytes())
            && let Some(stem) = name.strip_suffix(suffix.as_bytes())
        {
            return (stem, Some(spelling));
        }
    }
    (name, None)
}

/// The number and the suffix of a name with capitals.
#[cold]
fn respelt(name: &[u8]) -> Option<(u32, Option<Spelling>)> {
    let mut lower = ArrayVec::<u8, LONGEST_MNEMONIC>::try_from(name).ok()?;
    lower.make_ascii_lowercase();
    let (name, suffix) = split_suffix(&lower);
    Some((number_of(name)?, suffix))
}

/// A name's place among the mnemonics of all targets.
#[inline(always)]
fn number_of(name: &[u8]) -> Option<u32> {
    let key = key_of(name);
    let mut slot = slot_of(key);
    loop {
        let number = MNEMONIC_SLOTS[slot % MNEMONIC_SLOTS.len()];
        let known = MNEMONIC_NAMES.get(usize::from(number))?;
        let differences = known.key[0] ^ key[0] | known.key[1] ^ key[1] | known.key[2] ^ key[2];
        let is_whole = name.len() <= size_of_val(&known.key);
        if differences == 0 && known.name.len() == name.len() && (is_whole || known.name.bytes() == name) {
            return Some(number.into());
        }
        slot += 1;
    }
}
