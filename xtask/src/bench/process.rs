//! Command lines, and running them.

use std::ffi::{OsStr, OsString};
use std::process::Command;

use anyhow::{Context, ensure};

/// A program and its arguments.
#[derive(Clone)]
pub struct Call(pub Vec<OsString>);

impl Call {
    pub fn new(program: impl AsRef<OsStr>) -> Call {
        Call(vec![program.as_ref().to_owned()])
    }

    /// Adds the arguments that spaces separate.
    pub fn flags(self, flags: &str) -> Call {
        self.arguments(flags.split_whitespace())
    }

    pub fn argument(self, argument: impl AsRef<OsStr>) -> Call {
        self.arguments([argument])
    }

    pub fn arguments(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Call {
        self.0.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        command
    }

    pub fn cannot_run(&self) -> String {
        format!("cannot run {}", self.0[0].display())
    }

    /// What it prints, if it succeeds.
    pub fn output(&self) -> anyhow::Result<String> {
        let output = self.command().output().with_context(|| self.cannot_run())?;
        ensure!(output.status.success(), "{} failed: {}", self.0[0].display(), excerpt(&output.stderr));
        Ok(String::from_utf8_lossy_owned(output.stdout))
    }
}

/// The first lines of a program's messages.
pub fn excerpt(messages: &[u8]) -> String {
    String::from_utf8_lossy(messages).lines().take(8).collect::<Vec<_>>().join("\n")
}
