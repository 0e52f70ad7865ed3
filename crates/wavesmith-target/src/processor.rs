//! The table of processors.

use InstructionSet::*;

/// A family of processors that share their instruction formats. CDNA is part of `Gfx9`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// GCN 1.
    Gfx6 = 6,
    /// GCN 2.
    Gfx7,
    /// GCN 3 and 4.
    Gfx8,
    /// GCN 5, and CDNA 1 to 4.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4, and GFX12.5.
    Gfx12,
}

/// Processors with the same instructions share a set, named after the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstructionSet {
    Gfx600,
    Gfx700,
    Gfx801,
    Gfx802,
    Gfx810,
    Gfx900,
    Gfx904,
    Gfx906,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1010,
    Gfx1011,
    Gfx1013,
    Gfx1030,
    Gfx1100,
    Gfx1150,
    Gfx1200,
    Gfx1250,
    Gfx1251,
    Gfx9Generic,
    Gfx94Generic,
}

/// One GPU model, or a generic target that stands for several.
#[derive(Debug, PartialEq, Eq)]
pub struct Processor {
    /// The name that LLVM and ROCm use, such as `gfx942`.
    pub name: &'static str,
    /// The `EF_AMDGPU_MACH` value in the ELF header.
    pub machine: u8,
    /// Major version, minor version and stepping.
    pub version: [u8; 3],
    #[doc(hidden)]
    pub instruction_set: InstructionSet,
    /// Older names, such as `fiji`.
    pub aliases: &'static [&'static str],
    settings: u8,
}

const NEITHER: u8 = 0;
const XNACK: u8 = 1;
const SRAM_ECC: u8 = 2;

/// Every processor that wavesmith knows.
#[rustfmt::skip]
pub static PROCESSORS: &[Processor] = &[
    row("gfx600",          0x20, [6, 0, 0],  Gfx600,       NEITHER,          &["tahiti", "generic"]),
    row("gfx601",          0x21, [6, 0, 1],  Gfx600,       NEITHER,          &["pitcairn", "verde"]),
    row("gfx602",          0x3a, [6, 0, 2],  Gfx600,       NEITHER,          &["hainan", "oland"]),
    row("gfx700",          0x22, [7, 0, 0],  Gfx700,       NEITHER,          &["kaveri", "generic-hsa"]),
    row("gfx701",          0x23, [7, 0, 1],  Gfx700,       NEITHER,          &["hawaii"]),
    row("gfx702",          0x24, [7, 0, 2],  Gfx700,       NEITHER,          &[]),
    row("gfx703",          0x25, [7, 0, 3],  Gfx700,       NEITHER,          &["kabini", "mullins"]),
    row("gfx704",          0x26, [7, 0, 4],  Gfx700,       NEITHER,          &["bonaire"]),
    row("gfx705",          0x3b, [7, 0, 5],  Gfx700,       NEITHER,          &[]),
    row("gfx801",          0x28, [8, 0, 1],  Gfx801,       XNACK,            &["carrizo"]),
    row("gfx802",          0x29, [8, 0, 2],  Gfx802,       NEITHER,          &["iceland", "tonga"]),
    row("gfx803",          0x2a, [8, 0, 3],  Gfx802,       NEITHER,          &["fiji", "polaris10", "polaris11"]),
    row("gfx805",          0x3c, [8, 0, 5],  Gfx802,       NEITHER,          &["tongapro"]),
    row("gfx810",          0x2b, [8, 1, 0],  Gfx810,       XNACK,            &["stoney"]),
    row("gfx900",          0x2c, [9, 0, 0],  Gfx900,       XNACK,            &[]),
    row("gfx902",          0x2d, [9, 0, 2],  Gfx900,       XNACK,            &[]),
    row("gfx904",          0x2e, [9, 0, 4],  Gfx904,       XNACK,            &[]),
    row("gfx906",          0x2f, [9, 0, 6],  Gfx906,       XNACK | SRAM_ECC, &[]),
    row("gfx908",          0x30, [9, 0, 8],  Gfx908,       XNACK | SRAM_ECC, &[]),
    row("gfx909",          0x31, [9, 0, 9],  Gfx900,       XNACK,            &[]),
    row("gfx90a",          0x3f, [9, 0, 10], Gfx90a,       XNACK | SRAM_ECC, &[]),
    row("gfx90c",          0x32, [9, 0, 12], Gfx900,       XNACK,            &[]),
    row("gfx940",          0x40, [9, 4, 0],  Gfx942,       XNACK | SRAM_ECC, &[]),
    row("gfx941",          0x4b, [9, 4, 1],  Gfx942,       XNACK | SRAM_ECC, &[]),
    row("gfx942",          0x4c, [9, 4, 2],  Gfx942,       XNACK | SRAM_ECC, &[]),
    row("gfx950",          0x4f, [9, 5, 0],  Gfx950,       XNACK | SRAM_ECC, &[]),
    row("gfx1010",         0x33, [10, 1, 0], Gfx1010,      XNACK,            &[]),
    row("gfx1011",         0x34, [10, 1, 1], Gfx1011,      XNACK,            &[]),
    row("gfx1012",         0x35, [10, 1, 2], Gfx1011,      XNACK,            &[]),
    row("gfx1013",         0x42, [10, 1, 3], Gfx1013,      XNACK,            &[]),
    row("gfx1030",         0x36, [10, 3, 0], Gfx1030,      NEITHER,          &[]),
    row("gfx1031",         0x37, [10, 3, 1], Gfx1030,      NEITHER,          &[]),
    row("gfx1032",         0x38, [10, 3, 2], Gfx1030,      NEITHER,          &[]),
    row("gfx1033",         0x39, [10, 3, 3], Gfx1030,      NEITHER,          &[]),
    row("gfx1034",         0x3e, [10, 3, 4], Gfx1030,      NEITHER,          &[]),
    row("gfx1035",         0x3d, [10, 3, 5], Gfx1030,      NEITHER,          &[]),
    row("gfx1036",         0x45, [10, 3, 6], Gfx1030,      NEITHER,          &[]),
    row("gfx1100",         0x41, [11, 0, 0], Gfx1100,      NEITHER,          &[]),
    row("gfx1101",         0x46, [11, 0, 1], Gfx1100,      NEITHER,          &[]),
    row("gfx1102",         0x47, [11, 0, 2], Gfx1100,      NEITHER,          &[]),
    row("gfx1103",         0x44, [11, 0, 3], Gfx1100,      NEITHER,          &[]),
    row("gfx1150",         0x43, [11, 5, 0], Gfx1150,      NEITHER,          &[]),
    row("gfx1151",         0x4a, [11, 5, 1], Gfx1150,      NEITHER,          &[]),
    row("gfx1152",         0x55, [11, 5, 2], Gfx1150,      NEITHER,          &[]),
    row("gfx1153",         0x58, [11, 5, 3], Gfx1150,      NEITHER,          &[]),
    row("gfx1200",         0x48, [12, 0, 0], Gfx1200,      NEITHER,          &[]),
    row("gfx1201",         0x4e, [12, 0, 1], Gfx1200,      NEITHER,          &[]),
    row("gfx1250",         0x49, [12, 5, 0], Gfx1250,      XNACK | SRAM_ECC, &[]),
    row("gfx1251",         0x5a, [12, 5, 1], Gfx1251,      XNACK | SRAM_ECC, &[]),
    row("gfx9-generic",    0x51, [9, 0, 0],  Gfx9Generic,  XNACK,            &[]),
    row("gfx9-4-generic",  0x5f, [9, 4, 0],  Gfx94Generic, XNACK | SRAM_ECC, &[]),
    row("gfx10-1-generic", 0x52, [10, 1, 0], Gfx1010,      XNACK,            &[]),
    row("gfx10-3-generic", 0x53, [10, 3, 0], Gfx1030,      NEITHER,          &[]),
    row("gfx11-generic",   0x54, [11, 0, 3], Gfx1100,      NEITHER,          &[]),
    row("gfx12-generic",   0x59, [12, 0, 0], Gfx1200,      NEITHER,          &[]),
];

const fn row(
    name: &'static str,
    machine: u8,
    version: [u8; 3],
    instruction_set: InstructionSet,
    settings: u8,
    aliases: &'static [&'static str],
) -> Processor {
    Processor { name, machine, version, instruction_set, aliases, settings }
}

impl Processor {
    /// The processor with this name or alias.
    pub fn named(name: &str) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.name == name || processor.aliases.contains(&name))
    }

    /// The processor with this `EF_AMDGPU_MACH` value.
    pub fn with_machine(machine: u8) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.machine == machine)
    }

    /// The family that it belongs to.
    pub fn generation(&self) -> Generation {
        use Generation::*;
        [Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12][usize::from(self.version[0] - 6)]
    }

    /// Whether it stands for several models, as `gfx11-generic` does.
    pub fn is_generic(&self) -> bool {
        self.name.ends_with("-generic")
    }

    /// Whether a target ID may say `:xnack+` or `:xnack-`.
    pub fn has_xnack(&self) -> bool {
        self.settings & XNACK != 0
    }

    /// Whether a target ID may say `:sramecc+` or `:sramecc-`.
    pub fn has_sram_ecc(&self) -> bool {
        self.settings & SRAM_ECC != 0
    }
}
