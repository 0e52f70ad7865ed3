//! The shape of the static tables, and the tables themselves, which the build script makes from `tables/`.

use crate::bits::{Field, Quad, Words};
use crate::instruction::{Family, Flow};
use crate::notation::Syntax;
use crate::register::RegisterFile;
use crate::slot::OperandSlot;

pub use generated::*;

// Not every feature, group and modifier is named in code.
#[allow(dead_code, clippy::all)]
mod generated {
    use wavesmith_target::{InstructionSet, WaveSize};

    use super::*;
    use crate::bits::{Bit, Bits};
    use crate::constant::Constant;
    use crate::operand::{Bank, Role};
    use crate::rules::Rule;
    use crate::size::{AddressParts, RayQuery, Size};
    use crate::slot::{Accepts, Even, Halves, Separator, Switch};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

/// A piece of [`TEXT`]: its start, then its length in the low byte. Unlike a reference, it needs no relocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub u32);

impl Name {
    pub const NONE: Name = Name(0);

    #[inline]
    pub fn len(self) -> usize {
        usize::from(self.0 as u8)
    }

    #[inline]
    fn start(self) -> usize {
        (self.0 >> 8) as usize
    }

    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        &TEXT.as_bytes()[self.start()..][..self.len()]
    }

    /// Compares in place, as a call to `memcmp` costs more than so few bytes.
    #[inline(always)]
    pub fn is(self, text: &[u8]) -> bool {
        self.len() == text.len() && self.has_bytes_of(text)
    }

    #[inline]
    fn has_bytes_of(self, text: &[u8]) -> bool {
        let own = self.bytes();
        match (own.last_chunk::<8>(), text.last_chunk()) {
            (Some(own_end), Some(end)) => {
                own_end == end && own.as_chunks::<8>().0.iter().zip(text.as_chunks().0).all(|(a, b)| a == b)
            }
            _ if text.len() >= 4 => {
                own.first_chunk::<4>() == text.first_chunk() && own.last_chunk::<4>() == text.last_chunk()
            }
            _ => own.iter().zip(text).all(|(a, b)| a == b),
        }
    }

    pub fn text(self) -> &'static str {
        &TEXT[self.start()..][..self.len()]
    }

    /// The name and whatever follows it, in a block that is quick to copy.
    #[inline]
    pub fn block(self) -> &'static [u8; 48] {
        &TEXT.as_bytes()[self.start()..self.start() + 48].as_chunks().0[0]
    }
}

/// Consecutive items of a table, by start and count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run(pub u16, pub u8);

impl Run {
    #[inline]
    pub fn of<T>(self, table: &'static [T]) -> &'static [T] {
        &table[usize::from(self.0)..usize::from(self.0) + usize::from(self.1)]
    }
}

/// A word of the index.
#[inline]
pub fn index(position: u32) -> u32 {
    u32::from_le_bytes(INDEX.as_chunks().0[position as usize])
}

/// Two words of the index.
#[inline(always)]
pub fn pair(position: u32) -> [u32; 2] {
    let words = &INDEX.as_chunks().0[position as usize..position as usize + 2];
    [u32::from_le_bytes(words[0]), u32::from_le_bytes(words[1])]
}

/// The words that follow their count in the index.
#[inline]
pub fn list(position: u32) -> &'static [[u8; 4]] {
    let start = position as usize + 1;
    &INDEX.as_chunks().0[start..start + index(position) as usize]
}

/// A name of an instruction, in the alphabetical list of them all.
pub struct MnemonicName {
    /// Its key, less the length.
    pub key: [u64; 3],
    pub name: Name,
}

/// An instruction set at one wave size.
pub struct Variant {
    /// Its place in each [`Feature`].
    pub bit: u64,
    /// Where the index has, for each mnemonic, the position of its list.
    pub mnemonics: u32,
    /// Where the index has the roots for strict and for loose decoding.
    pub roots: [u32; 2],
    pub outlines: Run,
    pub registers: &'static RegisterFile,
}

/// The variants that have something.
#[derive(Clone, Copy, Debug)]
pub struct Feature(pub u64);

/// One encoding of one instruction: its own number, and above that its layout's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form(pub u32);

impl Form {
    #[inline]
    pub fn number(self) -> usize {
        usize::from(self.0 as u16)
    }

    #[inline(always)]
    fn record(self) -> &'static [u8; 20] {
        &FORMS.as_chunks().0[self.number()]
    }

    /// The values of the bits under its layout's mask.
    #[inline(always)]
    pub fn value(self) -> Quad {
        Quad::from_bytes(&self.record().as_chunks().0[0])
    }

    /// The mnemonic as printed.
    #[inline(always)]
    pub fn name(self) -> Name {
        Name(u32::from_le_bytes(self.record().as_chunks().0[4]))
    }

    /// The layout, unless this is the number that stands for no form.
    #[inline]
    pub fn checked_layout(self) -> Option<&'static Layout> {
        LAYOUTS.get((self.0 >> 16) as usize)
    }

    #[inline]
    pub fn layout(self) -> &'static Layout {
        &LAYOUTS[(self.0 >> 16) as usize]
    }
}

/// All of a form but its name and opcode.
///
/// What decoding and printing read comes first, to share cache lines.
#[repr(C, align(64))]
pub struct Layout {
    /// The bits that identify a form.
    pub mask: Quad,
    /// The bits of its modifiers.
    pub modifier_mask: Quad,
    /// What to flip in the form's value to get the words that encoding starts from.
    pub defaults: Quad,
    pub framing: Framing,
    pub operands: Run,
    pub modifiers: Run,
    pub behaviour: Behaviour,
    /// The second mnemonic of a dual instruction, or [`Name::NONE`].
    pub partner: Name,
    pub keys: Keys,
    /// The same as `mask`, less the fields that the form does not use.
    pub loose_mask: Quad,
}

impl Layout {
    #[inline]
    pub fn operands(&self) -> &'static [OperandSlot] {
        self.operands.of(&OPERAND_SLOTS)
    }

    #[inline]
    pub fn modifiers(&self) -> &'static [ModifierSlot] {
        self.modifiers.of(&MODIFIER_SLOTS)
    }

    /// The slot for a modifier, in whichever variant this layout has it.
    #[inline]
    pub fn modifier(&self, modifier: NotationId) -> Option<&'static ModifierSlot> {
        self.modifiers().iter().find(|slot| slot.key == modifier.key)
    }

    /// A modifier's value; 0 if the layout lacks it.
    pub fn value_of(&self, modifier: NotationId, words: &Words) -> u32 {
        self.modifier(modifier).map_or(0, |slot| words.field(slot.field))
    }
}

/// Sets of modifiers, a bit for each key.
pub struct Keys {
    pub accepted: u128,
    pub required: u128,
    /// Accepted ones that are printed, but that the hardware ignores here.
    pub dropped: u128,
}

/// What decides an instruction's length.
pub struct Framing {
    pub words: u8,
    /// The operand fields that may call for a literal.
    pub codes: [CodeField; 3],
    /// How many words of literal always follow.
    pub literal_words: u8,
    pub takes_literal: bool,
}

/// A field of up to nine bits, as it lies in two bytes.
pub struct CodeField {
    pub byte: u8,
    pub shift: u8,
    pub mask: u16,
}

impl CodeField {
    const fn new(position: u8, width: u8) -> CodeField {
        CodeField { byte: position / 8, shift: position % 8, mask: (1 << width) - 1 }
    }
}

pub struct Behaviour {
    pub format: Name,
    pub family: Family,
    pub flow: Flow,
    pub spelling: Spelling,
    pub suffix_length: u8,
    /// Whether it leaves out operands of the form before it.
    pub shorthand: bool,
    /// Whether any modifier is printed at its default value.
    pub shows_defaults: bool,
    /// Whether decoding can give it. The others are further spellings of forms that it can.
    pub printed: bool,
    /// Whether its text, for want of a suffix, is also that of a shorter form.
    pub ambiguous: bool,
    /// Whether LLVM takes operands of the wrong kind or size here, and encodes others in their place.
    pub lax: bool,
    /// Whether its operand gives the high bits of the registers in later instructions.
    pub sets_vgpr_msb: bool,
    /// How many values it reads through the constant bus without naming them; far below 0 if that has no limit.
    pub implied_reads: i8,
    /// A bit for each [`Rule`](crate::rules::Rule).
    pub rules: u32,
    /// A bit for each [`Bank`](crate::Bank) that is used without being named.
    pub reads: u32,
    pub writes: u32,
}

/// The suffix that asks for a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

/// A format without any instruction.
pub struct Outline {
    pub name: Name,
    pub mask: Quad,
    pub value: Quad,
    pub opcode: Field,
    pub framing: Framing,
}

pub struct ModifierSlot {
    /// The bits of its field.
    pub mask: Quad,
    /// Whether it may be printed though those bits are at their default.
    pub may_show_unchanged: bool,
    pub notation: NotationId,
    pub field: Field,
    pub default: u32,
    /// The same as its notation's.
    pub key: u8,
    /// Whether it is printed at its default value too.
    pub always: bool,
}

/// How a modifier or an immediate operand is written.
pub struct Notation {
    pub name: Name,
    /// Variants of one modifier share this number.
    pub key: u8,
    pub syntax: Syntax,
    pub sign: Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotationId(pub u8);

impl std::ops::Deref for NotationId {
    type Target = Notation;

    #[inline]
    fn deref(&self) -> &Notation {
        &NOTATIONS[usize::from(self.0)]
    }
}

/// Which numbers a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Unsigned,
    Signed,
    /// Whatever fits when read one way or the other.
    Either,
}

/// A value with a name.
pub struct Named {
    pub name: Name,
    pub value: u32,
    pub scope: Feature,
}

/// A group of named values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Names(pub Run);

/// A named bit field of an immediate operand.
pub struct Counter {
    pub name: Name,
    pub field: Field,
    /// The bits of the field.
    pub mask: u32,
    pub scope: Feature,
    /// The names of its values, if it is not written with numbers.
    pub values: Option<Names>,
}

/// The named bit fields that make up one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counters(pub Run);
