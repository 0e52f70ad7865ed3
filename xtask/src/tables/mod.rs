//! `cargo xtask tables`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<()> {
    anyhow::bail!("`tables` is not built yet")
}
