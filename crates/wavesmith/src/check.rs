//! Missing waits and hardware hazards.

use crate::{Error, ErrorKind, Report, Result};

/// Looks for missing waits and hazards in a code object, or in each one of a bundle, host library or archive.
/// The rules named in `allowed` are left out. For source, [`Assembler::check`](crate::Assembler::check) gives lines.
///
/// ```
/// let loadable = wavesmith::assemble("s_endpgm", "gfx942")?;
/// assert_eq!(wavesmith::check(&loadable, &[])?.findings, []);
/// # Ok::<(), wavesmith::Error>(())
/// ```
pub fn check(file: &[u8], allowed: &[String]) -> Result<Report> {
    require_known(allowed)?;
    wavesmith_check::check_binary(file, allowed).map_err(Error::object)
}

/// A misspelt name would otherwise leave its check on without a word.
pub fn require_known(allowed: &[String]) -> Result<()> {
    let names = || wavesmith_asm::CHECKS.iter().copied().chain(wavesmith_check::rule_names());
    let Some(unknown) = allowed.iter().find(|&name| names().all(|known| known != name)) else { return Ok(()) };
    let known = names().collect::<Vec<_>>().join(", ");
    Err(Error::unplaced(ErrorKind::Options, [format!("no check is called `{unknown}`; the checks are {known}")]))
}
