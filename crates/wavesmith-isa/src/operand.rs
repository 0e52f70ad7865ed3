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
    Exec,
    FlatScratch,
    XnackMask,
    Tba,
    Tma,
    M0,
    Null,
    Scc,
    Vccz,
    Execz,
    LdsDirect,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    FlatScratchBase,
}

/// One half of a 32-bit vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

/// Consecutive registers of one bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub bank: Bank,
    pub first: u16,
    pub count: u8,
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
    Register(Register),
    /// Also the packed value of operands with a syntax of their own, such as `hwreg(...)` or a branch offset.
    Integer(i64),
    Float(f64),
    /// An expression whose value is not known yet, under the number that [`Expressions`](crate::Expressions) gave it.
    Deferred(u32),
    /// `off`.
    Off,
}

/// An operand with the modifiers that are written around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub value: OperandValue,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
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
    Read,
    Write,
    ReadWrite,
}

/// An operand of a decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecodedOperand {
    /// The name of its field in AMD's guides, such as `vdst`, `src2` or `soffset`.
    pub field: &'static str,
    pub role: Role,
    /// Whether the instruction uses it without naming it, as `s_add_u32` does `scc`.
    pub implicit: bool,
    pub operand: Operand,
}
