//! The text of common operands, printed once for each variant so that printing one again is a copy.

use std::fmt;
use std::sync::OnceLock;

use crate::constant::inline_number;
use crate::register::{Meaning, OFF_CODE, VECTOR_CODES};
use crate::tables::VARIANTS;
use crate::{Half, Isa, Number, Register, Text};

/// The columns before this are for one to four registers; this one is for a register's low half.
pub const HALF_COLUMN: u8 = 4;
const CODES: usize = OFF_CODE as usize + 1;

/// A comma, a space and an operand, with their length in the last byte. Where that is 0, there is no text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Prepared([u8; 16]);

impl Prepared {
    #[inline(always)]
    pub fn push_to(&self, text: &mut Text, with_comma: bool) {
        let block = u128::from_le_bytes(self.0) >> (8 * u8::from(!with_comma));
        text.push_block(&block.to_le_bytes(), usize::from(self.0[15]) - usize::from(!with_comma));
    }
}

/// By column, then by code.
#[derive(Eq)]
pub struct OperandTexts(Vec<Prepared>);

impl OperandTexts {
    pub fn of(isa: &Isa) -> &'static OperandTexts {
        static TEXTS: [OnceLock<OperandTexts>; VARIANTS.len()] = [const { OnceLock::new() }; VARIANTS.len()];
        TEXTS[isa.variant.bit.trailing_zeros() as usize].get_or_init(|| {
            let mut text = Text::new();
            let places = (0..=HALF_COLUMN).flat_map(|column| (0..=OFF_CODE).map(move |code| (column, code)));
            OperandTexts(places.map(|(column, code)| prepare(isa, column, code, &mut text)).collect())
        })
    }

    #[inline(always)]
    pub fn get(&self, column: u8, code: u16) -> Option<&Prepared> {
        self.0.get(usize::from(column) * CODES + usize::from(code)).filter(|prepared| prepared.0[15] != 0)
    }
}

fn prepare(isa: &Isa, column: u8, code: u16, text: &mut Text) -> Prepared {
    let file = isa.variant.registers;
    let half = (column == HALF_COLUMN && code >= VECTOR_CODES).then_some(Half::Low);
    text.clear();
    text.push_block(b", ", 2);
    match (file.register_at(code, column % HALF_COLUMN + 1), inline_number(code)) {
        (Some(register), _) => Register { half, ..register }.print(text),
        _ if code == OFF_CODE => text.push_str("off"),
        // A float's text depends on the operand's type.
        (_, Number::Integer(value)) if file.meanings[usize::from(code)] == Meaning::Inline => text.push_decimal(value),
        _ => text.clear(),
    }
    let mut block = [0; 16];
    if let Some(room) = block[..15].get_mut(..text.len()) {
        room.copy_from_slice(text.as_bytes());
        block[15] = text.len() as u8;
    }
    Prepared(block)
}

impl PartialEq for OperandTexts {
    fn eq(&self, other: &OperandTexts) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for OperandTexts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OperandTexts").finish_non_exhaustive()
    }
}
