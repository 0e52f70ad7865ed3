//! Constants in operands: which numbers an operand's type takes, and whether they are inline or need a literal.

use half::{bf16, f16};

use crate::Number;
use crate::operand::{Operand, Storage};
use crate::slot::Accepts;
use crate::text::Text;

/// How an operand reads a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Int16,
    F16,
    Bf16,
    Int32,
    F32,
    /// 32 bits that no float makes sense for.
    Word,
    /// A 16-bit float that LLVM treats as 32 bits, so that only an inline one can be written as a float.
    WordF16,
    PackedInt16,
    /// Two halves; an inline float fills the low one.
    PackedF16,
    PackedBf16,
    /// Two halves; an inline float fills both.
    RepeatedF16,
    /// A 32-bit literal is extended with zeros.
    Unsigned64,
    /// A 32-bit literal is extended with its sign.
    Signed64,
    /// A 32-bit literal is the high half.
    F64,
}

/// Where a constant goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    Inline(u16),
    Literal(u32),
    Literal64(u64),
}

/// Why an operand cannot hold a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantFault {
    /// It is no inline constant, and the form has no room for a literal.
    NeedsLiteral,
    /// The same, where `lit()` asks for one.
    ForcedLiteral,
    TooWide {
        bits: u8,
    },
    FloatOutOfRange,
    /// It is inline, but written in a way that LLVM reads as another type here.
    NotPlain,
    FloatForInteger,
    /// The hardware would extend this literal with its sign, or with zeros.
    Extended {
        literal: u32,
        signed: bool,
    },
    /// A double's low 32 bits are not zero.
    Inexact,
    NoLiteral64,
    /// `lit()` asks for 32 bits where LLVM stores them as the low half of 64.
    MisplacedLiteral,
    /// `neg` or `abs` on a number whose sign bit is not in the literal.
    CannotFold,
}

const FIRST_FLOAT_CODE: u16 = 240;
const INVERSE_TWO_PI_CODE: u16 = 248;
const FLOAT_TEXTS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, f64::from_bits(0x3fc4_5f30_6dc9_c882)];
const F16_FLOATS: [u16; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BF16_FLOATS: [u16; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
/// The bits of the inline floats as an f16, two of them, a bf16, an f32 and an f64.
static FLOAT_PATTERNS: [[u64; 9]; 5] = {
    let (mut patterns, mut index) = ([[0; 9]; 5], 0);
    while index < FLOATS.len() {
        patterns[0][index] = F16_FLOATS[index] as u64;
        patterns[1][index] = F16_FLOATS[index] as u64 * 0x1_0001;
        patterns[2][index] = BF16_FLOATS[index] as u64;
        patterns[3][index] = (FLOATS[index] as f32).to_bits() as u64;
        patterns[4][index] = FLOATS[index].to_bits();
        index += 1;
    }
    patterns
};
/// How 1/(2π) is printed, and so how it is written.
const SHORT_INVERSE_TWO_PI: f64 = 0.159_154_94;

impl Constant {
    pub fn bits(self) -> u32 {
        match self {
            Constant::Int16 | Constant::F16 | Constant::Bf16 => 16,
            Constant::Unsigned64 | Constant::Signed64 | Constant::F64 => 64,
            _ => 32,
        }
    }

    pub fn has_16_bit_parts(self) -> bool {
        use Constant::*;
        self.bits() == 16 || matches!(self, PackedInt16 | PackedF16 | PackedBf16 | RepeatedF16)
    }

    pub fn is_float(self) -> bool {
        use Constant::*;
        !matches!(self, Int16 | Int32 | PackedInt16 | Word | Unsigned64 | Signed64)
    }

    /// The bits that the inline floats have here.
    #[inline]
    fn float_patterns(self) -> &'static [u64; 9] {
        &FLOAT_PATTERNS[match self {
            Constant::F16 | Constant::PackedF16 => 0,
            Constant::RepeatedF16 => 1,
            Constant::Bf16 | Constant::PackedBf16 => 2,
            Constant::Int16
            | Constant::Int32
            | Constant::F32
            | Constant::Word
            | Constant::WordF16
            | Constant::PackedInt16 => 3,
            Constant::Unsigned64 | Constant::Signed64 | Constant::F64 => 4,
        }]
    }

    /// The inline code that gives the operand these bits.
    #[inline(always)]
    fn inline_code(self, bits: u64, has_inverse_two_pi: bool) -> Option<u16> {
        let integer = match self {
            Constant::F16 | Constant::Bf16 => i64::from(bits as i16),
            _ if self.bits() == 64 => bits as i64,
            _ => i64::from(bits as i32),
        };
        inline_integer(integer).or_else(|| {
            let index = self.float_patterns().iter().position(|&pattern| pattern == bits)?;
            Some(FIRST_FLOAT_CODE + index as u16).filter(|&code| code != INVERSE_TWO_PI_CODE || has_inverse_two_pi)
        })
    }

    /// The bits of an integer, for a type of at most 32 bits. A 16-bit integer keeps its sign in the upper half.
    #[inline]
    fn narrow_integer(self, value: i64) -> Result<u32, ConstantFault> {
        let bits = self.bits();
        if value >> bits != 0 && value >> (bits - 1) != -1 {
            return Err(ConstantFault::TooWide { bits: bits as u8 });
        }
        Ok(if matches!(self, Constant::F16 | Constant::Bf16) { (value as u16).into() } else { value as u32 })
    }

    /// The bits of the nearest float, for a type of at most 32 bits.
    #[inline(never)]
    fn narrow_float(self, value: f64) -> Result<u32, ConstantFault> {
        let (bits, rounded, is_normal) = match self {
            Constant::Word => return Err(ConstantFault::FloatForInteger),
            Constant::Bf16 | Constant::PackedBf16 if value == SHORT_INVERSE_TWO_PI => return Ok(BF16_FLOATS[8].into()),
            Constant::Bf16 | Constant::PackedBf16 => {
                // LLVM holds a lone bf16 to the range of an f16.
                if self == Constant::Bf16 {
                    Constant::F16.narrow_float(value)?;
                }
                let rounded = bf16::from_f64(value);
                (rounded.to_bits().into(), rounded.to_f64(), rounded.is_normal())
            }
            Constant::F16 | Constant::PackedF16 | Constant::RepeatedF16 => {
                let rounded = f16::from_f64_const(value);
                (rounded.to_bits().into(), rounded.to_f64(), rounded.is_normal())
            }
            _ => ((value as f32).to_bits(), f64::from(value as f32), (value as f32).is_normal()),
        };
        if is_normal || rounded == value { Ok(bits) } else { Err(ConstantFault::FloatOutOfRange) }
    }

    /// The literal for an integer that was not known when its instruction was encoded.
    pub fn late_literal(self, value: i64) -> Result<u32, ConstantFault> {
        let short = Constant::Int32.narrow_integer(value);
        match self {
            Constant::Unsigned64 if short.is_ok() && value < 0 => {
                Err(ConstantFault::Extended { literal: value as u32, signed: false })
            }
            Constant::Signed64 if short.is_ok() && value > i32::MAX.into() => {
                Err(ConstantFault::Extended { literal: value as u32, signed: true })
            }
            Constant::Unsigned64 | Constant::Signed64 | Constant::F64 => short,
            _ => self.narrow_integer(value),
        }
    }
}

/// An operand that is being given a constant.
pub struct Destination {
    pub constant: Constant,
    pub accepts: Accepts,
    /// Whether `neg` and `abs` must go into the number, for want of bits of their own.
    pub folds: bool,
    pub has_inverse_two_pi: bool,
    /// Whether the instruction always has a 64-bit literal, which any operand may share.
    pub is_long: bool,
    /// Whether the processor has 64-bit literals at all.
    pub has_literal64: bool,
}

impl Destination {
    #[inline(always)]
    pub fn store(&self, number: Number, operand: &Operand) -> Result<Stored, ConstantFault> {
        let (neg, abs) = (self.folds && operand.neg, self.folds && operand.abs);
        let number = match number {
            Number::Float(value) => {
                let value = if abs { value.abs() } else { value };
                Number::Float(if neg { -value } else { value })
            }
            Number::Integer(_) if (neg || abs) && self.constant.bits() == 64 => return Err(ConstantFault::CannotFold),
            integer => integer,
        };
        if operand.storage != Storage::Shortest && !self.accepts.has(Accepts::LITERAL) {
            return Err(ConstantFault::ForcedLiteral);
        } else if self.constant.bits() == 64 {
            return match self.store_wide(number, operand.storage)? {
                Stored::Literal(_) if (operand.neg || operand.abs) && matches!(number, Number::Integer(_)) => {
                    Err(ConstantFault::CannotFold)
                }
                stored => Ok(stored),
            };
        }
        let bits = match number {
            Number::Float(value) => self.constant.narrow_float(value)?,
            // A literal that is always there keeps a 16-bit integer's sign in its upper half.
            Number::Integer(value) if self.accepts == Accepts::LITERAL && self.constant == Constant::F16 => {
                Constant::Int16.narrow_integer(value)?
            }
            Number::Integer(value) => {
                let sign = 1 << (self.constant.bits() - 1);
                self.constant.narrow_integer(value)? & !(u32::from(abs) * sign) ^ (u32::from(neg) * sign)
            }
        };
        match self.inline(bits.into(), operand.storage) {
            // Before GFX8, LLVM takes an inline half only where a literal could stand too.
            Some(inline) if !self.has_inverse_two_pi && self.constant == Constant::F16 => {
                self.literal(0).map(|_| inline)
            }
            Some(inline) => Ok(inline),
            None if matches!(self.constant, Constant::Int16 | Constant::PackedInt16 | Constant::WordF16)
                && matches!(number, Number::Float(_)) =>
            {
                Err(ConstantFault::FloatForInteger)
            }
            None => self.literal(bits),
        }
    }

    #[inline]
    fn inline(&self, bits: u64, storage: Storage) -> Option<Stored> {
        let allowed = storage == Storage::Shortest && self.accepts.has(Accepts::INLINE);
        allowed.then(|| self.constant.inline_code(bits, self.has_inverse_two_pi)).flatten().map(Stored::Inline)
    }

    #[inline]
    fn literal(&self, bits: u32) -> Result<Stored, ConstantFault> {
        if self.accepts.has(Accepts::LITERAL) { Ok(Stored::Literal(bits)) } else { Err(ConstantFault::NeedsLiteral) }
    }

    #[inline(never)]
    fn store_wide(&self, number: Number, storage: Storage) -> Result<Stored, ConstantFault> {
        let (bits, is_float) = match number {
            Number::Integer(value) => (value as u64, false),
            Number::Float(value) => (value.to_bits(), true),
        };
        if let Some(inline) = self.inline(bits, storage) {
            return Ok(inline);
        }
        self.literal(0)?;
        let is_double = self.constant == Constant::F64;
        if is_float && !is_double {
            return Err(ConstantFault::FloatForInteger);
        }
        let takes_long = self.accepts.has(Accepts::LITERAL64);
        match storage {
            Storage::Shortest => {}
            Storage::Literal if self.is_long => {}
            Storage::Literal64 if is_double && !self.has_literal64 => return Err(ConstantFault::NoLiteral64),
            _ if !self.has_literal64 => {}
            _ if !takes_long && !self.is_long => return Err(ConstantFault::NoLiteral64),
            Storage::Literal if is_float || bits >> 32 != 0 => return Err(ConstantFault::MisplacedLiteral),
            Storage::Literal | Storage::Literal64 => return Ok(Stored::Literal64(bits)),
        }
        if is_double {
            self.store_double(bits, is_float, storage)
        } else if takes_long && bits > i32::MAX as u64 {
            Ok(Stored::Literal64(bits))
        } else {
            self.constant.late_literal(bits as i64).map(Stored::Literal)
        }
    }

    fn store_double(&self, bits: u64, is_float: bool, storage: Storage) -> Result<Stored, ConstantFault> {
        let bits = match Constant::Int32.narrow_integer(bits as i64) {
            Ok(high) if !is_float => u64::from(high) << 32,
            Err(fault) if !is_float && !self.has_literal64 => return Err(fault),
            _ => bits,
        };
        match self.inline(bits, storage) {
            Some(inline) => Ok(inline),
            None if self.is_long => Ok(Stored::Literal64(bits)),
            None if bits as u32 == 0 => Ok(Stored::Literal((bits >> 32) as u32)),
            None if self.accepts.has(Accepts::LITERAL64) => Ok(Stored::Literal64(bits)),
            None => Err(ConstantFault::Inexact),
        }
    }
}

/// The code of an integer that needs no literal.
#[inline(always)]
pub fn inline_integer(value: i64) -> Option<u16> {
    (-16..=64).contains(&value).then(|| if value < 0 { 192 - value } else { 128 + value } as u16)
}

/// The number that an inline code stands for.
#[inline]
pub fn inline_number(code: u16) -> Number {
    match code {
        ..=192 => Number::Integer(i64::from(code) - 128),
        193..FIRST_FLOAT_CODE => Number::Integer(192 - i64::from(code)),
        _ => Number::Float(FLOATS[usize::from(code - FIRST_FLOAT_CODE).min(8)]),
    }
}

/// Whether an inline constant is written as the small number that it is.
pub fn is_plain(constant: Constant, number: Number, code: u16) -> bool {
    code == 128 || (inline_number(code) == number && (code != INVERSE_TWO_PI_CODE || constant == Constant::F64))
}

/// How constants of one operand are printed.
pub struct Spelling {
    pub constant: Constant,
    /// Whether the operand is always a literal.
    pub mandatory: bool,
    /// Whether to depart from LLVM where its text would assemble to other bits, or be refused.
    pub exact: bool,
}

impl Spelling {
    #[inline]
    pub fn print_inline(&self, code: u16, text: &mut Text) {
        let index = usize::from(code.saturating_sub(FIRST_FLOAT_CODE)).min(8);
        match inline_number(code) {
            Number::Integer(value) => text.push_decimal(value),
            _ if self.constant == Constant::Int16 && !self.exact => text.push_hex(F16_FLOATS[index].into()),
            _ if self.constant == Constant::RepeatedF16 && self.exact => {
                text.push_hex(self.constant.float_patterns()[index])
            }
            _ if self.constant.bits() == 64 && code == INVERSE_TWO_PI_CODE => text.push_str("0.15915494309189532"),
            _ => text.push_str(FLOAT_TEXTS[index]),
        }
    }

    pub fn print_literal(&self, word: u32, text: &mut Text) {
        let bits = if self.constant == Constant::F64 { u64::from(word) << 32 } else { word.into() };
        let is_negative = (word as i32) < 0;
        match (self.constant, self.constant.inline_code(bits, true)) {
            (Constant::Word, Some(code)) if !self.exact => self.print_inline(code, text),
            _ if self.mandatory => text.push_hex(word.into()),
            (Constant::F64, Some(code)) if !self.exact => self.print_inline(code, text),
            (Constant::Int16 | Constant::Signed64, _) if self.exact && is_negative => {
                let forced = word as i32 >= -16;
                text.push_str(if forced { "lit(" } else { "" });
                text.push_decimal((word as i32).into());
                text.push_str(if forced { ")" } else { "" });
            }
            (_, Some(_)) => wrapped("lit(", word.into(), text),
            (Constant::F64, None) if self.exact && word <= 64 => wrapped("lit(", word.into(), text),
            (constant, None) if constant.bits() == 16 && !self.exact => text.push_hex((word as u16).into()),
            (_, None) => text.push_hex(word.into()),
        }
    }

    pub fn print_literal64(&self, bits: u64, text: &mut Text) {
        if self.exact || bits >> 32 == 0 {
            wrapped("lit64(", bits, text);
        } else {
            text.push_hex(if self.constant == Constant::F64 && bits as u32 == 0 { bits >> 32 } else { bits });
        }
    }
}

fn wrapped(opening: &str, bits: u64, text: &mut Text) {
    text.push_str(opening);
    text.push_hex(bits);
    text.push(b')');
}
