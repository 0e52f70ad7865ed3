//! From bytes to an instruction, which is finding its form and its length.

use crate::bits::{MAX_WORDS, Words};
use crate::register::RegisterFile;
use crate::tables::{Form, Framing, OUTLINES, UNREAD_LITERALS, index, list};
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
    /// The instruction at the start of `bytes`. As in LLVM, most fields that it does not use must be idle.
    #[inline(always)]
    pub fn decode(&self, bytes: &[u8]) -> Result<Instruction, Undecodable> {
        self.find::<false>(bytes).ok_or_else(|| self.undecodable(bytes))
    }

    /// Like [`Isa::decode`], whatever is in the unused fields. AMD's own assembler fills them differently.
    #[inline(always)]
    pub fn decode_loosely(&self, bytes: &[u8]) -> Result<Instruction, Undecodable> {
        if let Some(instruction) = self.find::<false>(bytes) {
            return Ok(instruction);
        }
        std::hint::cold_path();
        self.find::<true>(bytes).ok_or_else(|| self.undecodable(bytes))
    }

    #[inline(always)]
    fn find<const LOOSE: bool>(&self, bytes: &[u8]) -> Option<Instruction> {
        let (low, fifth) = first_words(bytes);
        let (first, words) = (low as u32, Words::new(low, fifth));
        let root = index(self.variant.roots[usize::from(LOOSE)] + (first >> 23));
        let (nodes, width, shift) = (root >> 9, root >> 5 & 15, root & 31);
        let node = nodes + 2 * (first >> shift & ((1 << width) - 1));
        let mut form = Form(index(node));
        let mut others = None;
        loop {
            if let Some(layout) = form.checked_layout()
                && (low ^ form.value()) & if LOOSE { layout.loose_mask } else { layout.mask } == 0
                && let Some(length) = self.length(&layout.framing, &words)
                && 4 * usize::from(length) <= bytes.len()
            {
                return Some(Instruction { words, form, length });
            }
            form = Form(u32::from_le_bytes(*others.get_or_insert_with(|| list(index(node + 1)).iter()).next()?));
        }
    }

    /// The length in words, unless an operand's code is reserved or calls for a literal that cannot follow.
    #[inline(always)]
    fn length(&self, framing: &Framing, words: &Words) -> Option<u8> {
        let demands = framing.codes.iter().map(|&bits| self.variant.registers.demands[words.bits(bits) as usize % 512]);
        let literal = demands.clone().fold(framing.literal_words, |all, demand| all | demand);
        let longest = if framing.takes_literal { 2 } else { 0 };
        if literal <= longest {
            Some(framing.words + literal)
        } else if literal == 3 && framing.takes_literal {
            // Where sources ask for both widths, LLVM takes the first.
            demands.clone().find(|&demand| demand != 0).map(|first| framing.words + first)
        } else {
            (literal == 1 && self.has(UNREAD_LITERALS)).then_some(framing.words)
        }
    }

    #[cold]
    fn undecodable(&self, bytes: &[u8]) -> Undecodable {
        let (low, fifth) = first_words(bytes);
        let words = Words::new(low, fifth);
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

#[inline]
fn first_words(bytes: &[u8]) -> (u128, u32) {
    let split = |block: &[u8; 4 * MAX_WORDS]| {
        let fifth = u32::from_le_bytes(std::array::from_fn(|byte| block[16 + byte]));
        (u128::from_le_bytes(std::array::from_fn(|byte| block[byte])), fifth)
    };
    bytes.first_chunk().map_or_else(|| split(&padded(bytes)), split)
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 4 * MAX_WORDS] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
