//! The table of `.amdhsa_*` directives.

use wavesmith_target::{Generation, Processor, Setting, Target, WaveSize};

use crate::bits::{Bits, bits};
use crate::resources::{has_architected_scratch, has_unified_registers, has_wgp_mode, is_gfx125};
use Initial::*;
use Processors::*;

pub(super) const RSRC3: u16 = 44;
pub(super) const RSRC1: u16 = 48;
const RSRC2: u16 = 52;
const PROPERTIES: u16 = 56;
const PRELOAD: u16 = 58;

/// The processors that have a directive.
#[derive(Clone, Copy)]
enum Processors {
    All,
    /// From one major version to another.
    Gfx(u8, u8),
    Gfx125,
    /// From this major version on, where the kernel sets up `flat_scratch` itself.
    OwnScratch(u8),
    /// Where hardware sets up `flat_scratch`.
    ReadyScratch,
    /// Where VGPRs and AGPRs share one file.
    UnifiedFile,
    KernargPreload,
    WgpMode,
}

/// What a field holds when its directive is left out.
#[derive(Clone, Copy)]
enum Initial {
    Value(u64),
    OfTarget(fn(&Target) -> bool),
    Required,
}

struct Row {
    directive: &'static str,
    /// The `.amdhsa_reserve_*` directives have no bits of their own: they add to the count of SGPRs.
    bits: Option<Bits>,
    initial: Initial,
    processors: Processors,
}

macro_rules! fields {
    ($($field:ident $name:literal $(($offset:expr, $shift:literal, $width:literal))?, $initial:expr, $on:expr;)*) => {
        /// A directive of an `.amdhsa_kernel` block.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $($field),*
        }

        impl Field {
            /// Every field, in the order that LLVM prints them.
            pub const ALL: &[Field] = &[$(Field::$field),*];

            /// The field of a directive such as `.amdhsa_ieee_mode`.
            pub fn named(directive: &[u8]) -> Option<Field> {
                match directive.strip_prefix(b".amdhsa_")? {
                    $(name if name == $name.as_bytes() => Some(Field::$field),)*
                    _ => None,
                }
            }
        }

        static ROWS: &[Row] = &[$(Row {
            directive: concat!(".amdhsa_", $name),
            bits: fields!(@bits $($offset, $shift, $width)?),
            initial: $initial,
            processors: $on,
        }),*];
    };
    (@bits) => { None };
    (@bits $offset:expr, $shift:literal, $width:literal) => { Some(bits($offset, $shift, $width)) };
}

fields! {
    // Field               directive                                      (byte, bit, width)   default   processors
    GroupSegmentSize       "group_segment_fixed_size"                     (0,           0, 32), Value(0), All;
    PrivateSegmentSize     "private_segment_fixed_size"                   (4,           0, 32), Value(0), All;
    KernargSize            "kernarg_size"                                 (8,           0, 32), Value(0), All;
    UserSgprCount          "user_sgpr_count"                              (RSRC2,       1,  5), Value(0), All;
    PrivateSegmentBuffer   "user_sgpr_private_segment_buffer"             (PROPERTIES,  0,  1), Value(0), OwnScratch(6);
    DispatchPointer        "user_sgpr_dispatch_ptr"                       (PROPERTIES,  1,  1), Value(0), All;
    QueuePointer           "user_sgpr_queue_ptr"                          (PROPERTIES,  2,  1), Value(0), All;
    KernargPointer         "user_sgpr_kernarg_segment_ptr"                (PROPERTIES,  3,  1), Value(0), All;
    DispatchId             "user_sgpr_dispatch_id"                        (PROPERTIES,  4,  1), Value(0), All;
    FlatScratchInit        "user_sgpr_flat_scratch_init"                  (PROPERTIES,  5,  1), Value(0), OwnScratch(6);
    PreloadLength          "user_sgpr_kernarg_preload_length"             (PRELOAD,     0,  7), Value(0), KernargPreload;
    PreloadOffset          "user_sgpr_kernarg_preload_offset"             (PRELOAD,     7,  9), Value(0), KernargPreload;
    PrivateSizeSgpr        "user_sgpr_private_segment_size"               (PROPERTIES,  6,  1), Value(0), All;
    Wave32                 "wavefront_size32"                             (PROPERTIES, 10,  1), WAVE32,   Gfx(10, 12);
    DynamicStack           "uses_dynamic_stack"                           (PROPERTIES, 11,  1), Value(0), All;
    EnablePrivateSegment   "enable_private_segment"                       (RSRC2,       0,  1), Value(0), ReadyScratch;
    PrivateWaveOffset      "system_sgpr_private_segment_wavefront_offset" (RSRC2,       0,  1), Value(0), OwnScratch(6);
    WorkGroupIdX           "system_sgpr_workgroup_id_x"                   (RSRC2,       7,  1), Value(1), All;
    WorkGroupIdY           "system_sgpr_workgroup_id_y"                   (RSRC2,       8,  1), Value(0), All;
    WorkGroupIdZ           "system_sgpr_workgroup_id_z"                   (RSRC2,       9,  1), Value(0), All;
    WorkGroupInfo          "system_sgpr_workgroup_info"                   (RSRC2,      10,  1), Value(0), All;
    WorkItemId             "system_vgpr_workitem_id"                      (RSRC2,      11,  2), Value(0), All;
    NextFreeVgpr           "next_free_vgpr"                               (RSRC1,       0,  6), Required, All;
    NextFreeSgpr           "next_free_sgpr"                               (RSRC1,       6,  4), Required, All;
    AccumOffset            "accum_offset"                                 (RSRC3,       0,  6), Required, UnifiedFile;
    NamedBarrierCount      "named_barrier_count"                          (RSRC3,      14,  3), Value(0), Gfx125;
    ReserveVcc             "reserve_vcc",                                                       Value(1), All;
    ReserveFlatScratch     "reserve_flat_scratch",                                              Value(1), OwnScratch(7);
    ReserveXnackMask       "reserve_xnack_mask",                                                XNACK,    Gfx(8, 12);
    RoundMode32            "float_round_mode_32"                          (RSRC1,      12,  2), Value(0), All;
    RoundMode16And64       "float_round_mode_16_64"                       (RSRC1,      14,  2), Value(0), All;
    DenormMode32           "float_denorm_mode_32"                         (RSRC1,      16,  2), Value(0), All;
    DenormMode16And64      "float_denorm_mode_16_64"                      (RSRC1,      18,  2), Value(3), All;
    Dx10Clamp              "dx10_clamp"                                   (RSRC1,      21,  1), Value(1), Gfx(6, 11);
    IeeeMode               "ieee_mode"                                    (RSRC1,      23,  1), Value(1), Gfx(6, 11);
    Fp16Overflow           "fp16_overflow"                                (RSRC1,      26,  1), Value(0), Gfx(9, 12);
    TgSplit                "tg_split"                                     (RSRC3,      16,  1), TG_SPLIT, UnifiedFile;
    WorkGroupProcessorMode "workgroup_processor_mode"                     (RSRC1,      29,  1), WGP_MODE, WgpMode;
    MemoryOrdered          "memory_ordered"                               (RSRC1,      30,  1), Value(1), Gfx(10, 12);
    ForwardProgress        "forward_progress"                             (RSRC1,      31,  1), Value(1), Gfx(10, 12);
    SharedVgprCount        "shared_vgpr_count"                            (RSRC3,       0,  4), Value(0), Gfx(10, 11);
    PrefetchSize           "inst_pref_size"                               (RSRC3,       4,  6), Value(0), Gfx(11, 12);
    RoundRobin             "round_robin_scheduling"                       (RSRC1,      21,  1), Value(0), Gfx(12, 12);
    TrapInvalid            "exception_fp_ieee_invalid_op"                 (RSRC2,      24,  1), Value(0), All;
    TrapDenormal           "exception_fp_denorm_src"                      (RSRC2,      25,  1), Value(0), All;
    TrapDivideByZero       "exception_fp_ieee_div_zero"                   (RSRC2,      26,  1), Value(0), All;
    TrapOverflow           "exception_fp_ieee_overflow"                   (RSRC2,      27,  1), Value(0), All;
    TrapUnderflow          "exception_fp_ieee_underflow"                  (RSRC2,      28,  1), Value(0), All;
    TrapInexact            "exception_fp_ieee_inexact"                    (RSRC2,      29,  1), Value(0), All;
    TrapIntegerDivide      "exception_int_div_zero"                       (RSRC2,      30,  1), Value(0), All;
}

const WAVE32: Initial = OfTarget(|target| target.wave_size == WaveSize::Wave32);
const XNACK: Initial = OfTarget(|target| matches!(target.xnack, Setting::Any | Setting::On));
const TG_SPLIT: Initial = OfTarget(|target| target.tg_split);
const WGP_MODE: Initial = OfTarget(|target| !target.cu_mode);

impl Field {
    /// The directive, such as `.amdhsa_ieee_mode`.
    pub fn directive(self) -> &'static str {
        self.row().directive
    }

    pub fn exists_on(self, processor: &Processor) -> bool {
        let major = processor.version[0];
        match self.row().processors {
            All => true,
            Gfx(first, last) => (first..=last).contains(&major),
            Gfx125 => is_gfx125(processor),
            OwnScratch(first) => major >= first && !has_architected_scratch(processor),
            ReadyScratch => has_architected_scratch(processor),
            UnifiedFile => has_unified_registers(processor),
            KernargPreload => has_unified_registers(processor) || is_gfx125(processor),
            WgpMode => has_wgp_mode(processor),
        }
    }

    /// The processors that have the field, in words.
    pub fn processors(self) -> String {
        match self.row().processors {
            All => "every processor".into(),
            Gfx(first, 12) => format!("GFX{first} and later"),
            Gfx(first, last) => format!("GFX{first} to GFX{last}"),
            Gfx125 => "GFX12.5".into(),
            OwnScratch(first) => format!("GFX{first} to GFX10, except gfx940 to gfx950"),
            ReadyScratch => "gfx940 to gfx950, and GFX11 and later".into(),
            UnifiedFile => "gfx90a and gfx940 to gfx950".into(),
            KernargPreload => "gfx90a, gfx940 to gfx950, and GFX12.5".into(),
            WgpMode => "GFX10 to GFX12, except GFX12.5".into(),
        }
    }

    /// The fields of a processor.
    pub fn of(processor: &Processor) -> impl Iterator<Item = Field> {
        Field::ALL.iter().copied().filter(|field| field.exists_on(processor))
    }

    /// The value when the directive is left out; `None` if it is required.
    pub(super) fn initial(self, target: &Target) -> Option<u64> {
        match self.row().initial {
            Value(value) => Some(value),
            OfTarget(is_on) => Some(is_on(target).into()),
            Required => None,
        }
    }

    pub(super) fn bits(self, processor: &Processor) -> Option<Bits> {
        let mut bits = self.row().bits?;
        match self {
            Field::UserSgprCount if is_gfx125(processor) => bits.width = 6,
            Field::PrefetchSize if processor.generation() >= Generation::Gfx12 => bits.width = 8,
            _ => {}
        }
        Some(bits)
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}
