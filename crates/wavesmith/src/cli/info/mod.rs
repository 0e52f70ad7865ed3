//! `wavesmith info`.

mod json;
mod table;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use wavesmith_disasm::{CodeObject, Kernel};
use wavesmith_object::Os;

use crate::disasm::colour::Colour;
use crate::disasm::selection::{Found, Selection};
use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// A code object, bundle, host library or archive. `-` is standard input
    input: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Show each kernel's arguments
    #[arg(long = "args", visible_alias = "arguments")]
    arguments: bool,
    /// Show how often each kernel has each instruction
    #[arg(long)]
    mix: bool,
    /// Demangle C++ names [default: on a terminal]
    #[arg(short = 'C', long, overrides_with = "no_demangle")]
    demangle: bool,
    /// Show names as the file has them
    #[arg(long)]
    no_demangle: bool,
    /// Write JSON instead of tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    colour: Colour,
}

/// How much to show, and how.
struct View {
    arguments: bool,
    mix: bool,
    demangle: bool,
    colour: bool,
}

/// A code object and its chosen kernels.
struct Report<'a> {
    found: &'a Found<'a>,
    object: &'a CodeObject<'a>,
    kernels: Vec<Kernel<'a>>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let file = files::read(&arguments.input)?;
    let on_terminal = io::stdout().is_terminal();
    let view = View {
        arguments: arguments.arguments,
        mix: arguments.mix,
        demangle: arguments.demangle || on_terminal && !arguments.no_demangle,
        colour: arguments.colour.is_on(),
    };
    let mut output = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let (mut shown, mut failure) = (0, None);
    let visited = arguments.selection.visit(&file, !on_terminal, |found| {
        let mut show = |object: &CodeObject<'_>| {
            let report = Report::new(found, object, &arguments.selection, &view)?;
            let write = if arguments.json { json::write } else { table::write };
            anyhow::Ok(write(&report, &view, shown, &mut output))
        };
        // One damaged or too new object in a library does not hide the others.
        match found.parse().and_then(|object| show(&object)) {
            Ok(written) => shown += written.map(|()| 1)?,
            Err(error) => drop(failure.get_or_insert(error)),
        }
        if on_terminal {
            output.flush()?;
        }
        Ok(())
    });
    if arguments.json && shown > 0 {
        json::finish(&mut output)?;
    }
    output.flush()?;
    visited.and(failure.map_or(Ok(()), Err)).with_context(|| arguments.input.display().to_string())?;
    Ok(ExitCode::SUCCESS)
}

impl<'a> Report<'a> {
    fn new(
        found: &'a Found<'a>,
        object: &'a CodeObject<'a>,
        selection: &Selection,
        view: &View,
    ) -> anyhow::Result<Self> {
        let kernels = if view.arguments { object.kernels_with_arguments() } else { object.kernels() };
        let mut kernels = kernels.with_context(|| format!("in {found}"))?;
        if !selection.kernels.is_empty() {
            let chosen = selection.chosen_kernels(&object.kernel_names());
            kernels.retain(|kernel| chosen.contains(kernel.name));
        }
        Ok(Report { found, object, kernels })
    }

    fn os(&self) -> &'static str {
        match self.object.header().os() {
            Os::Hsa => "amdhsa",
            Os::Pal => "amdpal",
            Os::Mesa => "mesa3d",
            Os::None => "unknown",
        }
    }
}

fn code_size(kernel: &Kernel<'_>) -> Option<usize> {
    kernel.function.as_ref().map(|function| function.code.len())
}

fn instruction_mix(kernel: &Kernel<'_>) -> Vec<(&'static str, u64)> {
    kernel.function.as_ref().map_or_default(|function| function.instruction_mix())
}
