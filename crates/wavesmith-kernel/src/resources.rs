//! What each processor has to give to waves, and how many waves fit.

use wavesmith_target::{Generation, InstructionSet, Processor, WaveSize};

/// The registers and local memory of a processor, for one wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    processor: &'static Processor,
    wave_size: WaveSize,
    /// The unit of the VGPR count in a descriptor.
    pub vgpr_encoding_granule: u32,
    /// The unit in which hardware hands out VGPRs.
    pub vgpr_granule: u32,
    /// The VGPRs that the waves of one SIMD share.
    pub vgprs_per_simd: u32,
    /// The most VGPRs that one wave can have, with its AGPRs where they share a file.
    pub vgprs_per_wave: u32,
    pub max_waves_per_simd: u32,
    /// The most bytes of LDS that one work-group can have.
    pub lds_per_work_group: u32,
    /// The unit in which hardware hands out LDS, in bytes.
    pub lds_granule: u32,
}

/// The named SGPR pairs that, up to GFX9, lie at the top of a wave's allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpecialSgprs {
    pub vcc: bool,
    pub flat_scratch: bool,
    pub xnack_mask: bool,
}

/// What a kernel asks of the hardware.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    /// With the AGPRs, as [`Resources::total_vgprs`] counts them.
    pub vgprs: u32,
    /// With the special ones.
    pub sgprs: u32,
    pub lds_bytes: u32,
    /// Work-items in a work-group.
    pub work_group_size: u32,
    /// Whether a work-group may spread over both compute units of a work-group processor, from GFX10 on.
    pub wgp_mode: bool,
}

/// What keeps more waves from running on a SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Every wave slot is in use.
    WaveSlots,
    Vgprs,
    Sgprs,
    Lds,
    /// Whole work-groups leave slots empty, or use up the barriers.
    WorkGroups,
}

/// How many waves of a kernel can run on one SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    pub waves_per_simd: u32,
    pub limit: Limit,
}

const KIB: u32 = 1024;

/// Processors whose vector register file is half as large again as their generation's.
const LARGE_REGISTER_FILES: [&str; 5] = ["gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"];

impl Resources {
    pub fn new(processor: &'static Processor, wave_size: WaveSize) -> Resources {
        use InstructionSet::*;
        let large = || LARGE_REGISTER_FILES.contains(&processor.name);
        // The first three columns are for wave64. Wave32 has twice as many registers, each half as wide.
        #[rustfmt::skip]
        let (encoding, granule, per_simd, per_wave, waves, lds, lds_granule) = match processor.instruction_set {
            Gfx600                                  => (4,  4, 256,  256, 10,  32 * KIB,  256),
            Gfx700 | Gfx801 | Gfx802 | Gfx810 | Gfx900 | Gfx904 | Gfx906 | Gfx908
            | Gfx9Generic                           => (4,  4, 256,  256, 10,  64 * KIB,  512),
            Gfx90a | Gfx942 | Gfx94Generic          => (8,  8, 512,  512,  8,  64 * KIB,  512),
            Gfx950                                  => (8,  8, 512,  512,  8, 160 * KIB, 1280),
            Gfx1010 | Gfx1011 | Gfx1013             => (4,  4, 512,  256, 20,  64 * KIB,  512),
            Gfx1100 | Gfx1150 | Gfx1200 if large()  => (4, 12, 768,  256, 16,  64 * KIB,  512),
            Gfx1030 | Gfx1100 | Gfx1150 | Gfx1200   => (4,  8, 512,  256, 16,  64 * KIB,  512),
            Gfx1250 | Gfx1251                       => (8,  8, 512, 1024, 16, 320 * KIB, 2048),
        };
        let wave_size = if processor.generation() < Generation::Gfx10 { WaveSize::Wave64 } else { wave_size };
        let scale = 64 / wave_size as u32;
        Resources {
            processor,
            wave_size,
            vgpr_encoding_granule: encoding * scale,
            vgpr_granule: granule * scale,
            vgprs_per_simd: per_simd * scale,
            vgprs_per_wave: per_wave,
            max_waves_per_simd: waves,
            lds_per_work_group: lds,
            lds_granule,
        }
    }

    /// Whether the processor has accumulation registers.
    pub fn has_agprs(&self) -> bool {
        self.processor.instruction_set == InstructionSet::Gfx908 || has_unified_registers(self.processor)
    }

    /// The VGPRs that a wave needs for both banks.
    pub fn total_vgprs(&self, vgprs: u64, agprs: u64) -> u64 {
        match has_unified_registers(self.processor) && agprs > 0 {
            true => vgprs.div_ceil(4).saturating_mul(4).saturating_add(agprs),
            false => vgprs.max(agprs),
        }
    }

    /// How many SGPRs code can name.
    pub fn addressable_sgprs(&self) -> u32 {
        match self.processor.generation() {
            _ if self.fixed_sgprs().is_some() => 96,
            Generation::Gfx6 | Generation::Gfx7 => 104,
            Generation::Gfx8 | Generation::Gfx9 => 102,
            _ => 106,
        }
    }

    /// The count that every wave must ask for on processors that set up any other count wrongly.
    pub(crate) fn fixed_sgprs(&self) -> Option<u32> {
        matches!(self.processor.version, [8, 0, 2 | 5]).then_some(96)
    }

    /// How many SGPRs the special ones add to a wave's allocation. They have fixed places from the top, so one
    /// also takes the room of those above it.
    pub fn extra_sgprs(&self, special: SpecialSgprs) -> u32 {
        match self.processor.generation() {
            Generation::Gfx6 | Generation::Gfx7 if special.flat_scratch => 4,
            Generation::Gfx8 | Generation::Gfx9 if special.flat_scratch || has_architected_scratch(self.processor) => 6,
            Generation::Gfx8 | Generation::Gfx9 if special.xnack_mask => 4,
            _ => 2 * u32::from(special.vcc),
        }
    }

    /// The most bytes of LDS that the work-groups on a compute unit, or a work-group processor, share.
    pub fn lds_pool(&self, wgp_mode: bool) -> u32 {
        self.lds_per_work_group << u32::from(wgp_mode && has_wgp_mode(self.processor))
    }

    pub fn occupancy(&self, demand: &Demand) -> Occupancy {
        let most = self.max_waves_per_simd;
        let wgp_mode = demand.wgp_mode && has_wgp_mode(self.processor);
        let simds = if has_wgp_mode(self.processor) && !wgp_mode { 2 } else { 4 };
        let waves_per_group = demand.work_group_size.div_ceil(self.wave_size as u32).max(1);
        // A work-group of one wave needs no barrier.
        let barriers = if waves_per_group == 1 { u32::MAX } else { 16 << u32::from(wgp_mode) };
        let groups = (most * simds / waves_per_group).min(barriers);
        let groups_by_lds = (self.lds_pool(wgp_mode) / self.lds_granule)
            .checked_div(demand.lds_bytes.div_ceil(self.lds_granule))
            .map_or(groups, |by_lds| by_lds.min(groups));
        let waves_of = |groups: u32| (groups * waves_per_group).div_ceil(simds);
        let by_vgprs = waves_by_vgprs(demand.vgprs.into(), self.vgpr_granule.into(), self.vgprs_per_simd.into());
        let limits = [
            (most.into(), Limit::WaveSlots),
            (by_vgprs, Limit::Vgprs),
            (
                waves_by_sgprs(self.fixed_sgprs().unwrap_or(demand.sgprs).into(), self.processor.generation()),
                Limit::Sgprs,
            ),
            (waves_of(groups).into(), Limit::WorkGroups),
            (waves_of(groups_by_lds).into(), Limit::Lds),
        ];
        let (waves, limit) = limits.into_iter().min_by_key(|&(waves, _)| waves).unwrap_or(limits[0]);
        Occupancy { waves_per_simd: waves as u32, limit }
    }
}

/// How many waves fit in a file of `total` VGPRs; `u64::MAX` where they set no limit.
pub fn waves_by_vgprs(vgprs: u64, granule: u64, total: u64) -> u64 {
    if vgprs < granule.max(1) {
        return u64::MAX;
    }
    vgprs.checked_next_multiple_of(granule).map_or(1, |allocated| (total / allocated).max(1))
}

/// How many waves fit in a SIMD's SGPRs, as LLVM counts them; `u64::MAX` where they set no limit.
pub fn waves_by_sgprs(sgprs: u64, generation: Generation) -> u64 {
    match generation {
        _ if sgprs == 0 => u64::MAX,
        Generation::Gfx6 | Generation::Gfx7 => (512 / 8 / sgprs.div_ceil(8)).clamp(5, 10),
        Generation::Gfx8 | Generation::Gfx9 => (800 / sgprs).clamp(7, 10),
        _ => u64::MAX,
    }
}

impl Limit {
    /// A short name for tables.
    pub fn name(self) -> &'static str {
        match self {
            Limit::WaveSlots => "wave slots",
            Limit::Vgprs => "VGPRs",
            Limit::Sgprs => "SGPRs",
            Limit::Lds => "LDS",
            Limit::WorkGroups => "work-group size",
        }
    }
}

/// Whether VGPRs and AGPRs come from one file.
pub(crate) fn has_unified_registers(processor: &Processor) -> bool {
    matches!(processor.version, [9, 0, 10] | [9, 4 | 5, _])
}

/// Whether hardware, not the kernel's first instructions, sets up `flat_scratch`.
pub(crate) fn has_architected_scratch(processor: &Processor) -> bool {
    matches!(processor.version, [9, 4 | 5, _] | [11 | 12, _, _])
}

pub(crate) fn has_wgp_mode(processor: &Processor) -> bool {
    processor.generation() >= Generation::Gfx10 && !is_gfx125(processor)
}

pub(crate) fn is_gfx125(processor: &Processor) -> bool {
    matches!(processor.version, [12, 5, _])
}
