//! An operand's place in a layout, and how a register or a constant's code goes into it and comes out again.

use crate::bits::{Bit, Bits, Draft, Field, Words};
use crate::constant::Constant;
use crate::operand::{Bank, Half, Register, Role};
use crate::print::Column;
use crate::register::{ACCUMULATOR_CODES, FIRST_CONSTANT_CODE, OFF_CODE, VCC_CODE, VECTOR_CODES};
use crate::size::Size;
use crate::statement::{Fault, Statement, Traits};
use crate::tables::{Name, NotationId, OP_SEL};

/// The high half of a register is this bit of its number, where the format has no other bit for it.
const HIGH_HALF: u16 = 128;

/// What encoding and printing read of every operand comes first, to share a cache line.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct OperandSlot {
    /// The traits that an operand may have and still go in by its code alone.
    pub expects: Traits,
    /// The bits of `neg`, `abs`, `sext`, `half` and `grows_by`.
    pub decorations: u64,
    /// Rotating this word of the instruction to the right and masking it gives the field, shifted as in a code.
    pub word: u8,
    pub rotation: u8,
    pub mask: u16,
    /// The code is the field, shifted left by `shift`, with these bits set.
    pub base: u16,
    /// The codes below this are read through the constant bus, as are some named values above it.
    pub scalar_reads_below: u16,
    /// Where the printer remembers its text, for each way of viewing it.
    pub columns: [Column; 3],
    pub switch: Switch,
    pub switch_bit: Bit,
    pub name: Name,
    pub role: Role,
    /// Turns [`Role::Read`] into [`Role::ReadWrite`], for atomics that return.
    pub written_if: Bit,
    pub separator: Separator,
    pub field: Field,
    /// Present for an immediate, to which nothing below applies.
    pub notation: Option<NotationId>,
    /// Whether the parser must know the slot to read the operand.
    pub has_own_syntax: bool,
    pub accepts: Accepts,
    /// Whether the code of `exec_hi` means something else here.
    pub refuses_exec_hi: bool,
    pub constant: Constant,
    pub shift: u8,
    /// The count of registers, before each set bit of `grows_by` adds one.
    pub registers: u8,
    pub grows_by: [Bit; 2],
    pub size: Size,
    pub even: Even,
    pub neg: Bit,
    pub abs: Bit,
    pub sext: Bit,
    /// Whether `neg` and `abs` on a constant go into its value.
    pub folds: bool,
    /// Whether the bits of a float, and 1/(2π), are refused, because LLVM takes them for another type.
    pub plain_numbers: bool,
    pub refuses_lit: bool,
    pub halves: Halves,
    pub half: Bit,
    /// Which pair of `s_set_vgpr_msb` bits applies; 4 for none.
    pub msb: u8,
}

/// A bit for each [`Bank`], and for the things that are no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accepts(pub u32);

impl Accepts {
    /// It is a lane mask.
    pub const MASK: Accepts = Accepts(1 << 26);
    /// Named values such as `src_scc` fill these operands, whatever their size.
    const INLINE_OR_MASK: Accepts = Accepts(Accepts::INLINE.0 | Accepts::MASK.0);
    pub const INLINE: Accepts = Accepts(1 << 28);
    pub const LITERAL: Accepts = Accepts(1 << 29);
    pub const LITERAL64: Accepts = Accepts(1 << 30);
    pub const OFF: Accepts = Accepts(1 << 31);

    #[inline]
    pub fn has(self, other: Accepts) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn has_bank(self, bank: Bank) -> bool {
        self.0 >> bank as u32 & 1 != 0
    }
}

/// What is printed before an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Space,
    /// What LLVM prints after the mnemonic of a few instructions.
    TwoSpaces,
    Comma,
    /// `::` and the second mnemonic.
    Partner,
}

/// What a bit outside the field says about the operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    None,
    /// Set, a vector register is an accumulator.
    Accumulator,
    /// Clear, the field is a vector register's number.
    Scalar,
    /// Clear, the operand is `off`.
    Used,
    /// Clear, the operand is `vcc`.
    NotVcc,
    /// The register number's low bit is its opposite.
    Opposite,
}

/// Which vector operands must start at an even register: those of more registers than this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Even {
    Never = 255,
    Tuples = 1,
    Always = 0,
}

/// How an operand picks half of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halves {
    None,
    /// With the top bit of the register's number.
    InIndex,
    /// With an `op_sel` bit, which may be written only along with `.l` or `.h`.
    Half,
    /// With an `op_sel` bit, which alone decides where no suffix is written.
    Select,
}

impl OperandSlot {
    pub const PLAIN: OperandSlot = OperandSlot {
        expects: Traits::NONE,
        word: 0,
        rotation: 0,
        mask: 0,
        scalar_reads_below: 0,
        name: Name::NONE,
        role: Role::Read,
        written_if: Bit::ZERO,
        separator: Separator::Comma,
        field: Field::NONE,
        notation: None,
        has_own_syntax: false,
        decorations: 0,
        columns: [Column::NONE; 3],
        accepts: Accepts(0),
        refuses_exec_hi: false,
        constant: Constant::Int32,
        base: 0,
        shift: 0,
        switch: Switch::None,
        switch_bit: Bit::ZERO,
        registers: 0,
        grows_by: [Bit::ZERO; 2],
        size: Size::Fixed,
        even: Even::Never,
        neg: Bit::ZERO,
        abs: Bit::ZERO,
        sext: Bit::ZERO,
        folds: false,
        refuses_lit: false,
        plain_numbers: false,
        halves: Halves::None,
        half: Bit::ZERO,
        msb: 4,
    };

    /// The slot with the fields that follow from the others.
    pub const fn completed(mut self) -> OperandSlot {
        let Bits(position, width) = self.field.0[0];
        (self.word, self.rotation) = (position / 32, position.wrapping_sub(self.shift) % 32);
        self.mask = (((1u64 << width) - 1) << self.shift) as u16;
        self.scalar_reads_below = if matches!(self.role, Role::Read) { FIRST_CONSTANT_CODE } else { 0 };
        if self.notation.is_some() || !matches!(self.size, Size::Fixed) {
            return self;
        }
        let grows = self.grows_by[0].0 != Bit::ZERO.0;
        if matches!(self.separator, Separator::Space | Separator::Comma)
            && (self.registers > 0 || self.base == OFF_CODE)
        {
            // `off` has no size.
            let registers = Some(if self.registers == 0 { 1 } else { self.registers });
            let after_comma = matches!(self.separator, Separator::Comma);
            self.columns[0] = Column::new(registers, after_comma);
            self.columns[1] =
                Column::new(if matches!(self.halves, Halves::None) { registers } else { None }, after_comma);
        }
        if !grows {
            // The banks after `vcc` have sizes of their own, and a vector register may have to pick a half.
            let halved = if matches!(self.halves, Halves::None) { 0 } else { 1 << Bank::Vector as u32 };
            let banks = self.accepts.0 & ((2 << Bank::Vcc as u32) - 1) & !halved;
            self.expects = Traits::expected(banks, self.registers, self.registers <= self.even as u8);
        }
        // Before GFX8, an f16 takes an inline constant only where a literal could stand too.
        if self.accepts.0 & Accepts::INLINE.0 != 0 && !matches!(self.constant, Constant::F16) {
            self.expects = self.expects.or_inline_integer();
        }
        self
    }

    /// The operand's code, with the bit that picks a half where that is part of it.
    #[inline(always)]
    pub fn whole_code(&self, words: &Words) -> u16 {
        let stored =
            words.0[usize::from(self.word % 8)].rotate_right(self.rotation.into()) as u16 & self.mask | self.base;
        if self.switch == Switch::None {
            return stored;
        }
        match (self.switch, words.bit(self.switch_bit)) {
            (Switch::Accumulator, is_set) => stored + (stored & VECTOR_CODES) * u16::from(is_set),
            (Switch::Scalar, false) => stored | VECTOR_CODES,
            (Switch::Used, false) => OFF_CODE,
            (Switch::NotVcc, false) => VCC_CODE,
            (Switch::Opposite, false) => stored | 1,
            _ => stored,
        }
    }

    /// The operand's code, and the half that it picks of a vector register.
    #[inline]
    pub fn code(&self, words: &Words) -> (u16, Option<Half>) {
        let code = self.whole_code(words);
        if self.halves == Halves::None || code < VECTOR_CODES {
            return (code, None);
        }
        let half = if words.bit(self.half) { Half::High } else { Half::Low };
        (if self.halves == Halves::InIndex { code & !HIGH_HALF } else { code }, Some(half))
    }

    #[inline(always)]
    pub fn put_code(&self, code: u16, draft: &mut Draft) -> Result<(), Fault> {
        let stored = if self.switch == Switch::None { Some(code) } else { self.put_switch(code, draft)? };
        let Some(stored) = stored else { return Ok(()) };
        let value = stored ^ self.base;
        if value & !self.mask != 0 {
            return Err(Fault::Unencodable);
        }
        draft.words.0[usize::from(self.word % 8)] |= u32::from(value).rotate_left(self.rotation.into());
        Ok(())
    }

    /// Sets the switch for a code, and returns what is left for the field to hold.
    #[inline]
    fn put_switch(&self, code: u16, draft: &mut Draft) -> Result<Option<u16>, Fault> {
        let (stored, bit) = match self.switch {
            Switch::Accumulator if code >= VECTOR_CODES => {
                (Some(code % VECTOR_CODES + VECTOR_CODES), code >= ACCUMULATOR_CODES)
            }
            Switch::None | Switch::Accumulator => return Ok(Some(code)),
            Switch::Scalar => (Some(code % VECTOR_CODES), code < VECTOR_CODES),
            Switch::Used => ((code != OFF_CODE).then_some(code), code != OFF_CODE),
            Switch::NotVcc => ((code != VCC_CODE).then_some(code), code != VCC_CODE),
            Switch::Opposite => (Some(code & !1), code & 1 == 0),
        };
        // The first result has already put its low bit there.
        let agrees = if self.switch == Switch::Opposite {
            draft.words.bit(self.switch_bit) == bit
        } else {
            draft.put_bit(self.switch_bit, bit)
        };
        if agrees { Ok(stored) } else { Err(Fault::SharedSwitch) }
    }

    /// Records which half of a vector register is meant, and returns the code that then names the register.
    #[inline]
    pub fn put_half(
        &self,
        register: Register,
        code: u16,
        statement: &Statement,
        draft: &mut Draft,
    ) -> Result<u16, Fault> {
        let is_high = register.half == Some(Half::High);
        match self.halves {
            Halves::None if register.half.is_some() => Err(Fault::NoHalves),
            Halves::None => Ok(code),
            _ if register.bank != Bank::Vector => Ok(code),
            Halves::InIndex if register.first >= HIGH_HALF => Err(Fault::HalfOutOfReach),
            Halves::InIndex => Ok(code | (u16::from(is_high) * HIGH_HALF)),
            Halves::Select if register.half.is_none() && !statement.has_high_half => Ok(code),
            Halves::Half if register.half.is_none() && statement.keys >> OP_SEL.key & 1 != 0 => {
                Err(Fault::HalfConflict)
            }
            _ if draft.put_bit(self.half, is_high) => Ok(code),
            _ => Err(Fault::HalfConflict),
        }
    }

    /// Whether the register fills the operand. Some named values have whatever size is asked of them.
    #[inline]
    pub fn fits(&self, register: Register, count: u8) -> bool {
        let takes_any_size = || {
            self.accepts.has(Accepts::INLINE_OR_MASK)
                || self.accepts.has(Accepts::LITERAL)
                || !self.accepts.has_bank(Bank::Scalar)
        };
        match register.bank {
            Bank::Null => true,
            Bank::SharedBase | Bank::SharedLimit | Bank::PrivateBase | Bank::PrivateLimit => takes_any_size(),
            _ if register.count == count => true,
            Bank::FlatScratchBase => count == 2 && register.first == 0,
            Bank::PopsExitingWaveId | Bank::Vccz | Bank::Execz | Bank::Scc => takes_any_size(),
            _ => false,
        }
    }

    #[inline]
    pub fn check_alignment(&self, register: Register) -> Result<(), Fault> {
        let must_be_even = register.count > self.even as u8;
        let is_misaligned = must_be_even & (register.first % 2 == 1) & (register.bank as u8 <= Bank::Accumulator as u8);
        if is_misaligned { Err(Fault::Misaligned) } else { Ok(()) }
    }
}
