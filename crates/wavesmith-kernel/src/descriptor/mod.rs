//! The kernel descriptor: the 64 bytes from which hardware launches a kernel.
//!
//! [`Directives::encode`] makes one from the values of an `.amdhsa_kernel` block, and [`Descriptor::directives`]
//! finds a block that gives it back.

mod decode;
mod encode;
mod fields;
mod listing;

use std::fmt;

use wavesmith_target::{Generation, Processor, WaveSize};

pub use fields::Field;

use crate::bits::{Bits, bits};
use crate::{RawBits, Resources};

const ENTRY: Bits = bits(Descriptor::ENTRY_OFFSET as u16, 0, 64);
/// The unit of the SGPR count in a descriptor.
const SGPR_ENCODING_GRANULE: u64 = 8;
/// The unit of the offset of the first AGPR.
const ACCUM_GRANULE: u64 = 4;

/// A kernel descriptor, with the processor that gives its bits their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    pub processor: &'static Processor,
    pub bytes: [u8; Descriptor::SIZE],
}

/// The registers that hardware gives to each wave of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// With the AGPRs, where the two banks share a file.
    pub vgprs: u32,
    /// Where AGPRs start among those, if the two banks share a file.
    pub accum_offset: Option<u32>,
    /// With the special ones; `None` where every wave gets them all.
    pub sgprs: Option<u32>,
}

/// The contents of an `.amdhsa_kernel` block. It displays as the block's lines, each indented by a tab.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directives {
    values: [Option<i64>; Field::ALL.len()],
    /// What LLVM's directives cannot say.
    pub raw: Vec<RawBits>,
}

impl Descriptor {
    pub const SIZE: usize = 64;
    /// Where the 64-bit distance from the descriptor to the kernel's first instruction lies.
    pub const ENTRY_OFFSET: usize = 16;
    pub const ALIGNMENT: u64 = 64;
    pub const ENTRY_ALIGNMENT: u64 = 256;

    /// The bits of a field as they are stored; 0 where the processor has no such field.
    pub fn get(&self, field: Field) -> u64 {
        let bits = field.bits(self.processor).filter(|_| field.exists_on(self.processor));
        bits.map_or(0, |bits| bits.get(&self.bytes))
    }

    /// The distance in bytes from the descriptor to the kernel's first instruction, once it is linked.
    pub fn entry_offset(&self) -> i64 {
        ENTRY.get(&self.bytes) as i64
    }

    pub fn wave_size(&self) -> WaveSize {
        if self.get(Field::Wave32) == 1 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    pub fn resources(&self) -> Resources {
        Resources::new(self.processor, self.wave_size())
    }

    /// The VGPRs that the descriptor asks for. Hardware may round them up further.
    pub fn requested_vgprs(&self) -> u32 {
        (self.get(Field::NextFreeVgpr) as u32 + 1) * self.resources().vgpr_encoding_granule
    }

    pub fn allocation(&self) -> Allocation {
        let resources = self.resources();
        // The processors behind a generic target round differently, so only what was asked for is certain.
        let vgpr_granule = if self.processor.is_generic() { 1 } else { resources.vgpr_granule };
        let count = |field, granule: u64| ((self.get(field) + 1) * granule) as u32;
        let sgprs = count(Field::NextFreeSgpr, SGPR_ENCODING_GRANULE);
        Allocation {
            vgprs: self.requested_vgprs().next_multiple_of(vgpr_granule).min(resources.vgprs_per_wave),
            accum_offset: Field::AccumOffset
                .exists_on(self.processor)
                .then(|| count(Field::AccumOffset, ACCUM_GRANULE)),
            sgprs: match self.processor.generation() {
                Generation::Gfx6 | Generation::Gfx7 => Some(sgprs),
                Generation::Gfx8 | Generation::Gfx9 => Some(sgprs.next_multiple_of(16)),
                _ => None,
            },
        }
    }
}

impl Directives {
    /// The value of a directive, if the block has it.
    pub fn get(&self, field: Field) -> Option<i64> {
        self.values[field as usize]
    }

    pub fn set(&mut self, field: Field, value: i64) {
        self.values[field as usize] = Some(value);
    }

    /// The directives that the block has, with their values.
    pub fn iter(&self) -> impl Iterator<Item = (Field, i64)> {
        Field::ALL.iter().filter_map(|&field| Some((field, self.get(field)?)))
    }
}

impl Default for Directives {
    fn default() -> Directives {
        Directives { values: [None; _], raw: Vec::new() }
    }
}

impl fmt::Display for Directives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(field, value)| writeln!(f, "\t{} {value}", field.directive()))?;
        self.raw.iter().try_for_each(|raw| writeln!(f, "\t{raw}"))
    }
}
