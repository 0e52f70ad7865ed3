//! `wavesmith objdump`.

pub fn run(_flags: &[std::ffi::OsString]) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`objdump` is not built yet")
}
