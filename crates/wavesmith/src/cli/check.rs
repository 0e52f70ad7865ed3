//! `wavesmith check`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`check` is not built yet")
}
