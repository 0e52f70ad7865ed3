//! `wavesmith bundler`.

pub fn run(_flags: &[std::ffi::OsString]) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`bundler` is not built yet")
}
