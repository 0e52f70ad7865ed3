//! What a kernel needs of the hardware.

use crate::{Argument, WaveSize};

/// A kernel and its resources. Register counts are those of the metadata, or without it those of the descriptor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The name of its symbol, not demangled.
    pub name: String,
    /// Lanes in each wave.
    pub wave_size: WaveSize,
    /// Vector registers, with the AGPRs on processors where both banks share a file.
    pub vgprs: u32,
    /// Accumulation registers.
    pub agprs: u32,
    /// Scalar registers, with the special ones. From GFX10 on, only metadata has this.
    pub sgprs: Option<u32>,
    /// Static LDS for each work-group.
    pub lds_bytes: u32,
    /// Scratch memory for each work-item.
    pub scratch_bytes: u32,
    /// The size of its argument segment.
    pub kernarg_bytes: u32,
    /// The size that it requires, or else the most that it allows. Only metadata has this.
    pub work_group_size: Option<u32>,
    /// How many of its waves fit on one SIMD, for the largest work-group and no dynamic LDS.
    pub waves_per_simd: u32,
    /// Empty without metadata.
    pub arguments: Vec<Argument>,
}

impl Kernel {
    pub(crate) fn new(kernel: wavesmith_disasm::Kernel<'_>) -> Kernel {
        Kernel {
            name: String::from_utf8_lossy(kernel.name).into_owned(),
            wave_size: kernel.wave_size,
            vgprs: kernel.vgprs,
            agprs: kernel.agprs,
            sgprs: kernel.sgprs,
            lds_bytes: kernel.lds_bytes,
            scratch_bytes: kernel.scratch_bytes,
            kernarg_bytes: kernel.kernarg_bytes,
            work_group_size: kernel.work_group_size,
            waves_per_simd: kernel.occupancy.waves_per_simd,
            arguments: kernel.arguments,
        }
    }
}
