//! `amd_kernel_code_t`: the 256 bytes before a kernel's code under Mesa and in version 2 code objects.

use std::fmt;

use wavesmith_target::{Generation, Processor, Target, WaveSize};

use crate::bits::{Bits, bits};
use crate::resources::has_wgp_mode;
use crate::{Fault, RawBits, Subject, rules};

const RSRC1: u16 = 48;
const RSRC2: u16 = 52;
const PROPERTIES: u16 = 56;

/// A field of the header.
#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    /// Another name for it, or nothing.
    alias: &'static str,
    bits: Bits,
}

const fn field(name: &'static str, offset: u16, shift: u16, width: u8, alias: &'static str) -> Field {
    Field { name, alias, bits: bits(offset, shift, width) }
}

/// Every field, in the order that LLVM prints them.
#[rustfmt::skip]
pub static FIELDS: &[Field] = &[
    //    name                                            byte       bit width alias
    field("amd_code_version_major",                       0,           0, 32, "kernel_code_version_major"),
    field("amd_code_version_minor",                       4,           0, 32, "kernel_code_version_minor"),
    field("amd_machine_kind",                             8,           0, 16, "machine_kind"),
    field("amd_machine_version_major",                    10,          0, 16, "machine_version_major"),
    field("amd_machine_version_minor",                    12,          0, 16, "machine_version_minor"),
    field("amd_machine_version_stepping",                 14,          0, 16, "machine_version_stepping"),
    field("kernel_code_entry_byte_offset",                16,          0, 64, ""),
    field("kernel_code_prefetch_byte_size",               32,          0, 64, ""),
    field("granulated_workitem_vgpr_count",               RSRC1,       0,  6, "compute_pgm_rsrc1_vgprs"),
    field("granulated_wavefront_sgpr_count",              RSRC1,       6,  4, "compute_pgm_rsrc1_sgprs"),
    field("priority",                                     RSRC1,      10,  2, "compute_pgm_rsrc1_priority"),
    field("float_mode",                                   RSRC1,      12,  8, "compute_pgm_rsrc1_float_mode"),
    field("priv",                                         RSRC1,      20,  1, "compute_pgm_rsrc1_priv"),
    field("enable_dx10_clamp",                            RSRC1,      21,  1, "compute_pgm_rsrc1_dx10_clamp"),
    field("debug_mode",                                   RSRC1,      22,  1, "compute_pgm_rsrc1_debug_mode"),
    field("enable_ieee_mode",                             RSRC1,      23,  1, "compute_pgm_rsrc1_ieee_mode"),
    field("enable_wgp_mode",                              RSRC1,      29,  1, "compute_pgm_rsrc1_wgp_mode"),
    field("enable_mem_ordered",                           RSRC1,      30,  1, "compute_pgm_rsrc1_mem_ordered"),
    field("enable_fwd_progress",                          RSRC1,      31,  1, "compute_pgm_rsrc1_fwd_progress"),
    field("enable_sgpr_private_segment_wave_byte_offset", RSRC2,       0,  1, "compute_pgm_rsrc2_scratch_en"),
    field("user_sgpr_count",                              RSRC2,       1,  5, "compute_pgm_rsrc2_user_sgpr"),
    field("enable_trap_handler",                          RSRC2,       6,  1, "compute_pgm_rsrc2_trap_handler"),
    field("enable_sgpr_workgroup_id_x",                   RSRC2,       7,  1, "compute_pgm_rsrc2_tgid_x_en"),
    field("enable_sgpr_workgroup_id_y",                   RSRC2,       8,  1, "compute_pgm_rsrc2_tgid_y_en"),
    field("enable_sgpr_workgroup_id_z",                   RSRC2,       9,  1, "compute_pgm_rsrc2_tgid_z_en"),
    field("enable_sgpr_workgroup_info",                   RSRC2,      10,  1, "compute_pgm_rsrc2_tg_size_en"),
    field("enable_vgpr_workitem_id",                      RSRC2,      11,  2, "compute_pgm_rsrc2_tidig_comp_cnt"),
    field("enable_exception_msb",                         RSRC2,      13,  2, "compute_pgm_rsrc2_excp_en_msb"),
    field("granulated_lds_size",                          RSRC2,      15,  9, "compute_pgm_rsrc2_lds_size"),
    field("enable_exception",                             RSRC2,      24,  7, "compute_pgm_rsrc2_excp_en"),
    field("enable_sgpr_private_segment_buffer",           PROPERTIES,  0,  1, ""),
    field("enable_sgpr_dispatch_ptr",                     PROPERTIES,  1,  1, ""),
    field("enable_sgpr_queue_ptr",                        PROPERTIES,  2,  1, ""),
    field("enable_sgpr_kernarg_segment_ptr",              PROPERTIES,  3,  1, ""),
    field("enable_sgpr_dispatch_id",                      PROPERTIES,  4,  1, ""),
    field("enable_sgpr_flat_scratch_init",                PROPERTIES,  5,  1, ""),
    field("enable_sgpr_private_segment_size",             PROPERTIES,  6,  1, ""),
    field("enable_sgpr_grid_workgroup_count_x",           PROPERTIES,  7,  1, ""),
    field("enable_sgpr_grid_workgroup_count_y",           PROPERTIES,  8,  1, ""),
    field("enable_sgpr_grid_workgroup_count_z",           PROPERTIES,  9,  1, ""),
    field("enable_wavefront_size32",                      PROPERTIES, 10,  1, ""),
    field("enable_ordered_append_gds",                    PROPERTIES, 16,  1, ""),
    field("private_element_size",                         PROPERTIES, 17,  2, ""),
    field("is_ptr64",                                     PROPERTIES, 19,  1, ""),
    field("is_dynamic_callstack",                         PROPERTIES, 20,  1, ""),
    field("is_debug_enabled",                             PROPERTIES, 21,  1, ""),
    field("is_xnack_enabled",                             PROPERTIES, 22,  1, ""),
    field("workitem_private_segment_byte_size",           60,          0, 32, ""),
    field("workgroup_group_segment_byte_size",            64,          0, 32, ""),
    field("gds_segment_byte_size",                        68,          0, 32, ""),
    field("kernarg_segment_byte_size",                    72,          0, 64, ""),
    field("workgroup_fbarrier_count",                     80,          0, 32, ""),
    field("wavefront_sgpr_count",                         84,          0, 16, ""),
    field("workitem_vgpr_count",                          86,          0, 16, ""),
    field("reserved_vgpr_first",                          88,          0, 16, ""),
    field("reserved_vgpr_count",                          90,          0, 16, ""),
    field("reserved_sgpr_first",                          92,          0, 16, ""),
    field("reserved_sgpr_count",                          94,          0, 16, ""),
    field("debug_wavefront_private_segment_offset_sgpr",  96,          0, 16, ""),
    field("debug_private_segment_buffer_sgpr",            98,          0, 16, ""),
    field("kernarg_segment_alignment",                    100,         0,  8, ""),
    field("group_segment_alignment",                      101,         0,  8, ""),
    field("private_segment_alignment",                    102,         0,  8, ""),
    field("wavefront_size",                               103,         0,  8, ""),
    field("call_convention",                              104,         0, 32, ""),
    field("runtime_loader_kernel_symbol",                 120,         0, 64, ""),
];

/// A field that older sources set, and that is not stored.
pub const RETIRED_FIELD: &str = "max_scratch_backing_memory_byte_size";

impl Field {
    pub fn named(name: &[u8]) -> Option<&'static Field> {
        FIELDS.iter().find(|field| !name.is_empty() && [field.name, field.alias].map(str::as_bytes).contains(&name))
    }

    /// Refuses a value that does not fit, or that turns on something the target lacks.
    pub fn check(&self, value: i64, target: &Target) -> Result<(), Fault> {
        let fault =
            |complaint: String| Fault::new(Subject::Descriptor, format!("`{}` is {value}, {complaint}", self.name));
        let most = self.bits.max();
        let is_signed = self.name == "call_convention" && i32::try_from(value).is_ok();
        if value as u64 > most && !is_signed {
            return Err(fault(format!("outside its range of 0 to {most}")).strict(rules::FIELD_OVERFLOW));
        }
        let wave_size = match (self.name, value) {
            ("enable_wavefront_size32", 1) | ("wavefront_size", 5) => WaveSize::Wave32,
            ("enable_wavefront_size32", 0) | ("wavefront_size", 6) => WaveSize::Wave64,
            _ => target.wave_size,
        };
        if wave_size != target.wave_size {
            return Err(fault(format!("but the target runs wave{}", target.wave_size as u8)));
        }
        let exists = match self.name {
            "enable_dx10_clamp" | "enable_ieee_mode" => target.generation() < Generation::Gfx12,
            "enable_wgp_mode" | "enable_mem_ordered" | "enable_fwd_progress" => {
                target.generation() >= Generation::Gfx10
            }
            _ => true,
        };
        if value != 0 && !exists {
            return Err(fault(format!("but {} has no such mode", target.processor.name)));
        }
        Ok(())
    }
}

/// An `amd_kernel_code_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeHeader {
    pub bytes: [u8; CodeHeader::SIZE],
}

/// The contents of an `.amd_kernel_code_t` block. It displays as the block's lines, each indented by a tab.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignments {
    /// Each value has passed [`Field::check`]. A later one replaces an earlier one.
    pub values: Vec<(&'static Field, i64)>,
    /// What LLVM's fields cannot say.
    pub raw: Vec<RawBits>,
}

impl CodeHeader {
    pub const SIZE: usize = 256;

    /// The bits of the field with this name, if there is one.
    pub fn get(&self, name: &str) -> Option<u64> {
        Field::named(name.as_bytes()).map(|field| field.bits.get(&self.bytes))
    }

    pub fn wave_size(&self, processor: &Processor) -> WaveSize {
        let is_wave32 = processor.generation() >= Generation::Gfx10 && self.get("enable_wavefront_size32") == Some(1);
        if is_wave32 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// A block that encodes to these bytes for `target`. LLVM accepts it too, unless it has raw bits.
    pub fn assignments(&self, target: &Target) -> Assignments {
        let stored = FIELDS.iter().map(|field| (field, field.bits.get(&self.bytes) as i64));
        let values = stored.filter(|(field, value)| field.check(*value, target).is_ok()).collect();
        let mut assignments = Assignments { values, raw: Vec::new() };
        let said = assignments.encode(target);
        assignments.raw = RawBits::between(&said.bytes, &self.bytes, FIELDS.iter().map(|field| field.bits));
        assignments
    }

    /// The header of an empty block.
    fn initial(target: &Target) -> CodeHeader {
        let [major, minor, stepping] = target.processor.version.map(u64::from);
        let is_rdna = target.generation() >= Generation::Gfx10;
        let defaults = [
            ("amd_code_version_major", 1),
            ("amd_code_version_minor", 2),
            ("amd_machine_kind", 1),
            ("amd_machine_version_major", major),
            ("amd_machine_version_minor", minor),
            ("amd_machine_version_stepping", stepping),
            ("kernel_code_entry_byte_offset", CodeHeader::SIZE as u64),
            ("enable_wgp_mode", (has_wgp_mode(target.processor) && !target.cu_mode).into()),
            ("enable_mem_ordered", is_rdna.into()),
            ("enable_fwd_progress", is_rdna.into()),
            ("enable_wavefront_size32", (target.wave_size == WaveSize::Wave32).into()),
            ("kernarg_segment_alignment", 4),
            ("group_segment_alignment", 4),
            ("private_segment_alignment", 4),
            ("wavefront_size", (target.wave_size as u32).ilog2().into()),
            ("call_convention", u64::MAX),
        ];
        let mut bytes = [0; CodeHeader::SIZE];
        for (name, value) in defaults {
            Field::named(name.as_bytes()).into_iter().for_each(|field| field.bits.set(&mut bytes, value));
        }
        if is_rdna {
            SIGN_FILLED.set(&mut bytes, u64::MAX);
        }
        CodeHeader { bytes }
    }
}

/// From GFX10 on, LLVM extends the top bit of one register's default over the whole of the next.
const SIGN_FILLED: Bits = bits(RSRC2, 0, 32);

impl Assignments {
    pub fn encode(&self, target: &Target) -> CodeHeader {
        let mut header = CodeHeader::initial(target);
        self.values.iter().for_each(|&(field, value)| field.bits.set(&mut header.bytes, value as u64));
        self.raw.iter().for_each(|raw| raw.apply(&mut header.bytes));
        header
    }

    /// Refuses a block that leaves out a field which LLVM would fill with ones.
    pub fn check_complete(&self, target: &Target) -> Result<(), Fault> {
        if target.generation() < Generation::Gfx10 {
            return Ok(());
        }
        let filled = FIELDS.iter().filter(|field| field.alias.starts_with("compute_pgm_rsrc2"));
        let unset = filled.filter(|&field| !self.values.iter().any(|&(set, _)| set == field));
        let names: Vec<_> = unset.map(|field| format!("`{}`", field.name)).collect();
        if names.is_empty() {
            return Ok(());
        }
        let message = "from GFX10 on, LLVM fills each `compute_pgm_rsrc2` field that is left out with ones";
        let fault = Fault::new(Subject::Descriptor, message).strict(rules::UNSET_FIELD);
        Err(fault.help(format!("give a value to {}", names.join(", "))))
    }
}

impl fmt::Display for Assignments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.iter().try_for_each(|(field, value)| writeln!(f, "\t{} = {value}", field.name))?;
        self.raw.iter().try_for_each(|raw| writeln!(f, "\t{raw}"))
    }
}
