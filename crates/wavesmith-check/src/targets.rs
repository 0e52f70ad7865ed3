//! The groups of processors that rules apply to.

use wavesmith_target::{InstructionSet, Setting, Target};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Targets: u16 {
        const GFX6 = 1 << 0;
        const GFX7_8 = 1 << 1;
        const VEGA = 1 << 2;
        const CDNA1 = 1 << 3;
        const CDNA2 = 1 << 4;
        const CDNA3 = 1 << 5;
        const CDNA4 = 1 << 6;
        const RDNA1 = 1 << 7;
        const RDNA2 = 1 << 8;
        const RDNA3 = 1 << 9;
        const RDNA3_5 = 1 << 10;
        const RDNA4 = 1 << 11;
        const CDNA5 = 1 << 12;
        /// Any GFX9 processor, in code that is marked `xnack+`.
        const GFX9_XNACK = 1 << 13;
    }
}

/// Groups for the columns of tables.
pub mod groups {
    use super::Targets;

    const fn span(first: Targets, last: Targets) -> Targets {
        Targets::from_bits_retain(2 * last.bits() - first.bits())
    }

    pub const GFX6: Targets = Targets::GFX6;
    pub const CDNA1: Targets = Targets::CDNA1;
    pub const CDNA2: Targets = Targets::CDNA2;
    pub const CDNA3: Targets = Targets::CDNA3;
    pub const CDNA4: Targets = Targets::CDNA4;
    pub const RDNA3: Targets = Targets::RDNA3;
    pub const RDNA4: Targets = Targets::RDNA4;
    pub const CDNA5: Targets = Targets::CDNA5;
    pub const GFX9_XNACK: Targets = Targets::GFX9_XNACK;

    pub const GFX6_8: Targets = span(GFX6, Targets::GFX7_8);
    pub const GFX6_9: Targets = span(GFX6, CDNA4);
    pub const GFX6_11: Targets = span(GFX6, Targets::RDNA3_5);
    pub const GFX9: Targets = span(Targets::VEGA, CDNA4);
    pub const VEGA_CDNA2: Targets = span(Targets::VEGA, CDNA2);
    pub const CDNA2_3: Targets = span(CDNA2, CDNA3);
    pub const CDNA2_4: Targets = span(CDNA2, CDNA4);
    pub const CDNA3_4: Targets = span(CDNA3, CDNA4);
    pub const GFX10_11: Targets = span(Targets::RDNA1, Targets::RDNA3_5);
    pub const GFX10_12: Targets = span(Targets::RDNA1, CDNA5);
    pub const GFX11: Targets = span(RDNA3, Targets::RDNA3_5);
    pub const GFX12: Targets = span(RDNA4, CDNA5);
    pub const RDNA3_4: Targets = span(RDNA3, RDNA4);
    /// Those that have exports.
    pub const GRAPHICS: Targets = span(GFX6, CDNA1).union(span(Targets::RDNA1, RDNA4));
    /// Those that have a global data share.
    pub const WITH_GDS: Targets = GRAPHICS.difference(RDNA4);
}

impl Targets {
    pub fn of(target: &Target) -> Targets {
        use InstructionSet::*;
        let group = match target.processor.instruction_set {
            Gfx600 => Targets::GFX6,
            Gfx700 | Gfx801 | Gfx802 | Gfx810 => Targets::GFX7_8,
            Gfx900 | Gfx904 | Gfx906 | Gfx9Generic => Targets::VEGA,
            Gfx908 => Targets::CDNA1,
            Gfx90a => Targets::CDNA2,
            Gfx942 | Gfx94Generic => Targets::CDNA3,
            Gfx950 => Targets::CDNA4,
            Gfx1010 | Gfx1011 | Gfx1013 => Targets::RDNA1,
            Gfx1030 => Targets::RDNA2,
            Gfx1100 => Targets::RDNA3,
            Gfx1150 => Targets::RDNA3_5,
            Gfx1200 => Targets::RDNA4,
            Gfx1250 | Gfx1251 => Targets::CDNA5,
        };
        let replays = target.xnack == Setting::On && group.intersects(groups::GFX9);
        if replays { group | Targets::GFX9_XNACK } else { group }
    }

    /// The hazards that these processors are known to have and that no rule describes.
    pub fn gap(self) -> Option<&'static str> {
        const GAPS: [(Targets, &str); 3] = [
            (groups::GFX6_8, "there are no wait-state rules"),
            (Targets::RDNA1, "there are no rules for the hardware errata"),
            (Targets::CDNA5, "there are no rules for WMMA co-execution or `s_wait_xcnt`"),
        ];
        GAPS.iter().find(|(targets, _)| self.intersects(*targets)).map(|&(_, gap)| gap)
    }
}
