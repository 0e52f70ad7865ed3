//! The operators with GNU's precedence, and the relocation specifiers.

use wavesmith_isa::{Cursor, Error};
use wavesmith_object::abi;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Complement,
    Not,
}

impl Unary {
    #[inline]
    pub fn apply(self, value: i64) -> i64 {
        match self {
            Unary::Negate => value.wrapping_neg(),
            Unary::Complement => !value,
            Unary::Not => i64::from(value == 0),
        }
    }
}

/// The high digit of each number is the precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Either = 0x10,
    Both = 0x20,
    Equal = 0x30,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add = 0x40,
    Subtract,
    Or = 0x50,
    OrNot,
    Xor,
    And,
    Multiply = 0x60,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

/// The operator that each byte is if it stands alone. A lone `=` is none, but starts one.
static BY_FIRST_BYTE: [Option<Binary>; 256] = {
    use Binary::*;
    let (bytes, operators) =
        (b"<>+-|!^&*/%=", [Less, Greater, Add, Subtract, Or, OrNot, Xor, And, Multiply, Divide, Remainder, Equal]);
    let (mut table, mut index) = ([None; 256], 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = Some(operators[index]);
        index += 1;
    }
    table
};

impl Binary {
    /// Takes the operator that starts with `byte`, which is at the cursor.
    #[inline(always)]
    pub fn take(cursor: &mut Cursor<'_>, byte: u8) -> Option<Binary> {
        use Binary::*;
        let first = BY_FIRST_BYTE[usize::from(byte)]?;
        if (b'*'..=b'-').contains(&byte) {
            cursor.advance(1);
            return Some(first);
        }
        let (operator, length) = match (first, cursor.peek_at(1)) {
            (Or, b'|') => (Either, 2),
            (And, b'&') => (Both, 2),
            (Equal, b'=') => (Equal, 2),
            (OrNot, b'=') | (Less, b'>') => (Unequal, 2),
            (Less, b'=') => (LessOrEqual, 2),
            (Greater, b'=') => (GreaterOrEqual, 2),
            (Less, b'<') => (ShiftLeft, 2),
            (Greater, b'>') => (ShiftRight, 2),
            (Divide, b'/' | b'*') | (Equal, _) => return None,
            _ => (first, 1),
        };
        cursor.advance(length);
        Some(operator)
    }

    /// How many precedences there are.
    pub const LEVELS: usize = 6;

    /// Higher ones bind more tightly.
    #[inline(always)]
    pub fn precedence(self) -> u8 {
        self as u8 >> 4
    }

    /// `None` where [`Binary::fault`] says why there is no result.
    #[inline(always)]
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        let truth = |holds: bool| -i64::from(holds);
        let count = || u32::try_from(right).ok();
        Some(match self {
            Binary::Either => i64::from(left != 0 || right != 0),
            Binary::Both => i64::from(left != 0 && right != 0),
            Binary::Equal => truth(left == right),
            Binary::Unequal => truth(left != right),
            Binary::Less => truth(left < right),
            Binary::LessOrEqual => truth(left <= right),
            Binary::Greater => truth(left > right),
            Binary::GreaterOrEqual => truth(left >= right),
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => left.wrapping_sub(right),
            Binary::Or => left | right,
            Binary::OrNot => left | !right,
            Binary::Xor => left ^ right,
            Binary::And => left & right,
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Divide => left.checked_div(right)?,
            Binary::Remainder => (right != 0).then(|| left.wrapping_rem(right))?,
            Binary::ShiftLeft => left.checked_shl(count()?)?,
            Binary::ShiftRight => (left as u64).checked_shr(count()?)? as i64,
        })
    }

    pub fn fault(self, right: i64) -> Error {
        match self {
            Binary::ShiftLeft | Binary::ShiftRight => {
                Error::new(0..0, format!("a shift count must be from 0 to 63, and this one is {right}"))
                    .strict("shift-count")
                    .help("values have 64 bits; write 0 if every bit should be shifted out")
            }
            _ if right == 0 => Error::new(0..0, "this divides by zero"),
            _ => Error::new(0..0, "this division overflows 64 bits"),
        }
    }
}

/// What follows a symbol after `@`: the relocation type that it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Specifier(u8);

const SPECIFIERS: [(&str, u32); 9] = [
    ("abs32@lo", abi::R_AMDGPU_ABS32_LO),
    ("abs32@hi", abi::R_AMDGPU_ABS32_HI),
    ("abs64", abi::R_AMDGPU_ABS64),
    ("rel32@lo", abi::R_AMDGPU_REL32_LO),
    ("rel32@hi", abi::R_AMDGPU_REL32_HI),
    ("rel64", abi::R_AMDGPU_REL64),
    ("gotpcrel", abi::R_AMDGPU_GOTPCREL),
    ("gotpcrel32@lo", abi::R_AMDGPU_GOTPCREL32_LO),
    ("gotpcrel32@hi", abi::R_AMDGPU_GOTPCREL32_HI),
];

impl Specifier {
    pub const REL64: Specifier = Specifier(abi::R_AMDGPU_REL64 as u8);

    pub fn named(name: &[u8]) -> Option<Specifier> {
        let (_, kind) = SPECIFIERS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()))?;
        Some(Specifier(*kind as u8))
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        SPECIFIERS.iter().map(|(name, _)| *name)
    }

    /// An `R_AMDGPU_*` value.
    pub fn relocation(self) -> u32 {
        self.0.into()
    }

    /// The part of a constant that it selects. `None` for those that need an address.
    pub fn select(self, constant: i64) -> Option<i64> {
        match self.relocation() {
            abi::R_AMDGPU_ABS32_LO => Some(constant & 0xffff_ffff),
            abi::R_AMDGPU_ABS32_HI => Some((constant as u64 >> 32) as i64),
            abi::R_AMDGPU_ABS64 => Some(constant),
            _ => None,
        }
    }
}
