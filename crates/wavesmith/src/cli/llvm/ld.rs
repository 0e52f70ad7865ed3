//! `wavesmith ld`.

pub fn run(_flags: &[std::ffi::OsString]) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`ld` is not built yet")
}
