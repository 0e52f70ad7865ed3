//! From bytes to an instruction, which is finding its form and its length.

use crate::bits::{MAX_WORDS, Words};
use crate::register::RegisterFile;
use crate::tables::{Form, Framing, OUTLINES, index, list};
use crate::{Instruction, Isa};

/// Bytes that start no instruction of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undecodable {
    /// How many bytes an instruction of this format takes, with its literal; 4 if the format is unknown too.
    /// It exceeds the input where that is cut short.
    pub size: usize,
    /// The format's name and the opcode, if the format is known.
    pub opcode: Option<(&'static str, u32)>,
}

impl Isa {
    /// The instruction at the start of `bytes`.
    #[inline]
    pub fn decode(&self, bytes: &[u8]) -> Result<Instruction, Undecodable> {
        let block = bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes));
        let word = |index: usize| u32::from_le_bytes(std::array::from_fn(|byte| block[4 * index + byte]));
        let low = u128::from_le_bytes(std::array::from_fn(|byte| block[byte]));
        let words = Words::new(low, word(4));
        let root = index(self.variant.roots + (word(0) >> 23));
        let (lists, width, shift) = (root >> 9, root >> 5 & 15, root & 31);
        for form in list(index(lists + (word(0) >> shift & ((1 << width) - 1)))).map(Form) {
            let layout = form.layout();
            if low & layout.mask == form.value()
                && let Some(length) = self.length(&layout.framing, &words)
                && 4 * usize::from(length) <= bytes.len()
            {
                return Ok(Instruction { words, form, length });
            }
        }
        Err(self.undecodable(&words))
    }

    /// The length in words, unless an operand's code is reserved or calls for a literal that cannot follow.
    #[inline]
    fn length(&self, framing: &Framing, words: &Words) -> Option<u8> {
        let demands = framing.codes.iter().map(|&bits| self.variant.registers.demands[words.bits(bits) as usize % 512]);
        let literal = demands.fold(framing.literal_words, |all, demand| all | demand);
        let longest = if framing.takes_literal { 2 } else { 0 };
        (literal <= longest).then_some(framing.words + literal)
    }

    #[cold]
    fn undecodable(&self, words: &Words) -> Undecodable {
        let mut outlines = self.variant.outlines.of(&OUTLINES).iter();
        let Some(outline) = outlines.find(|outline| words.low() & outline.mask == outline.value) else {
            return Undecodable { size: 4, opcode: None };
        };
        let demands =
            outline.framing.codes.iter().map(|&bits| self.variant.registers.demands[words.bits(bits) as usize % 512]);
        let literal = demands.filter(|&demand| demand != RegisterFile::INVALID && outline.framing.takes_literal).max();
        let size = 4 * usize::from(outline.framing.words + literal.unwrap_or(0));
        Undecodable { size, opcode: Some((outline.name.text(), words.field(outline.opcode))) }
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 4 * MAX_WORDS] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
