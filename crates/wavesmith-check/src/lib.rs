//! Missing waits and hardware hazards in AMD GPU code. No I/O happens here.
//!
//! Start at [`check_assembly`] or [`check_binary`]. Each function is decoded (`code`) and cut into blocks (`graph`).
//! Three analyses then run over it (`dataflow`): `waits`, `wait_states` and `sgpr_reads`. The first two follow tables.
//!
//! ```
//! use wavesmith_asm::{NoFiles, Options, assemble};
//!
//! let options = Options { target: Some("gfx942".parse()?), record_instructions: true, ..Options::default() };
//! let assembly = assemble("k.s", b"ds_read_b32 v1, v0\nv_mov_b32 v2, v1", &options, &mut NoFiles);
//! let report = wavesmith_check::check_assembly(&assembly, &[]);
//! assert_eq!(report.findings[0].fix, "s_waitcnt lgkmcnt(0)");
//! # Ok::<(), wavesmith_target::TargetError>(())
//! ```

mod access;
mod checker;
mod class;
mod code;
mod dataflow;
mod graph;
mod report;
mod sgpr_reads;
mod targets;
mod wait_states;
mod waits;
mod wording;

use wavesmith_asm::{Assembly, Diagnostic, Severity};
use wavesmith_disasm::{CodeObject, Function};

pub use report::{Error, Finding, Report};
use wording::Origin;

/// The names that can be allowed.
pub fn rule_names() -> impl Iterator<Item = &'static str> {
    waits::RULE_NAMES.into_iter().chain([sgpr_reads::RULE_NAME]).chain(wait_states::rule_names())
}

/// Checks what was assembled with `record_instructions`. An assembly that failed has nothing to check.
pub fn check_assembly(assembly: &Assembly<'_>, allowed: &[String]) -> Report {
    let Some((object, target)) = assembly.object.clone().zip(assembly.target) else { return Report::default() };
    checker::check(&CodeObject::from_object(object, target).functions(), &Origin::of(assembly), allowed)
}

/// Checks each code object in a file: a code object itself, a bundle, a host library or an archive.
pub fn check_binary(file: &[u8], allowed: &[String]) -> Result<Report, Error> {
    let mut report = Report::default();
    for bundle in wavesmith_bundle::find(file) {
        for entry in bundle?.entries() {
            if entry.is_code_object() {
                report.append(check_functions(&CodeObject::parse(entry.data)?.functions(), allowed));
            } else if entry.target_id().is_some() && !entry.data.is_empty() {
                let message = format!("not checked: `{}` is not machine code", entry.id.escape_debug());
                report.unchecked.push(Diagnostic::new(Severity::Warning, message));
            }
        }
    }
    Ok(report)
}

/// Checks functions of one code object, which are in order of address.
pub fn check_functions(functions: &[Function<'_>], allowed: &[String]) -> Report {
    checker::check(functions, &Origin::Binary, allowed)
}
