//! Instructions, and decoding a run of them.

use std::fmt;
use std::iter::FusedIterator;

use wavesmith_isa::{Isa, Printer, Text};

use crate::{DecodedOperand, Family, Flow};

/// A decoded or built instruction. It is a small value that borrows nothing, and it displays as LLVM prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    isa: Isa,
    encoding: wavesmith_isa::Instruction,
    address: u64,
    vgpr_msb: u8,
}

impl Instruction {
    pub(crate) fn built(isa: Isa, encoding: wavesmith_isa::Instruction) -> Instruction {
        Instruction { isa, encoding, address: 0, vgpr_msb: 0 }
    }

    /// Where it was decoded; 0 if it was built.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.encoding.size()
    }

    /// The words, with the literal if there is one.
    #[inline]
    pub fn words(&self) -> &[u32] {
        self.encoding.words()
    }

    /// Appends its bytes.
    #[inline]
    pub fn append_to(&self, code: &mut Vec<u8>) {
        self.encoding.append_to(code);
    }

    /// The mnemonic without a suffix such as `_e64`. Of a dual instruction, it is the first.
    pub fn name(&self) -> &'static str {
        self.encoding.name()
    }

    /// The name of its format in AMD's guides, such as `VOP3` or `VOP2_DPP16`.
    pub fn format(&self) -> &'static str {
        self.encoding.format()
    }

    /// Its kind, which is the same across generations and formats.
    #[inline]
    pub fn family(&self) -> Family {
        self.encoding.family()
    }

    /// Where execution goes after it.
    #[inline]
    pub fn flow(&self) -> Flow {
        self.encoding.flow()
    }

    /// The address that a branch or a direct call goes to.
    #[inline]
    pub fn branch_target(&self) -> Option<u64> {
        self.encoding.branch_distance().map(|distance| self.address.wrapping_add_signed(distance))
    }

    /// The operands in written order, then the implicit ones, such as `exec` and `scc`. On gfx1250, register numbers
    /// include what an earlier `s_set_vgpr_msb` adds.
    pub fn operands(&self) -> impl Iterator<Item = DecodedOperand> + use<> {
        self.isa.operands(&self.encoding, self.vgpr_msb)
    }

    /// Each modifier that it can have, such as `offset` or `clamp`, with the value of its field.
    pub fn modifiers(&self) -> impl Iterator<Item = (&'static str, i64)> {
        self.encoding.modifiers()
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Text::new();
        Printer::with_vgpr_msb(self.isa, self.vgpr_msb).print(&self.encoding, &mut text);
        f.pad(&String::from_utf8_lossy(text.as_bytes()))
    }
}

/// Bytes that are no instruction of the target: the opcode is unknown, an operand is invalid, or the code ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undecodable {
    /// The address of the first byte.
    pub address: u64,
    /// How many bytes decoding skips: as many as an instruction of their format takes.
    pub size: usize,
}

impl fmt::Display for Undecodable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} bytes at {:#x} are no instruction", self.size, self.address)
    }
}

impl std::error::Error for Undecodable {}

/// The instructions of some code, in order. It goes on after [`Undecodable`] bytes, and allocates nothing.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    isa: Isa,
    decoder: wavesmith_disasm::Instructions<'a>,
}

impl<'a> Instructions<'a> {
    pub(crate) fn new(isa: Isa, code: &'a [u8], address: u64) -> Instructions<'a> {
        Instructions { isa, decoder: wavesmith_disasm::Instructions::new(isa, code, address) }
    }
}

impl Iterator for Instructions<'_> {
    type Item = Result<Instruction, Undecodable>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let wavesmith_disasm::Decoded { address, bytes, instruction, vgpr_msb } = self.decoder.next()?;
        let instruction = instruction.map(|encoding| Instruction { isa: self.isa, encoding, address, vgpr_msb });
        Some(instruction.ok_or(Undecodable { address, size: bytes.len() }))
    }
}

impl FusedIterator for Instructions<'_> {}
