//! `wavesmith extract`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use wavesmith_disasm::CodeObject;

use crate::disasm::selection::{Found, Selection};
use crate::files;

/// Two parts of this length, with a number and an extension, fit in a file name on any system.
const LONGEST_NAME_PART: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// A bundle, host library or archive. `-` is standard input
    input: PathBuf,
    /// The folder to write to, which is made if need be
    #[arg(short, long, visible_alias = "output", value_name = "DIR", default_value = ".")]
    out_dir: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Replace files that are there already with other contents
    #[arg(short, long)]
    force: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let file = files::read(&arguments.input)?;
    let written = arguments.selection.visit(&file, !io::stdout().is_terminal(), |found| {
        let path = arguments.out_dir.join(file_name(&arguments.input, found));
        // An earlier extract may since have been patched.
        if !arguments.force && path.symlink_metadata().is_ok() && *files::read(&path)? != *found.entry.data {
            bail!("{} exists with other contents; pass `--force` to replace it", path.display());
        }
        fs::create_dir_all(&arguments.out_dir)
            .with_context(|| format!("cannot make {}", arguments.out_dir.display()))?;
        files::write(&path, found.entry.data)?;
        match writeln!(io::stdout(), "{}", path.display()) {
            // The files are the point, so they are written whether or not anyone reads the list.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            listed => Ok(listed?),
        }
    });
    written.with_context(|| arguments.input.display().to_string())?;
    Ok(ExitCode::SUCCESS)
}

/// Such as `librocrand.so.1-6-gfx90a_xnack-.co`. The number keeps the names apart.
fn file_name(input: &Path, found: &Found<'_>) -> String {
    let stem = input.file_name().filter(|&name| name != "-").map_or("stdin".into(), |name| name.to_string_lossy());
    let extension =
        if CodeObject::parse(found.entry.data).is_ok_and(|object| !object.is_linked()) { "o" } else { "co" };
    format!("{}-{}-{}.{extension}", safe(stem.trim_start_matches(['.', '-'])), found.index, safe(&found.target))
}

/// Text that cannot leave its folder, and that needs no quotes in a shell.
fn safe(text: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "._+-".contains(character);
    let text = &text[..text.floor_char_boundary(LONGEST_NAME_PART)];
    text.replace(|character| !is_safe(character), "_")
}
