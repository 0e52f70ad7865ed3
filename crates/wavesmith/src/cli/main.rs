//! The `wavesmith` command. Only this part of the project prints or exits.

mod asm;
mod check;
mod disasm;
mod extract;
mod files;
mod info;
mod llvm;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// An assembler, linker and disassembler for AMD GPUs
#[derive(Parser)]
#[command(name = "wavesmith", version)]
enum Command {
    /// Assemble source into a loadable code object
    Asm(asm::Arguments),
    /// Turn a code object back into source
    Disasm(disasm::Arguments),
    /// Find missing waits and hardware hazards
    Check(check::Arguments),
    /// Show the targets and kernels in a file
    Info(info::Arguments),
    /// Write out the code objects that a file bundles
    Extract(extract::Arguments),
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    run(&arguments).unwrap_or_else(|error| {
        let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        // With standard error gone too, the exit code is all that is left to say it with.
        let _ = writeln!(io::stderr(), "wavesmith: error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    if let Some((tool, flags)) = llvm::select(arguments) {
        return (tool.run)(flags);
    }
    let tools = llvm::TOOLS.iter().map(|tool| clap::Command::new(tool.command).about(tool.about));
    let matches = Command::command().subcommands(tools).get_matches_from(arguments);
    match Command::from_arg_matches(&matches)? {
        Command::Asm(arguments) => asm::run(arguments),
        Command::Disasm(arguments) => disasm::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Extract(arguments) => extract::run(arguments),
    }
}
