//! The directives, symbols and functions that are particular to AMD GPUs.

mod block;
mod builtins;
mod checks;
mod code_header;
mod descriptor;
mod functions;
mod lds;
mod metadata;
mod target;

use wavesmith_isa::{Cursor, Error, Flow, Parsed, RegisterUsage, Span};
use wavesmith_kernel::rules;
use wavesmith_object::Os;

pub use checks::{check, record_data};
pub use functions::Function;
pub use target::{header, start};

use crate::Result;
use crate::assembler::Assembler;
use crate::symbols::SymbolId;
use crate::syntax::{Syntax, show};

/// The checks that [`Options::allowed`](crate::Options::allowed) can turn off.
pub const CHECKS: &[&str] = &rules::OPTIONAL;

#[derive(Default)]
pub struct State {
    platform: target::Platform,
    counters: builtins::Counters,
    /// The registers that have been named since [`forget_registers`].
    named: RegisterUsage,
    kernels: Vec<descriptor::Kernel>,
    code_headers: Vec<code_header::Block>,
    lds_symbols: Vec<SymbolId>,
    pal: Option<metadata::Pal>,
    checks: checks::Evidence,
}

/// The runtimes under which a directive exists.
#[derive(Clone, Copy)]
enum Runtimes {
    Any,
    Hsa,
    Pal,
    /// All but HSA, and version 2 of that.
    Legacy,
    Removed,
}

type Handler = fn(&mut Assembler<'_>, &Span, &mut Cursor<'_>) -> Result;

/// Each directive, with the one that closes it if it opens a block.
#[rustfmt::skip]
static DIRECTIVES: &[(&str, Option<&str>, Runtimes, Handler)] = {
    use Runtimes::*;
    &[
        (".amdhsa_kernel",              Some(descriptor::END),                Hsa,     descriptor::amdhsa_kernel),
        (".amdgpu_metadata",            Some(metadata::HSA_END),              Hsa,     metadata::amdgpu_metadata),
        (".amdgcn_target",              None,                                 Any,     target::amdgcn_target),
        (".amdhsa_code_object_version", None,                                 Hsa,     target::code_object_version),
        (".amdgpu_lds",                 None,                                 Any,     lds::amdgpu_lds),
        (".amd_kernel_code_t",          Some(code_header::END),               Legacy,  code_header::amd_kernel_code_t),
        (".amdgpu_hsa_kernel",          None,                                 Legacy,  code_header::amdgpu_hsa_kernel),
        (".amd_amdgpu_isa",             None,                                 Legacy,  target::amd_amdgpu_isa),
        (".amdgpu_pal_metadata",        Some(metadata::PAL_END),              Any,     metadata::amdgpu_pal_metadata),
        (".amd_amdgpu_pal_metadata",    None,                                 Pal,     metadata::pal_registers),
        (".wavesmith_allow",            None,                                 Any,     checks::allow),
        (".wavesmith_wave_size",        None,                                 Any,     target::wave_size),
        (".wavesmith_elf_header",       None,                                 Any,     target::elf_header),
        (".hsa_code_object_version",    None,                                 Removed, |_, _, _| Ok(())),
        (".hsa_code_object_isa",        None,                                 Removed, |_, _, _| Ok(())),
        (".amd_amdgpu_hsa_metadata",    Some(".end_amd_amdgpu_hsa_metadata"), Removed, |_, _, _| Ok(())),
    ]
};

/// Takes the operands of the directive at `span`. `None` if the name is not known here.
pub fn directive(assembler: &mut Assembler<'_>, name: &[u8], span: &Span, cursor: &mut Cursor<'_>) -> Option<Result> {
    let Some(&(name, end, runtimes, handler)) = DIRECTIVES.iter().find(|(known, ..)| known.as_bytes() == name) else {
        return outside_its_block(name, span).map(Err);
    };
    let Some(error) = refusal(&assembler.amdgpu.platform, name, runtimes, span) else {
        return Some(handler(assembler, span, cursor));
    };
    if let Some(end) = end {
        cursor.rest_of_statement();
        _ = cursor.raw_lines(span, end);
    }
    Some(Err(error))
}

/// The error for a directive that the runtime in force does not have.
fn refusal(platform: &target::Platform, name: &str, runtimes: Runtimes, span: &Span) -> Option<Error> {
    let needs = |triple| Error::new(span.clone(), format!("`{name}` needs the `{triple}` triple"));
    match runtimes {
        Runtimes::Any => None,
        Runtimes::Hsa => (platform.os != Os::Hsa).then(|| needs("amdgcn-amd-amdhsa")),
        Runtimes::Pal => (platform.os != Os::Pal).then(|| needs("amdgcn-amd-amdpal")),
        Runtimes::Legacy if platform.is_legacy() => None,
        Runtimes::Legacy | Runtimes::Removed => Some(
            Error::new(span.clone(), format!("`{name}` belongs to code object version 2, which ROCm has dropped"))
                .help(
                    "use `.amdgcn_target` for the target, and `.amdhsa_kernel` and `.amdgpu_metadata` for each kernel",
                ),
        ),
    }
}

#[cold]
fn outside_its_block(name: &[u8], span: &Span) -> Option<Error> {
    let closed =
        DIRECTIVES.iter().find(|(_, end, ..)| end.map(str::as_bytes) == Some(name)).map(|&(opener, ..)| opener);
    let opener = closed.or(wavesmith_kernel::descriptor::Field::named(name).map(|_| ".amdhsa_kernel"))?;
    Some(Error::new(span.clone(), format!("this `{}` has no `{opener}` before it", show(name))))
}

/// The names of the directives, for suggestions.
pub fn directive_names<'a>() -> impl Iterator<Item = &'a [u8]> {
    let current = DIRECTIVES.iter().filter(|(_, _, runtimes, _)| !matches!(runtimes, Runtimes::Removed));
    current.map(|(name, ..)| name.as_bytes())
}

/// Makes each register count as named for the first time, as control may enter here or a counter has been set.
#[inline]
pub fn forget_registers(assembler: &mut Assembler<'_>) {
    assembler.amdgpu.named = RegisterUsage::default();
    checks::settle_peaks(assembler);
}

/// Runs before an instruction's bytes are emitted.
#[inline]
pub fn instruction(assembler: &mut Assembler<'_>, parsed: &Parsed, span: &Span) {
    let (named, before) = (parsed.usage, assembler.amdgpu.named);
    if named.vgprs > before.vgprs || named.sgprs > before.sgprs || named.agprs > before.agprs {
        name_higher_register(assembler, named, span);
    }
    if parsed.instruction.flow() != Flow::Next {
        checks::record_jump(assembler);
    }
}

#[inline(never)]
fn name_higher_register(assembler: &mut Assembler<'_>, named: RegisterUsage, span: &Span) {
    let before = assembler.amdgpu.named;
    assembler.amdgpu.named = builtins::combined(before, named);
    builtins::count(assembler, named);
    checks::record_peak(assembler, named, before, span.clone());
}

pub fn before_layout(assembler: &mut Assembler<'_>) {
    metadata::emit_pal_note(assembler);
    lds::drop_unused(assembler);
}

pub fn after_layout(assembler: &mut Assembler<'_>) {
    descriptor::finish(assembler);
    code_header::finish(assembler);
}
