//! From bytes to an instruction, which is finding its form and its length.

use crate::bits::{MAX_WORDS, Quad, Words};
use crate::register::RegisterFile;
use crate::tables::{Form, Framing, OUTLINES, UNREAD_LITERALS, list, pair};
use crate::{Instruction, Isa};

/// As many bytes as the longest instruction has.
type Block = [u8; 4 * MAX_WORDS];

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
        let padding;
        let block = match bytes.first_chunk() {
            Some(block) => block,
            None => {
                padding = padded(bytes);
                &padding
            }
        };
        let first = u32::from_le_bytes(block.as_chunks().0[0]);
        let [nodes, window] = pair(self.variant.roots[usize::from(LOOSE)] + 2 * (first >> 23));
        let [likeliest, rest] = pair(nodes + (first.rotate_right(window) & window >> 8));
        // The node repeats its form's length, so that the next instruction need not wait for the layout to load.
        let (form, length) = match self.matches::<LOOSE>(Form(likeliest), rest as u8, block, bytes.len()) {
            Some(length) => (Form(likeliest), length),
            None => self.find_among::<LOOSE>(rest >> 8, block, bytes.len())?,
        };
        Some(Instruction { words: words_of(block), form, length })
    }

    #[inline(never)]
    fn find_among<const LOOSE: bool>(&self, forms: u32, block: &Block, size: usize) -> Option<(Form, u8)> {
        let mut forms = list(forms).iter().map(|&word| Form(u32::from_le_bytes(word)));
        forms.find_map(|form| Some((form, self.matches::<LOOSE>(form, form.layout().framing.words, block, size)?)))
    }

    /// The length in words, if the first `size` bytes of the block are this form. Without a literal, it has `words`.
    #[inline(always)]
    fn matches<const LOOSE: bool>(&self, form: Form, words: u8, block: &Block, size: usize) -> Option<u8> {
        let layout = form.checked_layout()?;
        let mask = if LOOSE { layout.loose_mask } else { layout.mask };
        if !((words_of(block).low() ^ form.value()) & mask).is_zero() {
            return None;
        }
        self.length(words, &layout.framing, block).filter(|&length| 4 * usize::from(length) <= size)
    }

    /// The length in words, unless an operand's code is reserved or calls for a literal that cannot follow.
    #[inline(always)]
    fn length(&self, words: u8, framing: &Framing, block: &Block) -> Option<u8> {
        match self.demands(framing, block).fold(framing.literal_words, |all, demand| all | demand) {
            0 => Some(words),
            literal => self.length_with(literal, framing, block),
        }
    }

    #[inline(never)]
    fn length_with(&self, literal: u8, framing: &Framing, block: &Block) -> Option<u8> {
        match (literal, framing.takes_literal) {
            (1 | 2, true) => Some(framing.words + literal),
            // Where sources ask for both widths, LLVM takes the first.
            (3, true) => self.demands(framing, block).find(|&demand| demand != 0).map(|first| framing.words + first),
            (1, false) => self.has(UNREAD_LITERALS).then_some(framing.words),
            _ => None,
        }
    }

    /// What each source's code calls for.
    #[inline(always)]
    fn demands(&self, framing: &Framing, block: &Block) -> impl Iterator<Item = u8> {
        framing.codes.iter().map(|code| {
            let start = usize::from(code.byte % 16);
            let bits = u32::from(u16::from_le_bytes([block[start], block[start + 1]])) >> (code.shift % 32);
            self.variant.registers.demands[(bits & u32::from(code.mask)) as usize % 512]
        })
    }

    #[cold]
    fn undecodable(&self, bytes: &[u8]) -> Undecodable {
        let block = padded(bytes);
        let words = words_of(&block);
        let mut outlines = self.variant.outlines.of(&OUTLINES).iter();
        let Some(outline) = outlines.find(|outline| words.low() & outline.mask == outline.value) else {
            return Undecodable { size: 4, opcode: None };
        };
        let demands = self.demands(&outline.framing, &block);
        let literal = demands.filter(|&demand| demand != RegisterFile::INVALID && outline.framing.takes_literal).max();
        let size = 4 * usize::from(outline.framing.words + literal.unwrap_or(0));
        Undecodable { size, opcode: Some((outline.name.text(), words.field(outline.opcode))) }
    }
}

#[inline(always)]
fn words_of(block: &Block) -> Words {
    Words::new(Quad::from_bytes(&block.as_chunks().0[0]), u32::from_le_bytes(block.as_chunks().0[4]))
}

#[cold]
fn padded(bytes: &[u8]) -> Block {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
