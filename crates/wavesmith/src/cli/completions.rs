//! `wavesmith completions`.

use std::process::ExitCode;

use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to write a script for
    shell: clap_complete::Shell,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::command(), "wavesmith", &mut script);
    files::write("-".as_ref(), &script).map(|()| ExitCode::SUCCESS)
}
