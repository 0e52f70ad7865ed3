//! `wavesmith shims`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Context, ensure};

use crate::llvm::TOOLS;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the links; it is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also make each name with this version after it, as in clang-22
    #[arg(long, value_name = "N")]
    suffix: Option<u32>,
    /// Replace other programs that have these names
    #[arg(long)]
    force: bool,
}

pub fn run(Arguments { folder, suffix, force }: Arguments) -> anyhow::Result<ExitCode> {
    let program = env::current_exe().and_then(fs::canonicalize).context("cannot find this program's own file")?;
    let suffixes = [Some(String::new()), suffix.map(|version| format!("-{version}"))];
    let names = TOOLS.iter().flat_map(|tool| tool.programs).flat_map(|name| {
        suffixes.iter().flatten().map(move |suffix| format!("{name}{suffix}{}", env::consts::EXE_SUFFIX))
    });
    let is_done = |path: &PathBuf| path.canonicalize().is_ok_and(|target| target == program);
    let links: Vec<_> = names.map(|name| folder.join(name)).filter(|path| !is_done(path)).collect();
    let taken: Vec<_> = links.iter().filter(|path| path.symlink_metadata().is_ok()).collect();
    if let Some(other) = taken.iter().find(|path| !leads_to_namesake(path, &program)) {
        ensure!(force, "{} is another program, so no links were made; --force replaces it", other.display());
    }
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for path in taken {
        fs::remove_file(path).with_context(|| format!("cannot replace {}", path.display()))?;
    }
    for path in links {
        link(&program, &path).with_context(|| format!("cannot create {}", path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Whether it is a link to an earlier copy of this program, which may be gone.
fn leads_to_namesake(path: &Path, program: &Path) -> bool {
    path.read_link().is_ok_and(|target| target.file_name() == program.file_name())
}

#[cfg(unix)]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, path)
}

/// Symbolic links need a privilege on Windows.
#[cfg(not(unix))]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    fs::copy(program, path).map(drop)
}
