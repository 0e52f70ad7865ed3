//! `cargo xtask bench`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<()> {
    anyhow::bail!("`bench` is not built yet")
}
