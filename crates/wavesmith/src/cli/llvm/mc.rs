//! `wavesmith mc`.

pub fn run(_flags: &[std::ffi::OsString]) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`mc` is not built yet")
}
