//! The commands that take the flags of LLVM's tools.

mod bundler;
mod clang;
mod flags;
mod ld;
mod mc;
mod objdump;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// One of LLVM's tools.
pub struct Tool {
    /// Its name as a subcommand.
    pub command: &'static str,
    pub about: &'static str,
    /// The program names that select it.
    pub programs: &'static [&'static str],
    pub run: fn(&[OsString]) -> anyhow::Result<ExitCode>,
}

pub static TOOLS: [Tool; 5] = [
    Tool { command: "mc", about: "Take the flags of llvm-mc", programs: &["llvm-mc"], run: mc::run },
    Tool { command: "ld", about: "Take the flags of ld.lld", programs: &["ld.lld", "lld"], run: ld::run },
    Tool {
        command: "objdump",
        about: "Take the flags of llvm-objdump",
        programs: &["llvm-objdump"],
        run: objdump::run,
    },
    Tool {
        command: "clang",
        about: "Take the flags of clang, for assembly source and objects",
        programs: &["clang", "clang++", "amdclang", "amdclang++"],
        run: clang::run,
    },
    Tool {
        command: "bundler",
        about: "Take the flags of clang-offload-bundler",
        programs: &["clang-offload-bundler"],
        run: bundler::run,
    },
];

/// The tool that the program's name or its first argument selects, and the flags for it.
pub fn select(arguments: &[OsString]) -> Option<(&'static Tool, &[OsString])> {
    let (program, rest) = arguments.split_first()?;
    if let Some(tool) = Path::new(program).file_name().and_then(|name| by_program_name(name.to_str()?)) {
        return Some((tool, rest));
    }
    let (first, flags) = rest.split_first()?;
    let first = first.to_str()?;
    Some((TOOLS.iter().find(|tool| tool.command == first).or_else(|| by_program_name(first))?, flags))
}

fn by_program_name(name: &str) -> Option<&'static Tool> {
    let name = name.trim_suffix(".exe");
    let name = match name.rsplit_once('-') {
        Some((stem, version)) if version.starts_with(|first: char| first.is_ascii_digit()) => stem,
        _ => name,
    };
    TOOLS.iter().find(|tool| tool.programs.contains(&name))
}
