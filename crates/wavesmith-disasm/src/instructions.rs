//! Decoding a run of code.

use wavesmith_isa::{DecodedOperand, Instruction, Isa};

/// An instruction at its address, or bytes that are no instruction of the target.
#[derive(Clone, Copy, Debug)]
pub struct Decoded<'a> {
    /// The address of the first byte.
    pub address: u64,
    /// For an unknown opcode, as many bytes as an instruction of its format takes.
    pub bytes: &'a [u8],
    /// `None` if the opcode is unknown, the operands are invalid, or the code ends too soon.
    pub instruction: Option<Instruction>,
    /// The high register bits that an earlier `s_set_vgpr_msb` applies to it.
    pub vgpr_msb: u8,
}

impl Decoded<'_> {
    /// The address after the last byte.
    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.bytes.len() as u64)
    }

    /// Where a branch or a direct call goes.
    pub fn branch_target(&self) -> Option<u64> {
        self.instruction?.branch_distance().map(|distance| self.address.wrapping_add_signed(distance))
    }

    /// The operands in written order, then the implicit ones.
    pub fn operands(&self, isa: &Isa) -> impl Iterator<Item = DecodedOperand> {
        self.instruction.iter().flat_map(|instruction| isa.operands(instruction, self.vgpr_msb))
    }
}

/// The instructions of some code, in order. Every byte belongs to exactly one item. As in hardware, what the unused
/// fields hold makes no difference.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    isa: Isa,
    rest: &'a [u8],
    address: u64,
    vgpr_msb: u8,
}

impl<'a> Instructions<'a> {
    /// Decodes `code`, whose first byte is at `address`.
    pub fn new(isa: Isa, code: &'a [u8], address: u64) -> Instructions<'a> {
        Instructions { isa, rest: code, address, vgpr_msb: 0 }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Decoded<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Decoded<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let (instruction, size) = match self.isa.decode_loosely(self.rest) {
            Ok(instruction) => (Some(instruction), instruction.size()),
            Err(undecodable) => (None, undecodable.size.min(self.rest.len())),
        };
        let (bytes, rest) = self.rest.split_at(size);
        let decoded = Decoded { address: self.address, bytes, instruction, vgpr_msb: self.vgpr_msb };
        if let Some(instruction) = &instruction {
            self.vgpr_msb = self.isa.vgpr_msb_after(instruction, self.vgpr_msb);
        }
        (self.rest, self.address) = (rest, decoded.end());
        Some(decoded)
    }
}
