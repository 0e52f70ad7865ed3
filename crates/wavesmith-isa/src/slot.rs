//! An operand's place in a layout, and how a register or a constant's code goes into it and comes out again.

use crate::bits::{Bit, Draft, Field, Words};
use crate::constant::Constant;
use crate::operand::{Bank, Half, Register, Role};
use crate::register::{ACCUMULATOR_CODES, OFF_CODE, VCC_CODE, VECTOR_CODES};
use crate::size::Size;
use crate::statement::{Fault, Statement};
use crate::tables::{Name, NotationId, OP_SEL};

/// The high half of a register is this bit of its number, where the format has no other bit for it.
const HIGH_HALF: u16 = 128;

#[derive(Clone, Copy)]
pub struct OperandSlot {
    pub name: Name,
    pub role: Role,
    /// Turns [`Role::Read`] into [`Role::ReadWrite`], for atomics that return.
    pub written_if: Bit,
    pub separator: Separator,
    pub field: Field,
    /// Present for an immediate, to which nothing below applies.
    pub notation: Option<NotationId>,
    pub accepts: Accepts,
    /// Whether the code of `exec_hi` means something else here.
    pub refuses_exec_hi: bool,
    pub constant: Constant,
    /// The code is the field, shifted left by `shift`, with these bits set.
    pub base: u16,
    pub shift: u8,
    pub switch: Switch,
    pub switch_bit: Bit,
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

/// Which vector operands must start at an even register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Even {
    Never,
    Tuples,
    Always,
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
        name: Name(0),
        role: Role::Read,
        written_if: Bit::ZERO,
        separator: Separator::Comma,
        field: Field::NONE,
        notation: None,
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

    /// The operand's code, and the half that it picks of a vector register.
    #[inline]
    pub fn code(&self, words: &Words) -> (u16, Option<Half>) {
        let stored = (words.bits(self.field.0[0]) << self.shift) as u16 | self.base;
        let code = match self.switch {
            Switch::None => stored,
            switch => match (switch, words.bit(self.switch_bit)) {
                (Switch::Accumulator, true) if stored >= VECTOR_CODES => stored + (ACCUMULATOR_CODES - VECTOR_CODES),
                (Switch::Scalar, false) => stored | VECTOR_CODES,
                (Switch::Used, false) => OFF_CODE,
                (Switch::NotVcc, false) => VCC_CODE,
                (Switch::Opposite, false) => stored | 1,
                _ => stored,
            },
        };
        if self.halves == Halves::None || code < VECTOR_CODES {
            return (code, None);
        }
        let half = if words.bit(self.half) { Half::High } else { Half::Low };
        (if self.halves == Halves::InIndex { code & !HIGH_HALF } else { code }, Some(half))
    }

    #[inline]
    pub fn put_code(&self, code: u16, draft: &mut Draft) -> Result<(), Fault> {
        let (stored, bit) = match self.switch {
            Switch::None => (Some(code), None),
            Switch::Accumulator if code < VECTOR_CODES => (Some(code), None),
            Switch::Accumulator => (Some(code % VECTOR_CODES + VECTOR_CODES), Some(code >= ACCUMULATOR_CODES)),
            Switch::Scalar => (Some(code % VECTOR_CODES), Some(code < VECTOR_CODES)),
            Switch::Used => ((code != OFF_CODE).then_some(code), Some(code != OFF_CODE)),
            Switch::NotVcc => ((code != VCC_CODE).then_some(code), Some(code != VCC_CODE)),
            Switch::Opposite => (Some(code & !1), Some(code & 1 == 0)),
        };
        if bit.is_some_and(|bit| !draft.put_bit(self.switch_bit, bit)) {
            return Err(Fault::SharedSwitch);
        }
        let Some(stored) = stored else { return Ok(()) };
        let (bits, value) = (self.field.0[0], u32::from(stored ^ self.base));
        if value & !(bits.max() << self.shift) != 0 {
            return Err(Fault::Unencodable);
        }
        if draft.put_bits(bits, value >> self.shift) { Ok(()) } else { Err(Fault::SharedField) }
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
        let takes_any_size = || self.accepts.has(Accepts::INLINE_OR_MASK) || !self.accepts.has_bank(Bank::Scalar);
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
    pub fn is_misaligned(&self, register: Register) -> bool {
        let must_be_even = self.even == Even::Always || (self.even == Even::Tuples && register.count > 1);
        must_be_even && register.first % 2 == 1 && matches!(register.bank, Bank::Vector | Bank::Accumulator)
    }
}
