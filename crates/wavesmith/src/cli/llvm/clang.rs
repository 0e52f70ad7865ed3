//! `wavesmith clang`.

pub fn run(_flags: &[std::ffi::OsString]) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`clang` is not built yet")
}
