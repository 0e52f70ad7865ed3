//! The symbols that the assembler defines: its own version, the processor's, and counts of registers.

use wavesmith_isa::{RegisterUsage, Value};
use wavesmith_kernel::Resources;
use wavesmith_object::Os;
use wavesmith_target::Target;

use crate::assembler::Assembler;
use crate::symbols::{Definition, SymbolId};

const HSA_VERSION: [&str; 3] =
    [".amdgcn.gfx_generation_number", ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"];
const OTHER_VERSION: [&str; 3] =
    [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"];

/// The symbols that follow which registers have been named.
#[derive(Clone, Copy, Default)]
pub enum Counters {
    #[default]
    None,
    /// HSA's, which source may set.
    NextFree { vgpr: SymbolId, sgpr: SymbolId },
    /// The others', which `.amdgpu_hsa_kernel` restarts.
    PerKernel { vgprs: SymbolId, sgprs: SymbolId, agprs: Option<SymbolId>, usage: RegisterUsage },
}

/// Lets source tell wavesmith from LLVM.
pub fn define_version(assembler: &mut Assembler<'_>) {
    define_fixed(assembler, ".wavesmith.version", 1);
}

pub fn define_for_target(assembler: &mut Assembler<'_>, target: &Target) {
    super::forget_registers(assembler);
    let is_hsa = assembler.amdgpu.platform.os == Os::Hsa;
    for (name, part) in (if is_hsa { HSA_VERSION } else { OTHER_VERSION }).into_iter().zip(target.processor.version) {
        define_fixed(assembler, name, part.into());
    }
    let has_agprs = Resources::new(target.processor, target.wave_size).has_agprs();
    assembler.amdgpu.counters = match (assembler.amdgpu.counters, is_hsa) {
        (running @ Counters::NextFree { .. }, true) | (running @ Counters::PerKernel { .. }, false) => running,
        (_, true) => Counters::NextFree {
            vgpr: assembler.symbols.predefine(b".amdgcn.next_free_vgpr", 0),
            sgpr: assembler.symbols.predefine(b".amdgcn.next_free_sgpr", 0),
        },
        (_, false) => Counters::PerKernel {
            vgprs: define_fixed(assembler, ".kernel.vgpr_count", 0),
            sgprs: define_fixed(assembler, ".kernel.sgpr_count", 0),
            agprs: has_agprs.then(|| define_fixed(assembler, ".kernel.agpr_count", 0)),
            usage: RegisterUsage::default(),
        },
    };
}

fn define_fixed(assembler: &mut Assembler<'_>, name: &str, value: i64) -> SymbolId {
    let id = assembler.symbols.predefine(name.as_bytes(), value);
    assembler.symbols[id].fixed = true;
    id
}

/// For each bank, the greater of two counts.
#[inline]
pub fn combined(first: RegisterUsage, second: RegisterUsage) -> RegisterUsage {
    RegisterUsage {
        vgprs: first.vgprs.max(second.vgprs),
        agprs: first.agprs.max(second.agprs),
        sgprs: first.sgprs.max(second.sgprs),
    }
}

/// Counts the registers that an instruction names.
#[inline]
pub fn count(assembler: &mut Assembler<'_>, named: RegisterUsage) {
    match assembler.amdgpu.counters {
        Counters::NextFree { vgpr, sgpr } => {
            raise(assembler, vgpr, named.vgprs.into());
            raise(assembler, sgpr, named.sgprs.into());
        }
        Counters::PerKernel { usage, .. } if combined(usage, named) != usage => {
            set_kernel_counts(assembler, combined(usage, named));
        }
        _ => {}
    }
}

#[inline(always)]
fn raise(assembler: &mut Assembler<'_>, counter: SymbolId, count: i64) {
    match assembler.symbols[counter].definition {
        Definition::Variable(Value::Constant(known)) if count <= known => {}
        Definition::Variable(value) => raise_from(assembler, counter, value, count),
        _ => {}
    }
}

#[cold]
fn raise_from(assembler: &mut Assembler<'_>, counter: SymbolId, value: Value, count: i64) {
    if assembler.evaluate(value).is_ok_and(|known| count > known.max(0)) {
        assembler.symbols[counter].set(Value::Constant(count));
    }
}

/// Starts the counts of a new kernel.
pub fn restart_kernel_counts(assembler: &mut Assembler<'_>) {
    super::forget_registers(assembler);
    set_kernel_counts(assembler, RegisterUsage::default());
}

/// Sets the `.kernel.*_count` symbols, where the runtime has them.
fn set_kernel_counts(assembler: &mut Assembler<'_>, counts: RegisterUsage) {
    let Some(target) = assembler.target().copied() else { return };
    let Counters::PerKernel { vgprs, sgprs, agprs, usage } = &mut assembler.amdgpu.counters else { return };
    *usage = counts;
    let total =
        Resources::new(target.processor, target.wave_size).total_vgprs(counts.vgprs.into(), counts.agprs.into());
    assembler.symbols[*vgprs].set(Value::Constant(total as i64));
    assembler.symbols[*sgprs].set(Value::Constant(counts.sgprs.into()));
    if let Some(agprs) = *agprs {
        assembler.symbols[agprs].set(Value::Constant(counts.agprs.into()));
    }
}
