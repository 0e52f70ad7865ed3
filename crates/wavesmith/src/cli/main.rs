//! The `wavesmith` command. Only this part of the project prints or exits.

mod asm;
mod check;
mod completions;
mod disasm;
mod extract;
mod files;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod info;
mod llvm;
mod shims;
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
mod startup;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::{ArgMatches, Args, Command, FromArgMatches};

struct Subcommand {
    name: &'static str,
    about: &'static str,
    add_arguments: fn(Command) -> Command,
    run: fn(&ArgMatches) -> anyhow::Result<ExitCode>,
}

/// The subcommand that is named after a module with `Arguments` and `run`.
macro_rules! subcommand {
    ($module:ident, $about:literal) => {
        Subcommand {
            name: stringify!($module),
            about: $about,
            add_arguments: |command| $module::Arguments::augment_args(command).about($about),
            run: |matches| $module::run($module::Arguments::from_arg_matches(matches)?),
        }
    };
}

static SUBCOMMANDS: &[Subcommand] = &[
    subcommand!(asm, "Assemble source into a loadable code object"),
    subcommand!(disasm, "Turn a code object back into source"),
    subcommand!(check, "Find missing waits and hardware hazards"),
    subcommand!(info, "Show the targets and kernels in a file"),
    subcommand!(extract, "Write out the code objects that a file bundles"),
    subcommand!(shims, "Make links to this program under the names of LLVM's tools"),
    subcommand!(completions, "Print a completion script for a shell"),
];

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::prefer_huge_pages();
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
    let matches = command().get_matches_from(arguments);
    let (name, matches) = matches.subcommand().context("no command was given")?;
    let chosen = SUBCOMMANDS.iter().find(|subcommand| subcommand.name == name);
    (chosen.with_context(|| format!("`{name}` must be the first argument"))?.run)(matches)
}

/// Only the subcommand that runs pays for describing its arguments.
fn command() -> Command {
    let own = SUBCOMMANDS.iter().map(|own| Command::new(own.name).about(own.about).defer(own.add_arguments));
    let tools = llvm::TOOLS.iter().map(|tool| Command::new(tool.command).about(tool.about));
    Command::new("wavesmith")
        .about("An assembler, linker and disassembler for AMD GPUs")
        .version(wavesmith::VERSION)
        .arg_required_else_help(true)
        .subcommands(own.chain(tools))
}
