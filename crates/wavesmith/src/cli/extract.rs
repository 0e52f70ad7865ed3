//! `wavesmith extract`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("`extract` is not built yet")
}
