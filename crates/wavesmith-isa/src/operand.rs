//! Operands as plain values: what the parser and the builder hand to the encoder, and what decoding gives back.

use std::fmt;

/// A set of registers with one numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// `v0` and up.
    Vector,
    /// `a0` and up.
    Accumulator,
    /// `s0` and up.
    Scalar,
    /// `ttmp0` and up.
    Trap,
    /// `vcc_lo` is 0 and `vcc_hi` is 1, as in the other named pairs.
    Vcc,
    /// The mask of active lanes.
    Exec,
    /// The base of scratch memory, before GFX10.
    FlatScratch,
    /// The lanes to replay after a page fault.
    XnackMask,
    /// The trap handler's address.
    Tba,
    /// The address of the trap handler's memory.
    Tma,
    /// `m0`.
    M0,
    /// Reads as zero, and discards what is written.
    Null,
    /// The scalar condition code.
    Scc,
    /// Whether `vcc` is zero.
    Vccz,
    /// Whether `exec` is zero.
    Execz,
    /// A value read from LDS at the address in `m0`.
    LdsDirect,
    /// Where LDS starts in the flat address space.
    SharedBase,
    /// Where LDS ends there.
    SharedLimit,
    /// Where scratch memory starts in the flat address space.
    PrivateBase,
    /// Where scratch memory ends there.
    PrivateLimit,
    /// The last wave to leave an ordered pixel shader section.
    PopsExitingWaveId,
    /// The base of scratch memory, on GFX12.5.
    FlatScratchBase,
}

/// One half of a 32-bit vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum Half {
    /// `.l`: bits 15 to 0.
    Low,
    /// `.h`: bits 31 to 16.
    High,
}

/// Consecutive registers of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    /// Which registers these are.
    pub bank: Bank,
    /// The number of the first.
    pub first: u16,
    /// How many there are.
    pub count: u8,
    /// The half that a 16-bit operand picks, from GFX11 on.
    pub half: Option<Half>,
}

/// How a constant is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    /// In the fewest bits that hold it.
    #[default]
    Shortest,
    /// In a word after the instruction: `lit(1)`.
    Literal,
    /// In two words after the instruction: `lit64(1)`.
    Literal64,
}

/// What an operand names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OperandValue {
    /// A register or a tuple.
    Register(Register),
    /// Also the packed value of operands with a syntax of their own, such as `hwreg(...)` or a branch offset.
    Integer(i64),
    /// A number written with a point or an exponent.
    Float(f64),
    /// An expression whose value is not known yet, under the number that [`Expressions`](crate::Expressions) gave it.
    #[doc(hidden)]
    Deferred(u32),
    /// `off`.
    Off,
}

/// An operand with the modifiers that are written around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    /// What it names.
    pub value: OperandValue,
    /// `-x` or `neg(x)`.
    pub neg: bool,
    /// `|x|` or `abs(x)`.
    pub abs: bool,
    /// `sext(x)`.
    pub sext: bool,
    /// `lit(x)` or `lit64(x)`.
    pub storage: Storage,
}

impl Operand {
    /// The value without modifiers.
    pub const fn new(value: OperandValue) -> Operand {
        Operand { value, neg: false, abs: false, sext: false, storage: Storage::Shortest }
    }

    /// The register, if it is one.
    pub fn register(&self) -> Option<Register> {
        match self.value {
            OperandValue::Register(register) => Some(register),
            _ => None,
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match self.value {
            OperandValue::Register(register) => register.to_string(),
            OperandValue::Integer(value @ -16..=64) => value.to_string(),
            OperandValue::Integer(value) if value < 0 => format!("-{:#x}", value.unsigned_abs()),
            OperandValue::Integer(value) => format!("{value:#x}"),
            OperandValue::Float(value) => format!("{value:?}"),
            OperandValue::Deferred(_) => "?".to_owned(),
            OperandValue::Off => "off".to_owned(),
        };
        let value = if self.abs { format!("|{value}|") } else { value };
        match (self.sext, self.neg) {
            (true, _) => write!(f, "sext({value})"),
            (_, true) if self.abs || self.register().is_some() => write!(f, "-{value}"),
            (_, true) => write!(f, "neg({value})"),
            _ => f.write_str(&value),
        }
    }
}

/// What an instruction does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A source.
    Read,
    /// A result.
    Write,
    /// An accumulator, or a result that is written only in part.
    ReadWrite,
}

/// An operand of a decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecodedOperand {
    /// The name of its field in AMD's guides, such as `vdst`, `src2` or `soffset`.
    pub field: &'static str,
    /// What the instruction does with it.
    pub role: Role,
    /// Whether the instruction uses it without naming it, as `s_add_u32` does `scc`.
    pub implicit: bool,
    /// Its value and modifiers.
    pub operand: Operand,
}
