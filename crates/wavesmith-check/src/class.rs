//! What rules need to know about an instruction, apart from its registers.

use wavesmith_isa::{Family, Instruction};

use crate::targets::{Targets, groups};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Class: u64 {
        const SALU = 1 << 0;
        const SMEM = 1 << 1;
        /// Any vector arithmetic, matrix instructions too.
        const VALU = 1 << 2;
        /// Buffer, image, flat, global and scratch memory.
        const VMEM = 1 << 3;
        const DS = 1 << 4;
        const EXPORT = 1 << 5;
        const PARAMETER_LOAD = 1 << 6;

        const MATRIX = 1 << 7;
        /// MFMA on narrow types. Before gfx942, any MFMA but on doubles.
        const XDL = 1 << 8;
        const SGEMM = 1 << 9;
        const DGEMM_4 = 1 << 10;
        const DGEMM_16 = 1 << 11;
        /// An MFMA with none of these takes two passes.
        const PASSES_4 = 1 << 12;
        const PASSES_8 = 1 << 13;
        const PASSES_16 = 1 << 14;
        /// Takes twice the passes if a factor has 8-bit elements.
        const ANY_FORMAT = 1 << 15;
        const SPARSE = 1 << 16;

        const DUAL = 1 << 17;
        const DOT = 1 << 18;
        const TRANSCENDENTAL = 1 << 19;
        const DPP = 1 << 20;
        const PERMLANE = 1 << 21;
        const READ_LANE = 1 << 22;
        const WRITE_LANE = 1 << 23;
        const DIV_FMAS = 1 << 24;
        const READ_ACCUMULATOR = 1 << 25;
        const WRITE_ACCUMULATOR = 1 << 26;
        /// Its last source is a carry, as is the lane mask of `v_cndmask`.
        const TAKES_CARRY = 1 << 27;

        const SET_REGISTER = 1 << 28;
        const GET_REGISTER = 1 << 29;
        const SET_VSKIP = 1 << 30;
        const SET_STATE = 1 << 31;
        const RETURN_FROM_TRAP = 1 << 32;
        const NOP = 1 << 33;
        const WAIT = 1 << 34;
        const WAIT_FOR_ALU = 1 << 35;
        const MESSAGE = 1 << 36;
        /// Reads `m0` without the usual interlock.
        const EARLY_M0 = 1 << 37;

        const FLAT = 1 << 38;
        const BUFFER = 1 << 39;
        const IMAGE = 1 << 40;
        const SAMPLE = 1 << 41;
        const RAY = 1 << 42;
        /// Completes as a load does, even without a result.
        const LOAD = 1 << 43;
        /// Counts on no counter that guards registers.
        const UNCOUNTED = 1 << 44;
        const GDS = 1 << 45;
        /// Moves the low or the high half of a register only.
        const LOW_HALF = 1 << 46;
        const HIGH_HALF = 1 << 47;

        const WRITES_VECTOR = 1 << 48;
        const WRITES_SCALAR = 1 << 49;
        const WRITES_EXEC = 1 << 50;
        const WRITES_M0 = 1 << 51;
        const WRITES_VSKIP = 1 << 52;
        const READS_ZERO_FLAG = 1 << 53;
        /// Puts its result somewhere other than the low bits.
        const SHIFTS_RESULT = 1 << 54;
        /// Reads over 64 bits of data late.
        const WIDE_STORE = 1 << 55;
    }
}

/// The class that follows from the start of a mnemonic.
#[rustfmt::skip]
const BY_PREFIX: &[(Class, &[&str])] = &[
    (Class::SPARSE,            &["v_smfmac", "v_swmmac"]),
    (Class::DOT,               &["v_dot"]),
    (Class::TRANSCENDENTAL,    &["v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_", "v_tanh_", "v_s_"]),
    (Class::PERMLANE,          &["v_permlane"]),
    (Class::READ_LANE,         &["v_readlane", "v_readfirstlane"]),
    (Class::WRITE_LANE,        &["v_writelane"]),
    (Class::DIV_FMAS,          &["v_div_fmas"]),
    (Class::READ_ACCUMULATOR,  &["v_accvgpr_read"]),
    (Class::WRITE_ACCUMULATOR, &["v_accvgpr_write"]),
    (Class::TAKES_CARRY,       &["v_addc_", "v_subb", "v_cndmask"]),
    (Class::SET_REGISTER,      &["s_setreg"]),
    (Class::GET_REGISTER,      &["s_getreg"]),
    (Class::SET_VSKIP,         &["s_setvskip"]),
    (Class::SET_STATE,         &["s_setprio", "s_sethalt"]),
    (Class::RETURN_FROM_TRAP,  &["s_rfe"]),
    (Class::NOP,               &["s_nop"]),
    (Class::WAIT,              &["s_wait", "v_interp"]),
    (Class::WAIT_FOR_ALU,      &["s_waitcnt_depctr", "s_wait_alu"]),
    (Class::MESSAGE,           &["s_sendmsg"]),
    (Class::SMEM,              &["s_get_barrier_state"]),
    (Class::EARLY_M0,          &["s_sendmsg", "s_ttracedata", "s_movrel", "v_interp", "ds_read_addtid", "ds_write_addtid"]),
    (Class::SAMPLE,            &["image_sample", "image_gather", "image_get_lod", "image_msaa"]),
    (Class::RAY,               &["image_bvh"]),
    (Class::LOAD,              &["buffer_load", "global_load", "scratch_load", "global_inv"]),
    (Class::UNCOUNTED,         &["global_load_async", "cluster_load_async", "tensor_", "ds_atomic_async"]),
];

impl Class {
    /// The part of a class that all instructions of one form share.
    pub fn of_form(instruction: &Instruction, targets: Targets) -> Class {
        let name = instruction.name();
        let named = BY_PREFIX.iter().filter(|(_, prefixes)| prefixes.iter().any(|prefix| name.starts_with(prefix)));
        let mut class = named.fold(Class::of_family(instruction.family()), |all, &(class, _)| all | class);
        class.set(Class::DPP, instruction.format().contains("DPP"));
        if class.contains(Class::MATRIX) && targets.intersects(groups::GFX9) {
            class |= Class::of_mfma(name, targets);
        }
        if class.intersects(Class::VMEM | Class::DS) {
            class |= Class::of_memory_width(name);
        }
        class
    }

    fn of_family(family: Family) -> Class {
        match family {
            Family::ScalarAlu | Family::Control => Class::SALU,
            Family::ScalarMemory => Class::SMEM,
            Family::VectorAlu | Family::Interpolation => Class::VALU,
            Family::Dual => Class::VALU | Class::DUAL,
            Family::Matrix => Class::VALU | Class::MATRIX,
            Family::LdsDirect => Class::PARAMETER_LOAD,
            Family::DataShare => Class::DS,
            Family::Buffer => Class::VMEM | Class::BUFFER,
            Family::Image => Class::VMEM | Class::IMAGE,
            Family::Flat => Class::VMEM | Class::FLAT,
            Family::Global | Family::Scratch => Class::VMEM,
            Family::Export => Class::EXPORT,
        }
    }

    /// The unit and the passes, by the cycle counts in section 7.1.2 of the CDNA3 and CDNA4 guides.
    fn of_mfma(name: &str, targets: Targets) -> Class {
        let is_recent = targets.intersects(groups::CDNA3_4);
        let is_single = is_recent && name.ends_with("_f32");
        let is_doubled = is_recent && !is_single && !name.contains("b_");
        let passes = match (name.contains("_32x32"), name.contains("_16x16"), is_doubled) {
            (true, _, false) => Class::PASSES_16,
            (true, _, true) | (_, true, false) => Class::PASSES_8,
            (_, true, true) => Class::PASSES_4,
            _ => Class::empty(),
        };
        match name {
            _ if name.starts_with("v_mfma_f64_4x4") => Class::DGEMM_4,
            _ if name.starts_with("v_mfma_f64") => Class::DGEMM_16,
            _ if name.ends_with("f8f6f4") => Class::XDL | Class::ANY_FORMAT | passes,
            _ if is_single => Class::SGEMM | passes,
            _ => Class::XDL | passes,
        }
    }

    fn of_memory_width(name: &str) -> Class {
        let is_store = name.contains("store") || name.contains("write");
        let is_narrow = ["_b8", "_b16", "_byte", "_short"].iter().any(|suffix| name.ends_with(suffix));
        match name {
            _ if name.contains("d16_hi") => Class::HIGH_HALF,
            _ if name.contains("format") => Class::empty(),
            _ if name.contains("d16") || is_store && is_narrow => Class::LOW_HALF,
            _ => Class::empty(),
        }
    }

    /// Adds what depends on an instruction's modifiers.
    pub fn with_modifiers(mut self, instruction: &Instruction, targets: Targets) -> Class {
        let value = |name| modifier(instruction, name);
        if self.contains(Class::DS) && targets.intersects(groups::WITH_GDS) && value("gds") == Some(1) {
            self |= Class::GDS | Class::EARLY_M0;
        }
        if self.contains(Class::ANY_FORMAT) && value("cbsz").min(value("blgp")) < Some(2) {
            self ^= Class::PASSES_8 | if self.contains(Class::PASSES_4) { Class::PASSES_4 } else { Class::PASSES_16 };
        }
        if self.contains(Class::VALU) && targets.intersects(groups::CDNA3_4) && shifts_result(instruction) {
            self |= Class::SHIFTS_RESULT;
        }
        self
    }

    /// 0 to 3, for an MFMA of 2, 4, 8 or 16 passes.
    pub fn passes_column(self) -> usize {
        let columns = [Class::PASSES_4, Class::PASSES_8, Class::PASSES_16];
        columns.iter().position(|&passes| self.contains(passes)).map_or(0, |index| index + 1)
    }
}

pub fn modifier(instruction: &Instruction, wanted: &str) -> Option<i64> {
    instruction.modifiers().find_map(|(name, value)| (name == wanted).then_some(value))
}

fn shifts_result(instruction: &Instruction) -> bool {
    const WHOLE_DWORD: i64 = 6;
    const RESULT_IN_HIGH_HALF: u32 = 1 << 14;
    match instruction.words() {
        [_] => false,
        [first, ..] if instruction.format() == "VOP3" => {
            first & RESULT_IN_HIGH_HALF != 0 && modifier(instruction, "op_sel").is_some()
        }
        _ => {
            instruction.format().ends_with("SDWA")
                && modifier(instruction, "dst_sel").is_some_and(|it| it != WHOLE_DWORD)
        }
    }
}
