//! Missing waits and hardware hazards. No I/O happens here.

mod report;

use wavesmith_asm::{Assembly, Diagnostic, Severity};

pub use report::{Finding, Report};

/// Why a file holds no code that can be checked.
pub type Error = wavesmith_bundle::Error;

/// The names that can be allowed.
pub fn rule_names() -> impl Iterator<Item = &'static str> {
    [].into_iter()
}

/// Checks what was assembled with `record_instructions`. An assembly that failed has nothing to check.
pub fn check_assembly(_assembly: &Assembly<'_>, _allowed: &[String]) -> Report {
    without_rules()
}

/// Checks each code object in a file: a code object itself, a bundle, a host library or an archive.
pub fn check_binary(file: &[u8], _allowed: &[String]) -> Result<Report, Error> {
    wavesmith_bundle::find(file).try_for_each(|bundle| bundle.map(drop)).map(|()| without_rules())
}

fn without_rules() -> Report {
    Report { unchecked: vec![Diagnostic::new(Severity::Warning, "no target has rules")], ..Report::default() }
}
