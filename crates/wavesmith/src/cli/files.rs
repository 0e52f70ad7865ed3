//! Reading inputs, and writing outputs so that a failure leaves an earlier file as it was.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;

use anyhow::Context;

/// Below this size, reading a file costs less than mapping it.
const MAPPED_SIZE: u64 = 64 << 10;

/// The bytes of an input.
pub enum Contents {
    Read(Vec<u8>),
    Mapped(memmap2::Mmap),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Contents::Read(bytes) => bytes,
            Contents::Mapped(map) => map,
        }
    }
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<Contents> {
    let contents = if path == Path::new("-") { read_all(io::stdin(), 0) } else { read_file(path) };
    contents.with_context(|| format!("cannot read {}", path.display()))
}

fn read_file(path: &Path) -> io::Result<Contents> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() < MAPPED_SIZE {
        return read_all(file, metadata.len());
    }
    // SAFETY: the file must not change while it is mapped. This program replaces its outputs by renaming, so it
    // never changes one itself. Mapping lets `info` leave nearly all of a large library unread.
    #[allow(unsafe_code)]
    unsafe { memmap2::Mmap::map(&file) }.map(Contents::Mapped)
}

fn read_all(source: impl Read, expected: u64) -> io::Result<Contents> {
    let mut bytes = Vec::with_capacity(expected.min(MAPPED_SIZE) as usize + 1);
    // Through `take`, a file is not asked for its size a second time.
    source.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(Contents::Read(bytes))
}

/// Writes a file, or standard output for `-`. The file appears only if `fill` succeeds. Writes are not buffered.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let failure = || format!("cannot write {}", path.display());
    if path == Path::new("-") {
        let mut stdout = io::stdout().lock();
        fill(&mut stdout)?;
        return stdout.flush().context("cannot write to standard output");
    }
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return fill(&mut File::options().write(true).open(path).with_context(failure)?);
    }
    let destination = if earlier.is_some() && path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = destination.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let mut temporary =
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).with_context(failure)?;
    if let Some(earlier) = &earlier {
        temporary.as_file().set_permissions(earlier.permissions()).with_context(failure)?;
    }
    fill(temporary.as_file_mut())?;
    // A swap leaves the earlier file to be deleted as the temporary one. Renaming over it would make ext4 start
    // writing to disk at once, which can take as long as the rest of a run.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if earlier.is_some() && renameat_with(CWD, temporary.path(), CWD, &destination, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    temporary.persist(destination).map(drop).map_err(|error| error.error).with_context(failure)
}

/// Writes these bytes as [`write_with`] does.
pub fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    write_with(path, |output| output.write_all(bytes).with_context(|| format!("cannot write {}", path.display())))
}
